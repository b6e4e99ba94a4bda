"""The commands that measure players, by matches or by an exact best response."""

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
    StartScores,
    Stinkhole,
    Target,
    TimeLimit,
    Workers,
    check_report,
    game_counter,
    print_result,
    prints_to_stderr,
    progress_bar,
    say,
)
from crib_agents.players import MOVE_TIME, TIME_LIMIT
from crib_env.errors import InputError
from crib_env.rules import FULL_BOARD, Rules


def exploitability(
    player: Annotated[str, typer.Argument(help=PLAYER_HELP)],
    ranks: Annotated[
        str | None, typer.Option(help="Exactly, in the pegging game of these ranks: 456T, or all.")
    ] = None,
    hands: Annotated[
        int | None, typer.Option(help="Without --ranks, the hands to ask about; default 6,000.")
    ] = None,
    samples: Annotated[
        int | None, typer.Option(help="How often to ask for each move, if it only gives moves.")
    ] = None,
    seed: Seed = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the response as a player.")
    ] = None,
    report: Report = None,
    time_limit: TimeLimit = TIME_LIMIT,
    move_time: MoveTime = MOVE_TIME,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Find how many points a deal an exact best response wins from a player in the play."""
    from crib_agents.best_response.exploitability import exploitability

    check_report(report, out)
    with prints_to_stderr(), progress_bar() as bar:
        task = bar.add_task("asking", total=None)
        found = exploitability(
            player,
            ranks,
            hands=hands,
            samples=samples,
            seed=seed,
            out=out,
            time_limit=time_limit,
            move_time=move_time,
            workers=workers,
            progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    print_result(found, as_json)
    if report:
        from crib_agents.reports.pages import write_report

        write_report(found, report)


def evaluate(
    a: Annotated[str, typer.Argument(help=PLAYER_HELP)],
    b: Annotated[str, typer.Argument(help="The opponent, named the same way.")],
    games: Annotated[
        int | None, typer.Option(help="Default 20,000. With --sprt or --precision, the most.")
    ] = None,
    seed: Seed = None,
    scores: StartScores = None,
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
    from crib_agents.arena.evaluate import evaluate, ranks_asked, refuse_in_pegging

    if ranks_asked(episode, ranks, Rules(target, stinkhole, scoring)):
        refuse_in_pegging(report=report)
    check_report(report, csv, records)
    with prints_to_stderr(), game_counter() as progress:
        result = evaluate(
            a,
            b,
            games,
            seed,
            Rules(target, stinkhole, scoring),
            scores=scores,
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
        if report:
            from crib_agents.reports.pages import write_report

            write_report(result, report)
    if result.errors:
        raise InputError("\n".join(result.errors))
    if result.cut_short:
        raise KeyboardInterrupt


def compare(
    a: Annotated[str, typer.Argument(help=PLAYER_HELP)],
    b: Annotated[str, typer.Argument(help="The player to compare it with.")],
    against: Annotated[str, typer.Option(help="The opponent that both play.")] = "heuristic",
    games: Annotated[int, typer.Option(help="How many games each of the two plays.")] = 20_000,
    seed: Seed = None,
    scores: StartScores = None,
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
    from crib_agents.arena.compare import compare

    with prints_to_stderr(), game_counter() as progress:
        result = compare(
            a,
            b,
            against,
            games,
            seed,
            Rules(target, stinkhole, scoring),
            scores=scores,
            episode=episode,
            ranks=ranks,
            adjust=adjust,
            move_time=move_time,
            workers=workers,
            cluster=cluster,
            progress=progress,
        )
    print_result(result, as_json)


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
    adjust: Annotated[bool, typer.Option(help="Take the luck of the cards out of Elo.")] = False,
    report: Report = None,
    move_time: MoveTime = MOVE_TIME,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Play a round robin on the same deals, and rate the players."""
    from crib_agents.arena.evaluate import ranks_asked, refuse_in_pegging
    from crib_agents.arena.tournament import round_robin

    if ranks_asked(episode, ranks, Rules(target, stinkhole, scoring)):
        refuse_in_pegging(report=report)
    check_report(report)
    with prints_to_stderr(), game_counter() as progress:
        result = round_robin.tournament(
            players,
            games,
            seed,
            Rules(target, stinkhole, scoring),
            episode=episode,
            ranks=ranks,
            adjust=adjust,
            out=out,
            move_time=move_time,
            workers=workers,
            cluster=cluster,
            progress=progress,
        )
    try:
        print_result(result, as_json)
    finally:  # A reader like `head` may end the printing.
        if report:
            from crib_agents.reports.pages import write_report

            write_report(result, report)
    say(f"Results are in {out}.")


def benchmark(
    player: Annotated[str, typer.Argument(help=PLAYER_HELP)],
    report: Report = None,
    time_limit: TimeLimit = TIME_LIMIT,
    move_time: MoveTime = MOVE_TIME,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Make a player's standard score card: fixed matches, and its exploitability."""
    from crib_agents.best_response import score_card

    check_report(report)
    with prints_to_stderr():
        card = score_card.benchmark(
            player, time_limit=time_limit, move_time=move_time, workers=workers
        )
    print_result(card, as_json)
    if report:
        from crib_agents.reports.pages import write_report

        write_report(card, report)
