import os
import shlex
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import typer

from crib_agents.cli.common import (
    AsJson,
    command,
    print_json,
    print_table,
    prints_to_stderr,
    progress_bar,
    say,
)
from crib_agents.support.extras import need_extra
from crib_agents.support.files import locked
from crib_env.errors import InputError
from crib_env.rules import FULL_BOARD

if TYPE_CHECKING:
    from crib_agents.training.config import Config
    from crib_agents.training.run_folder import RunFolder
    from crib_agents.training.trainer import Trainer


class Job(NamedTuple):
    run: "RunFolder"
    config: "Config"
    trainer: "Trainer | None" = None  # A finished run needs none, nor the players that it names.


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
    need_extra("train")
    words = [*(words or []), *rule_settings(target, stinkhole)]
    with prints_to_stderr():
        job = reopen_run(resume, words, out) if resume else begin_run(words, out)
        result = finish_run(job, ["train"])
    if as_json:
        print_json({"run": str(job.run.path), **result})
    else:
        _print_result(result, job.run.path)


def rule_settings(target: int | None, stinkhole: bool) -> list[str]:
    return [f"rules.target={target}"] * (target is not None) + ["rules.stinkhole=true"] * stinkhole


def split_config(words: list[str]) -> tuple[Path, list[str]]:
    """The config's file, and the settings after it."""
    from crib_agents.training.config_file import find_config

    named = bool(words) and ("=" not in words[0] or os.path.isfile(words[0]))
    return find_config(words[0] if named else "quick"), words[named:]


def begin_run(words: list[str], out: Path | None) -> Job:
    from crib_agents.training.config_file import load_config

    path, settings = split_config(words)
    config = load_config(path, settings)

    # Only now, so that a mistake in the config is told without waiting for torch.
    from crib_agents.training.run_folder import RunFolder
    from crib_agents.training.trainer import Trainer

    trainer, typed = Trainer(config), shlex.join(["crib", "train", *words])
    return Job(RunFolder.create(out, path.stem, config, typed), config, trainer)


def reopen_run(folder: Path, words: list[str], out: Path | None) -> Job:
    from crib_agents.training.config_file import load_config
    from crib_agents.training.run_folder import CONFIG_NAME, RunFolder

    if out or not all(word.startswith(("device=", "threads=")) for word in words):
        raise InputError(
            "A resumed run keeps its folder and its config, but for device and threads."
        )
    if not (folder / CONFIG_NAME).is_file():
        raise InputError(f"{folder} is not a run: it has no {CONFIG_NAME}.")
    return Job(RunFolder(folder), load_config(folder / CONFIG_NAME, words))


def finish_run(job: Job, again: list[str]) -> dict[str, Any]:
    """`again` is the words that, with --resume, go on after Ctrl-C."""
    run = job.run
    with locked(run.path):
        if result := run.load_result():
            say(f"{run.path} is finished already.")
            return result
        trainer = job.trainer or _trainer_again(run, job.config)
        _train(trainer, run, command(*again, "--resume", str(run.path)))
        say("Evaluating against the baselines.")
        return trainer.finish(run)


def _trainer_again(run: "RunFolder", config: "Config") -> "Trainer":
    from crib_agents.players.base import Player
    from crib_agents.players.names import load_player
    from crib_agents.training.trainer import Trainer

    def load(name: str) -> Player:
        try:
            return load_player(run.player(name))
        except InputError as error:
            where = "Resume from the folder where the run began, or mend the name in config.yaml."
            raise InputError(f"{error}\n{where}") from None

    return Trainer(config, load)


def _train(trainer: "Trainer", run: "RunFolder", resume: str) -> None:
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
                say(f"Saved. To go on: {resume}")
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


def _print_result(result: dict[str, Any], run: Path) -> None:
    from crib_agents.reports import runs as summaries

    print(summaries.run_line(result))
    print_table(*summaries.run_table(result))
    rules = result["evaluation"]["heuristic"]["rules"]
    flags = ["--target", str(rules["target"])] * (rules["target"] != FULL_BOARD)
    flags += ["--stinkhole"] * rules["stinkhole"]
    print(f"\nIts learning curve: {run / 'report.html'}")
    print(f"Play it: {command('play', str(run), *flags)}")
    print(f"Next: {command('eval', str(run), 'champion', '--games', '2000', *flags)}")
