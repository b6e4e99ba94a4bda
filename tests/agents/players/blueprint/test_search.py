import runpy
from collections import defaultdict
from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from crib_agents import load_player
from crib_agents.coach.position import read_position
from crib_agents.players.blueprint.beliefs import HOLDING, thin_range
from crib_agents.players.blueprint.board import WIN
from crib_agents.players.shipped import blueprint_player, coach
from crib_env import Game, Rules
from crib_env.cards import RANKS
from crib_env.view import pack_views
from helpers import ROOT, pegging_game, play, positions

V3 = blueprint_player("champion-v3")


def plays(games, low=0, high=121, **rules):
    for seed in range(games):
        scores = np.random.default_rng(seed).integers(low, high, 2).tolist()
        for game in islice(positions(seed, scores=scores, rules=Rules(**rules)), 10):
            if game.phase == "peg":
                yield game


@pytest.fixture(scope="module")
def plain():
    return runpy.run_path(str(ROOT / "benchmarks" / "endgames.py"))


def test_a_close_last_card_is_settled_as_the_enumeration_settles_it(plain):
    cards = {"starter": "JC", "discards": "2D 7H", "played": "4H 8D KS 9H QD"}
    view = read_position("AC 8D 9H TS", scores="111*-114", **cards).view
    stated = {option.cards[0]: option.win_chance for option in V3.advise(view)}
    # The search lets the opponent's last card be in the crib too.
    assert stated == pytest.approx(plain["enumerate_chances"](view, evenly=False), abs=0.003)


def test_last_cards_agree_with_a_plain_enumeration(plain):
    views = [view for view, _ in islice(plain["endgames"](), 40)]
    truths = [plain["enumerate_chances"](view, evenly=False) for view in views]
    off, lost = plain["errors"]("champion-v3", views, truths).mean(axis=0)
    assert (off < 0.3, lost < 0.05) == (True, True)


def test_advice_states_the_searchs_own_chances():
    for game in plays(6, low=100, high=118):
        view = game.view(game.turn)
        searched = coach().play_values(pack_views([view]))[0, :, WIN]
        for option in coach().advise(view):
            assert option.win_chance == pytest.approx(searched[RANKS.index(option.cards[0][0])])


def best_points(games, seat):
    """Net points to come, summed over weighted games that look alike to `seat`, in the engine."""
    total, seen_as = 0.0, defaultdict(list)
    for game, weight in games:
        if game.phase != "peg":
            continue
        if game.turn == seat:
            seen_as["mine"].append((game, weight))
            continue
        view = game.view(game.turn)
        for action, rate in enumerate(coach().without_search().probabilities([view])[0]):
            if rate:
                after, points = pegged(game, action, seat)
                seen_as[action, after.turn, after.view(seat).count].append((after, weight * rate))
                total += weight * rate * points
    mine = seen_as.pop("mine", [])
    if mine:
        total += max(card_points(mine, seat).values())
    return total + sum(best_points(each, seat) for each in seen_as.values())


def card_points(games, seat):
    values = {}
    for action in games[0][0].legal_actions():
        values[action], seen_as = 0.0, defaultdict(list)
        for game, weight in games:
            after, points = pegged(game, action, seat)
            seen_as[after.turn, after.view(seat).count].append((after, weight))
            values[action] += weight * points
        values[action] += sum(best_points(each, seat) for each in seen_as.values())
    return values


def pegged(game, action, seat):
    after = game.copy()
    after.step(action)
    events = [each for each in after.events[len(game.events) :] if each.kind in PEGGING]
    return after, sum(each.points * (1 if each.seat == seat else -1) for each in events)


PEGGING = ("play", "go", "last")


@pytest.mark.parametrize(
    ("kept", "shown", "played"),
    [("4D 6D 7D QD", "8S 9S", "8S 7D 9S"), ("AD 5D TD KD", "KS 8S", "KS TD 8S")],
)
def test_the_search_finds_the_best_response_that_the_engine_does(kept, shown, played):
    def deal(ranks):
        held = [rank + suit for rank, suit in zip(ranks, "HC", strict=True)]
        return play(pegging_game(f"{shown} {' '.join(held)}", kept, "3D"), played)

    view = deal("22").view(1)
    hands = coach().opponent_hands(view)
    values = card_points([(deal(hand.ranks), hand.probability) for hand in hands], 1)
    found = {view.action(each.cards): each.points for each in coach().advise(view)}
    # Between two later cards that are all but tied in points, the search goes by the board.
    assert found == pytest.approx(values, abs=0.001)


def test_its_range_is_as_sure_as_it_is_right():
    """Above all of a second card of the rank that was led, which a careless count doubles."""
    player, said, held = coach().without_search(), [], []
    for seed in range(1500):
        game = Game(seed=seed, dealer=1)
        for _ in range(3):
            game.step(int(player.act([game.view(game.turn)])[0]))
        led, hands = game.view(1).pile[0][0], coach().opponent_hands(game.view(1))
        said.append(sum(hand.probability for hand in hands if led in hand.ranks))
        held.append(any(card[0] == led for card in game.view(0).hand))
    assert np.mean(said) == pytest.approx(np.mean(held), abs=0.035)


def test_no_hand_that_the_opponent_could_hold_has_no_weight():
    for game in plays(40):
        hands = {
            hand.ranks: hand.probability for hand in coach().opponent_hands(game.view(game.turn))
        }
        truth = sorted((card[0] for card in game.view(1 - game.turn).hand), key=RANKS.index)
        assert hands[tuple(truth)] > 0
        assert sum(hands.values()) == pytest.approx(1)


def test_thinning_keeps_the_weight_of_each_part_of_a_range():
    holdings = np.zeros(400, HOLDING)
    holdings["cards"], holdings["weight"] = (
        range(400),
        np.random.default_rng(0).dirichlet([0.3] * 400),
    )
    before = np.bincount(holdings["cards"] // 100, holdings["weight"])
    left = holdings[: thin_range(holdings, 0.005)]
    assert len(left) < 150
    assert np.bincount(left["cards"] // 100, left["weight"]) == pytest.approx(before, abs=0.007)


def test_a_move_depends_on_its_own_view_alone():
    views = [game.view(game.turn) for game in plays(6, 90, stinkhole=True)]
    views += [replace(view, scoring="acc", stinkhole=False) for view in views[::3]]
    alone = [coach().probabilities([view])[0] for view in views]
    assert np.array_equal(coach().probabilities(views), alone)
    assert list(coach().act(views)) == [coach().act([view])[0] for view in views]


def test_it_mixes_as_often_as_it_says():
    views = [game.view(game.turn) for game in plays(10, 0, 30) if len(game.view(0).history) > 2]
    rates = coach().probabilities(views)
    at = rates.max(axis=1).argmin()
    moves = coach().act([replace(views[at], seed=seed) for seed in range(1500)])
    assert rates[at].max() < 0.8
    assert np.bincount(moves, minlength=28) / 1500 == pytest.approx(rates[at], abs=0.04)


@pytest.mark.parametrize("name", ["champion-v3", "champion-v3:sample", "champion-v4"])
def test_it_never_misses_a_card_that_wins_on_the_spot(name):
    player, chances = load_player(name), 0
    for game in plays(100, 115):
        view, ends = game.view(game.turn), len(game.events)
        points = {card: play(game.copy(), card).events[ends].points for card in view.legal}
        if min(points.values()) < 121 - view.my_score <= max(points.values()):
            chances += 1
            assert play(game.copy(), player.play(view)).winner == game.turn
    assert chances >= 10


def test_a_go_wins_nothing_in_the_stinkhole():
    options = {"scores": (110, 120), "rules": Rules(stinkhole=True)}
    game = play(pegging_game("KS QS 5H 5S", "9D TD 8D 7D", "5C", **options), "KS TD QS 9D 5H 8D 5S")
    view = replace(game.view(1), hand=("2D",), legal=("2D",), kept=("2D", "8D", "9D", "TD"))
    chances = [
        coach().advise(replace(view, stinkhole=each))[0].win_chance for each in (True, False)
    ]
    assert chances == pytest.approx([0, 1])
