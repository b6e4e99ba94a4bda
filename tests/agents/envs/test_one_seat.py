import copy
import pickle
import sys

import gymnasium
import numpy as np
import psutil
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.env_checker import check_env as sb3_check_env

import crib_env
from crib_agents import Policy, load_player
from crib_agents.envs.mix import OpponentMix
from crib_agents.players.base import Player
from crib_agents.training import CribVecEnv
from crib_env import IllegalMove, Observation, Rules, encode
from crib_env.errors import InputError
from helpers import ROOT, random_actions

ID = "crib_agents:Cribbage-v0"
STACK = "5H 5C 5S JD 2C 9S  AH 3H 7D 8C QS KS  5D"

ignore_warnings = pytest.mark.filterwarnings("ignore")


@ignore_warnings
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"observation": "features", "reward": "skill", "episode": "deal", "skip_forced": True},
        {"episode": "discard"},
        {"mask_in_observation": True},
    ],
)
def test_conformance(options):
    check_env(gymnasium.make(ID, **options).unwrapped)
    sb3_check_env(gymnasium.make(ID, **options))


def test_the_picture_shows_the_hand_and_the_peg():
    env = gymnasium.make(ID, render_mode="ansi")
    env.reset(options={"dealer": 1, "scores": (3, 0), "stack": [STACK]})
    assert "[2C] [5C] [5H] [5S] [9S] [JD]" in env.render()
    assert "..Y.." in env.render()


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copies_keep_the_game_in_progress(clone):
    env = gymnasium.make(ID, opponent="greedy")
    env.reset(seed=0)
    env.step(0)
    twin = clone(env)
    for _ in range(20):
        action = env.unwrapped.action_masks().argmax()
        np.testing.assert_equal(env.step(action), twin.step(action))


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
        assert (info["skunks"], info["winner"]) == (abs(reward) - 1, int(reward < 0))
        paid.add(reward)
    assert paid >= {-1, -2, -3}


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


def assert_same_infos(ours, theirs):
    assert ours.keys() == theirs.keys()
    for key in [key for key in theirs if not key.startswith("_")]:
        np.testing.assert_equal(ours[f"_{key}"], where := theirs[f"_{key}"])
        if key == "final_info":
            assert_same_infos(ours[key], theirs[key])
        else:
            np.testing.assert_equal(ours[key][where].tolist(), theirs[key][where].tolist())


@pytest.mark.parametrize("mode", list(AutoresetMode))
@pytest.mark.parametrize("more", [{}, {"max_episode_steps": 9, "mask_in_observation": True}])
def test_a_list_of_seeds_gives_all_that_gymnasiums_own_vector_env_does(mode, more):
    options = {"rules": Rules(18), "opponent": "greedy", "reward": "points"} | more
    native = gymnasium.make_vec(ID, 3, autoreset_mode=mode, **options)
    wrapped = gymnasium.make_vec(ID, 3, "sync", {"autoreset_mode": mode}, **options)
    assert native.observation_space == wrapped.observation_space
    (_, info), endings = native.reset(seed=[5, 1, 5]), np.zeros(2)
    wrapped.reset(seed=[5, 1, 5])
    assert len(set(native.views().episode_ids)) == 3
    for _ in range(60):
        actions = info["action_mask"].argmax(1)
        (*ours, info), (*theirs, expected) = native.step(actions), wrapped.step(actions)
        np.testing.assert_equal(ours, theirs)
        assert_same_infos(info, expected)
        assert native.call("view") == wrapped.call("view")
        endings += ours[2].sum(), ours[3].sum()
        if mode is AutoresetMode.DISABLED and (ended := ours[2] | ours[3]).any():
            _, info = native.reset(options={"reset_mask": ended})
            wrapped.reset(options={"reset_mask": ended})
    assert (endings > 0).tolist() == [True, bool(more)]


@pytest.mark.parametrize("name", ["random", "heuristic"])
def test_a_player_acts_on_the_views_and_a_finished_row_allows_only_action_0(name):
    env = gymnasium.make_vec(ID, 16, rules=Rules(15), illegal="raise", observation="features")
    (seen, info), done, endings = env.reset(seed=0), np.zeros(16, bool), 0
    player = load_player(name)
    for _ in range(25):
        views, masks = env.views(), info["action_mask"]
        for given in (views, list(views)):
            np.testing.assert_equal(encode(given, "features"), (seen, masks))
        assert (masks[done] == np.eye(28)[0]).all()
        assert (player.probabilities(views) * masks).sum(axis=1) == pytest.approx(1)
        seen, _, done, _, info = env.step(np.where(done, 27, player.act(views)))
        endings += done.sum()
    assert endings > 16


@pytest.mark.parametrize("reward", ["points", "skill"])
def test_an_episode_of_the_discard_is_one_step_that_pays_more_for_a_better_discard(reward):
    means = []
    for name in ("random", "greedy", "heuristic"):
        env = gymnasium.make_vec(ID, 2000, episode="discard", reward=reward)
        env.reset(seed=0)
        assert 900 < env.views().is_dealer.sum() < 1100
        _, rewards, done, _, _ = env.step(load_player(name).act(env.views()))
        assert done.all()
        means.append(rewards.mean())
    assert means[0] + 2 < means[1] < means[2] - 0.1


def test_an_own_reward_is_given_the_view_acted_on_and_the_next_one():
    given = []

    def pegged(before, after):
        given.append((before[0], after[0]))
        return after.my_scores - before.my_scores

    ranks = Observation("ranks", 13, lambda views: views.hands.sum(axis=2))
    env = gymnasium.make(ID, reward=pegged, observation=ranks, rules=Rules(31))
    (seen, info), done, total = env.reset(seed=0), False, 0
    while not done:
        before = env.unwrapped.view()
        assert seen.sum() == len(before.hand)
        seen, reward, done, _, info = env.step(info["action_mask"].argmax())
        assert [given.pop(), *given] == [(before, env.unwrapped.view())]
        total += reward
    assert total == info["scores"][0]


def test_the_first_reset_must_begin_every_game():
    env = gymnasium.make_vec(ID, 2)
    with pytest.raises(InputError, match="first reset"):
        env.reset(options={"reset_mask": np.array([True, False])})
    with pytest.raises(InputError, match="Call reset"):
        env.step(np.zeros(2, int))


@pytest.mark.parametrize("seed", [9, [9, 9]])
def test_a_seeded_partial_reset_leaves_the_other_streams_alone(seed):
    touched, untouched = (gymnasium.make_vec(ID, 2) for _ in range(2))
    for env in (touched, untouched):
        env.reset(seed=0)
    touched.reset(seed=seed, options={"reset_mask": np.array([True, False])})
    assert (touched.reset()[0] == untouched.reset()[0]).all(axis=1).tolist() == [False, True]


@pytest.mark.parametrize(("seed", "cause"), [([1], "a list of 2"), ([1, -1], "-1"), (0.5, "0.5")])
def test_a_bad_seed_is_named(seed, cause):
    with pytest.raises(InputError, match=cause):
        gymnasium.make_vec(ID, 2).reset(seed=seed)


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_an_assigned_generator_seeds_the_deals(make):
    hands = []
    for seed in (1, 1, 2):
        env = make(ID)
        env.np_random = np.random.default_rng(seed)
        hands.append(env.reset()[0].tobytes())
    assert hands[0] == hands[1] != hands[2]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("frameskip", "unexpected keyword argument 'frameskip'"),  # What TorchRL looks for.
        ("rewrd", 'Did you mean "reward"'),
        ("oponent", 'Did you mean "opponent"'),
    ],
)
@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_an_unknown_option_is_refused_in_pythons_words_with_a_suggestion(make, name, words):
    with pytest.raises(TypeError, match=words):
        make(ID, **{name: 1})


def test_attributes_are_read_by_game_and_only_the_opponent_is_set():
    env = gymnasium.make_vec(ID, 3, render_mode="ansi")
    env.reset(seed=0)
    assert env.call("render") == env.render()
    assert env.get_attr("action_space") == (env.single_action_space,) * 3
    env.set_attr("opponent", ["random", "random", "greedy"])
    assert [player.name for player in env.get_attr("opponent")] == ["random", "random", "greedy"]
    with pytest.raises(InputError, match="3 opponents"):
        env.set_attr("opponent", ["random"])
    with pytest.raises(AttributeError, match="reward"):
        env.set_attr("reward", "points")
    with pytest.raises(AttributeError, match="batch"):
        env.call("batch")


class Remembering(Player):
    name, has_memory = "remembering", True

    def __init__(self):
        self.episodes, self.closed = set(), False

    def moves(self, views):
        self.episodes.update(views["episode_id"].tolist())
        return load_player("random").moves(views)

    def forget(self, episode_ids=None):
        self.episodes.difference_update(episode_ids)

    def close(self):
        self.closed = True


@pytest.mark.parametrize(
    ("make", "games"),
    [
        (lambda **options: gymnasium.wrappers.Autoreset(gymnasium.make(ID, **options)), 1),
        (lambda **options: gymnasium.make_vec(ID, 4, **options), 4),
        (lambda **options: gymnasium.make_vec(ID, 4, max_episode_steps=2, **options), 4),
        (lambda **options: gymnasium.make_vec(ID, 4, autoreset_mode="SameStep", **options), 4),
        (lambda **options: CribVecEnv(4, **options), 4),
    ],
)
def test_an_opponent_remembers_only_the_episodes_under_way_and_is_closed(make, games):
    first, second = Remembering(), Remembering()
    env = make(opponent=first, rules=Rules(12), reset_options={"dealer": 0})
    for player in (first, second):
        env.unwrapped.opponent, met = player, set()
        env.reset()
        env.reset()
        for _ in range(30):
            before = set(player.episodes)
            env.step(env.unwrapped.action_masks().argmax(-1))
            assert len(player.episodes) <= games
            met |= before
        assert len(met) > 2 * games
    env.close()
    assert (first.episodes, second.episodes, second.closed) == (set(), set(), True)


def test_closing_ends_the_process_of_a_command():
    before = set(psutil.Process().children())
    env = gymnasium.make(ID, opponent=f"cmd:{sys.executable} {ROOT}/docs/examples/bot.py")
    env.reset(options={"dealer": 0})
    [bot] = set(psutil.Process().children()) - before
    env.close()
    assert not bot.is_running()


def test_the_learner_cannot_move_for_an_opponent_that_failed():
    env = gymnasium.make(ID, opponent=Policy(lambda observations, masks: 1 / 0))
    env.reset(options={"dealer": 1})
    with pytest.raises(ZeroDivisionError):
        env.step(0)
    with pytest.raises(InputError, match="did not finish"):
        env.step(0)
    env.unwrapped.opponent = "random"
    env.reset()
    env.step(0)
    assert env.unwrapped.view().phase == "peg"


def test_a_mix_shares_out_the_games_by_weight():
    mix = OpponentMix([(load_player("random"), 3), (load_player("greedy"), 1)])
    names = [player.name for player in gymnasium.make_vec(ID, 8, opponent=mix).call("opponent")]
    assert names == ["random"] * 6 + ["greedy"] * 2


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_call_passes_arguments_on_as_gymnasiums_own_batch_does(mode):
    env = gymnasium.make_vec("Cribbage-v0", 2, vectorization_mode=mode)
    masks = env.reset(seed=0)[1]["action_mask"]
    assert np.array_equal([each() for each in env.call("get_wrapper_attr", "action_masks")], masks)
    assert env.call("has_wrapper_attr", "view") == (True, True)
    assert env.call("has_wrapper_attr", "absent") == (False, False)
    assert env.call("set_wrapper_attr", "opponent", "greedy") == (True, True)
    assert [each.name for each in env.call("opponent", "ignored")] == ["greedy"] * 2
    with pytest.raises(TypeError, match="argument"):
        env.call("action_masks", 1)
