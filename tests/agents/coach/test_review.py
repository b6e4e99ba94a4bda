import sys
from dataclasses import replace
from pathlib import Path

import pytest

import plain
from crib_agents import evaluate
from crib_agents.coach.analysis import verdict
from crib_agents.coach.drills import DRILLS, drill
from crib_agents.coach.grades import ERRORS, Marks, grade_for, graded_moves
from crib_agents.coach.review import review
from crib_agents.coach.review_json import review_json
from crib_env import IllegalMove, Record, Rules, load_record
from crib_env.record_text import write_record
from helpers import DATA
from stored_games import store_game


def reviewed(record):
    return review_json(review(record), whole=True)


@pytest.fixture(scope="module")
def reviews(tmp_path_factory):
    folder = tmp_path_factory.mktemp("records")
    evaluate("champion", "greedy", 4, 11, workers=1, adjust=False, records=folder)
    return [reviewed(load_record(path)) for path in sorted(folder.iterdir())]


def test_the_champion_is_accurate_and_greedy_is_not(reviews):
    champion, greedy = (
        Marks.total(Marks.model_validate(each["marks"][side]) for each in reviews)
        for side in (0, 1)
    )
    assert champion.accuracy()["overall"] > 96 > 88 > greedy.accuracy()["overall"]
    assert champion.grades["best"] > 0.85 * sum(champion.grades.values()) > 80
    assert champion.grades["blunder"] == 0


def test_luck_and_skill_add_up_as_shown(reviews):
    for each in reviews:
        assert sum(each["split_percent"].values()) == 100 * each["won"]
        for name, share in each["split"].items():
            assert each["split_percent"][name] == pytest.approx(100 * share, abs=1.5)
        assert each["split"]["own_play"] == pytest.approx(
            -sum(s.get("cost", 0) for s in each["steps"])
        )


def test_accuracy_is_the_share_of_a_random_players_cost_that_was_saved():
    marks = Marks(cost={"discards": 0.1, "play": 0.5}, at_stake={"discards": 0.4, "play": 0.4})
    assert marks.accuracy() == pytest.approx({"discards": 75, "play": 0, "overall": 25})
    assert set(Marks().accuracy().values()) == {None}
    assert list(map(grade_for, (0.0069, 0.007, 0.02, 0.04))) == ["good", *ERRORS]


def test_a_grade_does_not_depend_on_how_the_cards_fell():
    six, found = ["5H", "5C", "6D", "7S", "JD", "KH"], []
    others = [card for card in plain.DECK if card not in six]
    for unseen in (others[:7], others[-7:], others[16:23]):
        record = Record(rules=Rules(31), dealer=1, seed=1, stack=(" ".join(six + unseen),))
        game, moves = record.begin(), []
        while game.phase != "over":
            cards = game.view(game.turn).legal[: 1 + (game.phase == "discard")]
            moves.append(" ".join(cards))
            game.step(game.view(game.turn).action(cards))
        found.append(reviewed(replace(record, moves=tuple(moves)))["steps"][0])
    assert found[0] == found[1] == found[2]
    assert (found[0]["grade"], found[0]["made"]) == ("blunder", ("5C", "5H"))


def test_a_record_that_does_not_follow_from_its_seed_is_said_to_first(crib):
    record = load_record(DATA / "record-v1.txt")
    Path("odd.txt").write_text(write_record(record).replace(str(record.seed), "7"))
    ran = crib("review", "odd.txt")
    assert (ran.status, ran.out.splitlines()[0]) == (
        1,
        "The seed is not the one whose hash was shown.",
    )


def test_a_short_claim_is_graded_and_counted_with_the_other_errors(crib):
    out = crib("review", DATA / "record-v1.txt").out
    assert "Claiming 2 is a blunder: the count is 8 points." in out
    assert f"blunder {out.count(' is a blunder')}." in out
    assert "Instead, play QD or QH" in out


def test_a_miscount_is_never_called_good(crib):
    steps = reviewed(store_game(seed=3, target=31, muggins=True).record())["steps"]
    steps += reviewed(load_record(DATA / "record-v1.txt"))["steps"]
    said = {step["comment"] for step in steps if step["phase"] == "show"}
    assert not [comment for comment in said if "is good" in comment]
    assert [comment for comment in said if "though it costs" in comment]


def test_a_forced_card_is_the_only_choice_only_if_it_has_no_twin(reviews):
    forced = [
        s for each in reviews for s in each["steps"] if s["phase"] == "peg" and not s["grade"]
    ]
    twins = [sum(card[0] == step["made"][0][0] for card in step["hand"]) > 1 for step in forced]
    assert ["only choice" not in step["comment"] for step in forced] == twins
    assert any(twins)


def test_a_terminal_gets_the_same_words_in_lines_that_fit(crib, monkeypatch):
    whole = crib("review", DATA / "record-v1.txt").out
    monkeypatch.setenv("COLUMNS", "70")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    fitted = crib("review", DATA / "record-v1.txt").out
    assert fitted.split() == whole.split()
    assert max(map(len, fitted.splitlines())) <= 70 < max(map(len, whole.splitlines()))


@pytest.mark.parametrize("kind", DRILLS)
def test_a_drill_repeats_by_its_number_and_has_a_wrong_answer(kind):
    views = [drill(kind, number) for number in range(8)]
    assert (len({view.hand for view in views}), drill(kind, 3)) == (8, views[3])
    for view in views:
        assert graded_moves(view)[-1].grade in ERRORS
        if kind == "endgame":
            assert min(view.my_score, view.opp_score) >= 105
        else:
            assert (view.phase == "discard") == (kind == "discard")


def test_an_illegal_answer_gets_the_reason():
    with pytest.raises(IllegalMove, match="two cards"):
        verdict(view := drill("discard", 0), view.hand[0])
