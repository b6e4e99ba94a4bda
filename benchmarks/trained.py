"""Training runs that several benchmarks measure. Each is made once, and kept."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from crib_agents.support.files import write_json

RUNS = Path("runs/trained")
# The other shipped configs make champions, need a player to beat, or have no discards.
CONFIGS = "ppo-heuristic", "ppo-selfplay", "quick", "selfplay", "smoke"
_BRIEF = "steps=32768 validations=1 validation_games=4 evaluation_games=4"


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float  # The most memory in use.


class Trained(NamedTuple):
    path: Path
    result: dict[str, Any]
    cost: Cost  # Of the whole command, with its validations and closing matches.


def cost_of(words: str, *more: str | Path, cwd: str | None = None) -> Cost:
    """Run `crib WORDS` as a process of its own, and return what it took."""
    command = [sys.executable, "-m", "crib_agents", *words.split(), *more]
    began, quiet = time.perf_counter(), subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=cwd, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"crib {words} failed.")
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 1024)
    return Cost(time.perf_counter() - began, usage.ru_utime + usage.ru_stime, megabytes)


def trained(words: str, folder: Path = RUNS) -> Trained:
    """Return the run of `crib train WORDS`. One that was stopped begins again, to be timed."""
    run = folder / re.sub(r"\W+", "-", words)
    if not (cost := run / "cost.json").exists():
        shutil.rmtree(run, ignore_errors=True)
        with TemporaryDirectory() as scratch:  # So that compiling is not timed.
            cost_of(f"train {words} {_BRIEF} --out", Path(scratch, "run"))
        write_json(cost, cost_of(f"train {words} --out", run)._asdict())
    result, spent = (json.loads(path.read_bytes()) for path in (run / "result.json", cost))
    return Trained(run, result, Cost(**spent))
