from typing import Annotated

import typer

from crib_agents.cli.common import (
    PLAYER_HELP,
    AsJson,
    MoveTime,
    Report,
    Workers,
    check_report,
    print_result,
    prints_to_stderr,
)
from crib_agents.cli.exploitability import TimeLimit
from crib_agents.players import MOVE_TIME, TIME_LIMIT


def benchmark(
    player: Annotated[str, typer.Argument(help=PLAYER_HELP)],
    report: Report = None,
    time_limit: TimeLimit = TIME_LIMIT,
    move_time: MoveTime = MOVE_TIME,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Make a player's standard score card: fixed matches, and its exploitability."""
    from crib_agents.arena import score_card

    check_report(report)
    with prints_to_stderr():
        card = score_card.benchmark(
            player, time_limit=time_limit, move_time=move_time, workers=workers
        )
    print_result(card, as_json)
    if report:
        from crib_agents.reports.pages import write_report

        write_report(card, report)
