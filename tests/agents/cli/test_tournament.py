import csv
import json
import shutil
import sqlite3
import subprocess
from itertools import combinations
from pathlib import Path

import pytest

from crib_agents import evaluate
from crib_agents.arena.tournament.store import Store
from helpers import CRIB, DATA, wait_until


def rows(path):
    with Path(path).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_a_tournament_agrees_with_its_matches(crib):
    result = crib("tournament", "random", "greedy", "--games", 400, "--json").json
    assert [row["name"] for row in result["standings"]] == ["heuristic", "greedy", "random"]
    top, second, _ = result["standings"]
    assert (top["elo"], second["elo"]) == (0, pytest.approx(-115, abs=35))
    games = rows("runs/tournament/games.csv")
    assert len(games) == len(Path("runs/tournament/games.jsonl").read_text().splitlines()) == 1200
    won = [int(game["skunks"]) for game in games if game[game["winner"]] == "heuristic"]
    assert top["match_points"] == {
        "games": len(won),
        "acc": sum(3 if skunks else 2 for skunks in won),
        "casual": len(won) + sum(won),
    }
    assert json.loads(Path("runs/tournament/result.json").read_text()) == result
    assert len(rows("runs/tournament/matches.csv")) == 3


def test_a_match_reads_the_same_from_either_side(crib):
    model = DATA / "run-v1"
    for order in ([model, "heuristic"], ["heuristic", model]):
        [match] = crib("tournament", *order, "--games", 200, "--json").json["matches"]
        alone = evaluate(*order, 200, adjust=False).to_dict()
        assert match == json.loads(json.dumps(alone))


def test_a_killed_tournament_resumes_to_the_same_table(crib):
    words = ["tournament", "random", "greedy", "heuristic", "--games", "30000", "--json"]
    store = Store(Path("broken"))
    doomed = subprocess.Popen([*CRIB, *words, "--out", "broken"])
    wait_until(lambda: store.run("SELECT count(*) FROM blocks")[0][0] >= 18)
    doomed.kill()
    doomed.wait()
    assert not Path("broken/result.json").exists()
    assert crib(*words, "--out", "broken").json == crib(*words, "--out", "whole").json


def test_a_new_entrant_plays_only_its_own_matches(crib):
    crib("tournament", "random", "greedy", "--games", 40)
    played = crib("tournament", "G=greedy", DATA / "run-v1", "random", "--games", 40).err
    assert played.count("Playing") == played.count("run-v1") == 3
    assert (
        crib("tournament", "random", "greedy", "--games", 40, "--seed", 1).err.count("Playing") == 3
    )


def test_a_run_stands_for_its_checkpoints(crib):
    Path("run/checkpoints").mkdir(parents=True)
    for steps in (90, 100):
        shutil.copy(
            DATA / "run-v1/model.safetensors", f"run/checkpoints/step-{steps:011}.safetensors"
        )
    result = crib("tournament", "mine=run:checkpoints", "--games", 20, "--json").json
    assert {row["name"] for row in result["standings"]} == {"heuristic", "mine@90", "mine@100"}


@pytest.mark.parametrize("sample", ["tournament-v1", "tournament-v2", "tournament-v3"])
def test_a_stored_tournament_opens_whole_and_grows(crib, sample):
    shutil.copytree(DATA / sample, "t")
    recorded, words = json.loads(Path("t/result.json").read_text()), ("random", "greedy", "--json")
    ran = crib("tournament", *words, "--games", 20, "--out", "t")
    assert ("Playing" in ran.err, ran.json["standings"]) == (False, recorded["standings"])
    assert [m["points_per_deal"] for m in ran.json["matches"]] == [
        m["points_per_deal"] for m in recorded["matches"]
    ]
    assert "Reusing 60 games" in ran.err
    for games in (30, 8, 20, 40):  # greedy broke its ties otherwise in the first two versions.
        asked = (
            "tournament",
            *(words if sample == "tournament-v3" else words[::2]),
            "--games",
            games,
        )
        assert crib(*asked, "--out", "t").json == crib(*asked, "--out", f"fresh-{games}").json


def test_a_newer_store_is_refused(crib):
    crib("tournament", "greedy", "--games", 4, "--out", "t")
    sqlite3.connect("t/games.sqlite").execute("PRAGMA user_version = 99").connection.close()
    assert "version 99" in crib("tournament", "greedy", "--out", "t").refusal


def test_a_tournament_with_one_player_left_fails_and_keeps_the_last_result(crib):
    Path("broken.py").write_text("class Bot:\n    discard = play = lambda self, view: 1 / 0\n")
    before = crib("tournament", "greedy", "--games", 4, "--json").json
    refusal = crib("tournament", "py:broken.py:Bot").refusal
    assert ("ZeroDivisionError" in refusal, "Fewer than two players" in refusal) == (True, True)
    assert json.loads(Path("runs/tournament/result.json").read_text()) == before


def test_every_two_players_have_a_gap_with_an_interval(crib):
    words = "tournament", "random", "greedy", "--games", 400
    result, text = crib(*words, "--json").json, crib(*words).out
    elo = {row["name"]: row["elo"] for row in result["standings"]}
    assert [(gap["a"], gap["b"]) for gap in result["gaps"]] == list(combinations(elo, 2))
    for gap, row in zip(result["gaps"], rows("runs/tournament/gaps.csv"), strict=True):
        assert gap["elo"] == pytest.approx(elo[gap["a"]] - elo[gap["b"]], abs=1e-5)
        assert gap["elo_interval"] == [float(row["elo_low"]), float(row["elo_high"])]
        error = gap["elo_interval"][1] - gap["elo"]
        assert all(f"{sign}{gap['elo']:.0f} ± {error:.0f}" in text for sign in "+-")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("greedy greedy", "Two entrants"),
        ("heuristic", "needs a player"),
        ("nowhere:checkpoints", "not a run"),
        ("greedy --report .", "Cannot write"),
    ],
)
def test_a_tournament_names_a_mistake(crib, words, cause):
    assert cause in crib("tournament", *words.split()).refusal
