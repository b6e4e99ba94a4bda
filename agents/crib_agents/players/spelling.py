"""How a player's name is written: its label, and the address after it."""

import os
import re
import shlex
from pathlib import Path

from crib_agents.players.address import Address
from crib_agents.players.baselines import BASELINES
from crib_agents.players.formats.model_file import MODEL_NAME
from crib_agents.players.shipped import SHIPPED
from crib_env.errors import InputError, did_you_mean

BUILT_IN = (*BASELINES, *SHIPPED)
_PYTHON = re.compile(r"py:(.+?\.py|\w[\w.]*):(\w+)(?::(.*))?", re.DOTALL)


def split_label(name: str, suffix: str = "") -> tuple[str, str]:
    """`label=PLAYER` as its two parts; any other name twice. Either part may hold an `=`."""
    if not _is_player(name.removesuffix(suffix)):
        for at in (found.start() for found in re.finditer("=", name)):
            if name[:at].strip() and _is_player(name[at + 1 :].removesuffix(suffix)):
                return name[:at], name[at + 1 :]
    return name, name


def parse_address(name: str) -> Address:
    if name.startswith("py:"):
        return _python_address(name)
    if name.startswith("cmd:"):
        return _command_address(name)
    place = name.removesuffix(":sample")
    word, how = place.strip().lower(), ("sample",) * (place != name)
    if word in BASELINES and not how:
        return Address("baseline", (word,))
    path = SHIPPED.get(word) or Path(os.path.expanduser(place))
    if not place or not os.path.exists(path):
        raise InputError(
            f'Unknown player "{name}".{did_you_mean(name.rpartition("=")[2], BUILT_IN)} A player '
            f"is {', '.join(BUILT_IN)}, a run folder, a .safetensors file, py:module:name or "
            "cmd:COMMAND."
        )
    if path.is_dir():
        path /= MODEL_NAME
        if not path.exists():
            raise InputError(f"{place} is not a run with a model: it has no {MODEL_NAME}.")
    return Address("model", (str(path), *how))


def _python_address(name: str) -> Address:
    if not (parts := _PYTHON.fullmatch(name)):
        raise InputError(
            f'Write a Python player as py:module:name or py:file.py:name, not "{name}".'
        )
    source, *rest = (part for part in parts.groups() if part is not None)
    return Address("py", (os.path.expanduser(source), *rest))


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
