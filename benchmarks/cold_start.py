"""The wait at first use, with nothing compiled yet, and at the next use.

Give it another checkout, such as an earlier release, to have each as a ratio to that one's.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from manual import Row, Table, parse

FIRST_USE = Table("results.md", "first-use", ["Use", "First", "Second"])
_STEP = """
import crib_env
env = crib_env.env()
env.reset(seed=0)
env.last()
env.step(0)
"""
_CRIB = ["-m", "crib_agents"]
USES = {
    "env": ["-c", _STEP],
    "eval": [*_CRIB, "eval", "champion-v2", "heuristic", "--games", "100"],
    "advise": [*_CRIB, "advise", "5H 5S 6D 7C JH KD", "--dealer"],
}
TITLES = {
    "env": "Make an env and step it",
    "eval": "`crib eval champion-v2 heuristic --games 100`",
    "advise": "`crib advise` for a discard",
}


def waits(checkout: Path, arguments: list[str]) -> tuple[float, float]:
    """Seconds for a first start and for a second."""
    with TemporaryDirectory() as cache:
        path = os.pathsep.join(map(str, (checkout, checkout / "agents")))
        environment = os.environ | {"PYTHONPATH": path, "NUMBA_CACHE_DIR": cache}

        def start() -> float:
            began, command = time.perf_counter(), [sys.executable, *arguments]
            subprocess.run(command, cwd=cache, env=environment, check=True, capture_output=True)
            return time.perf_counter() - began

        return start(), min(start(), start())


def rows(names: list[str], peer: Path | None) -> Iterator[Row]:
    for name in names:
        ours = waits(Path(__file__).resolve().parents[1], USES[name])
        cells = [f"{seconds:.1f} s" for seconds in ours]
        for at, theirs in enumerate(waits(peer.resolve(), USES[name]) if peer else ()):
            cells[at] += f", {theirs / ours[at]:.1f}× as fast as the peer's {theirs:.1f} s"
        yield [TITLES[name], *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, nargs="?", help="the folder of another checkout")
    parser.add_argument("--only", choices=USES, help="time this use alone")
    asked = parse(parser)
    FIRST_USE.publish(rows([asked.only] if asked.only else [*USES], asked.peer), asked.write)


if __name__ == "__main__":
    main()
