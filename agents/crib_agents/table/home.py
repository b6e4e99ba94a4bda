"""The folder that holds a person's games."""

import logging
import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from crib_agents.support.machine import data_folder


@cache
def _spare_home() -> TemporaryDirectory[str]:
    logging.getLogger("crib_env").warning(
        "Your data folder cannot be written, so games will not be kept. Set CRIB_HOME to keep them."
    )
    return TemporaryDirectory(prefix="crib-env-")


def home() -> Path:
    folder = data_folder()
    if os.environ.get("CRIB_HOME"):
        return folder
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return folder if os.access(folder, os.W_OK) else Path(_spare_home().name)
