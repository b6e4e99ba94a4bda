from pathlib import Path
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
    Report,
    Scoring,
    Seed,
    Stinkhole,
    Target,
    Workers,
    check_report,
    game_counter,
    print_result,
    prints_to_stderr,
)
from crib_agents.players import MOVE_TIME
from crib_env.errors import InputError
from crib_env.rules import FULL_BOARD, Rules


def evaluate(
    a: Annotated[str, typer.Argument(help=PLAYER_HELP)],
    b: Annotated[str, typer.Argument(help="The opponent, named the same way.")],
    games: Annotated[
        int | None, typer.Option(help="Default 20,000. With --sprt or --precision, the most.")
    ] = None,
    seed: Seed = None,
    target: Target = FULL_BOARD,
    stinkhole: Stinkhole = False,
    scoring: Scoring = None,
    episode: Episode = None,
    ranks: PeggingRanks = None,
    adjust: Adjust = None,
    sprt: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="LOW HIGH", help="Play until A's win rate is nearer one of these, like 50 52."
        ),
    ] = None,
    sprt_elo: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="LOW HIGH", help="The same for A's lead in Elo, like 0 10."),
    ] = None,
    precision: Annotated[
        float | None, typer.Option(help="Play until the win rate is known to ± this, like 0.25.")
    ] = None,
    report: Report = None,
    csv: Annotated[
        Path | None, typer.Option(readable=False, help="Write a row for each game.")
    ] = None,
    records: Annotated[Path | None, typer.Option(help="A folder for each game's record.")] = None,
    move_time: MoveTime = MOVE_TIME,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Play a match: each sequence of deals twice, with the seats swapped."""
    from crib_agents.arena import match
    from crib_agents.arena.result import Result

    if match.ranks_asked(episode, ranks, Rules(target, stinkhole, scoring)):
        match.refuse_in_pegging(report=report)
    check_report(report, csv, records)
    with prints_to_stderr(), game_counter() as progress:
        result = match.evaluate(
            a,
            b,
            games,
            seed,
            Rules(target, stinkhole, scoring),
            episode=episode,
            ranks=ranks,
            adjust=adjust,
            sprt=sprt,
            sprt_elo=sprt_elo,
            precision=precision,
            csv=csv,
            records=records,
            keep_finished=True,
            move_time=move_time,
            workers=workers,
            cluster=cluster,
            progress=progress,
        )
    try:
        print_result(result, as_json)
    finally:  # A reader like `head` may end the printing.
        if report and isinstance(result, Result):
            from crib_agents.reports.pages import write_report

            write_report(result, report)
    if result.errors:
        raise InputError("\n".join(result.errors))
    if result.cut_short:
        raise KeyboardInterrupt
