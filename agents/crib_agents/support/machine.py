"""What this machine has: memory, and a folder for the user's data."""

import os
from pathlib import Path

import platformdirs
import psutil

from crib_env.errors import InputError


def data_folder() -> Path:
    chosen = os.environ.get("CRIB_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("crib-env", False)


def check_memory(what: str, needed: float, remedy: str) -> None:
    """Refuse work of `needed` bytes at once, where the system would kill it later."""
    if needed > (total := psutil.virtual_memory().total):
        raise InputError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory, and this machine has "
            f"{total / 1e9:,.1f} GB. {remedy}"
        )
