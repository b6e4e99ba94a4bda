"""The commands that train: `train`, `sweep` and `exploit`."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crib_agents.cli.common import (
    PLAYER_HELP,
    AsJson,
    Cluster,
    Scoring,
    StartScores,
    Stinkhole,
    TimeLimit,
    Workers,
    command,
    print_result,
    prints_to_stderr,
    progress_bar,
    say,
)
from crib_agents.players import TIME_LIMIT
from crib_env.rules import FULL_BOARD

if TYPE_CHECKING:
    from crib_agents.training.runs.train import Run, RunProgress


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
    resume: Annotated[
        Path | None, typer.Option(help="Go on with this run; with steps=N, extend it.")
    ] = None,
    target: Annotated[int | None, typer.Option(help="The same as rules.target=N.")] = None,
    stinkhole: Stinkhole = False,
    scoring: Scoring = None,
    as_json: AsJson = False,
) -> None:
    """Train a model, then evaluate it against the baselines."""
    from crib_agents.training.runs.train import train

    config, settings = split_config([*(words or []), *rule_settings(target, stinkhole, scoring)])
    with prints_to_stderr(), watching("train") as progress:
        run = train(config, settings, out=out, resume=resume, progress=progress)
    print_result(run, as_json)
    if not as_json:
        _suggest(run)


def rule_settings(target: int | None, stinkhole: bool, scoring: str | None = None) -> list[str]:
    given = {"target": target, "stinkhole": "true" if stinkhole else None, "scoring": scoring}
    return [f"rules.{key}={value}" for key, value in given.items() if value is not None]


def split_config(words: list[str]) -> tuple[str | None, list[str]]:
    """Return the config's name, if one is given, and the settings after it."""
    named = bool(words) and ("=" not in words[0] or os.path.isfile(words[0]))
    return words[0] if named else None, words[named:]


@contextmanager
def watching(*again: str) -> Iterator[Callable[["RunProgress"], None]]:
    """Show a run's progress. `again` is the words that, with --resume, go on after Ctrl-C."""
    pressed, before = threading.Event(), signal.getsignal(signal.SIGINT)
    runs_seen: list[Path] = []

    def note(*_: object) -> None:
        """Note a Ctrl-C, so that the round ends and is saved. A second one stops at once."""
        pressed.set()
        signal.signal(signal.SIGINT, before)

    def show(now: "RunProgress") -> None:
        if is_new := now.path not in runs_seen:
            runs_seen.append(now.path)
        if pressed.is_set():  # The first run holds any later one.
            say(f"Saved. To go on: {command(*again, '--resume', str(runs_seen[0]))}")
            raise typer.Exit(130)
        if is_new:
            say(f"Training in {now.path}. Ctrl-C saves and stops.")
            bar.add_task("starting", total=now.total_steps, completed=now.steps)
            signal.signal(signal.SIGINT, note)
        else:
            from crib_agents.reports import runs

            news = ", ".join([f"{now.steps:,} steps", *map(runs.news, now.curve[-1:])])
            bar.update(bar.task_ids[-1], completed=now.steps, description=news)
            if bar.disable and (not now.curve or now.curve[-1]["steps"] == now.steps):
                say(f"{now.steps / now.total_steps:4.0%}  {news}")
        if now.steps == now.total_steps:
            signal.signal(signal.SIGINT, before)

    try:
        with progress_bar() as bar:
            yield show
    finally:
        signal.signal(signal.SIGINT, before)


def _suggest(run: "Run") -> None:
    from crib_agents.reports.runs import main_match

    page = "learning curve" if run.result["curve"] else "report"
    print(f"\nIts {page}: {run.path / 'report.html'}")
    if ranks := (match := main_match(run.result)).get("ranks"):
        print(f"Next: {command('exploitability', str(run.path), '--ranks', ranks)}")
        return
    rules = match["rules"]
    flags = ["--target", str(rules["target"])] if rules["target"] != FULL_BOARD else []
    flags += ["--stinkhole"] if rules["stinkhole"] else []
    flags += ["--scoring", rules["scoring"]] if rules.get("scoring") else []
    print(f"Play it: {command('play', str(run.path), *flags)}")
    print(f"Next: {command('eval', str(run.path), 'champion', '--games', '2000', *flags)}")


def sweep(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[CONFIG] [KEY=A,B]...", help="A config, then settings, each with its values."
        ),
    ] = None,
    seeds: Annotated[int, typer.Option(help="Runs for each choice of settings.")] = 3,
    out: Annotated[
        Path | None,
        typer.Option(help="Default runs/sweep-NAME. Runs of unchanged inputs are kept."),
    ] = None,
    target: Annotated[int | None, typer.Option(help="The score that ends a game.")] = None,
    stinkhole: Stinkhole = False,
    scoring: Scoring = None,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Train a grid of settings and seeds, and rank the settings."""
    from crib_agents.training.sweep.sweep import sweep

    config, grid = split_config([*(words or []), *rule_settings(target, stinkhole, scoring)])
    with prints_to_stderr():
        done = sweep(
            config or "quick", grid, seeds=seeds, out=out, workers=workers, cluster=cluster
        )
    print_result(done, as_json)
    say(f"The plots are in {done.path / 'sweep.html'}.")


def exploit(
    player: Annotated[str, typer.Argument(help=PLAYER_HELP)],
    settings: Annotated[
        list[str] | None,
        typer.Argument(metavar="[KEY=VALUE]...", help="Changes to the exploit config."),
    ] = None,
    games: Annotated[int, typer.Option(help="How many games the closing match has.")] = 20_000,
    hands: Annotated[
        int, typer.Option(help="Hands to fit the exact response to; 0 leaves it out.")
    ] = 6_000,
    only: Annotated[
        str | None, typer.Option(help="Find just one response: learned or endgame.")
    ] = None,
    scores: StartScores = None,
    time_limit: TimeLimit = TIME_LIMIT,
    out: Annotated[Path | None, typer.Option(help="The run's folder.")] = None,
    resume: Annotated[Path | None, typer.Option(help="Go on with this run.")] = None,
    target: Annotated[int | None, typer.Option(help="The score that ends a game.")] = None,
    stinkhole: Stinkhole = False,
    as_json: AsJson = False,
) -> None:
    """Train two responses to a player and compute a third, to see how often it can be beaten."""
    from crib_agents.training.exploit import exploit

    words = [*(settings or []), *rule_settings(target, stinkhole)]
    again = ["exploit", player, "--games", str(games), *(["--scores", scores] if scores else [])]
    again += ["--only", only] if only else []
    again += ["--hands", str(hands)]
    again += ["--time-limit", str(time_limit)] if time_limit != TIME_LIMIT else []
    with prints_to_stderr(), watching(*again) as progress:
        found = exploit(
            player,
            words,
            games=games,
            hands=hands,
            only=only,
            scores=scores,
            time_limit=time_limit,
            out=out,
            resume=resume,
            progress=progress,
        )
    print_result(found, as_json)
