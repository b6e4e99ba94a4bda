import os
import shlex
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crib_agents.cli.common import (
    AsJson,
    print_json,
    print_table,
    prints_to_stderr,
    progress_bar,
    say,
    with_interval,
)
from crib_env.errors import InputError, listed
from crib_env.rules import FULL_BOARD

if TYPE_CHECKING:
    from crib_agents.training.run_folder import RunFolder
    from crib_agents.training.trainer import Trainer


def train(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[CONFIG] [KEY=VALUE]...",
            help="A YAML file or a shipped name (default quick), then settings, like seed=1.",
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The run's folder; default runs/NAME-TIME.")
    ] = None,
    resume: Annotated[Path | None, typer.Option(help="Go on with this run.")] = None,
    target: Annotated[int | None, typer.Option(help="The same as rules.target=N.")] = None,
    stinkhole: Annotated[bool, typer.Option("--stinkhole", help="rules.stinkhole=true.")] = False,
    as_json: AsJson = False,
) -> None:
    """Train a model, then evaluate it against the baselines."""
    from crib_agents.training.extra import need_train_extra

    need_train_extra()
    words = list(words or [])
    words += [f"rules.target={target}"] * (target is not None) + [
        "rules.stinkhole=true"
    ] * stinkhole
    with prints_to_stderr():
        trainer, run = _reopen(resume, words, out) if resume else _begin(words, out)
        with run.locked():
            if result := run.load_result():
                say(f"{run.path} is finished already.")
            else:
                _train(trainer, run)
                say("Evaluating against the baselines.")
                result = trainer.finish(run)
    if as_json:
        print_json({"run": str(run.path), **result})
    else:
        _print_result(result, shlex.quote(str(run.path)))


def _begin(words: list[str], out: Path | None) -> tuple["Trainer", "RunFolder"]:
    from crib_agents.training.config_file import find_config, load_config

    named = bool(words) and ("=" not in words[0] or Path(words[0]).is_file())
    path = find_config(words[0] if named else "quick")
    config = load_config(path, words[named:])

    # Only now, so that a mistake in the config is told without waiting for torch.
    from crib_agents.training.run_folder import RunFolder
    from crib_agents.training.trainer import Trainer

    trainer, command = Trainer(config), shlex.join(["crib", "train", *words])
    return trainer, RunFolder.create(out, path.stem, config, command)


def _reopen(folder: Path, words: list[str], out: Path | None) -> tuple["Trainer", "RunFolder"]:
    from crib_agents.training.config_file import load_config
    from crib_agents.training.run_folder import CONFIG_NAME, RunFolder
    from crib_agents.training.trainer import Trainer

    if out or not all(word.startswith(("device=", "threads=")) for word in words):
        raise InputError(
            "A resumed run keeps its folder and its config, but for device and threads."
        )
    if not (folder / CONFIG_NAME).is_file():
        raise InputError(f"{folder} is not a run: it has no {CONFIG_NAME}.")
    return Trainer(load_config(folder / CONFIG_NAME, words)), RunFolder(folder)


def _train(trainer: "Trainer", run: "RunFolder") -> None:
    with _ctrl_c() as stop, progress_bar() as bar:
        say(f"Training in {run.path}. Ctrl-C saves and stops.")
        task = bar.add_task("starting", total=trainer.rounds)
        for _ in trainer.train(run):
            latest = trainer.curve[-1]
            news = f"{trainer.steps:,} steps, {latest['win_rate/heuristic']:.1%} against heuristic"
            bar.update(task, completed=trainer.round, description=news)
            if bar.disable and latest["steps"] == trainer.steps:
                say(f"{trainer.round / trainer.rounds:4.0%}  {news}")
            if stop.is_set():
                say(f"Saved. To go on: {_program()} train --resume {shlex.quote(str(run.path))}")
                raise typer.Exit(130)


@contextmanager
def _ctrl_c() -> Iterator[threading.Event]:
    """The first Ctrl-C lets the round end and be saved. A second stops at once."""
    pressed = threading.Event()

    def note(*_: object) -> None:
        pressed.set()
        signal.signal(signal.SIGINT, signal.default_int_handler)

    before = signal.signal(signal.SIGINT, note)
    try:
        yield pressed
    finally:
        signal.signal(signal.SIGINT, before)


def _print_result(result: dict[str, Any], run: str) -> None:
    matches = result["evaluation"]
    print(
        f"Trained for {result['steps']:,} steps in {result['seconds']:.0f} s, "
        f"against {listed(result['trained_against'], 'and')}.\n"
        f"{matches['heuristic']['games']:,} games against each baseline, with 95% intervals:"
    )
    rates = ("win_rate", "skunk_rate", "skunked_rate")
    rows = (
        [name, *(with_interval(match, rate) for rate in rates)] for name, match in matches.items()
    )
    print_table(("Opponent", "wins", "skunks", "is skunked"), rows)
    rules = matches["heuristic"]["rules"]
    flags = f" --target {rules['target']}" * (rules["target"] != FULL_BOARD)
    flags += " --stinkhole" * rules["stinkhole"]
    print(f"\nNext: {_program()} eval {run} heuristic --games 100000 --seed 1{flags}")


def _program() -> str:
    """`make train` uses a virtual environment that is not on the user's PATH."""
    beside = shutil.which("crib", path=Path(sys.executable).parent)
    return "crib" if shutil.which("crib") or not beside else shlex.quote(os.path.relpath(beside))
