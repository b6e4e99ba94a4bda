"""The models that come with the package. Each is frozen under its versioned name."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import cast

from crib_agents.players.base import Player
from crib_agents.players.blueprint.board import WIN
from crib_agents.players.blueprint.model import Contents
from crib_agents.players.blueprint.player import BlueprintPlayer
from crib_agents.players.endgame import model as endgame
from crib_agents.players.endgame.player import EndgamePlayer
from crib_agents.players.model_file import MODEL_NAME, Model, read_model
from crib_agents.players.policy import two_networks
from crib_agents.players.value.player import ValuePlayer
from crib_env.errors import InputError, whole_number
from crib_env.rules import Rules, check_rules

_FOLDER = Path(__file__).parents[1] / "models"
SHIPPED = {
    "champion": _FOLDER / "champion-v4",
    "champion-v1": _FOLDER / "champion-v1",
    "champion-v2": _FOLDER / "champion-v2",
    "champion-v3": _FOLDER / "champion-v3",
    "champion-v4": _FOLDER / "champion-v4",
    "zero": _FOLDER / "zero-v1",
    "zero-v1": _FOLDER / "zero-v1",
}
_PLAYERS: dict[str, Callable[[Model], Player]] = {
    "value": ValuePlayer,
    "blueprint": lambda model: BlueprintPlayer(Contents.of(model)),
    endgame.KIND: lambda model: endgame_player(model),
    two_networks.KIND: two_networks.TwoNetworks,
}


@cache
def shipped_player(name: str) -> Player:
    """Load a shipped model, once for the whole process."""
    model, sha256 = read_model(SHIPPED[name] / MODEL_NAME)
    player = _PLAYERS[model.architecture["kind"]](model)
    player.name, player.sha256 = name, sha256
    return player


def blueprint_player(name: str) -> BlueprintPlayer:
    """Load `champion-v3` or a later champion."""
    return cast(BlueprintPlayer, shipped_player(name))


def endgame_player(model: Model, sample: bool = False) -> EndgamePlayer:
    return EndgamePlayer(model, blueprint_player(endgame.BASE), sample)


def coach() -> BlueprintPlayer:
    """Return the model that gives hints and reviews."""
    return blueprint_player(SHIPPED["champion"].name)


def win_chance(my_score: int, opp_score: int, dealer: bool, *, rules: Rules = Rules()) -> float:
    """Return the chance to win before a deal, if both play as the champion does.

    `dealer` is whether the coming deal is one's own.
    """
    check_rules(rules)
    mine = rules.target - whole_number("my_score", my_score, 0, rules.target)
    theirs = rules.target - whole_number("opp_score", opp_score, 0, rules.target)
    if mine == theirs == 0:
        raise InputError(f"Only one player can reach {rules.target}.")
    if dealer not in (False, True):
        raise InputError(f"dealer must be True or False, not {dealer!r}.")
    table = coach().payoffs(rules.stinkhole).before_deal[..., WIN]
    return float(1 - table[theirs, mine] if dealer else table[mine, theirs])
