import copy
import pickle
import threading
import warnings

import numpy as np
import pettingzoo
import pytest
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test, render_test, seed_test

import crib_env
from crib_agents import load_player
from crib_env import IllegalMove, Observation, Rules, encode, score_hand
from crib_env.errors import InputError
from crib_env.observations.version_1 import CARD_SEGMENTS, FEATURE_SEGMENTS
from helpers import random_actions

STACK = "5H 5C 5S JD 2C 9S  AH 3H 7D 8C QS KS  5D"

ignore_warnings = pytest.mark.filterwarnings("ignore")


@ignore_warnings
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"observation": "features", "reward": "skill", "episode": "deal", "skip_forced": True},
        {"episode": "discard"},
    ],
)
def test_conformance(options):
    api_test(crib_env.env(illegal="raise", **options), num_cycles=300)
    seed_test(lambda: crib_env.env(**options))
    parallel_api_test(crib_env.parallel_env(illegal="raise", **options))
    parallel_seed_test(lambda: crib_env.parallel_env(**options))


def test_registered_and_rendered():
    render_test(lambda **options: pettingzoo.make("aec", "crib_env/cribbage-v0", **options))
    env = pettingzoo.make("parallel", "crib_env/cribbage-v0", render_mode="ansi")
    env.reset(options={"dealer": 1, "stack": [STACK]})
    assert "[2C] [5C] [5H] [5S] [9S] [JD]" in env.render()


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
        ("points", "discard", None),
        ("skill", "discard", None),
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
        ({"episode": "discard", "reward": "win"}, "needs the reward"),
        ({"reward": 3}, "or a function"),
        ({"observation": len}, "an Observation"),
        ({"reset_options": {"score": (1, 2)}}, 'Did you mean "scores"'),
        ({"reset_options": {"scores": (121, 2)}}, "from 0 to 120"),
        ({"reset_options": (1, 2)}, "are a dict"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(ValueError, match=cause):
        crib_env.env(**options)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_copies_keep_the_game_in_progress(clone):
    original = crib_env.env()
    original.reset(seed=0)
    original.step(0)
    twin = clone(original)
    for _ in range(20):
        np.testing.assert_equal(original.last(), twin.last())
        for env in (original, twin):
            env.step(env.last()[0]["action_mask"].argmax())


def test_the_parallel_env_plays_the_game_of_the_aec_env_and_hears_only_the_mover():
    turns, together = crib_env.env(reward="points"), crib_env.parallel_env(reward="points")
    turns.reset(seed=3)
    (seen, infos), rng = together.reset(seed=3), np.random.default_rng(0)
    while together.agents:
        mover = turns.agent_selection
        [waiter] = set(together.agents) - {mover}
        assert (infos[mover]["on_move"], infos[waiter]["on_move"]) == (True, False)
        assert seen[waiter]["action_mask"].nonzero()[0].tolist() == [0]
        assert together.view(waiter) == turns.view(waiter)
        np.testing.assert_equal(seen[mover], turns.observe(mover))
        turns.step(action := random_actions(seen[mover]["action_mask"], rng))
        seen, rewards, over, _, infos = together.step({mover: action, waiter: 99})
        assert (rewards, over) == (turns.rewards, turns.terminations)
    assert infos["player_1"] == turns.infos["player_1"] | {"on_move": False}
    assert not turns.observe("player_0")["action_mask"].any()
    with pytest.raises(InputError, match="reset"):
        together.step({})
    together.reset(options={"dealer": 0})
    with pytest.raises(InputError, match="an action for player_1"):
        together.step({"player_0": 0})


@pytest.mark.parametrize(("behind", "skunks"), [(100, 0), (70, 1), (20, 2)])
def test_a_pettingzoo_env_ends_with_the_scores_and_the_skunks(behind, skunks):
    env = crib_env.env()
    env.reset(options={"dealer": 1, "scores": (behind, 120), "stack": [STACK[:-2] + "JH"]})
    env.step(0)
    env.step(0)
    expected = {"scores": [behind, 121], "winner": 1, "skunks": skunks, "forfeit": False}
    assert env.infos == {"player_0": expected, "player_1": expected}
    assert env.view("player_1").my_score == 121


def test_the_final_info_tells_of_the_games_that_have_just_ended():
    env, rng = crib_env.vector_env(64, reward="match"), np.random.default_rng(0)
    now, player, skunks = env.reset(seed=0), load_player("heuristic"), set()
    for _ in range(200):
        guesses = random_actions(now.action_mask, rng)
        now = env.step(np.where(now.seat, player.act(env.views()), guesses))
        final = env.final_info()
        assert np.array_equal(final["scores"].max(axis=1), 121 * now.done)
        assert np.array_equal(final["winner"], np.where(now.done, now.rewards.argmax(axis=1), -1))
        assert np.array_equal(now.rewards.max(axis=1), now.done + final["skunks"])
        assert not final["forfeit"].any()
        skunks.update(final["skunks"][now.done])
    assert skunks >= {0, 1}


@ignore_warnings
def test_a_forfeit_is_told_apart_and_is_no_skunk():
    env = crib_env.vector_env(1)
    env.reset(options={"dealer": 1})
    env.step([27])
    expected = {"scores": [[0, 0]], "winner": [1], "skunks": [0], "forfeit": [True]}
    np.testing.assert_equal(env.final_info(), expected)


def test_the_views_are_the_movers_and_later_steps_leave_them_alone():
    env = crib_env.vector_env(16, observation="features")
    now, rng, kept = env.reset(seed=0), np.random.default_rng(0), []
    for _ in range(30):
        kept.append((env.views(), now))
        now = env.step(random_actions(now.action_mask, rng))
    for views, then in kept:
        np.testing.assert_equal(encode(views, "features"), then[:2])
        assert views.on_move.all()


def test_an_episode_of_the_discard_is_two_discards_and_the_show():
    env = crib_env.vector_env(1, episode="discard")
    env.reset(options={"dealer": 1, "stack": [STACK]})
    first = env.step([env.views()[0].action("2C 9S")])
    second = env.step([env.views()[0].action("QS KS")])
    assert (first.done, first.rewards.any(), second.done) == (False, False, True)
    dealers = score_hand("AH 3H 7D 8C", "5D").total + score_hand("2C 9S QS KS", "5D", True).total
    assert env.final_info()["scores"].tolist() == [[29, dealers]]
    assert second.rewards.tolist() == [[29 - dealers, dealers - 29]]
    assert env.views()[0].phase == "discard"


def test_an_unknown_reset_option_warns_and_suggests():
    with pytest.warns(UserWarning, match='"score". Did you mean "scores"'):
        crib_env.env().reset(options={"score": (100, 100)})
    with pytest.warns(UserWarning, match='"7". The options are dealer, scores and stack'):
        crib_env.vector_env(2).reset(options={7: 0})


def test_reset_options_begin_every_game_and_those_of_a_reset_only_one():
    env = crib_env.vector_env(8, episode="discard", reset_options={"scores": (7, 9), "dealer": 1})
    env.reset(seed=0, options={"scores": (1, 2)})
    for scores in [(1, 2), (7, 9), (7, 9)]:
        assert {(view.my_score, view.opp_score) for view in env.views()} == {scores}
        for _ in range(2):
            env.step(np.zeros(8, int))


def test_threads_take_turns_at_one_env():
    env, steps = crib_env.vector_env(512, episode="deal", reward="points"), []
    env.reset(seed=0)

    def work():
        for _ in range(100):
            steps.append(env.step(encode(env.views())[1].argmax(axis=1)))

    threads = [threading.Thread(target=work) for _ in range(3)]
    with warnings.catch_warnings(action="ignore"):  # A stale action forfeits.
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    assert len(steps) == 300
    assert all(step.action_mask.any(axis=1).all() for step in steps)


def margin(before, after):
    return (after.my_scores - before.my_scores) - (after.opp_scores - before.opp_scores)


@ignore_warnings
@pytest.mark.parametrize("episode", ["game", "deal", "discard"])
def test_an_own_reward_can_say_what_points_says(episode):
    options = {"episode": episode, "rules": Rules(31), "skip_forced": True}
    own, built_in = (crib_env.vector_env(32, reward=r, **options) for r in (margin, "points"))
    own.reset(seed=0)
    now, rng = built_in.reset(seed=0), np.random.default_rng(0)
    for _ in range(60):
        actions = random_actions(now.action_mask, rng)
        actions[0] = 27  # Mostly a forfeit.
        np.testing.assert_equal(own.step(actions), now := built_in.step(actions))


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (1.0, r"one number for each view, shape \(2,\), not shape \(\)"),
        (np.zeros((2, 1)), r"not shape \(2, 1\)"),
        (None, "not None"),
        (["1", "2"], "not <U1"),
        ([[1], [1, 2]], "not this list"),
        ([0, np.nan], "not finite: nan"),
        ([-np.inf, 0], "not finite: -inf"),
    ],
)
def test_a_bad_own_reward_is_named(answer, cause):
    def mine(before, after):
        return answer

    env = crib_env.vector_env(2, reward=mine)
    env.reset()
    with pytest.raises(InputError, match=f'The reward "mine" .*{cause}'):
        env.step([0, 0])


@ignore_warnings
def test_an_own_observation_and_reward_serve_the_pettingzoo_envs():
    ranks = Observation("ranks", 13, lambda views: views.hands.sum(axis=2), low=0, high=4)
    api_test(crib_env.env(observation=ranks, reward=margin), num_cycles=150)
    env = crib_env.parallel_env(observation=ranks, reward=margin)
    seen, _ = env.reset(options={"dealer": 1, "stack": [STACK]})
    assert seen["player_0"]["observation"].tolist() == [0, 1, 0, 0, 3, 0, 0, 0, 1, 0, 1, 0, 0]


def test_max_cycles_truncates_a_pettingzoo_game():
    env, moves = pettingzoo.make("aec", "crib_env/cribbage-v0", max_cycles=3), 0
    env.reset(seed=0)
    for _ in env.agent_iter():
        observation, _, terminated, truncated, _ = env.last()
        env.step(None if truncated else observation["action_mask"].argmax())
        moves += not truncated
    assert (moves, terminated, truncated) == (6, False, True)
    together = crib_env.parallel_env()
    together.max_cycles, steps, (seen, _) = 3, 0, together.reset(seed=0)
    while together.agents:
        actions = {agent: each["action_mask"].argmax() for agent, each in seen.items()}
        seen, _, ended, cut, _ = together.step(actions)
        steps += 1
    assert (steps, any(ended.values()), all(cut.values())) == (3, False, True)
