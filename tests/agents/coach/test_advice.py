from itertools import combinations

import numpy as np
import pytest

from crib_agents import win_chance
from crib_agents.coach.analysis import real_crib, what_is_kept
from crib_agents.coach.grades import ERRORS
from crib_env import Rules, score_hand
from crib_env.cards import CARD_NUMBER, card_set
from crib_env.engine.points import show_points
from crib_env.errors import InputError
from plain import DECK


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


def test_discards_that_read_alike_are_one_move(crib):
    out = crib("advise", "5 5 J Q A T", "--dealer").out
    assert out.count("\nA 5 ") == 1
    assert out.lower().count("throwing a 5 gives you") == 1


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


def test_a_real_crib_is_a_random_one_if_the_opponent_throws_at_random():
    six = ("2C", "3D", "7H", "8H", "QS", "KS")
    for thrown in combinations(six, 2):
        mean = what_is_kept(six, thrown).crib_mean
        assert real_crib(six, thrown, np.ones(91)) == pytest.approx(mean, abs=0.005)


def test_a_dealer_throws_better_cards_than_chance_and_pone_worse(crib):
    for role, sign in (("--pone", 1), ("--dealer", -1)):
        options = crib("advise", "2C 3D 7H 8H QS KS", role, "--json").json["options"]
        assert np.mean([sign * (each["crib_real"] - each["crib_mean"]) for each in options]) > 0.1


def test_the_columnists_last_card(crib):
    words = "AC 4D 4H 5S", "--dealer", "--starter", "8C", "--discards", "7D 9H", "--scores"
    found = crib("advise", *words, "114-105", "--played", "6H AC 7S 4D 6D", "--json").json
    four, five = found["options"]
    assert (four["play"], four["frequency"], five["play"]) == ("4H", 1, "5S")
    assert five["win_chance"] + 0.06 < four["win_chance"] < 0.9
    assert sum(found["opponent"]["ranks"].values()) == pytest.approx(1)


def test_advice_on_the_play_tells_of_the_opponent(crib):
    words = "5D TD JD AD", "--dealer", "--starter", "9S", "--discards", "2C 3C", "--played"
    assert "likeliest hands" in crib("advise", *words, "KH").out
    assert "no cards left" in crib("advise", *words, "2H AD 3H 5D 4H TD 6S").out
    assert "match points" in crib("advise", *words, "KH", "--scoring", "acc").out


def test_a_rank_that_is_all_but_ruled_out_is_not_called_likely(crib):
    out = crib("advise", "A 4 4 5", "--dealer", "--starter", "8", "--played", "6 A 7 4 6").out
    assert ("most likely holds" in out, "(0%)" in out) == (True, False)


def test_four_of_a_kind_is_counted_in_words(crib):
    assert "(four fifteens and six pairs)" in crib("advise", "5 5 5 5 7 8", "--dealer").out


def advice(crib, hand, scores, starter, discards, *more):
    words = "--scores", scores, "--starter", starter, "--discards", discards, *more
    return crib("advise", hand, *words, "--json").json


def test_a_hand_that_is_one_short_is_told_to_play_for_the_go(crib):
    found = advice(crib, "AD 2D 3H 9S", "115-106*", "7D", "5H 8D")
    first = found["reasons"][0]
    assert first.startswith("You count 5 and need 6, so one pegged point wins.")
    assert "A go is enough, and low cards get it." in first
    assert found["options"][0]["play"] == "3H"


def test_points_that_count_only_with_the_go_are_told_with_it(crib):
    found = advice(crib, "5D 9C TD JS", "116*-119", "4H", "2C KH", "--played", "9D")
    assert "Playing 9C pegs 2, and keeps your low card for the go" in found["reasons"][0]


def test_a_grade_follows_the_cost_even_of_a_card_that_the_champion_may_play(crib):
    found = advice(crib, "6H 9H TS JD", "4*-0", "5S", "AC QC", "--played", "AH 9H TH JD TD")
    best, other = found["options"]
    assert best["win_chance"] - other["win_chance"] > 0.007
    assert (best["grade"], other["grade"] in ERRORS) == ("best", True)
    assert "equally" not in found["headline"]


def test_a_reply_that_wins_the_game_is_named_first(crib):
    found = advice(crib, "5D 5S 5C 4H", "112-119*", "KD", "QH 8D")
    assert found["headline"] == "Play 4H."
    assert "fifteen for 2 and wins the game" in found["reasons"][0]


def test_a_card_that_wins_needs_no_other_reason(crib):
    found = advice(crib, "5D 9S 2C 4H", "119*-119", "KD", "QH 8D", "--played", "TS")
    assert found["reasons"][0].startswith("5D scores fifteen for 2, and wins the game (")
    assert len(found["reasons"]) == 2  # The other gives the two chances.
