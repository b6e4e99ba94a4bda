import json
from collections import Counter
from dataclasses import replace
from itertools import combinations

import gymnasium
import numpy as np
import pytest
from pettingzoo.test import api_test, parallel_api_test

import crib_env
from crib_agents import InputError, load_player
from crib_agents.players.external.protocol import read_request
from crib_agents.players.external.request import write_request
from crib_agents.training import CribVecEnv
from crib_env import Game, Rules, View, encode
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.chance import stream_keys
from crib_env.engine.rows import PEG
from crib_env.view import Views
from helpers import random_actions
from plain import ORDER, pegging_turns

SMALL = {"episode": "pegging", "ranks": "456T"}
REPLY = View(
    phase="peg",
    hand=("4C", "5C", "5D", "TC"),
    legal=("4C", "5C", "5D", "TC"),
    kept=("4C", "5C", "5D", "TC"),
    pile=("TS",),
    count=10,
    history=((False, "TS"),),
    dealer=True,
)


def ranks_of(cards):
    return "".join(card[0] for card in cards)


def seen_in_play(size=300):
    """Both seats' views at every move. `random` names cards of any suit."""
    batch, index, seen = Batch(size, Rules(), ranks="456T"), np.arange(size), []
    batch.start(index, stream_keys(0, "training"), index, Opening())
    for _ in range(8):
        batch.move(index, load_player("random").moves(batch.views(index)))
        seen += [view for seat in (0, 1) for view in Views(batch.views(index, seat))]
    assert not len(batch.in_phase(PEG))
    return seen


@pytest.mark.parametrize(
    ("ranks", "reward"), [("456T", "points"), ("all", "skill"), ("AK", "points")]
)
def test_turns_and_payoffs_are_those_of_the_plain_game(ranks, reward):
    env, rng = crib_env.env(episode="pegging", ranks=ranks, reward=reward), np.random.default_rng(0)
    for seed in range(60):
        env.reset(seed=seed)
        views, paid, card = [env.view(agent) for agent in env.agents], 0, None
        scores = [0, 0]
        turns = pegging_turns([view.kept for view in views], int(views[1].dealer), scores)
        for _ in range(8):
            seat, legal = turns.send(card)
            view = env.view(f"player_{seat}")
            assert (env.agent_selection, list(view.legal)) == (f"player_{seat}", legal)
            action = view.action(str(rng.choice(legal)))
            env.step(action)
            card, paid = list(view.cards(action)), paid + env.rewards["player_0"]
        with pytest.raises(StopIteration):
            turns.send(card)
        assert all(env.terminations.values())
        assert (env.infos["player_0"]["scores"], paid) == (scores, scores[0] - scores[1])


def test_a_view_is_a_function_of_the_ranks_that_its_seat_knows():
    by_ranks = {}
    for view in (seen := seen_in_play()):
        played = tuple((mine, card[0]) for mine, card in view.history)
        known = ranks_of(view.kept), view.dealer, played, bool(view.legal), view.count
        assert by_ranks.setdefault(known, view) == view
        assert (view.discards, view.starter, view.rules) == ((), None, Rules())
        for rank in "456T":
            own = "".join(card[1] for card in view.kept if card[0] == rank)
            mine, theirs = (
                "".join(card[1] for by_me, card in view.history if (by_me, card[0]) == (who, rank))
                for who in (True, False)
            )
            assert "CDHS".startswith(own) and own.startswith(mine) and "SHDC".startswith(theirs)
    assert len(by_ranks) < len(seen) - 300  # Many were met with other cards hidden.


def test_both_hands_are_a_fair_draw_from_the_deck():
    size = 40_000
    batch, index = Batch(size, Rules(), ranks="5TK"), np.arange(size)
    batch.start(index, stream_keys(0, "training"), index, Opening())
    hands = np.hstack([Views(batch.views(index, seat)).hands.sum(axis=2) for seat in (0, 1)])
    dealt, ways, deck = Counter(map(bytes, hands.astype(np.uint8))), Counter(), set(range(12))
    for first in combinations(deck, 4):
        for second in combinations(deck - set(first), 4):
            held = bytearray(26)
            for place, card in enumerate(first + second):
                held[13 * (place // 4) + ORDER.index("5TK"[card // 4])] += 1
            ways[bytes(held)] += 1
    expected = {pair: size * n / ways.total() for pair, n in ways.items()}
    chi_squared = sum((dealt[pair] - n) ** 2 / n for pair, n in expected.items())
    assert dealt.keys() <= ways.keys() and chi_squared < len(ways) + 4 * (2 * len(ways)) ** 0.5


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_pettingzoo_environments_conform():
    api_test(crib_env.env(**SMALL, observation="features"), num_cycles=20)
    parallel_api_test(crib_env.parallel_env(**SMALL), num_cycles=20)


@pytest.mark.parametrize("opponent", ["random", "greedy", "heuristic"])
def test_one_seat_is_paid_its_lead_and_always_gets_a_move(opponent):
    """With two ranks, a seat often holds four of a kind, and so never has a choice."""
    options = {"episode": "pegging", "ranks": "5T", "skip_forced": True, "illegal": "raise"}
    env, rng, ended = CribVecEnv(200, opponent, **options), np.random.default_rng(0), []
    env.seed(0)
    env.reset()
    for _ in range(8):
        infos = env.step(random_actions(env.action_masks(), rng))[3]
        ended += filter(None, infos)
    assert len(ended) >= 400
    assert all(info["episode"]["r"] == info["scores"][0] - info["scores"][1] for info in ended)


def test_the_gymnasium_environments_deal_alike_and_pay_an_own_reward():
    def cards_laid(before, after):
        return after.mine.sum(axis=1) - before.mine.sum(axis=1)

    single = gymnasium.make("Cribbage-v0", **SMALL, reward=cards_laid)
    batch = gymnasium.make_vec("Cribbage-v0", 3, **SMALL)
    observation, info = single.reset(seed=4)
    assert (batch.reset(seed=4)[0][0] == observation).all()
    for card in range(4):
        _, reward, done, _, info = single.step(info["action_mask"].argmax())
        assert (reward, done) == (1, card == 3)


def test_no_starter_is_observed_or_drawn():
    env = crib_env.vector_env(50, episode="pegging", observation="features", render_mode="ansi")
    step = env.reset(seed=0)
    step = env.step(step.action_mask.argmax(axis=1))
    assert (encode(list(env.views()), "features")[0] == step.observation).all()
    assert not step.observation[:, 144:161].any() and not step.observation[:, 396:409].any()
    assert not env.state()[:, -17:].any() and env.state().shape == (50, 645)
    text = env.render()[0]
    assert text.count("??") == 3 and "Count" in text and "Starter" not in text
    env = crib_env.env(**SMALL, render_mode="rgb_array")
    env.reset(seed=0)
    assert env.render().shape == (480, 640, 3)


def test_every_view_passes_through_the_bot_protocol():
    moving = [view for view in seen_in_play(20) if view.legal]
    assert [read_request(write_request(view).encode()) for view in moving] == moving
    assert json.loads(write_request(REPLY))["starter"] is None


def test_a_view_made_by_hand_is_played_and_checked():
    assert all(load_player(name).play(REPLY)[0] in "5T" for name in ("greedy", "heuristic"))
    assert load_player("random").probabilities([REPLY])[0, REPLY.action("5")] == 0.5
    with pytest.raises(InputError, match="kept is the four cards dealt"):
        encode([replace(REPLY, kept=())])
    with pytest.raises(InputError, match="two discarded"):
        encode([replace(REPLY, starter="2H")])
    with pytest.raises(InputError, match="view of the pegging game"):
        Game.from_view(REPLY)


def test_a_value_model_says_that_it_cannot_play():
    champion = load_player("champion-v2")
    for attempt in (
        lambda: champion.play(REPLY),
        lambda: champion.probabilities([REPLY]),
        lambda: champion.advise(REPLY),
        lambda: CribVecEnv(2, champion, **SMALL),
    ):
        with pytest.raises(InputError, match="champion-v2 cannot play the pegging game"):
            attempt()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"ranks": "456T"}, 'for the episode "pegging" alone'),
        (SMALL | {"ranks": "4X"}, "not a rank"),
        (SMALL | {"reward": "win"}, "no winner"),
        (SMALL | {"rules": Rules(target=61)}, "no board"),
        (SMALL | {"reset_options": {"scores": (5, 0)}}, "begins at 0-0"),
        (SMALL | {"reset_options": {"stack": " ".join(r + "C" for r in ORDER)}}, '"stack"'),
    ],
)
def test_an_option_that_makes_no_sense_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        crib_env.vector_env(1, **options)
