"""Sweeps, and work on a real Dask cluster whose workers share no folder with the caller."""

import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import distributed
import pytest

from crib_agents import collect
from crib_agents.arena.store import Store
from helpers import BRIEF, DATA, OWN_PARTS, ROOT, wait_until

SWEEP = ("sweep", "smoke", *BRIEF, "steps=512", "ppo.envs=32")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    file = folder / "scheduler.json"

    def start(*words):
        common = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        command = [sys.executable, "-m", "dask", *words, *common, "--scheduler-file", file]
        return subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)

    processes = [start("scheduler", "--port", "0")]
    try:
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        processes += [start("worker", "--no-nanny", "--nthreads", "1") for _ in range(2)]
        address = json.loads(file.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_results_are_the_same_on_a_cluster_that_loses_a_worker(crib, cluster):
    address, workers = cluster
    shutil.copytree(DATA / "run-v1", "my run")
    shutil.copy(ROOT / "docs/examples/bot.py", "bot.py")
    Path("low.py").write_text(
        "class Bot:\n"
        "    discard = lambda self, view: view.hand[:2]\n"
        "    play = lambda self, view: view.legal[0]\n"
    )
    match = "eval", f"cmd:'{sys.executable}' bot.py", "my run", "--games", 16, "--json"
    assert crib(*match, "--cluster", address).json == crib(*match).json
    match = *match, "--ranks", "456T"
    assert crib(*match, "--cluster", address).json == crib(*match).json

    words, store = (
        ("tournament", "my run", "py:low:Bot", "--games", 600, "--json"),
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


def test_a_sweep_ranks_the_same_runs_here_and_on_a_cluster(crib, cluster):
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
    assert crib(*words, "--out", "far", "--cluster", cluster[0]).status == 0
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
    assert crib(*SWEEP, *own, "--seeds", 1, "--out", "far", "--cluster", cluster[0]).status == 0
    match = "eval", "far/seed=0", "greedy", "--games", 20, "--no-adjust", "--json"
    assert crib(*match, "--cluster", cluster[0]).json == crib(*match).json
