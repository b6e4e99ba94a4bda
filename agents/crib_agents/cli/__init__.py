"""The `crib` command. Commands import what they need when they run, so light ones start fast."""

import io
import logging
import signal
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from crib_agents.cli import coach, convert, measure, play, solve, train
from crib_agents.cli.common import Notices
from crib_agents.cli.help import Command, Group, TakesConfig
from crib_env.errors import InputError
from crib_env.version import __version__

app = typer.Typer(
    cls=Group,
    help="Train, measure and play cribbage bots.",
    epilog="For a command's flags and an example: crib COMMAND --help",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _add(function: Callable[..., None], example: str, kind: type[Command] = Command) -> None:
    """Register a command. Its name is the first word of its example."""
    app.command(example.split()[0], cls=kind, epilog=f"Example: crib {example}")(function)


_add(train.train, "train selfplay seed=1 --out runs/mine", TakesConfig)
_add(measure.evaluate, "eval champion heuristic --games 2000")
_add(measure.compare, "compare champion-v2 champion-v1 --against heuristic --games 2000")
_add(measure.tournament, "tournament champion greedy random --report report.html")
_add(coach.diagnose, "diagnose heuristic --games 100")
_add(train.exploit, "exploit heuristic --out runs/exploit")
_add(measure.exploitability, "exploitability heuristic --ranks 456T")
_add(measure.benchmark, "benchmark heuristic --report card.html")
_add(solve.solve, "solve --ranks 456T --out solution.safetensors")
_add(train.sweep, "sweep quick ppo.learning_rate=1e-3,2e-3 --seeds 3", TakesConfig)
_add(convert.import_model, "import mine.zip --out mine.safetensors")
_add(convert.export, "export runs/mine --out mine.onnx")
_add(convert.collect, "collect heuristic heuristic --games 1000 --out choices.npz")
_add(play.bot, "bot heuristic")
_add(coach.score, "score 5H 5C 5S JD --starter 5D")
_add(coach.advise, 'advise "4 5 6 10 10 J" --dealer --scores 98-104')
_add(play.play, "play heuristic --target 61")
_add(coach.review, "review game.txt --side B")


def _print_version(asked: bool) -> None:
    if asked:
        print(f"crib-env {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Take the flags that come before a command."""


def main(arguments: Sequence[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # A character that it lacks is then no error.
            stream.reconfigure(errors="backslashreplace")
    # Like Ctrl-C, so that bots' processes are ended on the way out.
    for name in ("SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    notices, printer = logging.getLogger("crib_env"), Notices()
    notices.setLevel(logging.INFO)
    notices.addHandler(printer)
    try:
        app(arguments, prog_name="crib")
    except InputError as mistake:
        print(mistake, file=sys.stderr)
        sys.exit(2)
    finally:
        notices.removeHandler(printer)
