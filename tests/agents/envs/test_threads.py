import threading
import warnings
from copy import deepcopy

import gymnasium
import numpy as np
import pytest

import crib_env
from crib_agents import InputError, Policy
from crib_env import IllegalMove
from crib_env.envs import threads, two_seat

SIZE = 24
STACK = {"stack": "AC 2C 3C 4C 5C 6C 7D 8D 9D TD JD QD KH"}


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    monkeypatch.setattr(threads, "LEAST_ROWS", 2)


def some_actions(masks, rng):
    """One in fifty is any action at all, and so may forfeit."""
    legal = (masks * (1 + rng.random(masks.shape))).argmax(axis=1)
    return np.where(rng.random(len(masks)) < 0.02, rng.integers(28, size=len(masks)), legal)


def two_seat_history(seed, **options):
    env, rng, seen = crib_env.vector_env(SIZE, **options), np.random.default_rng(0), []
    now = env.reset(seed)
    with warnings.catch_warnings(action="ignore"):
        for _ in range(120):
            now = env.step(some_actions(now.action_mask, rng))
            seen.append(deepcopy([*now, env.final_info(), env.views().episode_ids]))
    assert any(step[4].any() for step in seen)
    return seen


@pytest.mark.parametrize("seed", [3, [1] * SIZE])
@pytest.mark.parametrize(
    "options",
    [
        {"reset_options": {"scores": (100, 95)}, "reward": "match"},
        {"observation": "features", "reward": "skill", "skip_forced": True},
        {"episode": "pegging", "ranks": "456T"},
        {"episode": "discard"},
        {"reset_options": STACK},
    ],
)
def test_two_seats_play_the_same_games_however_they_are_stepped(options, seed, monkeypatch):
    ways = [{}, {"threads": 3}, {"threads": 2, "copy": False}]
    histories = [two_seat_history(seed, **options, **way) for way in ways]
    monkeypatch.setattr(two_seat, "fits_one_pass", lambda _: False)
    for history in histories:
        np.testing.assert_equal(history, two_seat_history(seed, **options))


@pytest.mark.parametrize(
    "options",
    [{}, {"reset_options": STACK}, {"reward": "skill"}, {"autoreset_mode": "SameStep"}],
)
def test_one_seat_plays_the_same_games_however_they_are_stepped(options):
    def history(**way):
        env = gymnasium.make_vec("Cribbage-v0", SIZE, **way, **options)
        rng, seen = np.random.default_rng(0), [deepcopy(env.reset(seed=0))]
        with warnings.catch_warnings(action="ignore"):
            for _ in range(60):
                seen.append(deepcopy(env.step(some_actions(seen[-1][-1]["action_mask"], rng))))
        for *_, info in seen:
            info["final_obs"] = list(info.get("final_obs", ()))  # NumPy compares no nested arrays.
        return seen

    for way in ({"threads": 3}, {"copy": False}, {"threads": 2, "copy": False}):
        np.testing.assert_equal(history(**way), history())


def test_a_users_function_is_called_on_the_users_thread():
    callers = set()

    def first_legal(_, masks):
        callers.add(threading.get_ident())
        return masks.argmax(axis=1)

    env = gymnasium.make_vec("Cribbage-v0", SIZE, opponent=Policy(first_legal), threads=2)
    env.step(env.reset(seed=0)[1]["action_mask"].argmax(axis=1))
    assert callers == {threading.get_ident()}


def test_an_illegal_action_in_any_part_stops_the_whole_step():
    env = crib_env.vector_env(SIZE, threads=2, illegal="raise")
    env.reset(seed=0)
    before = list(env.views())
    with pytest.raises(IllegalMove, match=f"Game {SIZE - 1}"):
        env.step(np.array([0] * (SIZE - 1) + [20]))
    assert list(env.views()) == before


@pytest.mark.parametrize("copy", [False, True])
def test_arrays_are_reused_only_on_request(copy):
    env = crib_env.vector_env(SIZE, copy=copy)
    env.reset(seed=0)
    first, second = (env.step(np.zeros(SIZE, int)) for _ in range(2))
    assert np.shares_memory(first.observation, second.observation) is not copy

    env = gymnasium.make_vec("Cribbage-v0", SIZE, copy=copy)
    first, second = env.reset(seed=0), env.step(np.zeros(SIZE, int))
    assert np.shares_memory(first[0], second[0]) is not copy


def test_the_number_of_threads_is_checked():
    with pytest.raises(InputError, match="threads must be"):
        crib_env.vector_env(SIZE, threads=0)
