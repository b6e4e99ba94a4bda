"""The coach's sentences are long, and a terminal would break them inside a word."""

import shutil
import sys
import textwrap

_WIDEST = 100


def fit_to_terminal(*lines: str) -> str:
    """Each line keeps its indent. A file has no edge, so there the lines stay whole."""
    if not sys.stdout.isatty():
        return "\n".join(lines)
    width = min(shutil.get_terminal_size().columns, _WIDEST)
    return "\n".join(
        textwrap.fill(
            line,
            width,
            subsequent_indent=line.removesuffix(line.lstrip()),
            break_long_words=False,
            break_on_hyphens=False,
        )
        for line in lines
    )
