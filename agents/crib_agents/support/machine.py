"""What this machine has: memory, and a folder for the user's data."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import platformdirs
import psutil

from crib_env.errors import InputError

_CGROUP_LIMITS = (
    Path("/sys/fs/cgroup/memory.max"),  # Version 2.
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),  # Version 1.
)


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
    """Return the free bytes: the machine's, or fewer if this process or container has a limit."""
    process = psutil.Process()
    # Windows counts swap by performance counters, which may be off, and psutil then raises.
    swap = 0 if sys.platform == "win32" else psutil.swap_memory().free
    free = [psutil.virtual_memory().available + swap]
    if hasattr(process, "rlimit") and (limit := process.rlimit(psutil.RLIMIT_AS)[0]) > 0:
        free.append(limit - process.memory_info().vms)
    for path in _CGROUP_LIMITS:
        with suppress(OSError, ValueError):  # There is no such file, or it says "max".
            free.append(int(path.read_bytes()) - process.memory_info().rss)
    return int(max(min(free), 0))
