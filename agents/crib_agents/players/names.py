"""A player is named the same way everywhere."""

from copy import copy
from os import PathLike, fspath
from pathlib import Path

from crib_agents.players.base import Player
from crib_agents.players.baselines import BASELINES, Baseline
from crib_agents.players.model_file import MODEL_NAME, Model, read_model
from crib_agents.players.objects import WHAT_A_PLAYER_IS, as_player, load_python_player
from crib_agents.players.policy import PolicyModel
from crib_agents.players.value.player import ValuePlayer
from crib_env.errors import InputError, check_choice, did_you_mean

_KINDS = {"policy": PolicyModel, "value": ValuePlayer}


def load_player(player: object) -> Player:
    """A player from a name, a run folder, a model file, a `py:` address or an object.

    What comes back has a `name`, and answers `discard(view)` and `play(view)`.
    """
    if not isinstance(player, str | PathLike):
        if found := as_player(player):
            return found
        raise InputError(f"A player is a name, a path, {WHAT_A_PLAYER_IS}, not {player!r}.")
    name = fspath(player)
    if isinstance(player, str) and name.strip().lower() in BASELINES:
        return Baseline(name.strip().lower())
    found = copy(load_python_player(name)) if name.startswith("py:") else _load_model(name)
    found.name = name
    return found


def model_player(model: Model, sample: bool = False) -> Player:
    kind = model.architecture.get("kind", "")
    check_choice("The kind of model", kind, _KINDS)
    return _KINDS[kind](model, sample)


def _load_model(name: str) -> Player:
    place = name.removesuffix(":sample")
    path = Path(place).expanduser()
    if not place or not _exists(path):
        raise InputError(
            f'Unknown player "{name}".{did_you_mean(name, BASELINES)} A player is '
            f"{', '.join(BASELINES)}, a run folder, a .safetensors file or py:module:name."
        )
    if path.is_dir():
        path /= MODEL_NAME
        if not path.exists():
            raise InputError(f"{place} is not a run with a model: it has no {MODEL_NAME}.")
    model, sha256 = read_model(path)
    try:
        player = model_player(model, sample=place != name)
    except InputError as error:
        raise InputError(f"Cannot play {path}: {str(error).rstrip('.')}.") from None
    player.sha256 = sha256
    return player


def _exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # A name too long for a path.
        return False
