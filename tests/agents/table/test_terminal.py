import pytest

from crib_agents.coach.analysis import verdict
from crib_agents.coach.text import verdict_comment
from crib_agents.table.history import History
from stored_games import store_game


@pytest.fixture
def type_in(crib, monkeypatch, tmp_path):
    """Plays at the terminal: first the given lines, and then `moves` legal ones."""

    def run(*flags, player="greedy", lines=(), moves=0, after=(), leave=EOFError):
        script, endings, budget = list(lines), list(after), iter(range(moves))

        def answer(prompt):
            history = History(tmp_path / "home")
            game = history.load(history.latest()).view
            waiting = endings if game.phase == "over" else script
            if waiting:
                return waiting.pop(0)
            if game.phase == "over" or next(budget, None) is None:
                raise leave
            cards = game.legal[: 1 + (game.phase == "discard")]
            return ", ".join(cards).lower().replace("t", "10") or "29"

        monkeypatch.setattr("builtins.input", answer)
        ran = crib("play", player, "--terminal", *flags)
        assert ran.status == 0
        return ran.out

    return run


def test_a_whole_game_with_typos_hints_and_a_review(type_in, crib, tmp_path):
    out = type_in(
        "--muggins", "--target", 61, lines=["zz", "", "5", "HINT", "details"], moves=99, after="rq"
    )
    for words in (
        "is not a card",
        "two cards",
        "with the starter",
        "net points",
        "You: accuracy",
        "Hints used: 1.",
        "29 is too many",
        "follow from the seed",
    ):
        assert words in out
    assert crib("review", tmp_path / "home/records/game-1.txt", "--json").json["fair"]


@pytest.mark.parametrize("leave", [EOFError, KeyboardInterrupt])
def test_leaving_saves_the_game(type_in, leave):
    left, resumed = type_in(moves=3, leave=leave), type_in()
    assert "Going on" in resumed
    assert left[left.rindex("game to 121") :] == resumed[resumed.rindex("game to 121") :]
    other = type_in("--target", 61)
    assert ("Going on" in other, "resume it from History" in other) == (False, True)


def test_a_match_that_was_left_between_games_goes_on(type_in, tmp_path):
    first = store_game(seed=3, target=15, match_to=7, scoring="acc")
    assert "Going on with your match" in type_in("--match-to", 7)
    assert History(tmp_path / "home").load(2).saved.match_points == first.match_points()


def test_a_scoring_reaches_a_game_and_a_match_goes_on_without_it_being_named(type_in, tmp_path):
    def scoring(*flags):
        type_in(*flags)
        history = History(tmp_path / "home")
        return history.latest(), history.load(history.latest()).game.view(1).scoring

    assert scoring() == (1, None)
    assert scoring("--scoring", "Casual") == (2, "casual")
    assert scoring("--match-to", 7, "--scoring", "acc") == scoring("--match-to", 7) == (3, "acc")


@pytest.mark.parametrize("name", ["champion", "champion-v2"])
def test_a_game_against_an_earlier_champion_goes_on_under_either_name(type_in, crown, name):
    crown("champion-v2")
    type_in(player="champion", moves=1)
    crown("champion-v1")
    assert "Going on with your game against champion-v2" in type_in(player=name)


def test_the_terminal_explains_each_score_and_grades_each_discard(type_in, tmp_path):
    store_game(seed=3, moves=0, target=61)
    out = type_in("--target", 61, "--grades", lines=["grade"], moves=99)
    table_game = History(tmp_path / "home").load(1)
    assert "You have made no choice yet." in out
    for event in table_game.events:
        assert event["reason"] in out
        for item in event["items"] if event["kind"] != "play" else ():
            assert f"{item['points']}  {item['name']}: {' '.join(item['cards'])}" in out
    thrown = [t for t in table_game.record().turns() if (t.seat, t.view.phase) == (0, "discard")]
    assert len(thrown) > 2
    assert all(verdict_comment(verdict(turn.view, turn.move)) in out for turn in thrown)


def test_a_wrong_name_or_flag_opens_no_page(crib):
    assert 'Did you mean "novice"' in crib("play", "novise", "--port", 0).refusal
    assert "--terminal" in crib("play", "--grades").refusal
