import copy
import pickle

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from pettingzoo.test import api_test, render_test, seed_test
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.env_checker import check_env as sb3_check_env
from stable_baselines3.common.env_util import make_vec_env

import crib_env
from crib_agents import Policy
from crib_agents.training import CribVecEnv
from crib_env import IllegalMove, Rules
from crib_env.observations.version_1 import CARD_SEGMENTS, FEATURE_SEGMENTS
from helpers import random_actions

ID = "crib_agents:Cribbage-v0"
STACK = "5H 5C 5S JD 2C 9S  AH 3H 7D 8C QS KS  5D"

ignore_warnings = pytest.mark.filterwarnings("ignore")


@ignore_warnings
@pytest.mark.parametrize(
    "options",
    [{}, {"observation": "features", "reward": "skill", "episode": "deal", "skip_forced": True}],
)
def test_conformance(options):
    api_test(crib_env.env(illegal="raise", **options), num_cycles=300)
    seed_test(lambda: crib_env.env(**options))
    check_env(gymnasium.make(ID, **options).unwrapped)
    sb3_check_env(gymnasium.make(ID, **options))


def test_registered_and_rendered():
    render_test(lambda **options: pettingzoo.make("aec", "crib_env/cribbage-v0", **options))
    env = gymnasium.make(ID, render_mode="ansi")
    env.reset(options={"dealer": 1, "scores": (3, 0), "stack": [STACK]})
    assert "[2C] [5C] [5H] [5S] [9S] [JD]" in env.render()
    assert "..Y.." in env.render()


def test_an_observation_is_laid_out_as_documented():
    env = crib_env.env(observation="features")
    env.reset(options={"dealer": 1, "stack": [STACK], "scores": (11, 22)})

    def blocks():
        vector, layout = env.last()[0]["observation"], CARD_SEGMENTS + FEATURE_SEGMENTS
        parts = np.split(vector, np.cumsum([block.size for block in layout]))
        return {block.name: part for block, part in zip(layout, parts, strict=False)}

    assert blocks()["board"] * 121 == pytest.approx([11, 22, 121, 0])
    assert blocks()["hand"].nonzero()[0].tolist()[:4] == [1, 13, 17 + 4, 17 + 13]
    assert blocks()["discard_weight"].argmax() == 3
    for action in (3, 0, 15 + 4):
        env.step(action)
    assert blocks()["peg_points"].nonzero()[0].tolist() == [11, 12]
    assert blocks()["count_is"].argmax() == blocks()["pile_ranks"].argmax() + 1 == 5
    assert blocks()["they_hold"].argmax() == 3
    assert env.last()[0]["action_mask"].nonzero()[0].tolist() == [21, 22, 26, 27]
    assert not env.observe("player_0")["action_mask"].any()


@pytest.mark.parametrize("skip_forced", [False, True])
@pytest.mark.parametrize(
    ("reward", "episode", "totals"),
    [
        ("win", "game", {1}),
        ("match", "game", {1, 2, 3}),
        ("points", "game", None),
        ("points", "deal", None),
        ("skill", "game", None),
        ("skill", "deal", None),
    ],
)
def test_episodes_are_zero_sum_and_within_their_spaces(reward, episode, totals, skip_forced):
    options = {"reward": reward, "episode": episode, "skip_forced": skip_forced}
    env = crib_env.vector_env(256, observation="features", illegal="raise", **options)
    now, rng, sums, ends = env.reset(seed=0), np.random.default_rng(0), np.zeros((256, 2)), []
    space = env.single_observation_space
    for _ in range(200):
        assert ((space.low <= now.observation) & (now.observation <= space.high)).all()
        assert now.action_mask.sum(1).min() >= 1 + skip_forced
        now = env.step(random_actions(now.action_mask, rng))
        sums += now.rewards
        ends += sums[now.done].tolist()
        sums[now.done] = 0
    assert len(ends) >= 256
    assert np.abs(np.sum(ends, axis=1)).max() < 1e-3 < np.abs(ends).max()
    assert totals is None or totals - {3} <= set(np.abs(ends).ravel()) <= totals  # 3 is rare.


def test_points_add_up_to_the_margin():
    env, rng = gymnasium.make(ID, reward="points"), np.random.default_rng(0)
    _, info = env.reset(seed=1)
    total, done = 0, False
    while not done:
        _, reward, done, _, info = env.step(random_actions(info["action_mask"], rng))
        total += reward
    assert total == info["scores"][0] - info["scores"][1]


def test_the_match_reward_counts_skunks_and_double_skunks():
    env, rng = gymnasium.make(ID, opponent="heuristic", reward="match"), np.random.default_rng(0)
    paid = set()
    for seed in range(100):
        (_, info), done = env.reset(seed=seed), False
        while not done:
            _, reward, done, _, info = env.step(random_actions(info["action_mask"], rng))
        mine, theirs = info["scores"]
        assert abs(reward) == 1 + (min(mine, theirs) < 91) + (min(mine, theirs) < 61)
        paid.add(reward)
    assert paid >= {-1, -2, -3}


@pytest.mark.parametrize(("reward", "worst"), [("win", 1), ("match", 3), ("points", 121)])
def test_a_forfeit_warns_and_pays_less_than_any_loss(reward, worst):
    env = crib_env.vector_env(2, reward=reward)
    seats = env.reset(seed=0).seat
    with pytest.warns(UserWarning, match="Game 1: Action 20 is illegal"):
        now = env.step([0, 20])
    assert now.done.tolist() == [False, True]
    assert now.rewards[1, seats[1]] == -now.rewards[1, 1 - seats[1]] < -worst


def test_a_raised_illegal_action_moves_no_game():
    env = crib_env.vector_env(2, illegal="raise")
    env.reset(seed=0)
    before = env.state()
    with pytest.raises(IllegalMove, match="no action 28"):
        env.step([0, 28])
    assert np.array_equal(env.state(), before)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"episode": "deal"}, "needs the reward"),
        ({"reward": "wins"}, "wins"),
        ({"rules": 61}, "61"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        crib_env.env(**options)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copies_keep_the_game_in_progress(clone):
    both, one = crib_env.env(), gymnasium.make(ID, opponent="greedy")
    for env in (both, one):
        env.reset(seed=0)
        env.step(0)
    both_twin, one_twin = clone(both), clone(one)
    for _ in range(20):
        action = one.unwrapped.action_masks().argmax()
        np.testing.assert_equal(one.step(action), one_twin.step(action))
        np.testing.assert_equal(both.last(), both_twin.last())
        for env in (both, both_twin):
            env.step(env.last()[0]["action_mask"].argmax())


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_the_native_vector_env_steps_as_gymnasiums_own_does(mode):
    options = {"rules": Rules(25), "opponent": "greedy", "reward": "points"}
    native = gymnasium.make_vec(ID, 5, autoreset_mode=mode, **options)
    wrapped = gymnasium.make_vec(ID, 1, "sync", {"autoreset_mode": mode}, **options)
    (_, info), endings = native.reset(seed=4), 0
    wrapped.reset(seed=4)
    for _ in range(100):
        actions = info["action_mask"].argmax(1)
        (*ours, info), (*theirs, expected) = native.step(actions), wrapped.step(actions[:1])
        np.testing.assert_equal([part[0] for part in ours], [part[0] for part in theirs])
        for key in expected.keys() & {"action_mask", "final_obs", "_final_obs", "is_success"}:
            np.testing.assert_equal(info[key][0], expected[key][0])
        endings += theirs[2][0]
    assert endings > 3


def test_without_autoreset_the_caller_resets_by_mask():
    env = gymnasium.make_vec(ID, 8, autoreset_mode=AutoresetMode.DISABLED, rules=Rules(15))
    (_, info), done = env.reset(seed=0), np.zeros(8, bool)
    while not done.any():
        before, _, done, _, info = env.step(info["action_mask"].argmax(1))
    with pytest.raises(IllegalMove, match="over"):
        env.step(info["action_mask"].argmax(1))
    after, _ = env.reset(options={"reset_mask": done})
    assert (before != after).any(1).tolist() == done.tolist()


def test_near_seeds_share_no_deals():
    hands = []
    for seed in (0, 1):
        env = CribVecEnv(50)
        env.seed(seed)
        hands += map(bytes, env.reset())
    assert len(set(hands)) == 100


def test_the_sb3_env_restarts_at_once_and_never_reuses_an_array():
    env = CribVecEnv(4, rules=Rules(15))
    env.seed(0)
    first = env.reset()
    kept, done = first.copy(), np.zeros(4, bool)
    while not done.any():
        _, rewards, done, infos = env.step(np.stack(env.env_method("action_masks")).argmax(1))
    ended = done.argmax()
    assert np.array_equal(first, kept)
    assert env.action_masks()[ended, :15].all()
    assert not infos[ended]["terminal_observation"][:2].any()
    assert infos[ended]["is_success"] == (rewards[ended] == infos[ended]["episode"]["r"] == 1)


@ignore_warnings
@pytest.mark.parametrize("make", [CribVecEnv, lambda n, **o: make_vec_env(ID, n, env_kwargs=o)])
def test_maskable_ppo_finds_the_masks(make):
    env = make(2, illegal="raise")
    model = MaskablePPO("MlpPolicy", env, n_steps=32, seed=0).learn(64)
    returns, _ = evaluate_policy(model, env, 2, return_episode_rewards=True)
    assert set(np.abs(returns)) == {1}


def test_opponents_move_in_batches():
    sizes = []

    def opponent(observations, masks):
        sizes.append(len(masks))
        return masks.argmax(1)

    gymnasium.make_vec(ID, 64, opponent=Policy(opponent)).reset(options={"dealer": 0})
    assert sizes == [64]


@pytest.mark.filterwarnings("ignore")
def test_a_finished_game_is_not_forfeited_again():
    env = gymnasium.make_vec(ID, 2, autoreset_mode="Disabled")
    env.reset(seed=0)
    env.step(np.array([0, 27]))
    with pytest.raises(crib_env.IllegalMove, match="Game 1"):
        env.step(np.array([0, 0]))
