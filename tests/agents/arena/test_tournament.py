import base64
import csv
import json
import os
import re
import shutil
import sqlite3
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest

from crib_agents import evaluate
from crib_agents.arena.store import Store
from helpers import CRIB, DATA, wait_until

NAMES = ("<b>x</b>", "=1+1", "$x^$ [red]")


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


@pytest.mark.parametrize("command", ["tournament", "eval"])
def test_names_stay_text(crib, command):
    names = NAMES if command == "tournament" else NAMES[:2]
    sheet = "runs/tournament/games.csv"
    flags = ["--games", 20, "--report", "r.html", *["--csv", sheet] * (command == "eval")]
    ran = crib(command, *(f"{name}=greedy" for name in names), *flags)
    assert all(name in ran.out for name in names)
    page = Path("r.html").read_text(encoding="utf-8")
    assert ("<b>" in page, "&lt;b&gt;x&lt;/b&gt;" in page, "http" in page) == (False, True, False)
    plots = [
        ElementTree.fromstring(base64.b64decode(svg))
        for svg in re.findall(r'src="[^,]*,(.*?)"', page)
    ]
    assert len(plots) >= 3
    assert "<b>x</b>" in [text.strip() for text in plots[-1].itertext()]
    cells = {cell for row in rows(sheet) for cell in row.values()}
    assert ("'=1+1" in cells, "=1+1" in cells) == (True, False)


def test_a_version_1_store_opens_and_a_newer_one_is_refused(crib):
    shutil.copytree(DATA / "tournament-v1", "t")
    recorded = json.loads(Path("t/result.json").read_text())
    ran = crib("tournament", "random", "greedy", "--games", 20, "--out", "t", "--json")
    assert ("Playing" in ran.err, ran.json["standings"]) == (False, recorded["standings"])
    sqlite3.connect("t/games.sqlite").execute("PRAGMA user_version = 2").connection.close()
    assert "version 2" in crib("tournament", "greedy", "--out", "t").refusal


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


def test_an_output_file_is_written_through_a_link_and_never_over_a_pipe(crib):
    Path("link.csv").symlink_to("real.csv")
    os.mkfifo("pipe")
    assert crib("eval", "greedy", "random", "--games", 4, "--csv", "link.csv").status == 0
    assert (Path("link.csv").is_symlink(), len(rows("real.csv"))) == (True, 4)
    assert "not a plain file" in crib("eval", "greedy", "random", "--csv", "pipe").refusal
