import csv
import threading

import numpy as np
import pytest

from crib_agents import Policy, evaluate, train
from crib_agents.players.shipped import SHIPPED
from crib_agents.training.config.loading import find_config, load_config
from helpers import TINY_RUN, weights

pytestmark = pytest.mark.usefixtures("crib")

SMALL = {"rollouts.games": 256, "rollouts.discard_batch": 64, "rollouts.play_batch": 128}


def test_it_learns_from_the_cards_and_meets_nobody():
    settings = SMALL | {"steps": 32_768, "round_steps": 16_384, "validations": 0}
    layers = {"rollouts.play_layers": [64], "rollouts.discard_layers": [64]}
    judged = {"validation_opponents": "zero", "evaluation_games": 4, "rollouts.learning_rate": 0.02}
    run = train("zero", settings | layers | judged)
    assert (run.result["trained_against"], run.result["curve"]) == (["self"], [])
    assert evaluate(run.player, "greedy", 400, adjust=False).win_rate > 0.15  # Untrained, 0.02.
    rows = list(csv.DictReader((run.path / "metrics.csv").open()))
    assert [row["steps"] for row in rows] == ["16384", "32768"]
    assert 5 < 16_384 / float(rows[0]["train/deals"]) < 9


def test_a_run_starts_from_zero_and_shares_its_games_among_its_opponents(crib):
    mixed = {"opponents": {"greedy": 1, "self": 1}, "rollouts.start": "zero"}
    run = train("zero", TINY_RUN | SMALL | mixed | {"rollouts.learning_rate": 1e-6})
    assert run.result["trained_against"] == ["greedy", "self"]
    first, last = (
        np.frombuffer(weights(each)["play.1.weight"], "f4") for each in (SHIPPED["zero"], run)
    )
    assert 0 < np.abs(first - last).max() < 1e-4
    assert "such as zero" in crib("train", "zero", "rollouts.start=champion").refusal


def test_it_learns_in_single_precision_where_there_is_no_other(monkeypatch):
    monkeypatch.setattr("crib_agents.training.learners.rollouts.has_bfloat16", lambda _: False)
    assert any(weights(train("zero", TINY_RUN | SMALL))["play.2.weight"])


def test_the_config_zero_v1_is_the_recipe_of_that_model():
    assert load_config(find_config("zero-v1")) == load_config(SHIPPED["zero-v1"] / "config.yaml")
    assert (SHIPPED["zero-v1"] / "model.safetensors").stat().st_size < 3e6


def test_an_object_is_asked_in_the_callers_thread_and_a_tiny_round_still_learns():
    def in_main(observations, masks):
        assert threading.current_thread() is threading.main_thread()
        return masks.argmax(1)

    tiny = {"steps": 256, "round_steps": 128, "rollouts.games": 32, "opponents": [Policy(in_main)]}
    learned = weights(train("zero", TINY_RUN | tiny))
    assert (any(learned["play.2.weight"]), any(learned["discard.2.weight"])) == (True, True)
