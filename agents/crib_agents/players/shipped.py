"""The models that come with the package. Each is frozen under its versioned name."""

from functools import cache
from pathlib import Path
from typing import cast

from crib_agents.players.blueprint.board import WIN
from crib_agents.players.blueprint.model import Contents
from crib_agents.players.blueprint.player import BlueprintPlayer
from crib_agents.players.model_file import MODEL_NAME, read_model
from crib_agents.players.value.player import ValuePlayer
from crib_env.errors import InputError, whole_number
from crib_env.rules import Rules, check_rules

_FOLDER = Path(__file__).parents[1] / "models"
SHIPPED = {
    "champion": _FOLDER / "champion-v3",
    "champion-v1": _FOLDER / "champion-v1",
    "champion-v2": _FOLDER / "champion-v2",
    "champion-v3": _FOLDER / "champion-v3",
}


@cache
def shipped_player(name: str) -> ValuePlayer | BlueprintPlayer:
    """Load a shipped model, once for the whole process."""
    model, sha256 = read_model(SHIPPED[name] / MODEL_NAME)
    is_value = model.architecture["kind"] == "value"
    player = ValuePlayer(model) if is_value else BlueprintPlayer(Contents.of(model))
    player.name, player.sha256 = name, sha256
    return player


def coach() -> BlueprintPlayer:
    """Return the model that gives hints and reviews."""
    return cast(BlueprintPlayer, shipped_player("champion-v3"))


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
