from pathlib import Path
from typing import Annotated

import typer

from crib_agents.cli.common import (
    AsJson,
    Cluster,
    Stinkhole,
    Workers,
    print_json,
    print_table,
    prints_to_stderr,
    say,
)
from crib_agents.cli.train import rule_settings, split_config
from crib_agents.support.extras import need_extra
from crib_agents.support.files import locked, write_json
from crib_env.errors import InputError, whole_number


def sweep(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[CONFIG] [KEY=A,B]...", help="A config, then settings, each with its values."
        ),
    ] = None,
    seeds: Annotated[int, typer.Option(help="Runs for each choice of settings.")] = 3,
    out: Annotated[
        Path | None, typer.Option(help="Default runs/sweep-NAME. Finished runs are not redone.")
    ] = None,
    target: Annotated[int | None, typer.Option(help="The score that ends a game.")] = None,
    stinkhole: Stinkhole = False,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Train a grid of settings and seeds, and rank the settings."""
    if not cluster:
        need_extra("train")
    from crib_agents.parallel.executor import Executor
    from crib_agents.reports import runs as summaries
    from crib_agents.reports.runs import sweep_page
    from crib_agents.training.sweep import plan, rank, train_all

    path, settings = split_config([*(words or []), *rule_settings(target, stinkhole)])
    out = out or Path("runs", f"sweep-{path.stem}")
    runs, failures = plan(path, settings, whole_number("seeds", seeds, 1), out), {}
    with prints_to_stderr(), Executor(workers, cluster) as executor, locked(out):
        say(f"{len(runs)} runs in {out}. If it is stopped, the same command goes on.")
        for run, failure in train_all(runs, executor):
            say(f"{run.folder.name}: {failure or 'done.'}")
            if failure:
                failures[run.folder] = failure
        result = rank(runs, failures)
        write_json(out / "sweep.json", result)
        sweep_page(result).save(out / "sweep.html")
    if not result["ranking"]:
        raise InputError("Every run failed.")
    if as_json:
        print_json(result)
    else:
        print(summaries.sweep_line(result))
        print_table(*summaries.sweep_table(result))
    say(f"The plot is in {out / 'sweep.html'}.")
