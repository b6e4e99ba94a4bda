from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from crib_agents.cli.common import (
    PLAYER_HELP,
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
)
from crib_agents.players import MOVE_TIME
from crib_agents.support.files import check_writable, make_folder, write_whole
from crib_env.errors import InputError
from crib_env.rules import FULL_BOARD, Rules

if TYPE_CHECKING:
    from crib_agents.arena.block import Block
    from crib_agents.arena.match import Match
    from crib_agents.arena.statistics import Tally
    from crib_agents.arena.stopping import SequentialTest

_MOST_FOR_SPRT, _NO_LIMIT = 1_000_000, 10**12


def evaluate(
    a: Annotated[str, typer.Argument(help=PLAYER_HELP)],
    b: Annotated[str, typer.Argument(help="The opponent, named the same way.")],
    games: Annotated[
        int | None, typer.Option(help="Default 20,000. With --sprt or --precision, the most.")
    ] = None,
    seed: Seed = 0,
    target: Target = FULL_BOARD,
    stinkhole: Stinkhole = False,
    adjust: Annotated[
        bool | None,
        typer.Option(help="Also take the luck out. On, unless both are baselines."),
    ] = None,
    sprt: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="LOW HIGH", help="Play until A's win rate is one of these, like 50 52."
        ),
    ] = None,
    precision: Annotated[
        float | None, typer.Option(help="Play until the win rate is known to ± this, like 0.25.")
    ] = None,
    report: Report = None,
    csv: Annotated[Path | None, typer.Option(help="Write a row for each game.")] = None,
    records: Annotated[Path | None, typer.Option(help="A folder for each game's record.")] = None,
    move_time: MoveTime = MOVE_TIME,
    workers: Workers = None,
    cluster: Cluster = None,
    as_json: AsJson = False,
) -> None:
    """Play a match: each sequence of deals twice, with the seats swapped."""
    from crib_agents.arena.block import Conditions, PlayerFailed
    from crib_agents.arena.match import GAMES, Match, adjusts
    from crib_agents.arena.statistics import Tally
    from crib_agents.arena.stopping import SequentialTest, is_precise
    from crib_agents.parallel.executor import Executor
    from crib_agents.players.names import load_player

    if precision is not None and (sprt or not precision > 0):
        raise InputError("--precision takes a number of points above 0, and no --sprt.")
    rules, test = Rules(target, stinkhole), SequentialTest.parse(*sprt) if sprt else None
    if games is None:
        games = _MOST_FOR_SPRT if test else _NO_LIMIT if precision else GAMES
    check_writable(report)
    tally, cut_short = Tally(rules), list[BaseException]()
    with prints_to_stderr(), ExitStack() as stack:
        players = load_player(a, move_time=move_time), load_player(b, move_time=move_time)
        conditions = Conditions(seed, rules, "evaluation", adjusts(players, adjust), bool(records))
        match = Match(players, conditions)
        executor = stack.enter_context(Executor(workers, cluster))
        keep = _keeper(match, csv, records, stack)
        bar = stack.enter_context(progress_bar())
        task = bar.add_task("", total=None if test or precision else games)
        try:
            for block in stack.enter_context(closing(match.blocks(match.spans(games), executor))):
                tally.add(block)
                keep(block)
                bar.update(task, completed=tally.games, description=f"{tally.games:,} games")
                if (
                    test.add(block.samples())
                    if test
                    else precision and is_precise(tally, precision)
                ):
                    break
        except (PlayerFailed, KeyboardInterrupt) as error:
            if not tally.games:
                raise
            cut_short.append(error)
    _tell(match, tally, test, bool(cut_short), report, as_json)
    if cut_short:
        raise cut_short[0]


def _keeper(
    match: "Match", csv: Path | None, records: Path | None, stack: ExitStack
) -> Callable[["Block"], None]:
    from crib_agents.arena.sheets import game_rows, sheet
    from crib_env.record import Record
    from crib_env.record_text import write_record

    names = match.players[0].name, match.players[1].name
    seed, rules = match.conditions.seed, match.conditions.rules
    if records:
        make_folder(records)
        if any(records.glob("game-*.txt")):
            raise InputError(f"{records} holds records already. Choose another folder.")
    add_rows = stack.enter_context(sheet(csv)) if csv else None

    def keep(block: "Block") -> None:
        if add_rows:
            add_rows(game_rows(*names, block, rules))
        for row, choices in enumerate(block.moves or ()):
            number, dealer = block.numbers[row // 2], row % 2
            record = Record(names=names, rules=rules, dealer=dealer, seed=seed, number=number)
            path = Path(records or "", f"game-{number:06}-{'ab'[dealer]}.txt")
            write_whole(path, write_record(record.with_choices(choices)))

    return keep


def _tell(
    match: "Match",
    tally: "Tally",
    test: "SequentialTest | None",
    cut_short: bool,
    report: Path | None,
    as_json: bool,
) -> None:
    from crib_agents.arena.result import summarise
    from crib_agents.reports import summaries

    result = summarise(match.players, tally, match.conditions.seed)
    figures = result.to_dict() | {"sprt": test and test.to_dict(), "cut_short": cut_short}
    lines = [f"{result}.", *summaries.match_lines(figures)]
    lines[:0] = [test.tell(result.a, result.b)] if test else []
    lines[:0] = ["The match was cut short. These are its finished games."] * cut_short
    if report:  # First, since a reader like `head` may end the printing.
        from crib_agents.reports.pages import match_page

        match_page(figures, tally, lines).save(report)
    if as_json:
        print_json(figures)
    else:
        print(*lines, sep="\n")
        for table in summaries.match_tables(figures):
            print_table(*table)
