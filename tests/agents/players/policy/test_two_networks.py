from itertools import pairwise

import numpy as np
import pytest

import crib_env
from crib_agents import evaluate, export, load_player
from crib_agents.players.network import Network
from crib_agents.players.probes import probe_views
from crib_agents.players.sparse_network import SparseNetwork
from crib_env import Game, Views
from helpers import positions


@pytest.mark.parametrize("sizes", [[5, 1], [249, 128, 64, 1], [70, 3, 200, 65, 2]])
def test_adding_only_some_rows_gives_what_the_matrices_do(sizes):
    rng, weights = np.random.default_rng(0), {}
    flow = inputs = (rng.random((9, sizes[0]), np.float32) - 0.7).clip(0)
    for depth, (before, after) in enumerate(pairwise(sizes)):
        weight, bias = (
            rng.standard_normal(shape, np.float32) for shape in ((after, before), after)
        )
        weights |= {f"n.{depth}.weight": weight, f"n.{depth}.bias": bias}
        flow = flow.clip(0) @ weight.T + bias
    network = SparseNetwork(Network(weights, "n", sizes[0], sizes[-1]))
    assert network(inputs) == pytest.approx(flow.sum(axis=1), rel=1e-3, abs=1e-3)
    assert network(inputs[4:5]) == network(inputs)[4]


def test_the_inputs_hold_no_hidden_card():
    changed = 0
    for number, game in enumerate(positions(0)):
        twin = Game.from_view(view := game.view(game.turn), number)
        changed += twin.view(1).hand != game.view(1 - game.turn).hand
        np.testing.assert_equal(*(crib_env.encode([v], "choices") for v in (view, twin.view(0))))
    assert changed > 50


@pytest.mark.parametrize("options", [{"rules": crib_env.Rules(31)}, {"episode": "pegging"}])
def test_the_observation_keeps_its_bounds_off_turn_and_at_the_end(options):
    env = crib_env.env(observation="choices", **options)
    env.reset(seed=0)
    for agent in env.agent_iter():
        assert all(env.observation_space(each).contains(env.observe(each)) for each in env.agents)
        mask = env.observe(agent)["action_mask"]
        env.step(None if env.terminations[agent] else mask.argmax())


def test_zero_mixes_only_if_asked_and_exports_to_onnx(tmp_path):
    views = Views(probe_views())
    best, sampling = (load_player(name).probabilities(views) for name in ("zero", "zero:sample"))
    assert set(best.ravel()) == {0, 1}
    assert 0.6 < sampling[best == 1].mean() < 0.99
    export("zero", tmp_path / "zero.onnx")
    exported = load_player(f"{tmp_path}/zero.onnx:sample").probabilities(views)
    assert exported == pytest.approx(sampling, abs=1e-3)


def test_zero_is_stronger_than_the_heuristic():
    assert evaluate("zero", "heuristic", 2_000, 7, adjust=False).intervals["win_rate"][0] > 0.53
