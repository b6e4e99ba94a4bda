"""What this machine has: memory, and a folder for the user's data."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs
import psutil

from crib_env.errors import InputError


def data_folder() -> Path:
    chosen = os.environ.get("CRIB_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("crib-env", False)


def check_memory(what: str, needed: float, remedy: str) -> None:
    """Refuse work of `needed` bytes at once, where the system would kill it later."""
    if needed > (free := _free_memory()):
        raise InputError(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is "
            f"free. {remedy}"
        )


def _free_memory() -> int:
    """In bytes: the machine's, or less if this process or its container has a limit."""
    process, free = (
        psutil.Process(),
        [psutil.virtual_memory().available + psutil.swap_memory().free],
    )
    if hasattr(process, "rlimit") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free.append(limit - process.memory_info().vms)
    with suppress(OSError, ValueError):  # There is no such file, or it says "max".
        free.append(int(Path("/sys/fs/cgroup/memory.max").read_bytes()) - process.memory_info().rss)
    return int(max(min(free), 0))
