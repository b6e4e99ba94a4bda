import csv
import shutil
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from crib_agents import sweep, train
from helpers import BRIEF, DATA, TINY_PPO, stop_at, weights

pytestmark = pytest.mark.usefixtures("crib")


def test_validation_and_the_closing_matches_play_the_named_opponents(crib):
    shutil.copytree(DATA / "run-v1", "old")
    words = "smoke", *BRIEF, "steps=512", "ppo.envs=32", "validation_opponents=[old, Greedy]"
    ran = crib("train", *words, "--out", "run")
    result = train(resume="run").result
    assert ([*result["evaluation"]], [*result["sampled"]]) == (["old", "greedy"], ["old"])
    assert ("win_rate/old" in result["curve"][0], "against old" in ran.err) == (True, True)
    assert "old" not in result["trained_against"]
    assert "Unknown player" in crib("train", "smoke", "validation_opponents=nobody").refusal
    assert "validation_opponents" in crib("train", "smoke", "validation_opponents=[]").refusal


def test_with_no_validation_a_run_learns_the_same_and_resumes():
    with pytest.raises(KeyboardInterrupt):
        train(None, TINY_PPO | {"validations": 0}, out="none", progress=stop_at(512))
    run = train(resume="none")
    assert (run.result["curve"], weights(run)) == ([], weights(train(None, TINY_PPO)))
    pegging = train("pegging", TINY_PPO | {"validations": 0, "ranks": "56T"})
    assert pegging.result["exploitability"] > 0


@pytest.mark.usefixtures("in_this_process")
def test_a_sweep_is_ranked_against_its_validation_opponent():
    done = sweep(TINY_PPO | {"validations": 0, "validation_opponents": "greedy"}, seeds=1)
    assert "against greedy" in repr(done)
    assert done.ranking[0]["win_rate"] == done.runs[0].result["evaluation"]["greedy"]["win_rate"]


def test_the_sheet_of_metrics_has_all_that_tensorboard_does_across_a_resume():
    with pytest.raises(KeyboardInterrupt):
        train(None, TINY_PPO | {"steps": 1536}, out="run", progress=stop_at(512))
    train(resume="run")
    with Path("run/metrics.csv").open(newline="") as file:
        rows = [(int(row.pop("steps")), row) for row in csv.DictReader(file)]
    cells = {(name, at): float(cell) for at, row in rows for name, cell in row.items() if cell}
    log = EventAccumulator("run/tensorboard").Reload()
    logged = {(tag, e.step): e.value for tag in log.Tags()["scalars"] for e in log.Scalars(tag)}
    assert cells == pytest.approx(logged, rel=1e-5, abs=1e-7)
    assert [at for at, _ in rows] == [512, 1024, 1536]
