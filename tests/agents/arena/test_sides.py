"""No copy of a named bot meets cards that it has seen, and none can work its deals out."""

import json
import shlex
import sys
from pathlib import Path

import psutil
import pytest

from crib_agents import InputError, collect, evaluate, exploitability, load_player, tournament
from crib_agents.best_response.exploitability import realised
from crib_agents.players.copies import load_contestant
from crib_agents.players.solution import StrategyPlayer
from crib_env import Rules
from helpers import REMEMBERING, edit, write

pytestmark = pytest.mark.usefixtures("crib")

SHORT = "--target", 31, "--json"
BOTS = {
    "file": "py:bot.py:Bot",
    "module": "py:bot:Bot",
    "command": "cmd:" + shlex.join([sys.executable, "bot.py"]),
}


@pytest.fixture(autouse=True)
def bot(crib):
    write("bot.py", REMEMBERING)


def met_twice():
    return Path("met twice").exists()


def test_the_bot_does_notice_cards_that_it_meets_twice():
    """As an object it is the caller's own, and plays both games of each pair."""
    names = {"__name__": "own"}
    exec(REMEMBERING, names)
    evaluate(names["Bot"](), "greedy", 40, rules=Rules(31))
    del sys.seen_by_bot
    assert met_twice()


@pytest.mark.parametrize(
    ("kind", "workers"), [("file", 2), ("module", 1), ("command", 1), ("command", 2)]
)
def test_no_copy_meets_cards_twice_in_any_command(crib, kind, workers):
    bot, flags = BOTS[kind], ("--games", 40, "--workers", workers, *SHORT)
    assert crib("compare", bot, "random", "--against", bot, *flags).json["games"] == 40
    assert len(crib("tournament", bot, "greedy", *flags).json["standings"]) == 3
    assert not met_twice()


def test_no_copy_meets_cards_twice_in_a_sequential_test_or_once_it_is_loaded():
    loaded = load_player(BOTS["file"])
    assert evaluate(loaded, loaded, 60, rules=Rules(31), sprt=(49, 51), adjust=True).games
    assert not met_twice()


def test_a_response_that_discards_as_a_bot_does_has_copies_of_its_own():
    target, table = load_contestant(BOTS["file"]), exploitability("random", "56").response.strategy
    realised(StrategyPlayer(table, target), target, 40, 0, 2)
    assert not met_twice()


def test_copies_play_the_games_of_one_honest_object_and_leave_no_process():
    write(
        "low.py", "class Bot:\n discard = lambda _, v: v.hand[:2]\n play = lambda _, v: v.legal[0]"
    )
    names, before = {}, set(psutil.Process().children())
    exec(Path("low.py").read_text(), names)
    options = {"games": 30, "seed": 5, "rules": Rules(61), "adjust": False}
    named = evaluate("Bot=py:low.py:Bot", "greedy", csv="a.csv", records="a", **options)
    assert named == evaluate(names["Bot"](), "greedy", csv="b.csv", records="b", **options)
    assert Path("a.csv").read_text() == Path("b.csv").read_text()
    a, b = ([file.read_text() for file in sorted(Path(top).iterdir())] for top in "ab")
    assert (a, len(a), set(psutil.Process().children()) - before) == (b, 30, set())


def test_a_bot_with_its_own_random_numbers_plays_alike_on_any_number_of_workers():
    write(
        "dice.py",
        """
        import random
        dice = random.Random(0)
        class Bot:
            discard = lambda self, view: dice.sample(view.hand, 2)
            play = lambda self, view: dice.choice(view.legal)
        """,
    )
    one, three = (evaluate("py:dice.py:Bot", "greedy", 80, 1, Rules(31), workers=n) for n in (1, 3))
    assert one == three


@pytest.mark.parametrize("kind", ["file", "command"])
def test_an_outside_bot_gets_a_fresh_seed_that_is_reported_and_repeats_the_match(crib, kind):
    words = "eval", BOTS[kind], "greedy", "--games", 8, "--no-adjust"
    first, text = crib(*words, *SHORT).json, crib(*words).out
    assert first["seed"] > 10**6
    assert int(text.split("; seed ")[1].partition(";")[0]) not in (0, first["seed"])
    assert crib(*words, "--seed", first["seed"], *SHORT).json == first


def test_every_other_command_draws_a_seed_too_and_built_in_players_keep_zero(crib):
    bot = BOTS["file"]
    assert crib("compare", "greedy", "random", "--against", bot, "--games", 4, *SHORT).json["seed"]
    assert collect(bot, "greedy", 1).seed > 10**6
    assert evaluate("champion-v1", "greedy", 4).seed == collect("greedy", "greedy", 1).seed == 0


def test_a_saved_tournament_keeps_its_own_seed_and_no_new_bot_inherits_a_given_one():
    def seed(*players, given=None, out="t"):
        return tournament(players, 4, given, Rules(15), out=out).seed

    assert (seed("greedy"), seed(BOTS["file"], given=7), seed(BOTS["file"])) == (0, 7, 7)
    drawn = seed(BOTS["module"])
    assert (drawn > 10**6, seed(BOTS["module"]), seed("greedy")) == (True, drawn, 0)
    assert json.loads(Path("t/result.json").read_text())["seed"] == 0


def test_a_bots_own_error_keeps_its_kind_and_its_line():
    write("bad.py", "class Bot:\n    discard = play = lambda self, view: {}['absent']\n")
    with pytest.raises(KeyError, match="absent") as raised:
        evaluate("py:bad.py:Bot", "random", 4)
    assert 'bad.py", line 2' in str(raised.value.__cause__)
    edit("bad.py", "{}['absent']", "__import__('os')._exit(7)")
    with pytest.raises(InputError, match="ended with status 7"):
        evaluate("py:bad.py:Bot", "random", 4)


def test_a_bot_may_make_a_file_as_it_loads_and_no_copy_reads_half_of_it():
    write(
        "slow.py",
        """
        import os, time
        if not os.path.exists("table"):
            with open("table", "w") as file:
                time.sleep(0.5)
                file.write("0")
        class Bot:
            place = int(open("table").read())
            discard = lambda self, view: view.hand[:2]
            play = lambda self, view: view.legal[self.place]
        """,
    )
    assert evaluate("py:slow.py:Bot", "random", 4).games == 4


def test_a_name_in_no_file_is_refused():
    with pytest.MonkeyPatch.context() as patch, pytest.raises(InputError, match="as an object"):
        patch.setattr(sys.modules["__main__"], "__file__", None, raising=False)
        load_player("py:__main__:Bot")
