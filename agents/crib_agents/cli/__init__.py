"""The `crib` command. Commands import what they need when they run, so light ones start fast."""

import sys
from collections.abc import Sequence

import typer

from crib_agents.cli import advise, bot, evaluate, score, train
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
app.command("bot")(bot.bot)
app.command("score")(score.score)
app.command("advise")(advise.advise)


def main(arguments: Sequence[str] | None = None) -> None:
    try:
        app(arguments, prog_name="crib")
    except InputError as mistake:
        print(mistake, file=sys.stderr)
        sys.exit(2)
