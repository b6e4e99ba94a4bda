import pickle
import re
import runpy
import sys
from collections import Counter

import numpy as np
import pyspiel
import pytest
from open_spiel.python import rl_environment
from open_spiel.python.algorithms import cfr, exploitability, ismcts, mcts
from open_spiel.python.observation import make_observation
from open_spiel.python.policy import UniformRandomPolicy

from crib_agents import InputError, evaluate, load_player, solve
from crib_agents import exploitability as our_exploitability
from crib_env import IllegalMove, encode
from crib_env.envs.open_spiel import PlayerPolicy
from helpers import EXAMPLES, write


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


@pytest.mark.parametrize("seed", range(12))
def test_a_resampled_state_is_drawn_evenly_from_all_that_its_player_cannot_tell_apart(seed):
    game, rng = load("A5TK"), np.random.default_rng(seed)
    state = game.new_initial_state()
    for _ in range(2 + seed % 8):
        state.apply_action(rng.choice(state.legal_actions()))
    for player in (0, 1):
        known, expected = state.information_state_string(player), Counter()
        for other in range(len(game.hands)):
            actions, twin, chance = state.history(), game.new_initial_state(), 1.0
            actions[1 - player] = other
            for action in actions:
                if action not in twin.legal_actions():
                    break
                chance *= dict(twin.chance_outcomes())[action] if twin.is_chance_node() else 1
                twin.apply_action(action)
            else:
                expected[other] += chance * (twin.information_state_string(player) == known)
        draws = (np.arange(400) + 0.5) / 400
        drawn = [state.resample_from_infostate(player, lambda at=at: at) for at in draws]
        assert {each.information_state_string(player) for each in drawn} == {known}
        found = Counter(each.history()[1 - player] for each in drawn)
        for other, chance in expected.items():
            assert found[other] / 400 == pytest.approx(chance / expected.total(), abs=0.003)


def test_is_mcts_plays_the_game_and_beats_random():
    game, rng = load("456T"), np.random.RandomState(0)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 4, 20, random_state=rng)
    bot.set_resampler(lambda state, player: state.resample_from_infostate(player, rng.uniform))
    assert evaluate(bot, "random", 80, ranks="456T").intervals["mean_margin"][0] > 0
    plain = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(), 4, 20)
    assert plain.step(dealt(game, "455T", "4566")) in (18, 19, 24)


@pytest.mark.parametrize("public", [True, False])
@pytest.mark.parametrize("private", ["NONE", "SINGLE_PLAYER", "ALL_PLAYERS"])
def test_each_kind_of_observation_shows_what_it_is_asked_for(public, private):
    game, private_info = load("456T"), getattr(pyspiel.PrivateInfoType, private)
    kind = pyspiel.IIGObservationType(
        perfect_recall=True, public_info=public, private_info=private_info
    )
    observer = make_observation(game, kind)

    def seen(*hands, lead=19):
        observer.set_from(state := dealt(game, *hands).child(lead), 0)
        return observer.string_from(state, 0), observer.tensor.tolist()

    usual = seen("455T", "4566")
    assert (usual != seen("455T", "6TTT")) == (private == "ALL_PLAYERS")
    assert (usual != seen("4556", "4566")) == (private != "NONE")
    assert (usual != seen("455T", "4566", lead=18)) == public


@pytest.mark.parametrize("solver", [cfr.CFRSolver, pyspiel.CFRSolver])
def test_an_open_spiel_policy_is_a_player_that_is_as_exploitable_as_open_spiel_finds(solver):
    game = load("5T")
    (solving := solver(game)).evaluate_and_update_policy()
    solving.evaluate_and_update_policy()
    policy = solving.average_policy()
    judge = pyspiel.nash_conv if solver is pyspiel.CFRSolver else exploitability.nash_conv
    found = our_exploitability(policy, "5T")
    assert (found.exploitability, found.exact) == (
        pytest.approx(judge(game, policy) / 2, abs=1e-4),
        True,
    )


def test_an_open_spiel_policy_plays_matches_of_its_own_game_alone(crib):
    policy = UniformRandomPolicy(load("456"))
    write(
        "p.py",
        "import pyspiel, crib_env.envs.open_spiel\nfrom open_spiel.python import policy\n"
        "p = policy.UniformRandomPolicy(pyspiel.load_game('crib_env_pegging', {'ranks': '456'}))",
    )
    named = evaluate("py:p.py:p", "greedy", 40, 0, ranks="456")
    assert named.mean_margin == evaluate(policy, "greedy", 40, ranks="456").mean_margin < 0
    for ranks in (None, "456T"):
        with pytest.raises(InputError, match=r"only the pegging game.*--ranks 456"):
            evaluate(policy, "greedy", 4, ranks=ranks)
