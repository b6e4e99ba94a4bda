"""The `crib` command. Commands import what they need when they run, so light ones start fast."""

import logging
import signal
import sys
from collections.abc import Sequence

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
from crib_env.errors import InputError

app = typer.Typer(
    help="Train, measure and play cribbage bots.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("train")(train.train)
app.command("eval")(evaluate.evaluate)
app.command("compare")(compare.compare)
app.command("tournament")(tournament.tournament)
app.command("exploit")(exploit.exploit)
app.command("exploitability")(exploitability.exploitability)
app.command("benchmark")(benchmark.benchmark)
app.command("solve")(solve.solve)
app.command("sweep")(sweep.sweep)
app.command("import")(convert.import_model)
app.command("export")(convert.export)
app.command("collect")(collect.collect)
app.command("bot")(bot.bot)
app.command("score")(score.score)
app.command("advise")(advise.advise)
app.command("play")(play.play)
app.command("review")(review.review)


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
