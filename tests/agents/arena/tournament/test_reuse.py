"""A tournament reuses games only on evidence that its players are the same."""

import shlex
import shutil
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from crib_agents import InputError, tournament
from crib_agents.arena.tournament import store
from crib_agents.players.baselines import BASELINES
from crib_env import Rules
from helpers import DATA, EXAMPLES, edit, write

pytestmark = pytest.mark.usefixtures("crib")

BOT = """
class Bot:
    discard = lambda self, view: view.hand[:2]
    play = lambda self, view: view.legal[place()]
"""


def reused(bot="py:bots/bot.py:Bot", out="t"):
    return tournament([bot], 8, rules=Rules(15), out=out, workers=1).reused


@pytest.mark.parametrize(
    ("place", "file", "text"),
    [
        ("from tools.outer import place", "bots/tools/inner.py", "place = lambda: {}"),
        ("def place():\n    import late\n    return late.PLACE", "bots/late.py", "PLACE = {}"),
        (
            "import sys; sys.path.append('lib')\nfrom far import place",
            "lib/far.py",
            "place = lambda: {}",
        ),
        ("place = lambda: int(open('place.txt').read())", "place.txt", "{}"),
        ("import numpy; AT = int(numpy.loadtxt('at.txt')); place = lambda: AT", "at.txt", "{}"),
    ],
    ids=["package", "in a function", "sys.path", "read in play", "read by a library"],
)
def test_an_edit_at_any_depth_plays_anew_and_no_edit_does_not(place, file, text, caplog):
    write("bots/bot.py", place + BOT)
    write("bots/tools/outer.py", "from .inner import place")
    write(file, text.format(" 0"))
    assert reused() == 0
    if file == "place.txt":  # In the other cases, the reason below shows that it was saved.
        assert reused() == 8
    write(file, text.format("-1"))  # Of the same size, and within the same second.
    assert reused() == 0
    assert f"{Path(file).name} has changed" in caplog.text


@pytest.mark.parametrize(
    "place",
    [
        "place = lambda: -os.path.exists('new')",
        "place = lambda: -len(glob.glob('new*'))",
        "NAME = 'NEW'; place = lambda: int(os.environ.get(NAME, 0))",
        "try: from new import place\nexcept ImportError: place = lambda: 0",
        "place = lambda: sqlite3.connect('file:a.db?mode=ro', uri=True)"
        ".execute('PRAGMA user_version').fetchone()[0]",
    ],
    ids=["exists", "glob", "variable", "import", "database"],
)
def test_games_are_not_reused_once_something_appears_that_a_bot_looks_for(place, monkeypatch):
    def set_version(number):
        with closing(sqlite3.connect("a.db")) as database:
            database.execute(f"PRAGMA user_version = {number}")

    write("bots/bot.py", f"import glob, os, sqlite3\n{place}{BOT}")
    set_version(0)
    reused()
    write("new", "")
    write("bots/new.py", "place = lambda: -1")
    set_version(-1)
    monkeypatch.setenv("NEW", "-1")
    assert reused() == 0


def test_a_variable_that_a_bot_reads_is_part_of_it(monkeypatch):
    write("bots/bot.py", "import os; place = lambda: int(os.environ.get('PLACE', 0))" + BOT)
    assert [reused(), reused()] == [0, 8]
    monkeypatch.setenv("PLACE", "-1")
    assert reused() == 0


def test_a_bot_that_may_read_unseen_is_reused_only_with_a_fingerprint(caplog):
    save_file({"at": np.zeros(1, int)}, "at.safetensors")
    load = "from safetensors.numpy import load_file; AT = load_file('at.' + 'safetensors')['at'][0]"
    write("bots/bot.py", f"{load}\nplace = lambda: AT{BOT}")
    assert [reused(), reused()] == [0, 0]
    assert "has no fingerprint, and it imports safetensors" in caplog.text
    edit("bots/bot.py", "class Bot:", "class Bot:\n    fingerprint = AT")
    assert [reused(), reused()] == [0, 8]
    save_file({"at": np.full(1, -1)}, "at.safetensors")
    assert reused() == 0


def test_a_program_is_reused_only_with_a_fingerprint():
    shutil.copy(EXAMPLES / "bot.py", "bot.py")
    bot = "cmd:" + shlex.join([sys.executable, "bot.py"])
    assert [reused(bot), reused(bot)] == [0, 0]
    edit("bot.py", "dumps(reply)", "dumps(reply | {'fingerprint': open('version').read()})")
    for version, games in (("1", 0), ("1", 8), ("2", 0)):
        write("version", version)
        assert reused(bot) == games


def test_an_edit_during_a_tournament_changes_no_game_and_changed_data_fails_its_bot():
    write("bots/bot.py", "from helper import place" + BOT)
    write("bots/helper.py", "AT = int(open('at').read()); place = lambda: AT")
    write("at", "0")
    arguments = ["py:bots/bot.py:Bot", "greedy"], 8, 1, Rules(31)
    unedited = tournament(*arguments)
    assert tournament(*arguments, progress=lambda *_: write("bots/helper.py", "1 / 0")) == unedited
    write("bots/helper.py", "AT = int(open('at').read()); place = lambda: AT")
    [why] = tournament(*arguments, progress=lambda *_: write("at", "-1")).failed.values()
    assert "at changed while" in why


@pytest.mark.parametrize("words", [["bot.py"], ["-u", "bot.py"], ["-m", "bot"]])
def test_an_edit_of_a_program_is_noticed_however_it_is_started(words):
    shutil.copy(EXAMPLES / "bot.py", "bot.py")
    edit("bot.py", "dumps(reply)", "dumps(reply | {'fingerprint': 'fixed'})")
    bot = "cmd:" + shlex.join([sys.executable, *words])

    def touch(*_):
        write("bot.py", Path("bot.py").read_text() + "# Edited.\n")

    assert [reused(bot), reused(bot)] == [0, 8]
    touch()
    assert reused(bot) == 0
    [why] = tournament([bot, "greedy"], 8, 1, Rules(15), progress=touch).failed.values()
    assert "bot.py changed while" in why


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[:5000],
        lambda content: content.replace(b"TABLE blocks", b"T\xc1BLE blocks"),
        lambda content: content.replace(b"12345", b"12%45"),
    ],
)
def test_a_damaged_database_is_refused_with_advice(damage):
    write("bots/bot.py", "place = int" + BOT)
    tournament(["py:bots/bot.py:Bot"], 8, 12345, Rules(15), out="t")
    (path := Path("t/games.sqlite")).write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match="It is damaged, so move it away"):
        reused()


def change(folder, statement):
    with closing(sqlite3.connect(f"{folder}/games.sqlite")) as database, database:
        database.execute(statement)


@pytest.mark.parametrize("sample", [None, "tournament-v1", "tournament-v2", "tournament-v3"])
@pytest.mark.parametrize(("column", "kept"), [("scores", 30), ("points", 30), ("points", 0)])
def test_rows_that_are_partly_zeroed_are_played_again(sample, column, kept):
    whole = tournament(["random", "greedy"], 20, out=None if sample else "t")
    if sample:
        shutil.copytree(DATA / sample, "t")
    zeroed = f"CAST(substr({column}, 1, {kept}) || zeroblob(length({column}) - {kept}) AS BLOB)"
    change("t", f"UPDATE blocks SET {column} = {zeroed} WHERE rowid = 1")
    again = tournament(["random", "greedy"], 20, out="t")
    assert again.reused == 40
    assert again.matches[0] == whole.matches[0]  # The one that was played again.


@pytest.mark.parametrize(
    ("rules", "games"), [(BASELINES, 8), (("greedy", "random", "heuristic"), 0)]
)
def test_games_of_another_version_are_reused_only_if_this_one_plays_them_alike(rules, games):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(store, "code_version", lambda: "another")
        patch.setattr("crib_agents.players.baselines.BASELINES", rules)
        reused("greedy")
    assert reused("greedy") == games


def test_a_folder_of_other_files_is_spared():
    write("mine/games.csv", "my own")
    shutil.copytree(DATA / "run-v1", "run")
    Path("run/result.json").unlink()
    for out, why in (("mine", "games.csv is not a tournament's"), ("run", "belongs to the run")):
        with pytest.raises(InputError, match=why):
            reused("greedy", out)
    assert [path.read_text() for path in Path("mine").iterdir()] == ["my own"]
