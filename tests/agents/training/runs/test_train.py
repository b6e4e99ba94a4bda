"""Training from Python, and what happens to a run afterwards."""

import json
import os
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from crib_agents import InputError, Policy, evaluate, exploitability, train
from crib_env import Rules
from helpers import BRIEF, DATA, SCORING_SPY, TINY_PPO, first_legal

pytestmark = pytest.mark.usefixtures("crib")


def changes(run):
    return [each["change"] for each in json.loads(Path(run, "run.json").read_text())["changes"]]


def test_a_function_trains_the_run_that_the_command_does(crib):
    run = train("smoke", TINY_PPO | {"seed": 1, "ppo.entropy": 0.05}, out="<b>mine")
    words = json.loads((run.path / "run.json").read_text())["command"].split()[1:]
    assert crib(*words, "--out", "typed").status == 0
    assert (run.path / "model.safetensors").read_bytes() == Path(
        "typed/model.safetensors"
    ).read_bytes()
    recorded = run.result["evaluation"]["greedy"]["mean_margin"]
    assert evaluate(run.player, "greedy", 20).mean_margin == recorded
    assert evaluate(run, "greedy", 20).mean_margin == recorded
    assert "heuristic, as it samples" in repr(run)
    assert "<table>" in run._repr_html_()


def test_training_leaves_the_callers_random_numbers_and_threads_alone():
    def draw(work):
        torch.manual_seed(5)
        np.random.seed(5)
        work()
        return torch.rand(1).item(), np.random.random(), torch.get_num_threads()

    assert draw(lambda: None) == draw(lambda: train(TINY_PPO | {"threads": 3}).player)


def test_an_object_can_be_an_opponent():
    asked = []

    def rival(observations, masks):
        asked.append(len(masks))
        return first_legal(observations, masks)

    run = train("smoke", TINY_PPO | {"opponents": {Policy(rival): 1, "greedy": 1}})
    assert (run.result["trained_against"], max(asked)) == (["rival", "greedy"], 16)


def test_a_finished_run_is_extended_by_more_steps(crib):
    short = train("smoke", TINY_PPO | {"steps": 512, "round_steps": 1024}, out="run")
    assert train(resume="run").result == short.result
    assert crib("train", "--resume", "run", "steps=1536", "--json").json["steps"] == 1536
    config = Path("run/config.yaml")
    config.write_text(config.read_text().replace("steps: 1536", "steps: 2560"))
    long = train(resume="run")
    assert [point["steps"] for point in long.result["curve"]] == [512, 1536, 2560]
    assert json.loads(Path("run/checkpoints/step-00000000512.json").read_text()) == short.result
    assert changes("run") == [
        f"steps has changed from {each}" for each in ("512 to 1536", "1536 to 2560")
    ]
    with pytest.raises(InputError, match=r"edit its config\.yaml"):
        train(overrides={"seed": 1}, resume="run")


def test_a_resumed_run_says_and_records_what_has_changed(crib):
    shutil.copy(DATA / "run-v1" / "model.safetensors", "rival.safetensors")
    train("smoke", TINY_PPO | {"opponents": "rival.safetensors"}, out="run")
    shutil.copy(DATA / "value-run-v1" / "model.safetensors", "rival.safetensors")
    config = Path("run/config.yaml")
    config.write_text(config.read_text().replace("entropy: 0.01", "entropy: 0.5"))
    told = crib("train", "--resume", "run", "steps=1536").err
    assert changes("run")[1:] == [
        "ppo.entropy has changed from 0.01 to 0.5",
        "the content of rival.safetensors has changed",
    ]
    assert all(change in told for change in changes("run"))


def test_a_place_that_is_taken_or_gone_is_named(crib):
    shutil.copytree(DATA / "run-v1", "run")
    assert "is a run" in crib("train", "smoke", "--out", "run").refusal
    assert "part of the run run" in crib("train", "smoke", "--out", "run/checkpoints").refusal
    assert "There is no run gone" in crib("train", "--resume", "gone").refusal
    assert "no such run" in crib("eval", "runs/gone", "random").refusal


def test_a_run_in_the_pegging_game_learns_against_its_exact_exploitability(crib):
    settings = (
        "steps=32768",
        "round_steps=8192",
        "validations=2",
        "evaluation_games=200",
        "ranks=456",
    )
    result = crib(
        "train", "pegging", *settings, "ppo.batch_size=256", "--out", "run", "--json"
    ).json
    first, *_, last = (point["exploitability"] for point in result["curve"])
    assert (
        last
        == result["exploitability"]
        == exploitability("run:sample", "456").exploitability
        < 0.8 * first
    )
    assert result["exploitability_best_move"] == exploitability("run", "456").exploitability
    logged = EventAccumulator("run/tensorboard").Reload().Scalars("exploitability")
    assert logged[-1].value == pytest.approx(last)
    assert f"{last:.4f}" in Path("run/report.html").read_text(encoding="utf-8")
    assert (
        "cannot play the pegging game" in crib("train", "pegging", "opponents=champion-v2").refusal
    )


def test_a_run_plays_and_is_judged_by_its_scoring_and_has_none_unasked(crib):
    Path("spy.py").write_text(SCORING_SPY)
    words = "train", *BRIEF, "steps=512", "ppo.envs=32", "opponents=py:spy.py:Spy"
    ran = crib(*words, "--scoring", "acc", "--out", "scored")
    assert set(Path("told").read_text().split()) == {"acc"}
    assert ("net match points" in ran.out, ran.out.count("--scoring acc")) == (True, 2)
    assert "net_match_points/greedy" in train(resume="scored").result["curve"][-1]
    plain = train(None, TINY_PPO | {"rules": Rules()})
    assert plain.result["evaluation"]["greedy"]["net_match_points"] is None
    assert "match points" not in repr(plain)
    config = plain.path / "config.yaml"
    config.write_text(config.read_text().replace("scoring: null", "scoring: games"))
    resumed = crib("train", "--resume", plain.path, "steps=1536")
    assert 'rules.scoring has changed from null to "games"' in resumed.err
    assert "no scoring" in crib("train", "pegging", "--scoring", "acc").refusal
    assert "rules.scoring" in crib("train", "--scoring", "abc").refusal


def zero_some_weights(path):
    with zipfile.ZipFile(path) as archive:
        tensors = (archive.read(name) for name in archive.namelist() if "/data/" in name)
        weights = max((each for each in tensors if any(each)), key=len)
    path.write_bytes(path.read_bytes().replace(weights, bytes(len(weights))))


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("inputs.json", lambda path: os.truncate(path, 100), "inputs.json is damaged"),
        ("checkpoints/last.pt", lambda path: os.truncate(path, 100), "last.pt is damaged"),
        ("checkpoints/last.pt", zero_some_weights, "last.pt is damaged"),
        ("checkpoints/last.pt", Path.unlink, "no checkpoint"),
    ],
)
def test_a_damaged_run_is_refused_and_left_as_it_was(crib, file, damage, message):
    def contents():
        return {path: path.read_bytes() for path in Path("run").rglob("?*.*") if path.is_file()}

    shutil.copytree(DATA / "learner-run-v3", "run")
    damage(Path("run", file))
    before = contents()
    assert message in crib("train", "--resume", "run", "steps=1536").refusal
    assert contents() == before
