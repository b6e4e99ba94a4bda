import copy
import json
import os
import pickle
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from crib_agents import evaluate, load_player
from crib_agents.players.loading import parse_address, split_label
from crib_env import Game
from crib_env.view import pack_views
from helpers import CRIB, ROOT, wait_until


def python(*words):
    return "cmd:" + shlex.join([sys.executable, *map(str, words)])


def bad_bot(how, good=0):
    return python(ROOT / "tests" / "bad_bot.py", how, good)


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def none_is_left():
    wait_until(lambda: not any(is_running(int(pid)) for pid in Path("pids").read_text().split()))
    return True


def test_a_player_is_the_same_over_the_protocol():
    served = evaluate("cmd:" + shlex.join([*CRIB, "bot", "heuristic"]), "greedy", 60, 0, workers=1)
    assert served.intervals == evaluate("heuristic", "greedy", 60).intervals


@pytest.mark.parametrize(("program", "file"), [(sys.executable, "bot.py"), ("node", "bot.js")])
def test_an_example_bot_beats_random(program, file):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    bot = "cmd:" + shlex.join([program, str(ROOT / "docs" / "examples" / file)])
    assert evaluate(bot, "random", 60, 0).win_rate > 0.75


@pytest.mark.parametrize(
    ("how", "cause"),
    [
        ("crash", "ended with status 3"),
        ("hang", "no reply in 1 s"),
        ("flood", "flooded its output"),
        ("repeat", "flooded its output|illegal move"),
        ("junk", "wrote `hello`"),
        ("illegal", "is not in your hand"),
        ("null", "illegal move"),
    ],
)
def test_a_bad_bot_ends_the_match_and_finished_games_are_kept(crib, how, cause):
    flags = "--move-time", 1, "--workers", 1, "--csv", "games.csv", "--json"
    ran = crib("eval", f"Bad={bad_bot(how, 600)}", "greedy", *flags)
    assert ran.status == 2
    assert any(words in ran.err for words in cause.split("|"))
    assert ran.err.startswith("Bad ")
    assert 'The position: {"phase": ' in ran.err
    assert "my last words" in ran.err
    assert len(ran.err) < 4000
    result = json.loads(ran.out)
    assert result["cut_short"]
    assert result["games"] == len(Path("games.csv").read_text().splitlines()) - 1 >= 4
    assert none_is_left()


def test_a_good_bot_leaves_no_process_either(crib):
    assert (
        crib("eval", bad_bot("crash", 10**9), "greedy", "--games", 20, "--json").json["games"] == 20
    )
    assert none_is_left()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_stopping_a_match_ends_a_hung_bot(crib, how):
    match = subprocess.Popen([*CRIB, "eval", bad_bot("hang"), "greedy", "--no-adjust"])
    wait_until(Path("pids").exists)
    time.sleep(0.3)
    match.send_signal(how)
    assert match.wait(20) == 130
    assert none_is_left()


def test_a_tournament_goes_on_without_those_that_fail(crib):
    Path("broken.py").write_text("class Bot:\n    discard = play = lambda self, view: 1 / 0\n")
    entrants = f"Bad={bad_bot('crash', 300)}", "greedy", "Worse=py:broken.py:Bot", "random"
    result = crib("tournament", *entrants, "--games", 40, "--report", "t.html", "--json").json
    assert {row["name"] for row in result["standings"]} == {"heuristic", "greedy", "random"}
    bad, worse = result["failed"]
    assert (bad["name"], "my last words" in bad["message"]) == ("Bad", True)
    assert "ZeroDivisionError" in worse["message"]
    assert "The position" in worse["message"]
    assert "Worse failed" in Path("t.html").read_text(encoding="utf-8")
    assert none_is_left()


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("cmd:", "Write a command"),
        ("cmd:no-such-bot", "not found"),
        ("cmd:a 'b", "quotation"),
        ("py:.a:B", "Write Python code"),
    ],
)
def test_a_command_that_cannot_run_is_refused(crib, name, cause):
    assert cause in crib("eval", name, "random").refusal


@pytest.mark.parametrize(
    ("name", "label", "player"),
    [
        ("=1+1=greedy", "=1+1", "greedy"),
        ("v2=cmd:bot --as=greedy", "v2", "cmd:bot --as=greedy"),
        ("cmd:bot --as=greedy", "cmd:bot --as=greedy", "cmd:bot --as=greedy"),
        ("lr=3", "lr=3", "lr=3"),
        ("lr=3=lr=3", "lr=3", "lr=3"),
    ],
)
def test_a_label_ends_where_a_player_begins(crib, name, label, player):
    Path("lr=3").mkdir()
    assert split_label(name) == (label, player)


def test_a_label_changes_nothing_but_the_name():
    assert load_player("random=heuristic").name == "random"
    assert evaluate("random=heuristic", "heuristic", 100).win_rate == 0.5


def test_an_identity_follows_a_files_content(crib):
    for name, text in {"a.py": "1", "b.py": "1", "c.py": "2"}.items():
        Path(name).write_text(text)
    a, b, c = (parse_address(f"cmd:python {name}.py").identity() for name in "abc")
    assert a == b != c
    Path("a.py").chmod(0o700)
    program = parse_address(f"cmd:'{Path('a.py').absolute()}'")
    before = program.identity()
    Path("a.py").write_text("3")
    assert program.identity() != before


def test_a_python_bot_on_a_clock_is_timed_move_by_move(crib):
    Path("slow.py").write_text(
        "import time\n"
        "class Bot:\n"
        "    discard = lambda self, view: time.sleep(0.1) or view.hand[:2]\n"
        "    play = lambda self, view: view.legal[0]\n"
    )
    bot = load_player("cmd:" + shlex.join([*CRIB, "bot", "py:slow.py:Bot"]), move_time=1)
    views = pack_views([game.view(game.turn) for game in map(Game, range(20))])
    bot.moves(views[:1])  # The first reply has longer.
    assert bot.moves(views).tolist() == [0] * 20


def test_a_program_in_this_folder_is_pointed_to(crib):
    Path("mybot").write_text("#!/bin/sh\n")
    assert "not executable" in crib("eval", "cmd:mybot", "random").refusal
    Path("mybot").chmod(0o755)
    assert "write cmd:./mybot" in crib("eval", "cmd:mybot", "random").refusal


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_copy_or_a_fork_of_a_bot_has_a_process_of_its_own(crib):
    def pids():
        return [int(pid) for pid in Path("pids").read_text().split()]

    Path("bot.py").write_text(
        "import os; print(os.getpid(), file=open('pids', 'a'), flush=True)\n"
        + (ROOT / "docs" / "examples" / "bot.py").read_text()
    )
    player, view = load_player(python("bot.py")), Game(seed=0, dealer=1).view(0)
    cards = player.discard(view)
    for twin in (copy.deepcopy(player), pickle.loads(pickle.dumps(player))):
        assert twin.discard(view) == cards
        twin.close()
    if not (child := os.fork()):
        same = player.discard(view) == cards
        player.close()
        os._exit(not same)
    assert os.waitpid(child, 0)[1] == 0
    assert player.discard(view) == cards
    assert [*map(is_running, pids())] == [True, False, False, False]
    player.close()
    assert none_is_left()
