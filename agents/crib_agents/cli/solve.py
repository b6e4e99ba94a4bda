"""The command `solve`."""

import math
from pathlib import Path
from typing import Annotated

import typer

from crib_agents.cli.common import AsJson, Workers, command, print_result, progress_bar, say


def solve(
    ranks: Annotated[str, typer.Option(help="The deck's ranks, like 456T.")] = "all",
    tolerance: Annotated[
        float, typer.Option(help="The exploitability to reach, in points a deal.")
    ] = 0.001,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save it as a player. The same command then resumes."),
    ] = None,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Compute perfect play for the pegging game, by Discounted CFR."""
    from crib_agents.best_response.solve import solve
    from crib_agents.solver.equilibrium import Iteration

    with progress_bar() as bar:
        task, told = bar.add_task("building the tree", total=None), [math.inf]

        def show(step: Iteration) -> None:
            news = f"iteration {step.iterations}"
            if math.isfinite(step.exploitability):
                news += f", exploitability {step.exploitability:.5f}"
            bar.update(task, description=news)
            if bar.disable and step.exploitability < 0.7 * told[-1]:
                told.append(step.exploitability)
                say(news)

        try:
            found = solve(ranks, tolerance, out=out, workers=workers, progress=show)
        except KeyboardInterrupt:
            say(
                "Stopped. The same command goes on."
                if out
                else "Stopped. Only with --out can it go on."
            )
            raise typer.Exit(130) from None
    print_result(found, as_json)
    if out:
        say(f"Next: {command('eval', str(out), 'heuristic', '--ranks', ranks)}")
