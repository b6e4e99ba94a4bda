"""A trainer that is killed at any moment resumes to the model of an unbroken run."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import BRIEF, THOROUGH

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="it forks")

RUNS = {
    "ppo": ["smoke", "ppo.envs=32"],
    "rollouts": ["zero", "rollouts.games=128", "rollouts.play_batch=64", "rules.target=15"],
    "value": ["selfplay", "value.deals=256", "value.pegging_layers=[16]", "value.search=false"],
}
# torch is imported once, and each attempt is a fork of that, so that the kills take seconds.
KILLER = """
import itertools, json, os, random, signal, sys
from pathlib import Path
import crib_agents.training.runs.trainer, torch._dynamo
from crib_agents.cli import main

ROUNDS = 10  # The doomed attempts can finish 8 at most.


def train(*words):
    try:
        main(["train", *words])
    except SystemExit as end:
        return end.code


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def doom(write, delay):
    # It dies in the middle of that write, or if there is a delay, so long after it.
    writes, sync = itertools.count(), os.fsync

    def fatal_sync(file):
        number = next(writes)
        if number == write and not delay:
            os.ftruncate(file, 99)
            die()
        if number == write:
            signal.signal(signal.SIGALRM, die)
            signal.setitimer(signal.ITIMER_REAL, delay)
        if number == write + 2:  # A late alarm must not let it finish.
            die()
        sync(file)

    os.fsync = fatal_sync


def attempt(words, *fate):
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if fate:
        doom(*fate)
    begun = Path("broken/config.yaml").exists()
    os._exit(train("--resume", "broken") if begun else train(*words, "--out", "broken"))


for folder, words in json.loads(sys.argv[1]).items():
    os.chdir(folder)
    words.append(f"steps={512 * ROUNDS}")
    assert train(*words, "--out", "whole") == 0
    round_time = json.loads(Path("whole/result.json").read_text())["seconds"] / ROUNDS
    chance = random.Random(0)
    fates = [(write, 0) for write in (0, 1, 1, 2, 3, 0, 1)]
    fates += [(write, chance.uniform(1e-4, round_time / 2)) for write in range(4)]
    statuses = [attempt(words, *fate) for fate in [*fates, (), ()]]
    Path("statuses.json").write_text(json.dumps(statuses))
"""


def test_kills_during_and_between_writes_lose_nothing(tmp_path_factory):
    # Every learner is saved by the same code, and other tests resume each of them.
    names = RUNS if THOROUGH else ["ppo"]
    runs = {str(tmp_path_factory.mktemp(name)): [*RUNS[name], *BRIEF] for name in names}
    command = [sys.executable, "-c", KILLER, json.dumps(runs)]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert ran.stderr.count("finished already") == len(runs)
    for folder in map(Path, runs):
        assert json.loads((folder / "statuses.json").read_text()) == [-9] * 11 + [0, 0]
        whole, broken = (
            (folder / run / "model.safetensors").read_bytes() for run in ("whole", "broken")
        )
        assert whole == broken
        assert not list(folder.rglob("*.draft"))
