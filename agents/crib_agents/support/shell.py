"""Commands for a user to paste."""

import shlex
import subprocess
import sys
from collections.abc import Sequence


def command_line(words: Sequence[str]) -> str:
    """Quoted for this system's shell: Windows takes a single quote as part of the word."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
