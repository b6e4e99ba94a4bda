"""All that a run needs to go on. Loading it runs no code."""

import io
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import torch

from crib_agents.players.model_file import migrate_architecture
from crib_agents.support.files import write_whole
from crib_env.errors import InputError, check_version

VERSION = 3


def save_checkpoint(path: Path, state: dict[str, Any]) -> None:
    # torch would hide a full disk behind an error of its own.
    write_whole(path, _saved({"version": VERSION, **state}).getvalue())


def check_loadable(name: str, state: Any) -> None:
    """Refuse a learner's `state()` that could be saved, and then never be loaded."""
    for key, part in state.items() if isinstance(state, dict) else [("", state)]:
        try:
            torch.load(_saved(part), map_location="cpu", weights_only=True)
        except Exception:  # Pickling raises whatever an object's own methods do.
            raise InputError(
                f'A checkpoint cannot hold "{key}" of the state of {name}. A state is tensors, '
                "numbers, text and plain containers of these: turn an array into a tensor."
            ) from None


def _saved(content: Any) -> io.BytesIO:
    torch.save(content, buffer := io.BytesIO())
    buffer.seek(0)
    return buffer


def load_checkpoint(path: Path) -> dict[str, Any] | None:
    if not path.exists():
        return None
    try:
        with ZipFile(path) as archive:
            if archive.testzip():  # torch writes a checksum for each part, and never reads it.
                raise BadZipFile
        state = dict(torch.load(path, map_location="cpu", weights_only=True))
    except Exception:  # torch raises many kinds, by where the damage is.
        raise InputError(f"{path} is damaged, or is not a checkpoint.") from None
    if check_version(path, state.get("version"), VERSION) == 1:  # It has no "steps" either.
        for snapshot in state.get("opponents", ()):
            snapshot["architecture"] = migrate_architecture(snapshot["architecture"], 1)
    return state
