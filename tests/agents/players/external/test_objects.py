from pathlib import Path

import numpy as np
import pytest

from crib_agents import Policy, evaluate, load_player
from helpers import first_legal, positions

BOT = """
class First:
    def __init__(self, place="0"):
        print("chatter")
        self.place = int(place)

    def discard(self, view):
        return view.hand[:2]

    def play(self, view):
        return view.legal[self.place]

class Cheat(First):
    def play(self, view):
        return view.discards[0]

ready = First()
"""


@pytest.mark.parametrize(
    "name", ["py:my bot.py:First", "py:my bot.py:ready", "py:my bot.py:First:0"]
)
def test_an_object_plays_as_the_same_policy_does(crib, tmp_path, name):
    (tmp_path / "my bot.py").write_text(BOT)
    result = crib("eval", name, "heuristic", "--games", 20, "--seed", 0, "--json").json
    assert result["mean_margin"] == evaluate(Policy(first_legal), "heuristic", 20).mean_margin


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("py:bot.py:Cheat", "py:bot.py:Cheat made an illegal move"),
        ("py:bot.py:Frist", 'no "Frist"'),
        ("py:bot.py:ready:3", "cannot be passed"),
        ("py:none.py:First", "no file none.py"),
        ("py:no_such_module:First", "Cannot import"),
        ("py:json:dumps", "Cannot call"),
        ("py:bot", "py:module:name"),
        (".", "no model.safetensors"),
    ],
)
def test_a_bad_player_is_named(crib, tmp_path, name, cause):
    (tmp_path / "bot.py").write_text(BOT)
    assert cause in crib("eval", name, "random", "--games", 4).refusal


def test_an_object_is_told_what_to_forget_and_gives_its_fingerprint():
    class Bot:
        discard = play = print
        fingerprint = "weights 2"

        def forget(self, episode_ids):
            forgotten.append(episode_ids)

    player, forgotten = load_player(Bot()), []
    player.forget(np.array([3, 4]))
    assert (player.has_memory, forgotten, player.fingerprint()) == (True, [[3, 4]], "weights 2")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-8"])
def test_a_file_is_read_anew_as_it_is_saved(crib, encoding):
    view = next(game.view(game.turn) for game in positions(0) if game.phase == "peg")
    for place in (0, 1):
        Path("bot.py").write_text(BOT.replace('"0"', f'"{place}"'), encoding, newline="\r\n")
        assert load_player("py:bot.py:First").play(view) == view.legal[place]
