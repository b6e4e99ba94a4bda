import numpy as np
import pytest
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.env_util import make_vec_env

from crib_agents import Policy, load_player
from crib_agents.training import CribVecEnv
from crib_env import Observation, Rules, encode

ID = "crib_agents:Cribbage-v0"

ignore_warnings = pytest.mark.filterwarnings("ignore")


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


def test_the_views_and_the_final_scores_are_there():
    ranks = Observation("ranks", 13, lambda views: views.hands.sum(axis=2))
    env, player = CribVecEnv(8, "random", observation=ranks, reward="match"), load_player("greedy")
    env.seed(0)
    seen, skunks = env.reset(), set()
    for _ in range(150):
        np.testing.assert_equal(encode(env.views(), ranks), (seen, env.action_masks()))
        seen, rewards, done, infos = env.step(player.act(env.views()))
        for place in np.flatnonzero(done):
            info = infos[place]
            assert abs(rewards[place]) - 1 == info["skunks"] == Rules().skunks(min(info["scores"]))
            skunks.add(info["skunks"])
    assert skunks >= {0, 1}


@pytest.mark.parametrize(("indices", "games"), [(None, 4), ([0, 1], 2), (-1, 1)])
def test_setting_the_opponent_changes_who_moves(indices, games):
    sizes = []

    def counting(observations, masks):
        sizes.append(len(masks))
        return masks.argmax(1)

    env = CribVecEnv(4, reset_options={"dealer": 0})
    env.set_attr("opponent", Policy(counting), indices)
    env.reset()
    assert sizes == [games]
    assert [player.name for player in env.get_attr("opponent", indices)] == ["counting"] * games


@pytest.mark.parametrize("name", ["reward", "rules", "render_mode", "num_envs", "oponent"])
def test_any_other_attribute_is_refused(name):
    with pytest.raises(AttributeError, match=name):
        CribVecEnv(2).set_attr(name, 1)


@pytest.mark.filterwarnings("error")
def test_sb3_trusts_its_episode_figures():
    env = CribVecEnv(2, rules=Rules(9))
    returns, _ = evaluate_policy(MaskablePPO("MlpPolicy", env), env, 2, return_episode_rewards=True)
    assert set(np.abs(returns)) == {1}
