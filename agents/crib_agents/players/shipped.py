"""The models that come with the package. Each is frozen under its versioned name."""

from functools import cache
from pathlib import Path

from crib_agents.players.formats.model_file import MODEL_NAME, read_model
from crib_agents.players.value.player import ValuePlayer
from crib_env.errors import InputError, whole_number
from crib_env.rules import Rules, check_rules

_FOLDER = Path(__file__).parents[1] / "models"
SHIPPED = {
    "champion": _FOLDER / "champion-v2",
    "champion-v1": _FOLDER / "champion-v1",
    "champion-v2": _FOLDER / "champion-v2",
}


@cache
def shipped_player(name: str) -> ValuePlayer:
    """One for the whole process."""
    model, sha256 = read_model(SHIPPED[name] / MODEL_NAME)
    player = ValuePlayer(model)
    player.name, player.sha256 = name, sha256
    return player


def win_chance(my_score: int, opp_score: int, dealer: bool, *, rules: Rules = Rules()) -> float:
    """The chance to win before a deal, if both play as the champion does.

    `dealer` is whether the coming deal is one's own.
    """
    check_rules(rules)
    mine = rules.target - whole_number("my_score", my_score, 0, rules.target)
    theirs = rules.target - whole_number("opp_score", opp_score, 0, rules.target)
    if mine == theirs == 0:
        raise InputError(f"Only one player can reach {rules.target}.")
    if dealer not in (False, True):
        raise InputError(f"dealer must be True or False, not {dealer!r}.")
    table = shipped_player("champion").board.before_deal
    return float(table[int(rules.stinkhole), int(dealer), mine, theirs])
