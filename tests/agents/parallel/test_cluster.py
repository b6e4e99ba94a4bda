"""Sweeps, and work on a real Dask cluster whose workers share no folder with the caller."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

import distributed
import psutil
import pytest

from crib_agents import collect
from crib_agents.arena.tournament.store import Store
from crib_agents.parallel.executor import Executor
from crib_env import __version__
from crib_env.errors import InputError
from helpers import BRIEF, DATA, OWN_PARTS, REMEMBERING, ROOT, wait_until, write

SWEEP = ("sweep", "smoke", *BRIEF, "steps=512", "ppo.envs=32")


class Cluster:
    """It is started by the manual's commands, but on a free port and with no nanny processes."""

    def __init__(self, folder):
        manual = (ROOT / "docs" / "cluster.md").read_text(encoding="utf-8")
        self._commands = dict(re.findall(r"^dask (\w+) (.*)", manual, re.MULTILINE))
        self._folder, self.processes, self.address = folder, [], ""

    def start(self, kind, *more):
        flags = self._commands[kind].replace("tcp://127.0.0.1:8786", self.address).split()
        command = [sys.executable, "-m", "dask", kind, *flags, *more]
        self.processes.append(psutil.Popen(command, cwd=self._folder, stderr=subprocess.DEVNULL))
        return self.processes[-1]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    file, cluster = folder / "scheduler.json", Cluster(folder)
    try:
        cluster.start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        cluster.address = json.loads(file.read_text())["address"]
        for _ in range(2):
            cluster.start("worker", "--no-nanny")
        with distributed.Client(cluster.address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield cluster
    finally:
        for process in cluster.processes:
            if process.poll() is None:
                process.kill()
            process.wait()


def test_the_manuals_commands_listen_on_loopback_alone(cluster):
    for process in cluster.processes:
        listening = [each for each in process.net_connections() if each.status == "LISTEN"]
        assert {each.laddr.ip for each in listening} == {"127.0.0.1"}


def test_a_scheduler_or_a_worker_of_another_release_is_named(cluster):
    def pretend(release):
        from crib_agents.support.files import versions

        versions()["crib-env"] = release

    with distributed.Client(cluster.address, set_as_default=False) as client:
        for run, who in ((client.run_on_scheduler, "scheduler"), (client.run, "worker at .*")):
            with Executor(cluster=cluster.address) as connected_before:
                run(pretend, "0.0.9")
                try:
                    with pytest.raises(InputError, match=rf"The {who} runs crib-env 0\.0\.9"):
                        Executor(cluster=cluster.address)
                    if who != "scheduler":
                        with pytest.raises(InputError, match=r"runs crib-env 0\.0\.9"):
                            next(connected_before.map(abs, [-1], "caller"))
                finally:
                    run(pretend, __version__)


def test_a_worker_that_joins_later_is_given_work(cluster, tmp_path):
    def work(item):
        """It ends once more have begun than the first two workers were ever sent."""
        (tmp_path / str(item)).touch()
        deadline = time.monotonic() + 60
        while len(os.listdir(tmp_path)) < 16 and time.monotonic() < deadline:
            time.sleep(0.05)
        return item, len(os.listdir(tmp_path)) >= 16

    def join():
        wait_until(lambda: os.listdir(tmp_path))
        cluster.start("worker", "--no-nanny", "--nthreads", "20")

    threading.Thread(target=join).start()
    with Executor(cluster=cluster.address) as executor:
        answers = executor.map(work, range(40), "caller")
        assert next(answers) == (0, True)
        assert list(answers) == [(item, True) for item in range(1, 40)]
    cluster.processes[-1].terminate()
    cluster.processes[-1].wait()


def test_no_copy_meets_cards_twice_on_a_cluster_and_none_is_left_there(crib, cluster):
    write("notes.py", REMEMBERING.replace('"met twice"', repr(os.path.abspath("met twice"))))
    write("bot.py", "from notes import Bot")
    flags = "--games", 40, "--target", 31, "--cluster", cluster.address, "--json"
    assert len(crib("tournament", "py:bot.py:Bot", "greedy", *flags).json["standings"]) == 3
    assert not Path("met twice").exists()
    wait_until(lambda: not any(each.children() for each in cluster.processes[1:3]), seconds=30)


def test_results_are_the_same_on_a_cluster_that_loses_a_worker(crib, cluster):
    address, workers = cluster.address, cluster.processes[1:]
    shutil.copytree(DATA / "run-v1", "my run")
    shutil.copy(ROOT / "docs/examples/bot.py", "bot.py")
    Path("low.py").write_text(
        "class Bot:\n"
        "    discard = lambda self, view: view.hand[:2]\n"
        "    play = lambda self, view: view.legal[0]\n"
    )
    match = "eval", f"cmd:'{sys.executable}' bot.py", "my run", "--games", 16, "--seed", 1, "--json"
    assert crib(*match, "--cluster", address).json == crib(*match).json
    match = *match, "--ranks", "456T"
    assert crib(*match, "--cluster", address).json == crib(*match).json

    words, store = (
        ("tournament", "my run", "py:low:Bot", "--games", 600, "--seed", 1, "--json"),
        Store(Path("far")),
    )

    def kill_half_way():
        wait_until(lambda: store.run("SELECT count(*) FROM blocks")[0][0] >= 6)
        workers[0].kill()

    threading.Thread(target=kill_half_way).start()
    far = crib(*words, "--out", "far", "--cluster", address).json
    assert workers[0].poll() is not None
    assert far == crib(*words).json
    assert len(far["standings"]) == 3


def test_a_sweep_ranks_the_same_runs_here_and_on_a_cluster(crib, cluster, in_this_process):
    shutil.copytree(DATA / "run-v1", "rival")
    words = *SWEEP, "opponents=rival", "ppo.policy_layers=[8,8],[4]", "--seeds", 2, "--json"
    here = crib(*words, "--out", "here", "--workers", 1).json
    assert {row["settings"] for row in here["ranking"]} == {
        "ppo.policy_layers=[8,8]",
        "ppo.policy_layers=[4]",
    }
    for row in here["ranking"]:
        a, b = (run["win_rate"] for run in row["runs"])
        assert (row["win_rate"], row["plus_minus"]) == pytest.approx(
            ((a + b) / 2, 6.353 * abs(a - b)), rel=1e-4
        )
    assert "data:image/svg" in Path("here/sweep.html").read_text(encoding="utf-8")
    assert crib(*words, "--out", "far", "--cluster", cluster.address).status == 0
    near, far = (
        [p.read_bytes() for p in sorted(Path(top).glob("*/model.*"))] for top in ("here", "far")
    )
    assert (near == far, len(set(near))) == (True, 4)
    again = crib(*words, "--out", "here")
    assert ("done" in again.err, again.json) == (False, here)
    assert "other settings" in crib(*words, "snapshots=1", "--out", "here").refusal


def test_own_code_and_data_travel_to_a_cluster(crib, cluster):
    Path("parts.py").write_text(OWN_PARTS)
    collect("greedy", "greedy", 4, "py:parts.py:small").save("data.npz")
    own = "observation=py:parts.py:small", "ppo.network=py:parts.py:Net", "ppo.imitate=data.npz"
    assert (
        crib(*SWEEP, *own, "--seeds", 1, "--out", "far", "--cluster", cluster.address).status == 0
    )
    match = "eval", "far/seed=0", "greedy", "--games", 20, "--no-adjust", "--json"
    assert crib(*match, "--cluster", cluster.address).json == crib(*match).json
