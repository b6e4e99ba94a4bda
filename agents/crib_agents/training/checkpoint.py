"""All that a run needs to go on. Loading it runs no code."""

import io
from pathlib import Path
from typing import Any

import torch

from crib_agents.players.formats.migrations import migrate_architecture
from crib_agents.support.files import write_whole
from crib_env.errors import InputError, check_version

VERSION = 2


def save_checkpoint(path: Path, state: dict[str, Any]) -> None:
    buffer = io.BytesIO()  # torch would hide a full disk behind an error of its own.
    torch.save({"version": VERSION, **state}, buffer)
    write_whole(path, buffer.getvalue())


def load_checkpoint(path: Path) -> dict[str, Any] | None:
    if not path.exists():
        return None
    try:
        state = dict(torch.load(path, map_location="cpu", weights_only=True))
    except Exception:  # torch raises many kinds, by where the damage is.
        raise InputError(f"{path} is damaged, or is not a checkpoint.") from None
    if check_version(path, state.get("version"), VERSION) == 1:  # It has no "steps" either.
        for snapshot in state.get("opponents", ()):
            snapshot["architecture"] = migrate_architecture(snapshot["architecture"], 1)
    return state
