"""The flags and the output that commands share."""

import json
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, redirect_stdout
from typing import Annotated, Any

import typer
from rich import box
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn
from rich.table import Column, Table

PLAYER_HELP = "random, greedy, heuristic, a run folder, a .safetensors file or py:module:name."

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Target = Annotated[int, typer.Option(help="The score that ends a game.")]
Stinkhole = Annotated[
    bool, typer.Option("--stinkhole", help="Heels and gos score nothing one short of the target.")
]


def console(stderr: bool = False) -> Console:
    """Names and paths are users' text, so nothing is read as markup."""
    return Console(stderr=stderr, markup=False, highlight=False, emoji=False)


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_json(result: Any) -> None:
    print(json.dumps(result))


def prints_to_stderr() -> AbstractContextManager[Any]:
    """What a user's player prints must not end up among the results."""
    return redirect_stdout(sys.stderr)


def print_table(headers: Iterable[str], rows: Iterable[Iterable[str]]) -> None:
    columns = [
        Column(header, justify="right" if place else "left", overflow="fold")
        for place, header in enumerate(headers)
    ]
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for row in rows:
        table.add_row(*row)
    print()
    console().print(table)


def with_interval(figures: dict[str, Any], name: str) -> str:
    """A rate and its interval, from a result's JSON."""
    low, high = figures["intervals"][name]
    return f"{figures[name]:.2%} ({100 * low:.2f}–{100 * high:.2f})"


def progress_bar() -> Progress:
    screen = console(stderr=True)
    return Progress(
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.description}", markup=False),
        console=screen,
        transient=True,
        redirect_stdout=False,
        disable=not screen.is_terminal,
    )
