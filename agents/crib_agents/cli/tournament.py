from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from crib_agents.cli.common import (
    AsJson,
    Cluster,
    MoveTime,
    Report,
    Seed,
    Stinkhole,
    Target,
    Workers,
    print_json,
    print_table,
    prints_to_stderr,
    progress_bar,
    say,
)
from crib_agents.players import MOVE_TIME
from crib_agents.support.files import check_writable, locked, write_json
from crib_env.errors import InputError
from crib_env.rules import FULL_BOARD, Rules

if TYPE_CHECKING:
    from crib_agents.arena.round_robin import Tournament
    from crib_agents.parallel.executor import Executor


def tournament(
    players: Annotated[
        list[str],
        typer.Argument(help="Players, each as label=PLAYER if you like, or RUN:checkpoints."),
    ],
    games: Annotated[int, typer.Option(help="In each match.")] = 2_000,
    out: Annotated[
        Path, typer.Option(help="Where games and results are kept. Saved games are not replayed.")
    ] = Path("runs/tournament"),
    seed: Seed = 0,
    target: Target = FULL_BOARD,
    stinkhole: Stinkhole = False,
    report: Report = None,
    move_time: MoveTime = MOVE_TIME,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Play a round robin on the same deals, and rate the players."""
    from crib_agents.arena.block import Conditions
    from crib_agents.arena.entrants import load_entrants
    from crib_agents.arena.round_robin import Tournament
    from crib_agents.arena.store import STORE_NAME, Store
    from crib_agents.parallel.executor import Executor
    from crib_agents.reports import summaries

    conditions = Conditions(seed, Rules(target, stinkhole))
    if (out / "result.json").exists() and not (out / STORE_NAME).exists():
        raise InputError(f"{out} holds a result that is not a tournament's. Choose another --out.")
    check_writable(report)
    with prints_to_stderr():
        entrants = load_entrants(players, move_time)
        with Executor(workers, cluster) as executor, locked(out):
            event = Tournament(entrants, games, conditions, Store(out))
            _play(event, executor)
            result, tallies = event.result()
            _save(event, result, out)
    if report:
        from crib_agents.reports.pages import tournament_page

        tournament_page(result, tallies).save(report)
    if as_json:
        print_json(result)
    else:
        print(summaries.tournament_line(result))
        print_table(*summaries.standings(result))
        print_table(*summaries.cross_table(result))
        for failure in result["failed"]:
            print(f"\nFailed: {failure['name']}")
    say(f"Results are in {out}.")


def _play(event: "Tournament", executor: "Executor") -> None:
    for pairing in event.pairings():
        if games := 2 * sum(map(len, event.missing(pairing))):
            say(f"Playing {event.players[pairing.a].name} against {event.players[pairing.b].name}.")
            with progress_bar() as bar:
                task = bar.add_task("games", total=games)
                for played in event.play(pairing, executor):
                    bar.advance(task, played)
            for place in event.failures.keys() & {pairing.a, pairing.b}:
                say(f"{event.failures[place]}\nThe tournament goes on without it.")


def _save(event: "Tournament", result: dict[str, Any], out: Path) -> None:
    from crib_agents.arena.sheets import match_row, standing_rows, write_sheet

    write_json(out / "result.json", result)
    write_sheet(out / "standings.csv", standing_rows(result))
    write_sheet(out / "matches.csv", map(match_row, result["matches"]))
    for name in ("games.csv", "games.jsonl"):
        write_sheet(out / name, event.game_rows())
