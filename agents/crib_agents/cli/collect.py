from pathlib import Path
from typing import Annotated

import typer

from crib_agents.cli.common import (
    PLAYER_HELP,
    AsJson,
    Scoring,
    Seed,
    Stinkhole,
    Target,
    Workers,
    game_counter,
    print_json,
    prints_to_stderr,
)
from crib_agents.support.outputs import check_output
from crib_env.rules import FULL_BOARD, Rules


def collect(
    a: Annotated[str, typer.Argument(help=PLAYER_HELP)],
    b: Annotated[str, typer.Argument(help="The opponent, named the same way.")],
    out: Annotated[Path, typer.Option(metavar="FILE.npz", help="The file to write.")],
    games: Annotated[
        int, typer.Option(help="How many to play. Each has about 70 choices.")
    ] = 1_000,
    observation: Annotated[
        str, typer.Option(help="cards, features or py:file.py:name.")
    ] = "features",
    seed: Seed = None,
    target: Target = FULL_BOARD,
    stinkhole: Stinkhole = False,
    scoring: Scoring = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace the data set in --out.")
    ] = False,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Save every choice of two players as arrays, for imitation or offline learning."""
    from crib_agents.arena import collection

    check_output(out, collection.DATA_SET, overwrite=overwrite)
    with prints_to_stderr(), game_counter() as progress:
        data = collection.collect(
            a,
            b,
            games,
            observation,
            seed=seed,
            rules=Rules(target, stinkhole, scoring),
            workers=workers,
            progress=progress,
        )
    data.save(out, overwrite=overwrite)
    if as_json:
        print_json(
            {
                "file": str(out),
                "games": games,
                "rows": len(data.action),
                "seed": data.seed,
                "observation": data.observation_name,
            }
        )
    else:
        print(f"{data!r}\n\nWrote {out}.")
