from typing import Annotated

import typer

from crib_agents.cli.common import (
    PLAYER_HELP,
    Adjust,
    AsJson,
    Cluster,
    Episode,
    MoveTime,
    PeggingRanks,
    Scoring,
    Seed,
    Stinkhole,
    Target,
    Workers,
    game_counter,
    print_result,
    prints_to_stderr,
)
from crib_agents.players import MOVE_TIME
from crib_env.rules import FULL_BOARD, Rules


def compare(
    a: Annotated[str, typer.Argument(help=PLAYER_HELP)],
    b: Annotated[str, typer.Argument(help="The player to compare it with.")],
    against: Annotated[str, typer.Option(help="The opponent that both play.")] = "heuristic",
    games: Annotated[int, typer.Option(help="How many games each of the two plays.")] = 20_000,
    seed: Seed = None,
    target: Target = FULL_BOARD,
    stinkhole: Stinkhole = False,
    scoring: Scoring = None,
    episode: Episode = None,
    ranks: PeggingRanks = None,
    adjust: Adjust = None,
    move_time: MoveTime = MOVE_TIME,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Play two players against one opponent on the same deals, and compare their win rates."""
    from crib_agents.arena import comparison

    with prints_to_stderr(), game_counter() as progress:
        result = comparison.compare(
            a,
            b,
            against,
            games,
            seed,
            Rules(target, stinkhole, scoring),
            episode=episode,
            ranks=ranks,
            adjust=adjust,
            move_time=move_time,
            workers=workers,
            cluster=cluster,
            progress=progress,
        )
    print_result(result, as_json)
