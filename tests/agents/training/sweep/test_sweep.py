import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from crib_agents import InputError, sweep
from crib_agents.players.model_file import read_model
from crib_agents.players.shipped import shipped_player
from helpers import BRIEF, CRIB, EXAMPLES, TINY_RUN, wait_until

SWEEP = ("sweep", "smoke", *BRIEF, "steps=512", "ppo.envs=32")
SCRIPT = f"""
from crib_agents import sweep
print("begun")
config = {TINY_RUN | {"algorithm": "py:learner.py:DeepMonteCarlo", "validations": 2}}
done = sweep(config, {{"learner.envs": [16, 0]}}, seeds=[4, 7], out="sweep", workers=1)
print(done, [run.path.name for run in done.runs], done.runs[0].player)
"""
CALLER = """
import os, time
from crib_agents.parallel.executor import Executor
list(Executor(1).map(lambda _: os.mkdir("busy") or time.sleep(60), [0], "processes"))
"""


@pytest.mark.usefixtures("in_this_process")
def test_a_plain_script_sweeps_an_own_learner_and_one_crash_spoils_no_other_run(crib):
    shutil.copy(EXAMPLES / "learner.py", ".")
    Path("script.py").write_text(SCRIPT)
    ran = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True, check=True)
    assert (ran.stdout + ran.stderr).count("begun") == 1
    assert "['learner.envs=16,seed=4', 'learner.envs=16,seed=7']" in ran.stdout
    result = json.loads(Path("sweep/sweep.json").read_text())
    assert ["ZeroDivisionError" in each["message"] for each in result["failed"]] == [True, True]
    [row] = result["ranking"]
    curves = [
        json.loads(Path(run["run"], "result.json").read_text())["curve"] for run in row["runs"]
    ]
    for point, *by_seed in zip(row["curve"], *curves, strict=True):
        least, most = sorted(each["win_rate/heuristic"] for each in by_seed)
        assert (point["least"], point["win_rate"], point["most"]) == (
            least,
            (least + most) / 2,
            most,
        )
    assert "Learning curves" in Path("sweep/sweep.html").read_text(encoding="utf-8")
    Path("learner.py").write_text(Path("learner.py").read_text() + "\n")
    words = "algorithm=py:learner.py:DeepMonteCarlo", "learner.envs=16", "seed=4", "validations=2"
    shutil.move("sweep/learner.envs=16,seed=4", "sweep/seed=4")
    again = crib("sweep", *BRIEF[1:], "steps=1024", *words, "--out", "sweep")
    assert "is trained anew, since py:learner.py:DeepMonteCarlo has changed" in again.err


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")
def test_a_sweep_that_is_stopped_leaves_no_worker_and_can_be_moved(crib):
    words = *SWEEP[:-2], "ppo.envs=32", "steps=1e9", "--seeds", "1", "--workers", "1", "--out", "s"
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([*CRIB, *words], **options) as caller:
        wait_until(Path("s/seed=0/model.safetensors").exists)
        workers = psutil.Process(caller.pid).children(recursive=True)
        os.killpg(caller.pid, signal.SIGINT)
        assert workers
        wait_until(lambda: all(map(is_gone, workers)), seconds=30)
        assert "Traceback" not in caller.stderr.read()
    assert "/" not in Path("s/seed=0/run.json").read_text()


def test_a_busy_worker_ends_when_its_caller_is_killed(crib):
    Path("caller.py").write_text(CALLER)
    with subprocess.Popen([sys.executable, "caller.py"], stderr=subprocess.PIPE) as caller:
        wait_until(Path("busy").exists)
        workers = psutil.Process(caller.pid).children(recursive=True)
        caller.kill()
        assert workers
        wait_until(lambda: all(map(is_gone, workers)), seconds=30)
        assert b"Traceback" not in caller.stderr.read()


@pytest.mark.skipif(sys.platform == "win32", reason="it sends signals")
def test_ctrl_c_while_the_workers_start_gives_one_message(crib):
    options = {"stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([*CRIB, *SWEEP, "--workers", "2"], **options) as caller:
        children = psutil.Process(caller.pid).children
        wait_until(lambda: any("popen_loky" in " ".join(each.cmdline()) for each in children()))
        time.sleep(0.1)
        os.killpg(caller.pid, signal.SIGINT)
        assert (caller.stderr.read().splitlines()[1:], caller.wait()) == (["Stopped."], 130)


def test_a_sweep_checks_every_config_before_it_starts(crib):
    assert "ppo.epochs" in crib(*SWEEP, "ppo.epochs=1,two").refusal
    assert "both be" in crib(*SWEEP, "seed=1,1").refusal
    with pytest.raises(InputError, match="no values"):
        sweep("smoke", {"ppo.policy_layers": []})
    assert not Path("runs").exists()


@pytest.mark.usefixtures("in_this_process")
def test_the_later_runs_of_a_sweep_meet_the_champion_that_its_first_met(crib, crown):
    words = *SWEEP, "opponents=champion", "--workers", 1, "--out", "s"
    for seeds, champion in enumerate(("champion-v2", "champion-v1"), 1):
        crown(champion)
        assert crib(*words, "--seeds", seeds).status == 0
    met = read_model(Path("s/seed=1/model.safetensors"))[0].origin["inputs"]["champion"]
    assert met.endswith(shipped_player("champion-v2").sha256)
    assert json.loads(Path("s/seed=1/run.json").read_text())["champion"] == "champion-v2"


@pytest.mark.usefixtures("in_this_process")
def test_a_run_is_kept_however_its_settings_are_spelled(crib):
    first = crib(*SWEEP, "ppo.entropy=1.0e-05,0", "--seeds", 1, "--out", "s", "--json").json
    again = crib(*SWEEP, "ppo.entropy=1e-5,0.0", "--seeds", 1, "--out", "s", "--json").json
    assert [row["runs"] for row in again["ranking"]] == [row["runs"] for row in first["ranking"]]
    assert len(list(Path("s").glob("*/config.yaml"))) == 2
