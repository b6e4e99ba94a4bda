"""Positions as players write them."""

import pytest

from crib_agents.coach import analysis
from crib_agents.coach.analysis import hint
from crib_agents.coach.position import parse_scores, read_play, read_position
from crib_env import Game, score_hand
from crib_env.errors import InputError
from helpers import positions


def plays():
    views = (game.view(game.turn) for seed in range(8) for game in positions(seed))
    return [view for view in views if view.phase == "peg"]


def ranks(cards):
    return tuple(card[0] for card in cards)


def test_any_turn_of_a_real_game_is_read_back_from_its_cards():
    for view in plays():
        played = [card for _, card in view.history]
        typed = {"starter": view.starter, "discards": view.discards, "played": played}
        scores = f"{view.my_score}-{view.opp_score}"
        read = read_position(view.kept, dealer=view.dealer, scores=scores, **typed)
        assert (read.view, read.bare) == (view, ())


def test_without_suits_the_truth_is_a_reading_and_no_flush_or_nobs_is_made_up():
    for view in plays():
        kept, played = ranks(view.kept), ranks(card for _, card in view.history)
        truth = tuple((int(not mine), card[0]) for mine, card in view.history), view.count
        assert truth in [(r.history, r.count) for r in read_play(kept, played, view.dealer)]
        read = read_position(kept, dealer=view.dealer, starter=view.starter[0], played=played).view
        assert (ranks(read.kept), ranks(card for _, card in read.history)) == (kept, played)
        shown = score_hand(read.kept, read.starter).total
        assert shown == score_hand(kept, view.starter[0]).total


def test_the_play_is_answered_without_suits_or_discards_saying_what_was_assumed(crib):
    words = "advise", "A 4 4 5", "--dealer", "--starter", "8", "--played", "6 A 7 4 6"
    answer = crib(*words, "--json").json
    assert (sorted(row["play"] for row in answer["options"]), answer["suited"]) == (
        ["4", "5"],
        False,
    )
    suits, discards = answer["assumed"]
    assert ("no flush" in suits, discards) == (True, "Your discards are taken to be K and Q.")
    assert discards in crib(*words).err
    assert crib(*words, "--discards", "7 9", "--json").json["assumed"] == [suits]
    twins = crib("advise", "4 4 5H 5S", "--pone", "--starter", "8", "--json").json["options"]
    assert sorted(row["play"] for row in twins) == ["4", "5H", "5S"]


def test_a_suit_may_be_given_in_the_hand_or_in_the_play_alone():
    def hand(kept, played):
        return read_position(kept, dealer=False, starter="8C", played=played).view.hand

    assert hand("4C 4D 9S KS", "4 2 4C 3") == hand("4 4 9S KS", "4D 2 4C 3") == ("9S", "KS")


def test_a_go_that_was_not_given_is_said_and_so_is_a_card_that_either_may_have_played():
    read = read_position("K 5 2 A", dealer=False, starter="9", discards="7 8", played="K Q 5")
    assert (read.view.count, read.assumed[-1]) == (
        25,
        "The opponent is taken to have said go at 25.",
    )
    read = read_position("K 5 2 A", dealer=False, starter="9", discards="7 8", played="K Q 5 2")
    assert read.assumed[-1] == "You are taken to hold 2 A now. Suits would settle it."


@pytest.mark.parametrize(
    ("kept", "dealer", "played", "cause"),
    [
        (
            "5D TD JD AD",
            True,
            "KH QH",
            "card 2 .* your turn, at a count of 10, .* JD or AD, not QH",
        ),
        ("5 T J A", True, "K Q", "card 2 .* your turn"),
        ("5D TD JD AD", False, "KH", "card 1 .* your turn"),
        ("5D TD JD AD", True, "5D", "card 1 .* opponent's turn, at a count of 0, but 5D is your"),
        ("5D TD JD AD", False, "5D AD", "card 2 .* opponent's turn, at a count of 5"),
        ("5D TD JD AD", True, "", "opponent's turn, at a count of 0. Pone leads"),
        ("5D TD JD AD", True, "KH 5D", "opponent's turn, at a count of 15"),
        ("5D TD JD AD", True, "KH TD 5H JD", "card 4 .* your turn, at a count of 25, .* 5D or AD"),
        ("5D TD JD AD", False, "TD KH 5D AD 2H", "card 5 .* said go at 25"),
        (
            "5D TD JD AD",
            False,
            "TD KH 5D QH",
            "card 4 .* your turn, at a count of 25, .* AD, not QH",
        ),
        ("A 2 3 4", False, "A A 2 2 3 3 4", "all four"),
        ("A 2 3 4", False, "A A 2 2 3 3 4 4 5", "card 9 .* no cards left"),
        ("9 9 9 4", True, "9", "5 cards of rank 9"),
        ("5D TD JD AD", True, "9S", "9S is repeated"),
    ],
)
def test_a_play_out_of_turn_is_refused_saying_whose_turn_it_was(kept, dealer, played, cause):
    with pytest.raises(InputError, match=cause):
        read_position(kept, dealer=dealer, starter="9S", played=played)


@pytest.mark.parametrize(
    ("text", "dealer"),
    [("95*-110", True), ("*95 to 110", True), ("95* 110", True), ("95–110*", False),
     ("95 *110", False), ("95, *110", False), ("95 110", None)],
)  # fmt: skip
def test_a_star_marks_the_dealer(text, dealer):
    assert parse_scores(text) == ((95, 110), dealer)


def test_a_star_stands_for_the_flag_and_may_not_contradict_it(crib):
    def advise(*words):
        return crib("advise", "A23456", "--scores", *words)

    assert advise("95*-110") == advise("95-110", "--dealer") == advise("95*-110", "--dealer")
    assert advise("95-110*").out.startswith("As pone at 95-110")
    assert "makes you the dealer" in advise("95*-110", "--pone").refusal
    assert "only one" in advise("95*-110*").refusal
    assert "whose crib" in advise("95*-110", "--pone", "--dealer").refusal


def test_advice_is_given_under_the_scoring(crib, monkeypatch):
    seen = []
    monkeypatch.setattr(analysis, "hint", lambda view, bare: seen.append(view) or hint(view, bare))
    for words in (["A23456"], ["A234", "--starter", "K"]):
        assert crib("advise", *words, "--pone", "--scoring", "acc", "--json").status == 0
    assert [view.scoring for view in seen] == ["acc", "acc"]


def test_ranks_and_suits_may_be_spelled_out_wherever_cards_are_typed(crib):
    assert crib("score", 5, 5, 5, "Jack", "--starter", 5, "--json").json["total"] == 28
    words = "5C", "five of diamonds", "5S", "Jack", "of", "Hearts", "--starter", "Five of hearts"
    assert crib("score", *words, "--json").json["total"] == 29
    assert "not one card" in crib("score", "three fives Jack", "--starter", 5).refusal
    spelled = {"starter": "eight", "discards": "king, queen", "played": "six ace seven"}
    short = {"starter": "8", "discards": "K Q", "played": "6 A 7"}
    assert read_position("ace four four five", dealer=True, **spelled) == read_position(
        "A445", dealer=True, **short
    )
    game = Game(dealer=1, stack=["AC 2C 3C 4C JH KD 5S 6S 7S 8S 9S TS QS"])
    game.discard("jack, King of diamonds")
    assert game.view(0).discards == ("JH", "KD")


def test_a_go_among_the_played_cards_is_read_and_checked():
    def position(played):
        return read_position("AC 2D KH QS", dealer=False, starter="5S", played=played)

    said, unsaid = position("KH 7C QS (go)"), position("KH 7C QS")
    assert said.view == unsaid.view == position("KH, 7C, QS, Go").view
    assert (said.view.count, said.view.legal) == (27, ("AC", "2D"))
    assert ["said go" in " ".join(each.assumed) for each in (said, unsaid)] == [False, True]
    with pytest.raises(InputError, match='"go" cannot follow card 2'):
        position("KH 7C go")
