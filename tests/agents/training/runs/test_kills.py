"""A trainer that is killed at any moment resumes to the model of an unbroken run."""

import json
import subprocess
import sys

import pytest

from helpers import BRIEF

# torch is imported once, and each attempt is a fork of that, so that 20 kills take seconds.
KILLER = """
import json, os, random, signal, sys, time
from pathlib import Path
import crib_agents.training.runs.trainer, torch._dynamo
from crib_agents.cli import main
from crib_agents.training.config.loading import find_config
from crib_agents.training.config.loading import load_config

words, chance = sys.argv[1:], random.Random(0)
try:
    main(["train", *words, "--out", "whole"])
except SystemExit as end:
    assert end.code == 0
round_time = json.loads(Path("whole/result.json").read_text())["seconds"] / 40


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def attempt(doomed):
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    syncs, sync = iter(range(chance.randrange(4), -1, -1)), os.fsync

    def fatal_sync(file):
        if next(syncs, 1) == 0:
            if doomed % 2:  # In the middle of a write.
                os.ftruncate(file, 99)
                die()
            signal.signal(signal.SIGALRM, die)
            signal.setitimer(signal.ITIMER_REAL, chance.uniform(1e-4, round_time / 2))
        sync(file)

    if doomed:
        os.fsync = fatal_sync
    begun = Path("broken/config.yaml").exists()
    try:
        main(["train", "--resume", "broken"] if begun else ["train", *words, "--out", "broken"])
    except SystemExit as end:
        os._exit(end.code)


statuses = []
for doomed in [*range(1, 21), 0, 0]:
    chance.seed(doomed)
    statuses.append(attempt(doomed))
print(json.dumps(statuses))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.parametrize(
    "words",
    [
        ("smoke", "ppo.envs=32"),
        ("selfplay", "value.deals=256", "value.pegging_layers=[16]", "value.search=false"),
    ],
)
def test_twenty_kills_lose_nothing(tmp_path, words):
    command = [sys.executable, "-c", KILLER, *words, *BRIEF, "steps=20480"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout.splitlines()[-1]) == [-9] * 20 + [0, 0]
    assert ran.stderr.count("finished already") == 1
    whole, broken = (
        (tmp_path / run / "model.safetensors").read_bytes() for run in ("whole", "broken")
    )
    assert whole == broken
    assert not list(tmp_path.rglob("*.draft"))
