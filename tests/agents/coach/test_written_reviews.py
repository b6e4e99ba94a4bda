"""Reviews of games that were played elsewhere."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from crib_agents.coach.review import review
from crib_agents.coach.review_json import review_json
from crib_env import Record, Rules, read_game, read_record
from crib_env.record_text import as_written, write_record
from helpers import DATA, ROOT
from written_games import played_at_random

MATCH = (DATA / "record-v2.txt").read_text(encoding="utf-8")
GAME = MATCH.replace("scoring: acc\n", "")
FIRST_DEAL = GAME.partition("deal: 2")[0]


@pytest.fixture
def reviewing(crib):
    def run(text, *flags):
        Path("game.txt").write_text(text, encoding="utf-8")
        return crib("review", "game.txt", *flags)

    return run


def choices(found):
    return [(step["made"], step["cost"]) for step in found["steps"] if step["phase"] != "end"]


@pytest.mark.parametrize("seed", range(12))
def test_a_review_sees_the_views_and_the_events_that_the_engine_gave(seed):
    rules = Rules(61, stinkhole=seed % 2 == 0)
    terms = Record(rules=rules, dealer=seed % 2, muggins=((), (0,), (0, 1))[seed % 3], seed=seed)
    record, game = played_at_random(terms)
    written = as_written(record)
    assert tuple(each.event for each in written.happenings) == game.events
    for turn, (seat, view, move, _) in zip(written.turns, record.turns(), strict=True):
        assert (turn.seat, turn.move) == (seat, move)
        assert turn.showing or turn.view == view


def test_either_side_is_reviewed_by_its_letter_or_its_name(reviewing):
    first, second = (reviewing(FIRST_DEAL, "--side", side, "--json").json for side in "AB")
    assert second == reviewing(FIRST_DEAL, "--side", "Heuristic", "--json").json
    assert (first["names"], first["marks"]) == (second["names"][::-1], second["marks"][::-1])
    assert "A (greedy) or B (heuristic)" in reviewing(FIRST_DEAL, "--side", "C").refusal


@pytest.mark.parametrize(("hidden", "known"), ["AB", "BA"])
def test_a_side_is_graded_the_same_without_the_others_discards(reviewing, hidden, known):
    text = re.sub(f"{hidden} discards.*", f"{hidden} discards: ? ?", FIRST_DEAL)
    found = reviewing(text, "--json").json
    assert (found["side"], found["sides"]) == (known, [known])
    assert choices(found) == choices(reviewing(FIRST_DEAL, "--side", known, "--json").json)
    assert f"Side {hidden} cannot be reviewed" in reviewing(text, "--side", hidden).refusal


def test_a_game_is_reviewed_as_far_as_it_goes(reviewing):
    short = reviewing(FIRST_DEAL.partition(" 6S 2D")[0], "--json").json
    assert choices(short) == choices(reviewing(FIRST_DEAL, "--json").json)[:3]
    assert (short["won"], short["result"][:26]) == (None, "The record stops in deal 1")


def test_a_game_is_judged_at_the_scores_that_it_begins_at(reviewing):
    text = "Deal 4\nscores: 36-35" + GAME.partition("deal: 4")[2]
    late = reviewing(f"target: 61\nseed: 4\n{text}", "--json").json
    whole = reviewing(GAME, "--json").json
    assert late["steps"] != []
    assert choices(late) == choices(whole)[-len(choices(late)) :]
    assert (late["scores"], late["steps"][0]["deal"], late["fair"]) == ([61, 54], 4, None)


def test_a_review_shows_no_suit_that_it_made_up(reviewing):
    out = reviewing(re.sub(r"\b([A2-9TJQK])[CDHS]\b", r"\1", GAME)).out
    assert "Instead, " in out
    assert "Suits are left out in deals 1 to 5" in out
    assert not re.search(r"\b[A2-9TJQK][CDHS]\b", out)


def test_a_flush_without_suits_is_not_graded_as_a_poor_discard(reviewing):
    text = "B deals\nA keeps: 2 4 8 J\nA discards: 5 5\ncut: 4\npegging: A 0, B 4\nA hand: 6"
    found = reviewing(text, "--json").json
    assert choices(found) == []
    assert "A's discard in deal 1, since it kept a flush" in " ".join(found["unchecked"])


def test_a_miscount_follows_the_result(reviewing):
    lines = reviewing(FIRST_DEAL.replace("6D 8C", "6D 8C (15-4)")).out.splitlines()
    assert lines[1] == (
        'Line 14, deal 1: a miscount. "15-4" is written, but heuristic\'s 8C scores 2 (fifteen 2).'
    )


def test_the_manuals_records_give_what_it_says(reviewing):
    page = (ROOT / "docs" / "records.md").read_text(encoding="utf-8")
    written, said, saved = re.findall(r"```text\n(.*?)```", page, re.DOTALL)
    assert reviewing(written).out.startswith(said)
    assert write_record(read_record(saved)).startswith(saved)


def test_a_review_says_what_was_checked_and_what_was_not(reviewing):
    def said(text):
        found = reviewing(text, "--json").json
        return " ".join(found["checked"]), " ".join(found["unchecked"])

    checked, unchecked = said(
        FIRST_DEAL.replace("6D 8C 7D 6S 2D", "6D 8C 7D 7S 2D").replace("7S 9S", "6S 9S")
    )
    assert "the cards that were dealt follow from the seed" in checked
    assert "the discards and the plays that were really made" in unchecked
    assert "it has no hash" in unchecked
    checked, unchecked = said(FIRST_DEAL.replace("seed: 4", "Club night") + "scores: 13-12")
    assert ("seed" in checked, "1 written score," in checked) == (False, True)
    assert "the record has no seed" in unchecked
    assert "line 6, taken to be no part of the game" in unchecked


def test_hints_are_kept_in_a_record():
    record, _ = played_at_random(Record(rules=Rules(31), dealer=1, seed=1))
    found = review(read_game(write_record(replace(record, hinted=(0, 2)))))
    assert [move.place for move in found.moves if move.hinted] == [0, 2]
    assert review_json(found)["hints"] == 2


def test_the_review_of_a_match_is_in_match_points_throughout(reviewing):
    found, out = reviewing(MATCH, "--json").json, reviewing(MATCH).out
    assert (found["unit"], found["bounds"]) == ("match points", [-3, 3])
    assert sum(found["split"].values()) == pytest.approx(found["steps"][-1]["value"]) == 2
    assert found["split"]["own_play"] == pytest.approx(-sum(cost for _, cost in choices(found)))
    assert ("match points" in out, "to win" in out) == (True, False)
    assert reviewing(GAME, "--json").json["unit"] == "chance to win"


def test_a_writer_who_says_i_is_called_you_in_the_result(reviewing):
    found = reviewing("my crib\nI keep 5 5 J K, throw 2 3", "--json").json
    assert found["result"] == "The record stops in deal 1, with you on 0 and B on 0."
