"""The players that a table offers. A page knows them only by their keys."""

import json
import os
import re
from functools import cache
from pathlib import Path

from crib_agents.coach.commentary import Json
from crib_agents.players import MOVE_TIME
from crib_agents.players.base import Player
from crib_agents.players.bundle import Address
from crib_agents.players.copies import code_bundles
from crib_agents.players.identity import identity
from crib_agents.players.levels import LEVELS
from crib_agents.players.loading import (
    BUILT_IN,
    load_player,
    parse_address,
    split_label,
    unversioned,
)
from crib_agents.players.model_file import MODEL_NAME
from crib_agents.players.shipped import SHIPPED
from crib_agents.support.user_code.sources import text_digest
from crib_env.errors import InputError

MEASURED = Path(__file__).with_name("measured.json")  # benchmarks/levels.py writes it.
_VERSIONED = re.compile(r"(\w+)-(v\d+)")

BEGINNERS = "novice"  # The opponent at a first visit.
# Weakest first, each with a nickname and a few words.
LINE_UP = {
    "random": ("Dizzy", "Plays any card"),
    "greedy": ("Pip", "Grabs any points"),
    "novice": ("Nell", "Slips often"),
    "regular": ("Reg", "Plays steadily"),
    "heuristic": ("Hugh", "Ignores the board"),
    "zero": ("Zoe", "Taught herself from the cards"),
    "expert": ("Vera", "Makes only tiny slips"),
    "champion": ("Max", "The champion, and the coach"),
}


@cache
def measured() -> Json:
    figures: Json = json.loads(MEASURED.read_text(encoding="utf-8"))
    return figures


def nickname_of(key: str, name: str) -> str:
    """Return a built-in player's nickname, unless the user gave it a label."""
    key = unversioned(key)
    if key == name and key in LINE_UP:
        return LINE_UP[key][0]
    if (found := _VERSIONED.fullmatch(key)) and found[1] in LINE_UP and name in (key, found[1]):
        return f"{LINE_UP[found[1]][0]} ({found[2]})"
    return _run_name(Path(name)) if os.path.isabs(name) else name  # Games once stored whole paths.


def introduce(key: str, name: str) -> Json:
    """Describe an opponent for the page. `wins` is how often it beats the champion."""
    other = "An earlier version" if _VERSIONED.fullmatch(key) else "Your own"
    return {
        "key": key,
        "name": name,
        "nickname": nickname_of(key, name),
        "about": LINE_UP[key][1] if key in LINE_UP else other,
        "wins": measured()["players"].get(key, {}).get("win_rate"),
    }


class Opponents:
    """The built-in players, the one named on the command line, and every run in `runs`."""

    def __init__(self, named: str, runs: Path, move_time: float = MOVE_TIME) -> None:
        player = load_player(named, move_time=move_time)
        assert player.bundle
        self._runs, self._loaded = runs, dict[str, Player]()
        # Of two names for one model the later wins, so the newest champion's key is `champion`.
        keys = {_key(parse_address(name)): name for name in (*BUILT_IN, *LINE_UP)}
        self.first = keys.get(key := _key(player.bundle.address), key)
        address, is_labelled = player.bundle.address, split_label(named)[0] != named
        is_shipped = named.removesuffix(":sample").strip().lower() in SHIPPED
        if address.kind == "model" and not (is_labelled or is_shipped):
            path, *how = address.words
            player = player.named(":".join([_run_name(Path(path), runs), *how]))
        self._loaded[self.first] = player
        # By key: these are not offered, but a saved game goes on against any of them.
        self._versions = {f"{level}-v3": level for level in LEVELS}
        self._versions |= {name: name for name in BUILT_IN if _VERSIONED.fullmatch(name)}
        sampling = [f"{folder.name}:sample" for folder in SHIPPED.values()]
        self._versions |= {_key(parse_address(name)): name for name in sampling}
        self._recalled = dict[str, Player]()

    def names(self) -> dict[str, str]:
        """Return the names by key. The folder is read anew, for a run that has just ended."""
        names = {name: name for name in LINE_UP}
        names |= {key: _run_name(path, self._runs) for key, path in self._models().items()}
        return names | {key: player.name for key, player in self._loaded.items()}

    def has(self, key: str) -> bool:
        return key in self._versions or key in self.names()

    def player(self, key: str) -> Player:
        key = unversioned(key)
        if key in self._versions and key not in self._loaded:
            if key not in self._recalled:
                self._recalled[key] = load_player(self._versions[key])
            return self._recalled[key]
        if key not in self._loaded:
            if key not in (names := self.names()):
                raise InputError("That opponent is not at this table.")
            model = self._models().get(key)
            self._loaded[key] = load_player(model.parent if model else key).named(names[key])
        return self._loaded[key]

    def content(self, key: str) -> str | None:
        """Return a hash that tells a user's player from its namesakes and its earlier self."""
        player = self.player(key)
        if key in LINE_UP or key in self._versions:
            return None
        bundles = [bundle for bundle in code_bundles(player) if not bundle.sha256]
        codes = [code for bundle in bundles for code in bundle.codes.values()]
        modules = sorted(text for code in codes for text in code.program.texts.values())
        return text_digest((identity(player), modules)) if modules else identity(player)

    def reload(self, key: str) -> None:
        """Forget a loaded player before a new game, since its run may have trained on."""
        if key != self.first:
            self._loaded.pop(key, None)

    def _models(self) -> dict[str, Path]:
        paths = sorted([*self._runs.glob(f"*/{MODEL_NAME}"), *self._runs.glob(f"*/*/{MODEL_NAME}")])
        return {_key(Address("model", (str(path),))): path for path in paths}


def _run_name(model: Path, runs: Path | None = None) -> str:
    """Return what a model is called: its run's place within `runs`, or else its last name."""
    place = Path(os.path.abspath(model.parent if model.name == MODEL_NAME else model))
    if runs and runs.absolute() in place.parents:
        return place.relative_to(runs.absolute()).as_posix()
    return place.name


def _key(address: Address) -> str:
    """Return a player's key, which is the same however its path was written."""
    files = {place: os.path.realpath(path) for place, path in address.files().items()}
    words = [files.get(place, word) for place, word in enumerate(address.words)]
    words += (_key(parse_address(split_label(part)[1])) for part in address.parts)
    return text_digest((address.kind, words))[:16]
