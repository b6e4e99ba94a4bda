"""How a player's name is written: its label, and the address after it."""

import os
import re
import shlex
from dataclasses import replace
from pathlib import Path

from crib_agents.players.address import Address
from crib_agents.players.baselines import BASELINES
from crib_agents.players.formats.model_file import MODEL_NAME
from crib_agents.players.levels import LEVELS
from crib_agents.players.shipped import SHIPPED
from crib_agents.support.user_code import split_code_name
from crib_env.errors import InputError, did_you_mean

BUILT_IN = (*BASELINES, *LEVELS, *SHIPPED)
_SUFFIXES = (".safetensors", ".onnx")


def split_label(name: str, suffix: str = "") -> tuple[str, str]:
    """`label=PLAYER` as its two parts; any other name twice. Either part may hold an `=`."""
    if not _is_player(name.removesuffix(suffix)):
        for at in (found.start() for found in re.finditer("=", name)):
            if name[:at].strip() and _is_player(name[at + 1 :].removesuffix(suffix)):
                return name[:at], name[at + 1 :]
    return name, name


def newest_champion() -> str:
    """The versioned name of the model that `champion` means today."""
    return SHIPPED["champion"].name


def versioned(name: str, champion: str | None = None) -> str:
    """A player's name, with a version in place of `champion`: by default, the newest."""
    player = split_label(name)[1]
    place = player.removesuffix(":sample")
    if place.strip().lower() != "champion":
        return name
    return f"{name.removesuffix(player)}{champion or newest_champion()}{player.removeprefix(place)}"


def parse_address(name: str) -> Address:
    if name.startswith("cmd:"):
        return _command_address(name)
    if name.startswith("py:"):
        if _is_model(name.removeprefix("py:").removesuffix(":sample")):
            return replace(_model_address(name.removeprefix("py:")), consent="given")
        return Address("py", split_code_name(name))
    word = name.strip().lower()
    # Runs could have a level's name before there were levels, and they keep it.
    if word in BASELINES or (word in LEVELS and not _is_model(name)):
        return Address("baseline", (word,))
    return _model_address(name)


def _model_address(name: str) -> Address:
    place = name.removesuffix(":sample")
    how = ("sample",) * (place != name)
    path = SHIPPED.get(place.strip().lower()) or Path(os.path.expanduser(place))
    if not place or not os.path.exists(path):
        if len(path.parts) > 1 or path.suffix in _SUFFIXES:
            raise InputError(f'Unknown player "{name}": there is no such run or file.')
        raise InputError(
            f'Unknown player "{name}".{did_you_mean(name.rpartition("=")[2], BUILT_IN)} A player '
            f"is {', '.join(BUILT_IN)}, a run folder, a .safetensors or .onnx file, "
            "py:module:name or cmd:COMMAND."
        )
    if not path.is_dir():
        return Address("model", (str(path), *how))
    if not (path / MODEL_NAME).exists():
        raise InputError(f"{place} is not a run with a model: it has no {MODEL_NAME}.")
    return Address("model", (str(path / MODEL_NAME), *how), "earlier")


def _is_model(place: str) -> bool:
    path = os.path.expanduser(place)
    is_file = path.endswith(_SUFFIXES) and os.path.isfile(path)
    return is_file or os.path.isfile(os.path.join(path, MODEL_NAME))


def _command_address(name: str) -> Address:
    command = name.removeprefix("cmd:")
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise InputError(f"Cannot read the command in {name}: {error}.") from None
    if not words:
        raise InputError('Write a command after cmd:, as in "cmd:python bot.py".')
    return Address("cmd", tuple(map(os.path.expanduser, words)))


def _is_player(name: str) -> bool:
    place = name.removesuffix(":sample")
    if name.startswith(("py:", "cmd:")) or place.strip().lower() in BUILT_IN:
        return True
    return os.path.exists(os.path.expanduser(place))
