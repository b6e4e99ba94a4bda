import shutil
import sys
import time
from pathlib import Path

import psutil
import pytest

from crib_agents import InputError, evaluate, exploitability, load_player, solve
from crib_agents.solver import equilibrium
from helpers import DATA


def test_the_solution_has_the_known_value_and_the_exploitability_that_it_states(crib):
    found = crib("solve", "--ranks", "4,5,6,10", "--tolerance", 1e-4, "--out", "s", "--json").json
    assert -1.91474 <= found["value"] <= -1.91440
    assert 0 < found["exploitability"] <= 1e-4
    judged = crib("exploitability", "s", "--ranks", "456T", "--json").json
    assert judged["exploitability"] == pytest.approx(found["exploitability"], abs=2e-5)
    assert judged["self_play"] == pytest.approx(found["value"], abs=1e-4)
    again = crib("solve", "--ranks", "456T", "--out", "s", "--json")
    assert (again.json, "solved already" in again.err) == (found, True)
    assert "never overwritten" in crib("solve", "--ranks", "456", "--out", "s").refusal
    assert [path.name for path in Path().iterdir()] == ["s"]


def test_the_result_is_the_same_on_any_number_of_threads_and_if_it_is_stopped(crib):
    def stop(step):
        if step.iterations == 3:
            raise KeyboardInterrupt

    steps, ranks = [], "A3579JK"
    solve(ranks, 0.05, out="one", workers=1)
    with pytest.raises(KeyboardInterrupt):
        solve(ranks, 0.05, out="three", workers=3, progress=stop)
    assert "for the ranks A3579JK" in crib("solve", "--ranks", "456", "--out", "three").refusal
    solve(ranks, 0.05, out="three", workers=3, progress=steps.append)
    assert steps[0].iterations == 3
    assert Path("one").read_bytes() == Path("three").read_bytes()


def test_a_solver_that_is_killed_has_a_recent_checkpoint(crib, monkeypatch):
    def die(step):
        if step.iterations == 7:
            raise SystemExit

    monkeypatch.setattr(equilibrium, "_SAVE_EVERY", 0)
    with pytest.raises(SystemExit):
        solve("456", out="s", progress=die)
    steps = []
    assert solve("456", out="s", progress=steps.append) == solve("456")
    assert steps[0].iterations == 6


def test_a_resumed_solve_says_where_it_goes_on(crib):
    shutil.copytree(DATA / "solver-v1", ".", dirs_exist_ok=True)
    assert "Going on from iteration 3." in crib("solve", "--ranks", "456", "--out", "stopped").err


def test_version_1_files_open(crib):
    shutil.copytree(DATA / "solver-v1", ".", dirs_exist_ok=True)
    assert exploitability("456.safetensors", "456").exploitability < 0.001
    steps = []
    assert solve("456", out="stopped", progress=steps.append).exploitability <= 0.001
    assert steps[0].iterations == 3


def test_a_solution_plays_whole_games_too(caplog):
    match = evaluate(
        load_player(DATA / "solver-v1" / "456.safetensors"), "random", 40, adjust=False
    )
    assert match.win_rate > 0.9
    assert "knows only the ranks 456" in caplog.text


def test_other_ranks_are_told_of_once_on_any_number_of_threads(caplog, monkeypatch):
    monkeypatch.setattr(caplog.handler, "flush", lambda: time.sleep(0.2))
    player = solve("45").player.named("told once")
    evaluate(player, "heuristic", 20_000, ranks="A23", workers=2)
    assert caplog.text.count("knows only") == 1


@pytest.mark.skipif(sys.platform != "linux", reason="it caps memory as Linux does")
def test_too_little_memory_is_told_before_any_work():
    process = psutil.Process()
    before = process.rlimit(psutil.RLIMIT_AS)
    process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + 10**9, before[1]))
    try:
        with pytest.raises(InputError, match=r"needs about .* GB of memory, and 1.0 GB is free"):
            solve()
    finally:
        process.rlimit(psutil.RLIMIT_AS, before)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--ranks 455", "repeated"),
        ("--ranks 4", "at least two"),
        ("--ranks 45X", "not a rank"),
        ("--tolerance 0", "tolerance"),
        ("--tolerance nan", "tolerance"),
        ("--ranks 45 --out bad", "damaged"),
    ],
)
def test_a_mistake_is_named(crib, words, cause):
    Path("bad.checkpoint").write_text("junk")
    assert cause in crib("solve", *words.split()).refusal
