import hashlib
from collections import defaultdict
from dataclasses import fields, replace
from itertools import combinations

import numpy as np
import pytest

import crib_env
from crib_env import Game, IllegalMove, Observation, Rules, View, encode
from crib_env.cards import RANKS
from crib_env.errors import InputError
from helpers import PONE, pegging_game, play, positions, random_actions
from plain import DECK

PEGGING = play(pegging_game("TC 5C 5D 3D", "TD 7H KS 7S"), "TC TD").view(PONE)


def batches(steps=60, **options):
    env, rng = crib_env.vector_env(16, **options), np.random.default_rng(0)
    now = env.reset(seed=0)
    for _ in range(steps):
        yield env.views()
        now = env.step(random_actions(now.action_mask, rng))


def test_an_action_and_its_cards_name_the_same_move():
    for game in positions(0, rules=Rules(61)):
        view = game.view(game.turn)
        assert encode([view])[1][0].nonzero()[0].tolist() == game.legal_actions()
        for action in game.legal_actions():
            assert view.action(view.cards(action)) == action
        if view.phase == "discard":
            assert [view.cards(action) for action in range(15)] == list(combinations(view.hand, 2))
        else:
            assert view.cards(action) == (min(c for c in view.legal if c[0] == RANKS[action - 15]),)


def test_cards_are_taken_as_people_write_them():
    assert {PEGGING.action(card) for card in ("5", "5d", "5♣", ["5D"])} == {15 + 4}
    assert PEGGING.cards(np.int32(19)) == ("5C",)


@pytest.mark.parametrize(
    ("ask", "cause"),
    [
        (lambda view: view.action("KS"), "not in your hand"),
        (lambda view: view.action("5C 3D"), "one card"),
        (lambda view: view.cards(0), "the play has begun"),
        (lambda view: view.cards(28), "no action 28"),
        (lambda view: view.cards(1.0), "whole number"),
        (lambda view: replace(view, legal=()).cards(19), "not this seat's turn"),
    ],
)
def test_a_move_that_cannot_be_made_has_no_number_and_no_cards(ask, cause):
    with pytest.raises(IllegalMove, match=cause):
        ask(PEGGING)


def test_info_states_are_equal_exactly_when_views_are():
    """One deal, played in many ways, so that views come close to each other."""
    found, stack = defaultdict(list), ["5H 5C TS JD 2C 9S  AH 5S TD 8C QS KS  5D"]
    for seed in range(60):
        for game in positions(seed, stack=stack, dealer=seed % 2, rules=Rules(8 + seed % 2)):
            for view in (game.view(0), game.view(1)):
                found[view.info_state()].append(view)
    assert all(len(set(views)) == 1 for views in found.values())
    assert len({views[0] for views in found.values()}) == len(found)
    assert 200 < len(found) < sum(map(len, found.values())) - 200


@pytest.mark.parametrize(
    "change",
    [
        {"my_score": 1},
        {"opp_score": 1},
        {"target": 61},
        {"stinkhole": True},
        {"starter": "9H"},
        {"discards": ("9H", "9S")},
        {"dealer": True},
        {"legal": ()},
        {"history": ((False, "TC"), (True, "TD"))},
    ],
)
def test_each_thing_known_changes_the_info_state(change):
    assert replace(PEGGING, **change).info_state() != PEGGING.info_state()


def test_the_order_of_a_hand_and_the_seed_do_not_change_the_info_state():
    other = replace(PEGGING, hand=PEGGING.hand[::-1], seed=1, episode_id=2)
    assert other.info_state() == PEGGING.info_state()


def test_the_columns_of_a_batch_say_what_its_views_do():
    def cards(grid):
        return tuple(DECK[card] for card in np.flatnonzero(grid))

    for views in batches(25):
        for i, view in enumerate(views):
            played = [DECK[card] for card in views.played[i] if card >= 0]
            assert view == View(
                phase=views.phases[i],
                hand=cards(views.hands[i]),
                legal=view.legal,
                kept=cards(views.kept[i]),
                discards=cards(views.discards[i]),
                starter=next(iter(cards(views.starters[i])), None),
                pile=tuple(DECK[card] for card in views.played[i][views.in_pile[i]]),
                count=views.counts[i],
                history=tuple(zip(views.mine[i], played, strict=False)),
                dealer=views.is_dealer[i],
                my_score=views.my_scores[i],
                opp_score=views.opp_scores[i],
                target=views.targets[i],
            )
            assert not views.mine[i, len(played) :].any()
            assert views.episode_ids[i] == view.episode_id


def test_a_part_of_a_batch_is_a_batch():
    *_, views = batches(5)
    listed = list(views)
    assert (views[-1], list(views[::-2])) == (listed[-1], listed[::-2])
    assert list(views[views.is_dealer]) == [view for view in listed if view.dealer]
    np.testing.assert_equal(encode(views[::-2]), encode(listed[::-2]))
    assert [part.shape for part in encode([], "features")] == [(0, 496), (0, 28)]


@pytest.mark.parametrize(
    ("name", "digest"), [("cards", "cebab4c64bc72a0a"), ("features", "dde35a9731ed2016")]
)
def test_version_1_of_an_observation_is_frozen(name, digest):
    games = [positions(seed, rules=Rules(121 - 60 * seed, bool(seed))) for seed in (0, 1)]
    views = [game.view(seat) for each in games for game in each for seat in (0, 1)]
    vectors = encode(views, name)[0].astype(np.float64)
    # Rounded, since the last bit of `exp` differs between machines.
    assert hashlib.sha256(np.rint(vectors * 1000).astype("<i4")).hexdigest()[:16] == digest


@pytest.mark.parametrize("field", [field.name for field in fields(View)])
@pytest.mark.parametrize("value", ["", "5H", 2.5, [3], {"5H": 1}.items(), np.zeros(2)])
def test_a_field_of_the_wrong_type_is_named(field, value):
    if (field, str(value)) == ("starter", "5H"):
        value = "5"
    view = replace(PEGGING, **{field: value})
    for use in (Game.from_view, View.info_state, lambda view: encode([view])):
        with pytest.raises(InputError, match=f"view's {field} must be"):
            use(view)


def test_a_view_made_by_hand_may_have_lists_numpy_numbers_and_no_seed():
    history = [[np.bool_(mine), card] for mine, card in PEGGING.history]
    view = replace(PEGGING, hand=list(PEGGING.hand), history=history, count=np.int8(20), seed=None)
    np.testing.assert_equal(encode([view], "features"), encode([PEGGING], "features"))


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: Observation("mine", 2, lambda views: np.zeros(2)), r"shape \(1, 2\), not"),
        (lambda: Observation("mine", 1, lambda views: [[np.nan]]), "not finite"),
        (lambda: Observation("mine", 1, lambda views: [[1e99]]), "not finite"),
        (lambda: Observation("mine", 1, lambda views: [views[0].hand]), "not <U2"),
        (lambda: Observation("mine", 0, len), "size"),
        (lambda: Observation("mine", 2, len, low=[0, 0, 0]), "one number, or 2"),
        (lambda: Observation("mine", 2, len, low=1, high=0), "at most its high"),
        (lambda: Observation(len, 2, "mine"), "name"),
    ],
)
def test_a_bad_own_observation_is_named(make, cause):
    with pytest.raises(InputError, match=cause):
        encode([PEGGING], make())
