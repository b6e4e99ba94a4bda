import numpy as np
import pytest

import crib_env
from crib_agents import InputError, Policy, load_player, rollout
from crib_env import IllegalMove, Rules
from helpers import first_legal, random_actions

STACK = {"stack": ["AC 2C 3C 4C JH KD 5S 6S 7S 8S 9S TS QS"] * 9}


def under_way(size=12, **options):
    env, rng = crib_env.vector_env(size, **options), np.random.default_rng(0)
    now = env.reset(seed=2)
    for _ in range(3):
        now = env.step(random_actions(now.action_mask, rng))
    return env


def stepped_out(env, players, first):
    """The outcomes of each game's first episode, by stepping the environment itself."""
    size, players = env.num_envs, list(map(load_player, players))
    scores, winners, waiting = np.zeros((size, 2)), np.zeros(size), np.ones(size, bool)
    now = env.step(first)
    while True:
        ended, outcomes = now.done & waiting, env.final_info()
        scores[ended], winners[ended] = outcomes["scores"][ended], outcomes["winner"][ended]
        if not (waiting := waiting & ~ended).any():
            return scores, winners
        now = env.step(np.choose(now.seat, [each.act(env.views()) for each in players]))


@pytest.mark.parametrize("players", [("heuristic", "greedy"), ("zero:sample", Policy(first_legal))])
@pytest.mark.parametrize(
    ("options", "until"),
    [
        ({"rules": Rules(45, stinkhole=True)}, "game"),
        ({"rules": Rules(45), "reset_options": STACK}, "game"),
        ({"rules": Rules(12)}, "deal"),
        ({"episode": "discard"}, "deal"),
        ({"episode": "pegging", "ranks": "A56T"}, "game"),
    ],
)
def test_a_rollout_ends_as_stepping_does_and_leaves_the_batch_alone(players, options, until):
    env, rows = under_way(**options), np.arange(12).repeat(2)
    branches = env.take(rows)
    first = random_actions(branches.observe().action_mask, np.random.default_rng(1))
    before, ends = branches.state(), rollout(branches, players, first, until)
    np.testing.assert_equal(branches.state(), before)
    one_deal = {} if "episode" in options or until == "game" else {"episode": "deal"}
    stepped = env.take(rows, reward="points", **one_deal)
    np.testing.assert_equal(tuple(ends), stepped_out(stepped, players, first))


def test_threads_and_other_rows_change_no_result():
    env = under_way(1100)
    whole = rollout(env, "zero", threads=2)
    np.testing.assert_equal(
        rollout(env.take([7, 7, 1099]), "zero").scores, whole.scores[[7, 7, -1]]
    )
    np.testing.assert_equal(rollout(env, ["zero", "zero"]), whole)


def test_several_first_actions_are_made_in_order():
    env = crib_env.vector_env(4)
    env.reset(seed=0)
    ends = rollout(env, "heuristic", [[3, 9]] * 4)
    env.step([3] * 4)
    np.testing.assert_equal(ends, rollout(env, "heuristic", [9] * 4))


def test_a_player_is_shown_views_with_an_id_for_each_game_and_seat():
    class Watcher:
        def __init__(self):
            self.hands = {}

        def discard(self, view):
            assert self.hands.setdefault(view.episode_id, view.hand) == view.hand
            return view.hand[:2]

        def play(self, view):
            return view.legal[0]

    env, watcher = crib_env.vector_env(1), Watcher()
    env.reset(seed=0)
    rollout(env.take([0] * 5), watcher)
    assert len(watcher.hands) == 10


@pytest.mark.parametrize(
    ("arguments", "kind", "cause"),
    [
        ({"first": [0, 0]}, IllegalMove, "Game 0: "),
        ({"first": [15, 99]}, IllegalMove, "Game [01]: "),
        ({"first": [15]}, InputError, r"shape \(2,\)"),
        ({"first": [15.0, 15.0]}, InputError, "whole number"),
        ({"until": "end"}, InputError, "'deal' or 'game'"),
        ({"players": ["greedy"] * 3}, InputError, "each of the two seats, not 3"),
        ({"branches": [1]}, InputError, "takes a batch"),
    ],
)
def test_a_mistake_is_named(arguments, kind, cause):
    with pytest.raises(kind, match=cause):
        rollout(**{"branches": under_way(2), "players": "greedy"} | arguments)


@pytest.mark.parametrize("options", [{"skip_forced": True}, {}])
def test_first_actions_are_those_that_stepping_takes(options):
    env = crib_env.vector_env(1, episode="deal", reward="points", **options)
    for seed in range(12):
        now, actions = env.reset(seed=seed), []
        start = env.take([0])
        while not now.done[0]:
            actions.append(now.action_mask.argmax())
            now = env.step(actions[-1:])
        assert (rollout(start, "random", [actions]).scores == env.final_info()["scores"]).all()
    with pytest.raises(IllegalMove, match="over before its action number 3"):
        rollout(start.take([0], episode="discard"), "random", [actions[:3]])
