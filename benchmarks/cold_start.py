"""The wait at first use, with nothing compiled yet, and at the next use.

Give it another checkout, such as an earlier release, to have each as a ratio to that one's.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, nargs="?", help="the folder of another checkout")
    parser.add_argument("--only", choices=USES, help="time this use alone")
    asked = parser.parse_args()
    for name in [asked.only] if asked.only else USES:
        ours = waits(Path(__file__).resolve().parents[1], USES[name])
        peers = waits(asked.peer.resolve(), USES[name]) if asked.peer else (None, None)
        for start, seconds, peer in zip(("first", "second"), ours, peers, strict=True):
            beside = f"  peer {peer:5.1f} s  {peer / seconds:4.1f}× faster" if peer else ""
            print(f"{name:7}{start:7}{seconds:5.1f} s{beside}", flush=True)


if __name__ == "__main__":
    main()
