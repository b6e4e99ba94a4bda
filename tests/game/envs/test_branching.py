from collections import Counter
from dataclasses import replace
from itertools import combinations
from math import prod

import gymnasium
import numpy as np
import pytest
from scipy.stats import chisquare

import crib_env
from crib_agents import InputError
from crib_env import Game, Rules, from_views
from crib_env.cards import cards_in
from crib_env.envs.two_seat import games_of
from helpers import pegging_game, play, positions, random_actions
from plain import DECK, ORDER, pips

OPTIONS = [
    {},
    {"rules": Rules(31, stinkhole=True, scoring="acc"), "reward": "match"},
    {"episode": "deal", "reward": "skill", "skip_forced": True},
    {"episode": "discard"},
    {"episode": "pegging", "ranks": "456T"},
    {"reset_options": {"stack": ["AC 2C 3C 4C JH KD 5S 6S 7S 8S 9S TS QS"] * 3}},
]


def under_way(size, moves, **options):
    env, rng = crib_env.vector_env(size, **options), np.random.default_rng(0)
    now = env.reset(seed=1)
    for _ in range(moves):
        now = env.step(random_actions(now.action_mask, rng))
    return env


def hidden(env):
    """Each game's cards that seat 0 cannot see: the opponent's hand, its discards, the starter."""
    games = games_of(env)[0].games
    columns = games["hand"][:, 1].tolist(), games["discards"][:, 1].tolist(), games["deck_top"]
    return [(cards_in(a), cards_in(b), DECK[top]) for a, b, top in zip(*columns, strict=True)]


@pytest.mark.parametrize("options", OPTIONS)
def test_a_copy_goes_on_exactly_as_its_game_does(options):
    env, rows, rng = under_way(6, 5, **options), [4, 0, 4, 5], np.random.default_rng(1)
    branches, now = env.take(rows), env.observe()
    np.testing.assert_equal(tuple(branches.observe()), tuple(part[rows] for part in now))
    for _ in range(80):
        actions = random_actions(now.action_mask, rng)
        now, copied = env.step(actions), branches.step(actions[rows])
        np.testing.assert_equal(tuple(copied), tuple(part[rows] for part in now))
        assert len(set(branches.views().episode_ids)) == len(rows)


def test_stepping_copies_leaves_their_games_alone_and_they_take_other_options():
    env = under_way(3, 4)
    before, branches = env.state(), env.take([True, False, True], observation="features")
    assert branches.step(branches.observe().action_mask.argmax(1)).observation.shape == (2, 496)
    np.testing.assert_equal(env.state(), before)


def test_a_cut_changes_only_a_starter_that_is_yet_to_be_turned():
    env, cuts = under_way(1, 1), np.r_[0, 1, np.arange(1, 4001)]
    [true], found = hidden(env), hidden(env.take([0] * len(cuts), cuts=cuts))
    assert (found[0], found[1], {each[:2] for each in found}) == (true, found[2], {true[:2]})
    starters = Counter(starter for *_, starter in found[2:])
    assert (len(starters), chisquare([*starters.values()]).pvalue > 0.001) == (40, True)
    turned = under_way(1, 3)
    np.testing.assert_equal(turned.take([0], cuts=[5]).state(), turned.state())


@pytest.mark.parametrize(
    ("rows", "options", "cause"),
    [
        ([], {}, "at least one row"),
        ([3], {}, "no row 3: the rows are 0 to 2"),
        ([-1], {}, "no row -1"),
        ([0.5], {}, "not float64"),
        (0, {}, "needs rows"),
        ([0], {"rules": Rules(61)}, "keep the rules"),
        ([0], {"cuts": [1, 2]}, "for each row"),
        ([0], {"episode": "discard", "reward": "points"}, "no play"),
    ],
)
def test_a_bad_take_is_refused(rows, options, cause):
    with pytest.raises(InputError, match=cause):
        under_way(3, 3).take(rows, **options)


def test_a_cut_holds_in_a_stacked_deal_and_later_copies_have_other_ids():
    env = under_way(8, 0, **OPTIONS[-1])
    copies = env.take(range(8), cuts=[3] * 8)
    cut = [starter for *_, starter in hidden(copies)]
    copies._episodes.batch.restack()
    assert [starter for *_, starter in hidden(copies)] == cut != ["QS"] * 8
    ids = set()
    for _ in range(6):
        ids.add(int(env.take([0]).views().episode_ids[0]) // 2)
        env.step(env.observe().action_mask.argmax(1))
    assert len(ids) == 6


def test_a_game_that_has_not_begun_or_is_over_cannot_be_taken():
    with pytest.raises(InputError, match="reset"):
        crib_env.vector_env(1).take([0])
    env = gymnasium.make_vec("Cribbage-v0", 1, rules=Rules(5))
    _, info = env.reset(seed=0)
    assert env.take([0, 0]).views()[1] == env.views()[0]
    while not (answer := env.step(info["action_mask"].argmax(1)))[2][0]:
        info = answer[4]
    with pytest.raises(InputError, match="Game 0 is over"):
        env.take([0])


def test_seat_0_sees_the_view_whether_or_not_it_is_to_move():
    rules = Rules(61, stinkhole=True, scoring="casual")
    views = [game.view(seat) for game in positions(3, rules=rules) for seat in (0, 1)]
    batch = games_of(from_views(views, 3, seed=0))[0]
    seen = crib_env.Views(batch.views(np.arange(3 * len(views)), 0))
    assert list(seen) == [view for view in views for _ in range(3)]


def test_guesses_depend_on_the_view_and_the_seed_alone():
    games = [play(pegging_game("5H 6D 9C KS", four, "2D"), "KS 4S") for four in (
        "4S 7H 8D QC", "4S AD AH JC"
    )]  # fmt: skip
    first, second = games[0].view(0), games[1].view(0)
    second = replace(second, discards=first.discards, seed=9, episode_id=4)
    other = Game(seed=0).view(1)

    def guesses(views, seed=0):
        env = from_views(views, 8, seed)
        env.step(env.observe().action_mask.argmax(1))
        return hidden(env)[-8:], env.views()[-8:].rows["seed"].tolist()

    assert guesses([first]) == guesses([second]) == guesses([other, first])
    assert guesses([first])[0] != guesses([first], seed=1)[0]
    assert guesses([first], None)[0] != guesses([first], None)[0]


def agreeing_hands(pone, dealer, played):
    """By trying each in the engine: the dealer's unplayed cards that give pone the same view."""
    true = play(pegging_game(pone, dealer, "8C"), played).view(0)
    shown = [card for mine, card in true.history if not mine]
    unseen = [card for card in DECK if card not in (*true.kept, *true.discards, *shown, "8C")]
    found = []
    for hand in combinations(unseen, 4 - len(shown)):
        game = pegging_game(pone, " ".join([*shown, *hand]), "8C")
        try:
            view = play(game, played).view(0)
        except InputError:
            continue
        found += [hand] if replace(view, discards=true.discards) == true else []
    return true, found


@pytest.mark.parametrize(
    ("pone", "dealer", "played"),
    [
        ("KH 5D 2H AH", "QS 4S 9D 9H", "KH QS 5D 4S 2H"),  # Thirty-one: no go was said.
        ("9S 4D 2H AH", "8S 4S TD 9H", "9S 8S 4D 4S 2H"),  # They said go at 27.
        ("9S 4D 2H KH", "8S 4S AD 9H", "9S 8S 4D 4S 2H"),  # It is their turn at 27.
    ],
)
@pytest.mark.parametrize("weights", [None, np.r_[3, 0, 1, 0.5, np.arange(1, 10) / 4]])
def test_hidden_hands_are_drawn_as_an_enumeration_has_them(pone, dealer, played, weights):
    view, hands = agreeing_hands(pone, dealer, played)
    shares = {
        hand: 1 if weights is None else prod(weights[ORDER.index(card[0])] for card in hand)
        for hand in hands
    }
    shares = {hand: share / sum(shares.values()) for hand, share in shares.items() if share}
    found = hidden(from_views([view], 60_000, seed=0, weights=weights))
    drawn = Counter(hand for hand, *_ in found)
    assert drawn.keys() <= shares.keys()
    counts = [drawn[hand] for hand in shares]
    assert chisquare(counts, [60_000 * share for share in shares.values()]).pvalue > 0.001
    # The discards say nothing, so a card that a go rules out of the hand may be among them.
    assert any(pips(card) < 4 for _, thrown, _ in found for card in thrown)


def test_the_discards_and_the_starter_are_uniform_too():
    view = Game(seed=0, dealer=1).view(0)
    found = hidden(from_views([view], 20_000, seed=0))
    for cards in ([c for hand, _, _ in found for c in hand], [top for *_, top in found]):
        counts = Counter(cards)
        assert counts.keys() == set(DECK) - set(view.hand)
        assert chisquare([*counts.values()]).pvalue > 0.001


def test_guesses_in_the_pegging_game_keep_to_its_deck():
    env = under_way(30, 3, episode="pegging", ranks="456T")
    guesses = from_views(env.views(), 20, seed=0, ranks="456T")
    assert list(guesses.views()[::20]) == list(env.views())
    for place, (hand, thrown, _) in enumerate(hidden(guesses)):
        view = env.views()[place // 20]
        ranks = Counter(c[0] for c in (*hand, *view.hand, *(card for _, card in view.history)))
        assert (ranks.keys() <= set("456T"), max(ranks.values()) <= 4) == (True, True)
        assert (ranks.total(), thrown) == (8, ())
    for kept in games_of(guesses)[0].games["kept"][:, 1].tolist():  # Its suits tell it nothing.
        ranks = Counter(card[0] for card in cards_in(kept))
        assert set(cards_in(kept)) == {
            rank + suit for rank in ranks for suit in "CDHS"[: ranks[rank]]
        }
    with pytest.raises(InputError, match="not of the ranks 45"):
        from_views(env.views(), ranks="45")


def test_bad_views_are_refused():
    view, game = Game(seed=0, dealer=1).view(0), list(positions(0))[-1]
    for views, options, cause in (
        ([], {}, "at least one view"),
        (view, {}, "list of views"),
        ([view, game.view(0)], {}, 'View 1 has the phase "over"'),
        ([view, replace(view, target=61)], {}, "same rules"),
        ([view], {"rules": Rules(61)}, "cannot have"),
        ([view], {"episode": "pegging"}, "only for them"),
        ([replace(pegging_game("5H 6D 9C KS", "4S AD AH JC").view(0), legal=())], {}, "its turn"),
        ([view], {"copies": 0}, "copies"),
        ([view], {"weights": [1, 2]}, "shape"),
        ([view], {"weights": [-1] * 13}, "below 0"),
        ([view], {"weights": [0] * 13}, "weight above 0"),
    ):
        with pytest.raises(InputError, match=cause):
            from_views(views, **options)


def test_a_reset_mask_begins_only_some_games():
    env = under_way(3, 4)
    before = list(env.views())
    env.reset(options={"reset_mask": np.array([False, True, False])})
    assert [a == b for a, b in zip(before, env.views(), strict=True)] == [True, False, True]
