import pickle
import re
import runpy
import sys
from collections import Counter, defaultdict
from itertools import combinations

import numpy as np
import pyspiel
import pytest
from open_spiel.python import policy, rl_environment
from open_spiel.python.algorithms import cfr, exploitability

from crib_agents import InputError, load_player
from crib_env import IllegalMove, encode
from crib_env.envs.open_spiel import PlayerPolicy
from helpers import EXAMPLES
from plain import pegging_turns


def load(ranks):
    return pyspiel.load_game("crib_env_pegging", {"ranks": ranks})


def dealt(game, *hands):
    state = game.new_initial_state()
    for hand in hands:
        state.apply_action(game.hands.index(hand))
    return state


def plain_response(ranks, responder):
    """What a best response wins against uniform play, by a recursion over the plain game."""

    def value(deals, played):
        """`deals` has the chance of each pair of hands that the responder cannot tell apart."""
        total, options = 0, defaultdict(dict)
        for hands, chance in deals.items():
            turns = pegging_turns(hands, 1, scores := [0, 0])
            try:
                seat, legal = next(turns)
                for rank in played:
                    seat, legal = turns.send([rank])
            except StopIteration:
                total += chance * (scores[responder] - scores[1 - responder])
                continue
            for rank in (legal := frozenset(legal)):  # The legal cards show a new count.
                seen, share = (legal, 1) if seat == responder else (rank, 1 / len(legal))
                options[seen].setdefault(rank, {})[hands] = chance * share
        for choices in options.values():
            total += max(value(rest, played + rank) for rank, rest in choices.items())
        return total

    deck, ways = "".join(rank * 4 for rank in ranks), Counter()
    for pone in combinations(range(len(deck)), 4):
        rest = [card for place, card in enumerate(deck) if place not in pone]
        ways.update((tuple(deck[place] for place in pone), hand) for hand in combinations(rest, 4))
    total = ways.total()
    return sum(
        value({hands: n / total for hands, n in ways.items() if hands[responder] == own}, "")
        for own in {hands[responder] for hands in ways}
    )


@pytest.mark.parametrize("ranks", ["all", "456"])
def test_open_spiels_own_checks_pass(ranks):
    game = load(ranks)
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)
    assert pickle.loads(pickle.dumps(game)).ranks == game.ranks


def test_open_spiels_exploitability_is_that_of_a_plain_recursion():
    """NashConv is twice the exploitability, and OpenSpiel finds it in half the time."""
    game = load("56T")
    found = exploitability.nash_conv(game, policy.UniformRandomPolicy(game))
    assert found == pytest.approx(plain_response("56T", 0) + plain_response("56T", 1))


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


def test_both_of_open_spiels_cfr_solvers_agree():
    game = load("5T")
    solvers = cfr.CFRSolver(game), pyspiel.CFRSolver(game)
    for solver in solvers * 3:
        solver.evaluate_and_update_policy()
    in_python = exploitability.exploitability(game, solvers[0].average_policy())
    assert in_python == pytest.approx(pyspiel.exploitability(game, solvers[1].average_policy()))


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
