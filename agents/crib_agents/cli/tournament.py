from pathlib import Path
from typing import Annotated

import typer

from crib_agents.cli.common import (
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
    say,
)
from crib_agents.players import MOVE_TIME
from crib_env.rules import FULL_BOARD, Rules


def tournament(
    players: Annotated[
        list[str],
        typer.Argument(help="Players, each as label=PLAYER if you like, or RUN:checkpoints."),
    ],
    games: Annotated[int, typer.Option(help="How many games each match has.")] = 2_000,
    out: Annotated[
        Path,
        typer.Option(help="Where games and results are kept. Unchanged players' games are reused."),
    ] = Path("runs/tournament"),
    seed: Seed = None,
    target: Target = FULL_BOARD,
    stinkhole: Stinkhole = False,
    scoring: Scoring = None,
    episode: Episode = None,
    ranks: PeggingRanks = None,
    report: Report = None,
    move_time: MoveTime = MOVE_TIME,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Play a round robin on the same deals, and rate the players."""
    from crib_agents.arena import match, round_robin
    from crib_agents.arena.standings import TournamentResult

    if match.ranks_asked(episode, ranks, Rules(target, stinkhole, scoring)):
        match.refuse_in_pegging(report=report)
    check_report(report)
    with prints_to_stderr(), game_counter() as progress:
        result = round_robin.tournament(
            players,
            games,
            seed,
            Rules(target, stinkhole, scoring),
            episode=episode,
            ranks=ranks,
            out=out,
            move_time=move_time,
            workers=workers,
            cluster=cluster,
            progress=progress,
        )
    try:
        print_result(result, as_json)
    finally:  # A reader like `head` may end the printing.
        if report and isinstance(result, TournamentResult):
            from crib_agents.reports.pages import write_report

            write_report(result, report)
    say(f"Results are in {out}.")
