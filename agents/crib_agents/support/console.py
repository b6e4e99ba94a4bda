"""Printing to a terminal or to a file."""

from collections.abc import Iterable

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table

_WIDEST_TEXT = 100
_WIDEST_TABLE_IN_A_FILE = 200


def console(stderr: bool = False) -> Console:
    """Make a console that reads nothing as markup, since names and paths are users' text."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def print_wrapped(*lines: str) -> None:
    """Print lines that keep their indent as they wrap. In a file, the lines stay whole."""
    screen = console()
    for line in lines:
        if screen.is_terminal and (text := line.lstrip()):
            indented = Padding.indent(text, len(line) - len(text))
            screen.print(indented, width=min(screen.width, _WIDEST_TEXT))
        else:
            print(line)


def print_table(headers: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    columns = [
        Column(header, justify="right" if place else "left", overflow="fold")
        for place, header in enumerate(headers)
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in rows:
        table.add_row(*row)
    print()
    screen = console()
    if not screen.is_terminal:
        screen.width = _WIDEST_TABLE_IN_A_FILE
    screen.print(table)
