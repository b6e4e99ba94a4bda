import csv
from pathlib import Path

import pytest

from crib_agents import compare, diagnose, evaluate
from crib_agents.arena.scores import Start, start_at
from crib_env import Rules
from crib_env.errors import InputError
from crib_env.record_text import load_record


@pytest.mark.parametrize(
    "scores", ["112-118*", "*118-112", "118* – 112", " 112 to 118* ", "112:118\uff0a", (112, 118)]
)
def test_scores_are_read_as_people_write_them(scores):
    assert start_at(scores, Rules()) == Start(pone=112, dealer=118)


@pytest.mark.parametrize(
    ("scores", "cause"),
    [
        ("121-118*", "Pone's score"),
        ("112-130*", "dealer's score"),
        ("112-118", "Put a star"),
        ("lots", "A star marks the dealer"),
        ("112*-118*", "only one"),
        ("late", "late"),
        ((1, 2, 3), "pone's score and the dealer's"),
        ((-1, 2), "Pone's score"),
    ],
)
def test_an_impossible_score_is_refused_by_name(scores, cause):
    with pytest.raises(InputError, match=cause):
        evaluate("greedy", "random", 4, scores=scores)


def test_a_score_must_fit_the_target_and_the_game(crib):
    assert "60" in crib("eval", "greedy", "random", "--scores", "70-2*", "--target", 61).refusal
    assert (
        "scores" in crib("eval", "greedy", "random", "--scores", "1-2*", "--ranks", "56T").refusal
    )


@pytest.mark.parametrize("adjust", [False, True])
def test_the_players_change_places_in_a_pair(adjust):
    # The dealer always pegs a point, and pone cannot peg 60 before that.
    result = evaluate("heuristic", "random", 200, scores="60-120*", adjust=adjust)
    assert [result.first_dealer[side]["win_rate"] for side in "ab"] == [1, 0]
    assert (result.scores, result.to_dict()["scores"]) == ("60-120*", "60-120*")
    assert "60-120*" in repr(result)
    assert result.adjusted_win_rate == (pytest.approx(0.5, abs=0.01) if adjust else None)


def test_the_saved_games_begin_there(crib):
    words = "--scores", "112-118*", "--games", 6, "--records", "games", "--csv", "games.csv"
    crib("eval", "greedy", "random", *words)
    with open("games.csv") as file:
        assert len(list(csv.DictReader(file))) == 6
    for path in Path("games").iterdir():
        first = next(iter(load_record(path).turns())).view
        assert (first.dealer, first.my_score, first.opp_score) == (False, 112, 118)


def test_a_comparison_and_a_diagnosis_begin_there(crib):
    both = compare("heuristic", "greedy", against="random", games=40, scores="60-120*")
    assert (both.difference, both.matches["a"].scores) == (0, "60-120*")
    found = diagnose("random", games=20, scores="116-116")
    assert found.by_need["1-5"] == pytest.approx(found.loss)
    assert crib("diagnose", "random", "--games", 4, "--scores", "116-117*", "--json").json["scores"]
