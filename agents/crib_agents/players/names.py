"""A player is named the same way everywhere."""

from os import PathLike, fspath
from pathlib import Path

from crib_agents.players import MOVE_TIME
from crib_agents.players.address import Address
from crib_agents.players.base import Player
from crib_agents.players.baselines import Baseline
from crib_agents.players.external.command import CommandPlayer
from crib_agents.players.external.objects import WHAT_A_PLAYER_IS, as_player, load_python_player
from crib_agents.players.formats.model_file import Model, read_model
from crib_agents.players.policy_model import PolicyModel
from crib_agents.players.spelling import parse_address, split_label
from crib_agents.players.value.player import ValuePlayer
from crib_env.errors import InputError, check_choice

_KINDS = {"policy": PolicyModel, "value": ValuePlayer}


def load_player(player: object, *, move_time: float = MOVE_TIME) -> Player:
    """A player from a name, a run folder, a model file, a `py:` or `cmd:` address, or an object.

    What comes back has a `name`, and answers `discard(view)` and `play(view)`.
    A `cmd:` bot may be silent for `move_time` seconds.
    """
    if not move_time > 0:
        raise InputError(f"The time for a move must be above 0 seconds, not {move_time}.")
    if not isinstance(player, str | PathLike):
        if found := as_player(player):
            return found
        raise InputError(f"A player is a name, a path, {WHAT_A_PLAYER_IS}, not {player!r}.")
    label, name = split_label(fspath(player))
    address = parse_address(name if isinstance(player, str) else str(Path(name).absolute()))
    plain = address.kind == "baseline" and label == name
    return player_at(address, address.words[0] if plain else label, move_time)


def player_at(address: Address, name: str, move_time: float = MOVE_TIME) -> Player:
    player: Player
    if address.kind == "baseline":
        player = Baseline(address.words[0])
    elif address.kind == "cmd":
        player = CommandPlayer(address.words, move_time)
    elif address.kind == "py":
        player = load_python_player(*address.words)
    else:
        player = _load_model(Path(address.words[0]), sample=len(address.words) > 1)
    return player.named(name, address)


def model_player(model: Model, sample: bool = False) -> Player:
    kind = model.architecture.get("kind", "")
    check_choice("The kind of model", kind, _KINDS)
    return _KINDS[kind](model, sample)


def _load_model(path: Path, sample: bool) -> Player:
    model, sha256 = read_model(path)
    try:
        player = model_player(model, sample)
    except InputError as error:
        raise InputError(f"Cannot play {path}: {str(error).rstrip('.')}.") from None
    player.sha256 = sha256
    return player
