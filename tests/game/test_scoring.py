import random

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import plain
from crib_env import parse_cards, score_hand
from crib_env.engine.points import show_points
from crib_env.errors import InputError
from crib_env.scoring import call_play
from helpers import CASES


@numba.njit
def histogram(crib):
    counts = np.zeros(30, np.int64)
    for a in range(52):
        for b in range(a):
            for c in range(b):
                for d in range(c):
                    four = 1 << a | 1 << b | 1 << c | 1 << d
                    for starter in range(52):
                        if not four >> starter & 1:
                            counts[show_points(four, starter, crib)] += 1
    return counts


@pytest.mark.parametrize("kind", ["hand", "crib"])
def test_every_hand_scores_as_published(kind):
    counts = histogram(kind == "crib")
    assert counts.sum() == 12_994_800
    assert counts.tolist() == CASES["histogram"][kind]


@pytest.mark.parametrize("case", CASES["show"], ids=lambda case: case["hand"])
def test_hands_that_are_often_miscounted(case):
    assert score_hand(case["hand"], case["starter"], case["crib"]).total == case["points"]


def test_items_add_up_to_the_plain_count():
    chance = random.Random(0)
    for deck in [plain.DECK, plain.DECK[8:28], plain.DECK[::4]] * 500:
        *four, starter = chance.sample(deck, 5)
        crib = chance.random() < 0.5
        assert score_hand(four, starter, crib).total == plain.show(four, starter, crib)


@pytest.mark.parametrize(
    ("hand", "starter", "words"),
    [
        ("JD 3C 4H 5H", "5S", "fifteen two, fifteen four, and a double run is twelve"),
        ("AD 2S 3D 3S", "AS", "a double-double run is sixteen"),
        ("2H 4H 6H JH", "KH", "a flush is five, and one for his nob is six"),
        ("KC KD KH 2S", "4D", "a pair royal is six"),
        ("2C 4D 6H 8S", "JH", "no score"),
    ],
)
def test_a_count_is_spoken_as_players_say_it(hand, starter, words):
    assert str(score_hand(hand, starter)) == words


@pytest.mark.parametrize(
    ("pile", "words"), [("AC 7D 7H", "fifteen for 4"), ("KC QD TH AS", "31 for 2"), ("KC 4D", "14")]
)
def test_a_play_is_called(pile, words):
    assert call_play(pile.split()) == words


@pytest.mark.parametrize("text", ["5H TD", "5h,10d", " 5♥\ufe0f - 0D ", "5HTD", ["5h", "10♦"]])
def test_cards_are_read_as_people_type_them(text):
    assert parse_cards(text) == ("5H", "TD")


@pytest.mark.parametrize(
    ("hand", "starter", "cause"),
    [
        ("5H 5H 6C 7D", "8S", "5H is repeated"),
        ("5H 6C 7D 8S", "5H", "5H is repeated"),
        ("5555", "5", "5 cards of rank 5"),
        ("55xx", "5", "any ten"),
        ("5H 6C 7D 1S", "9S", '"1S" is not a card'),
        ("5H 6C 7D", "9S", "four cards"),
    ],
)
def test_a_bad_card_is_named(hand, starter, cause):
    with pytest.raises(InputError, match=cause):
        score_hand(hand, starter)


@given(st.text("A2510TJKxcdHS♥ ,-\n") | st.text())
def test_any_text_is_cards_or_a_message(text):
    try:
        cards = parse_cards(text)
    except InputError:
        return
    assert set(cards) <= set(plain.DECK)
    assert parse_cards(cards) == cards
