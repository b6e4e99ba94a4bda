"""The history, the puzzles and the drills, through their routes."""

import json
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from crib_agents.coach.grades import ERRORS
from crib_agents.players.shipped import coach
from helpers import DATA
from stored_games import store_game
from table_client import Table


def change(statement):
    with closing(sqlite3.connect("home/table.sqlite")) as connection, connection:
        connection.execute(statement)


def listed(table):
    items = table.read("history")["items"]
    return [([game["id"] for game in item["games"]], item["resume"]) for item in items]


def test_a_mistake_comes_back_until_it_is_solved(crib):
    store_game(seed=5, target=61)
    table = Table()
    errors = [step for step in table.read("games/1/review")["steps"] if step.get("grade") in ERRORS]
    errors.sort(key=lambda step: -step["cost"])

    def answer(step, cards):
        puzzle = table.read("practice/mistakes")
        assert puzzle["position"]["hand"] == step["hand"]
        path = f"/api/practice/mistakes/{puzzle['number']}"
        return table.post(path, json={"move": " ".join(cards)}).json()

    assert answer(errors[0], errors[0]["made"])["waiting"] == len(errors) > 2
    answers = [answer(step, step["verdict"]["best"][0]) for step in [*errors[1:], errors[0]]]
    assert {each["grade"] for each in answers} == {"best"}
    table.read("games/1/review")
    done = {"number": None, "position": None, "waiting": 0, "solved": len(errors)}
    assert table.read("practice/mistakes") == done


def test_a_game_gives_puzzles_though_it_was_never_reviewed(crib):
    store_game(seed=5, target=61)
    assert Table().read("practice/mistakes")["waiting"] > 2


def test_a_puzzle_states_the_variants_that_it_is_graded_by(crib):
    store_game(seed=5, target=45, scoring="acc", stinkhole=True)
    skunks, stinkhole = Table().read("practice/mistakes")["position"]["variants"]
    assert ("2, 3 and 3" in skunks, "Stinkhole" in stinkhole) == (True, True)


def test_a_puzzle_holds_only_what_its_player_saw(crib):
    table = Table()
    for kind in ("discard", "play", "endgame"):
        posed = table.read(f"practice/{kind}")
        position = posed["position"]
        move = " ".join(position["legal"][: 1 + (position["phase"] == "discard")])
        found = table.post(f"/api/practice/{kind}/{posed['number']}", json={"move": move})
        known = {*position["hand"], *position["discards"], position["starter"]}
        known |= {each["card"] for each in position["played"]}
        assert len(position["hand"]) + len(position["discards"]) <= 6
        assert set(move.split()) <= cards_named(found.text + str(posed)) <= known


def test_a_position_is_analysed_by_the_variants_given(crib):
    def analysed(**variants):
        position = {"hand": "5H 5S 6D 7C JH KD", "dealer": True, "scores": "120-118"}
        return Table().post("/api/analysis", json=position | variants).json()

    plain, varied = analysed(), analysed(stinkhole=True, scoring="acc")
    assert (len(plain["position"]["variants"]), len(varied["position"]["variants"])) == (0, 2)
    assert varied["options"][0]["win_chance"] < plain["options"][0]["win_chance"]


def cards_named(text):
    return set(re.findall(r"\b[A2-9TJQK][CDHS]\b", text))


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        ("analysis", {"hand": "5H 5H 2 3 4 6", "dealer": True}, "5H is repeated"),
        ("analysis", {"hand": "A23456", "dealer": True, "scores": "121-0"}, "0 to 120"),
        ("analysis", {"hand": "A23456", "dealer": True, "target": 0}, "target"),
        ("analysis", {"hand": "A23456", "dealer": True, "scoring": "club"}, "casual"),
        ("practice/mistakes/7", {"move": "5H"}, "no puzzle 7"),
        ("practice/discard/7", {"move": "<b>"}, "not a card"),
        ("practice/muggins/7", {"move": "5H"}, "endgame"),
        ("games/7/resume", {}, "no game 7"),
    ],
)
def test_a_bad_request_gets_its_cause(crib, path, body, cause):
    assert cause in Table().post(f"/api/{path}", json=body).json()["error"]


def test_hints_are_noted_and_survive_a_restart(crib):
    table = Table()
    game = table.start(target=31).json()
    for _ in range(2):
        table.read("games/1/hint")
    Table().finish(game)
    found = table.read("games/1/review")
    assert (found["hints"], found["steps"][0]["hinted"]) == (1, True)
    assert table.read("history")["items"][0]["games"][0]["hints"] == 1


def test_a_match_that_was_left_goes_on_from_its_latest_game(crib):
    table = Table()
    second = table.then(table.finish(table.start(target=15, match_to=9).json()), "next").json()
    table.finish(table.start("random", target=15).json())
    assert listed(table) == [([3], None), ([1, 2], 2)]
    assert "gone on since" in table.then({"id": 1}, "resume").json()["error"]
    assert table.then(second, "resume").json() == second == Table().read("table")["game"]


@pytest.mark.parametrize("sample", ["home-v1", "home-v1-champion", "home-v2"])
def test_earlier_games_are_listed_graded_and_resumed(crib, sample):
    shutil.copytree(DATA / sample, "home")
    table = Table()
    assert listed(table) == [([1, 2], 2)]
    assert table.post("/api/history/grade", json={}).json()["ungraded"] == 0
    history, found = table.read("history"), table.read("games/1/review")
    assert history["items"][0]["games"][0]["scores"] == found["scores"]
    assert history["series"][0]["accuracy"] == found["accuracy"][0]
    assert table.finish(table.then({"id": 2}, "resume").json())["phase"] == "over"


def test_a_version_3_history_keeps_its_hints_and_puzzles(crib):
    shutil.copytree(DATA / "home-v3", "home")
    table = Table()
    assert listed(table) == [([2], 2), ([1], None)]
    assert (table.read("practice/mistakes")["solved"], table.read("games/1/review")["hints"]) == (
        1,
        2,
    )


def test_trends_are_by_seat(crib):
    table_game = store_game(seed=5, target=61)
    [point] = Table().read("history")["series"]
    hands, dealer = {"pone": [], "dealer": []}, None
    for event in table_game.events:
        dealer = event["seat"] if event["kind"] == "deal" else dealer
        if (event["kind"], event["seat"]) == ("hand", 0):
            hands["pone" if dealer else "dealer"].append(event["points"])
    for role, points in hands.items():
        assert point["points_per_deal"][role]["hand"] == pytest.approx(sum(points) / len(points))


@pytest.mark.parametrize("sample", ["home-v1", "home-v3"])
@pytest.mark.parametrize(
    "damage",
    [
        "saved = '{\"setup'",
        "saved = x'ff00fe'",
        "saved = '[]'",
        "saved = json_set(saved, '$.moves[0]', 'ZZ')",
        "step = 99",
    ],
)
def test_a_damaged_game_is_set_aside_with_a_message(crib, sample, damage):
    shutil.copytree(DATA / sample, "home")
    change(f"UPDATE games SET {damage} WHERE id = 2")
    table = Table()
    found = table.read("table")
    assert found["news"] == ["Game 2 is damaged, so it has been set aside in table.sqlite."]
    assert (found["game"]["id"], table.read("history")["set_aside"]) == (1, [2])
    assert table.start().json()["id"] == 3


@pytest.mark.parametrize(
    "damage",
    [
        "summary = json_remove(summary, '$.points.pone')",
        "summary = json_remove(summary, '$.points.dealer.crib')",
        "marks = json_remove(marks, '$.cost.play')",
        "marks = json_set(marks, '$.at_stake.show', 1)",
        "begun = x'ff00fe'",
    ],
)
def test_what_follows_from_a_game_is_worked_out_again_if_damaged(crib, damage):
    def trend():
        table = Table()
        table.post("/api/history/grade", json={})
        return [point | {"begun": None} for point in table.read("history")["series"]]

    store_game(seed=5, target=31)
    sound = trend()
    change(f"UPDATE games SET {damage}")
    assert trend() == sound != []


def test_two_runs_with_one_name_keep_their_own_statistics(crib):
    for sample in ("run-v1", "value-run-v1", "run-v1"):
        shutil.rmtree("runs", ignore_errors=True)
        shutil.copytree(DATA / sample, "runs/mine")
        table = Table("runs/mine")
        table.finish(table.start(table.session.opponents.first, target=15).json())
    rows = table.read("statistics")["opponents"]
    assert [(row["opponent"], row["games"]) for row in rows] == [
        ("mine", 2),
        ("mine (2)", 1),
    ]


def test_progress_leaves_out_hinted_moves_and_gives_dates(crib):
    store_game(seed=5, target=31, hints=range(1, 99))
    table = Table()
    found = table.read("games/1/review")
    [point] = table.read("history")["series"]
    assert point["accuracy"]["play"] is None is not found["accuracy"][0]["play"]
    assert point["accuracy"]["overall"] == found["unaided"] is not None
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT.*Z", point["begun"])


def test_a_trend_has_no_accuracy_until_all_its_games_are_graded(crib):
    for seed in (5, 6):
        store_game(seed=seed, target=31)
    table = Table()
    table.read("games/2/review")
    assert [point["accuracy"]["overall"] for point in table.read("history")["series"]] == [None] * 2


def test_the_grades_of_another_coach_are_not_shown_and_are_made_again(crib):
    store_game(seed=5, target=61)
    table = Table()
    table.read("games/1/review")
    graded = table.read("history"), table.read("mistakes")
    assert table.session.history.run("SELECT coach FROM games") == [(coach().name,)]
    change("UPDATE games SET coach = 'champion-v0'")
    change("UPDATE puzzles SET cost = 0.9")
    history = table.read("history")
    assert (history["graded_by_others"], history["items"][0]["games"][0]["accuracy"]) == (1, None)
    assert table.read("mistakes") == {"puzzles": [], "ungraded": 1}
    table.post("/api/history/grade", json={})
    assert (table.read("history"), table.read("mistakes")) == graded


@pytest.mark.parametrize("name", ["novice", "champion"])
def test_a_bare_name_in_an_earlier_history_means_version_3(crib, name):
    shutil.copytree(DATA / "home-v3", "home")
    saved = f"json_set(saved, '$.setup.opponent', '{name}', '$.opponent_name', '{name}')"
    change(f"UPDATE games SET opponent = '{name}', saved = json_remove({saved}, '$.champion')")
    table = Table()
    table.finish(table.read("table")["game"])
    assert {each.saved.opponent for each in table.session.history.entries()} == {f"{name}-v3"}
    assert table.read("table")["game"]["nickname"].startswith(("Nell", "Max"))


def test_a_version_5_history_keeps_its_game_from_elsewhere(crib):
    shutil.copytree(DATA / "home-v5", "home")
    table = Table()
    assert listed(table) == [([2], None), ([1], None)]
    assert table.read("games/1/review")["hints"] == 1
    assert table.read("games/2/review")["names"] == ["Ann", "<b>Bob"]


@pytest.mark.parametrize(
    ("played", "gos"),
    [
        ("K Q 5", []),
        ("K Q 5 go", [{"count": 25, "open": True}]),
        ("K Q 5 go 4 9", [{"count": 25, "open": False}]),
    ],
)
def test_a_position_takes_a_go_and_shows_the_opponents(crib, played, gos):
    hand = "K 5 4 A" if played.endswith("go") else "K 5 4 8" if gos else "Q 2 3 4"
    typed = {"hand": hand, "dealer": not gos, "starter": "7", "played": played}
    assert Table().post("/api/analysis", json=typed).json()["position"]["gos"] == gos


def test_a_position_without_suits_has_the_figures_of_crib_advise(crib):
    found = Table().post("/api/analysis", json={"hand": "5 5 J 6 K 2", "dealer": True}).json()
    advised = json.loads(crib("advise", "5 5 J 6 K 2", "--dealer", "--json").out)
    assert cards_named(json.dumps(found)) == set()
    assert found["reasons"] == advised["reasons"]
    assert found["options"][0].items() <= advised["options"][0].items()


def test_a_match_against_a_run_that_has_gone_says_why_it_waits(crib):
    shutil.copytree(DATA / "run-v1", "far/away/mine")
    table = Table(str(Path("far/away/mine").absolute()))
    assert table.start(table.session.opponents.first, match_to=7).json()["nickname"] == "mine"
    table = Table()
    notice = table.read("table")["notice"]
    assert "match against mine is saved, but that player is not at this table" in notice
    assert table.then({"id": 1}, "resume").json()["error"] == notice
