"""The `crib` command. Commands import what they need when they run, so light ones start fast."""

import logging
import signal
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from crib_agents.cli import (
    advise,
    benchmark,
    bot,
    collect,
    compare,
    convert,
    evaluate,
    exploit,
    exploitability,
    play,
    review,
    score,
    solve,
    sweep,
    tournament,
    train,
)
from crib_agents.cli.common import Notices, print_in_any_encoding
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
app.command("train", cls=TakesConfig)(train.train)
app.command("eval", cls=Command)(evaluate.evaluate)
app.command("compare", cls=Command)(compare.compare)
app.command("tournament", cls=Command)(tournament.tournament)
app.command("exploit", cls=Command)(exploit.exploit)
app.command("exploitability", cls=Command)(exploitability.exploitability)
app.command("benchmark", cls=Command)(benchmark.benchmark)
app.command("solve", cls=Command)(solve.solve)
app.command("sweep", cls=TakesConfig)(sweep.sweep)
app.command("import", cls=Command)(convert.import_model)
app.command("export", cls=Command)(convert.export)
app.command("collect", cls=Command)(collect.collect)
app.command("bot", cls=Command)(bot.bot)
app.command("score", cls=Command)(score.score)
app.command("advise", cls=Command)(advise.advise)
app.command("play", cls=Command)(play.play)
app.command("review", cls=Command)(review.review)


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
    """The flags that come before a command."""


def main(arguments: Sequence[str] | None = None) -> None:
    print_in_any_encoding()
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
