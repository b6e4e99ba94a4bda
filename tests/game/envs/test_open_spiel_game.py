import pickle
import re
import runpy
import sys

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import exploitability

from crib_agents import InputError, load_player, solve
from crib_env import IllegalMove, encode
from crib_env.envs.open_spiel import PlayerPolicy
from helpers import EXAMPLES


def load(ranks):
    return pyspiel.load_game("crib_env_pegging", {"ranks": ranks})


def dealt(game, *hands):
    state = game.new_initial_state()
    for hand in hands:
        state.apply_action(game.hands.index(hand))
    return state


@pytest.mark.parametrize("ranks", ["all", "456"])
def test_open_spiels_own_checks_pass(ranks):
    game = load(ranks)
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)
    assert pickle.loads(pickle.dumps(game)).ranks == game.ranks


def test_open_spiel_finds_the_exploitability_that_our_solver_states():
    """NashConv is twice the exploitability, and OpenSpiel finds it in half the time."""
    game, rough = load("56T"), solve("56T", tolerance=0.5)
    assert rough.exploitability > 0.01
    found = exploitability.nash_conv(game, PlayerPolicy(game, rough.player)) / 2
    assert found == pytest.approx(rough.exploitability, abs=1e-4)


def test_open_spiels_cfr_finds_our_solvers_value():
    game = load("5T")
    solver = pyspiel.CFRPlusSolver(game)
    for _ in range(60):
        solver.evaluate_and_update_policy()
    value, _ = pyspiel.expected_returns(game.new_initial_state(), solver.average_policy(), -1, True)
    assert value == pytest.approx(solve("5T", tolerance=1e-4).value, abs=0.01)


def test_a_state_shows_a_player_its_view_and_nothing_else():
    game = load("456T")
    states = [dealt(game, "455T", other) for other in ("4566", "5TTT")]
    for state in states:
        state.apply_action(state.view(0).action("5"))
        state.apply_action(state.view(1).action("5"))
    first, second = states
    view = first.view(0)
    assert view == second.view(0) and first.view(1) != second.view(1)
    assert (view.hand, view.pile, view.opp_score) == (("4C", "5D", "TC"), ("5C", "5S"), 2)
    assert first.information_state_string(0) == second.observation_string(0) == view.info_state()
    assert second.information_state_tensor(0) == encode([view])[0][0].tolist()
    assert first.child(view.action("5")).view(0).my_score == 8 and first.view(0) == view
    with pytest.raises(IllegalMove, match="6 is not in your hand"):
        first.apply_action(20)
    with pytest.raises(IllegalMove, match="Chance cannot deal"):
        dealt(game, "4555", "4455")
    with pytest.raises(InputError, match="no view until"):
        dealt(game, "4555").view(0)


def test_a_player_is_a_policy():
    game = load("456T")
    state = dealt(game, "455T", "4566")
    answer = PlayerPolicy(game, load_player("random")).action_probabilities(state)
    assert answer == {18: 0.25, 19: 0.5, 24: 0.25}


def test_the_recipe_finds_cfr_less_exploitable_than_the_heuristic(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["recipe", "5T", "10"])
    runpy.run_path(str(EXAMPLES / "open_spiel_cfr.py"), run_name="__main__")
    heuristic, solved = map(float, re.findall(r"by ([\d.]+)", capsys.readouterr().out))
    assert solved < heuristic


def test_the_rl_environment_plays_a_deal():
    env = rl_environment.Environment(load("456T"))
    env.seed(0)
    step = env.reset()
    for _ in range(8):
        step = env.step(step.observations["legal_actions"][step.current_player()][:1])
    view = env.get_state.view(0)
    assert step.last() and step.rewards[0] == view.my_score - view.opp_score == -step.rewards[1]
    assert np.shape(step.observations["info_state"]) == (2, 314)
