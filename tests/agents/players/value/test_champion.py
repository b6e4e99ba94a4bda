from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

from crib_agents import evaluate, load_player, win_chance
from crib_agents.players.formats.model_file import read_model
from crib_agents.players.shipped import SHIPPED, shipped_player
from crib_agents.players.value.advice import what_is_kept
from crib_agents.players.value.beliefs import infer_hands
from crib_agents.training.config import ValueConfig
from crib_agents.training.config_file import find_config, load_config
from crib_env import Game, Rules, score_hand
from crib_env.cards import CARD_NUMBER, card_set
from crib_env.engine.batch import Batch
from crib_env.engine.points import show_points
from crib_env.errors import InputError
from crib_env.view import pack_views, unpack_views
from helpers import pegging_game, play, positions
from plain import DECK


@pytest.fixture
def champion():
    return shipped_player("champion-v2")


def endgames(count):
    for seed in range(count):
        scores = np.random.default_rng(seed).integers(108, 121, 2).tolist()
        for game in positions(seed, scores=scores, rules=Rules(stinkhole=seed % 2 == 1)):
            if game.phase == "peg":
                yield game


def test_the_shipped_model_is_the_champion_recipe():
    path = SHIPPED["champion"] / "model.safetensors"
    assert path.stat().st_size < 5e6
    trained_by = ValueConfig(**read_model(path)[0].origin["config"])
    assert trained_by == load_config(find_config("champion"))
    assert load_config(find_config("champion")).opponents == {"self": 1}


@pytest.mark.parametrize("name", ["champion-v1", "champion-v2"])
def test_the_config_beside_a_champion_is_the_one_that_made_it(name):
    path = SHIPPED[name] / "model.safetensors"
    assert path.stat().st_size < 5e6
    trained_by = ValueConfig(**read_model(path)[0].origin["config"])
    assert trained_by == load_config(SHIPPED[name] / "config.yaml")


def test_it_beats_the_heuristic():
    result = evaluate("champion", "heuristic", 1000)
    assert result.adjusted_win_rate - result.adjusted_plus_minus > 0.53


def test_it_never_misses_a_card_that_wins_on_the_spot(champion):
    chances = 0
    for game in endgames(150):
        seat, view = game.turn, game.view(game.turn)
        outcomes = {card: play(game.copy(), card).events[len(game.events)] for card in view.legal}
        wins = {card for card, event in outcomes.items() if view.my_score + event.points >= 121}
        if wins and len(wins) < len(view.legal):
            chances += 1
            assert play(game.copy(), champion.play(view)).winner == seat
    assert chances >= 10
    game = play(pegging_game("KH 2C 3C 4C", "TD 5D JD AD", "9S", scores=(60, 119)), "KH")
    assert load_player("champion-v2:sample").play(game.view(1)) == "5D"


def test_it_plays_to_the_board(champion):
    hand = ("AC", "2D", "4H", "TS", "TC", "5S")
    view = replace(Game(dealer=1).view(0), hand=hand, legal=hand)
    assert set(champion.discard(view)) != set(
        champion.discard(replace(view, my_score=119, opp_score=120))
    )


def test_guessed_hands_fit_the_view(champion):
    views = [game.view(game.turn) for game in endgames(12)]
    views = [view for view in views if any(not mine for mine, _ in view.history)]
    games, owners, weights = infer_hands(
        pack_views(views), champion.keep_rates, champion.play_values, champion.settings
    )
    assert np.bincount(owners, weights) == pytest.approx(np.ones(len(views)))
    seen = unpack_views(Batch.of(games).views(np.arange(len(games)), 0))
    assert seen == [views[owner] for owner in owners]


def test_a_move_does_not_depend_on_the_rest_of_its_batch(champion):
    views = pack_views([game.view(game.turn) for game in endgames(12)])
    alone = [champion.search_plays(views[at : at + 1]).values[0] for at in range(len(views))]
    assert np.array_equal(champion.search_plays(views).values, alone)
    assert not np.array_equal(champion.play_values(views).values, alone)


def test_the_board_knows_the_game():
    assert win_chance(0, 0, True) == pytest.approx(0.56, abs=0.01)
    assert win_chance(70, 80, True) == pytest.approx(1 - win_chance(80, 70, False))
    assert win_chance(115, 115, False) > 0.6  # Pone counts first.
    assert win_chance(10, 20, True, rules=Rules(61)) == win_chance(70, 80, True)
    assert (
        win_chance(120, 115, True, rules=Rules(stinkhole=True)) < 0.9 < win_chance(120, 115, True)
    )
    assert (win_chance(121, 3, False), win_chance(3, 121, False)) == (1, 0)
    with pytest.raises(InputError, match="0 to 121"):
        win_chance(130, 0, True)


def test_advice_on_a_discard_is_exact(crib):
    six = ["4H", "5H", "6H", "JH", "TC", "TD"]
    options = crib("advise", *six, "--pone", "--scores", "98-104", "--json").json["options"]
    assert len({tuple(option["discard"]) for option in options}) == 15
    assert options[0]["win_chance"] == pytest.approx(
        max(o["win_chance"] for o in options), abs=1e-3
    )
    for option in options:
        shows = [score_hand(option["keep"], card).total for card in DECK if card not in six]
        found = [option[f"hand_{name}"] for name in ("mean", "min", "max")]
        assert found == pytest.approx([np.mean(shows), min(shows), max(shows)])


def test_the_crib_is_drawn_from_the_unseen_cards():
    six = ("5C", "5D", "5H", "5S", "TS", "JS")
    unseen = [CARD_NUMBER[card] for card in DECK if card not in six]
    cribs = [
        show_points(card_set(six[4:]) | 1 << a | 1 << b, starter, True)
        for a, b in combinations(unseen, 2)
        for starter in set(unseen) - {a, b}
    ]
    assert what_is_kept(six, six[4:]).crib_mean == pytest.approx(np.mean(cribs))


def test_advice_without_suits_says_so(crib):
    ran = crib("advise", "4 5 6 10 10 J", "--dealer", "--json")
    [mean] = [o["hand_mean"] for o in ran.json["options"] if o["keep"] == ["4", "5", "6", "J"]]
    assert (mean, "need suits" in ran.err) == (pytest.approx(10, abs=0.3), True)


def test_advice_on_the_play(crib):
    words = ["5D TD JD AD", "--dealer", "--starter", "9S", "--discards", "2C 3C", "--played", "KH"]
    options = crib("advise", *words, "--scores", "119-60", "--json").json["options"]
    assert (len(options), options[0]["play"], options[0]["win_chance"]) == (4, "5D", 1)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("A23456", "whose crib"),
        ("5DTDJDAD --pone --starter 9S --discards 2C3C --played AD", "impossible"),
        ("A2345 --pone", "six cards"),
        ("A23456 --pone --scores 121-3", "0 to 120"),
        ("A23456 --pone --scores lots", "like 98-104"),
    ],
)
def test_advise_names_a_mistake(crib, words, cause):
    assert cause in crib("advise", *words.split()).refusal


def test_advice_is_best_first_and_from_the_askers_side(crib):
    for scores, is_ahead in (("90-60", True), ("60-90", False)):
        words = "5H 5C 2S 9D JC KH", "--pone", "--scores", scores, "--json"
        options = crib("advise", *words).json["options"]
        chances = [option["win_chance"] for option in options]
        assert chances == pytest.approx(sorted(chances, reverse=True), abs=1e-3)
        assert (chances[0] > 0.5) == is_ahead
