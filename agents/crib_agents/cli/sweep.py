from pathlib import Path
from typing import Annotated

import typer

from crib_agents.cli.common import (
    AsJson,
    Cluster,
    Scoring,
    Stinkhole,
    Workers,
    print_result,
    prints_to_stderr,
    say,
)
from crib_agents.cli.train import rule_settings, split_config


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
    from crib_agents.training import sweeps

    config, grid = split_config([*(words or []), *rule_settings(target, stinkhole, scoring)])
    with prints_to_stderr():
        done = sweeps.sweep(
            config or "quick", grid, seeds=seeds, out=out, workers=workers, cluster=cluster
        )
    print_result(done, as_json)
    say(f"The plots are in {done.path / 'sweep.html'}.")
