"""The flags and the output that commands share."""

import json
import logging
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated, Any, Protocol

import typer
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from crib_agents.reports.html import REPORT
from crib_agents.support import display
from crib_agents.support.console import console, print_table
from crib_agents.support.outputs import check_output
from crib_agents.support.shell import command_line

PLAYER_HELP = (
    "random, greedy, heuristic, zero, champion, a run folder, a .safetensors or .onnx file, "
    "py:module:name, cmd:COMMAND, mix:A@3,B or discard:A,play:B. label=PLAYER renames it."
)

AsJson = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Seed = Annotated[
    int | None,
    typer.Option(help="Fixes the deals. Default 0, or a fresh one for a py: or cmd: bot."),
]
Adjust = Annotated[
    bool | None, typer.Option(help="Also take the luck out. On, unless all are baselines.")
]
Report = Annotated[
    Path | None, typer.Option(metavar="FILE.html", help="Write the result as a page.")
]
MoveTime = Annotated[float, typer.Option(help="Seconds that a cmd: bot may take over a reply.")]
TimeLimit = Annotated[
    float, typer.Option(help="Refuse to ask a player for more seconds than this.")
]
Workers = Annotated[int | None, typer.Option(help="Cores to use; by default all.")]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")]
Target = Annotated[int, typer.Option(help="The score that ends a game.")]
StartScores = Annotated[
    str | None,
    typer.Option("--scores", help='Begin every game here, like "112-118*". A star is the dealer.'),
]
Stinkhole = Annotated[
    bool, typer.Option("--stinkhole", help="Heels and gos score nothing one short of the target.")
]
Scoring = Annotated[
    str | None,
    typer.Option(
        parser=str.lower,
        metavar="NAME",
        help="What wins and skunks are worth: games (1-1-1), acc (2-3-3) or casual (1-2-3).",
    ),
]
Episode = Annotated[
    str | None, typer.Option(help="game, or pegging for the play by itself. --ranks implies it.")
]
PeggingRanks = Annotated[
    str | None, typer.Option(help="Play the pegging game with these ranks, like 456T or all.")
]


class Printable(Protocol):
    def to_dict(self) -> dict[str, Any]: ...

    def summary(self) -> list[str | display.Table]: ...


class Notices(logging.Handler):
    """Prints to standard error as it is at the time, so that a notice goes above a progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record))


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_json(result: Any) -> None:
    print(json.dumps(result))


def prints_to_stderr() -> AbstractContextManager[Any]:
    """Keep what a user's player prints out of the results."""
    return redirect_stdout(sys.stderr)


def print_result(result: Printable, as_json: bool) -> None:
    if as_json:
        print_json(result.to_dict())
        return
    for part in result.summary():
        if isinstance(part, str):
            print(part)
        else:
            print_table(*part)


def check_report(report: Path | None, *beside: Path | None) -> None:
    """Refuse a `--report` before the work, and not after it."""
    if report:
        check_output(report, REPORT, beside=beside)


def command(*words: str) -> str:
    """Return a line to paste. `make` uses a virtual environment that is not on the PATH."""
    beside = shutil.which("crib", path=Path(sys.executable).parent)
    if shutil.which("crib") or not beside:
        return command_line(["crib", *words])
    return command_line([beside.removeprefix(f"{Path.cwd()}{os.sep}"), *words])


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


@contextmanager
def game_counter() -> Iterator[Callable[[int, int | None], None]]:
    """Show a progress bar, and give the `progress` that the arena's functions take."""
    with progress_bar() as bar:
        task = bar.add_task("", total=None)
        yield lambda games, total: bar.update(
            task, completed=games, total=total, description=f"{games:,} games"
        )
