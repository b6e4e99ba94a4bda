"""The commands that explain: `advise`, `diagnose`, `review` and `score`."""

from pathlib import Path
from typing import Annotated

import typer

from crib_agents.cli.common import (
    PLAYER_HELP,
    AsJson,
    MoveTime,
    Scoring,
    Seed,
    Stinkhole,
    Target,
    Workers,
    game_counter,
    print_json,
    print_result,
    prints_to_stderr,
    say,
)
from crib_agents.players import MOVE_TIME
from crib_agents.support.console import print_table, print_wrapped
from crib_env.errors import InputError
from crib_env.rules import FULL_BOARD, Rules
from crib_env.scoring import score_hand


def advise(
    hand: Annotated[
        list[str], typer.Argument(help="Six cards; or with --starter, the four that you kept.")
    ],
    dealer: Annotated[bool, typer.Option("--dealer", help="It is your crib.")] = False,
    pone: Annotated[bool, typer.Option("--pone", help="It is the opponent's crib.")] = False,
    scores: Annotated[
        str,
        typer.Option(metavar="MINE-THEIRS", help="Like 98-104. A star marks the dealer: 98*-104."),
    ] = "0-0",
    starter: Annotated[str | None, typer.Option(help="Advise on the play instead.")] = None,
    discards: Annotated[
        str, typer.Option(help="In the play: the two that you threw, if known.")
    ] = "",
    played: Annotated[
        str, typer.Option(help="In the play: both sides' cards, in order, and any go.")
    ] = "",
    target: Target = FULL_BOARD,
    stinkhole: Stinkhole = False,
    scoring: Scoring = None,
    as_json: AsJson = False,
) -> None:
    """Rank a hand's 15 discards, or the cards that you can play, as the champion values them."""
    if dealer and pone:
        raise InputError("Say whose crib it is, with only one of --dealer and --pone.")
    rules = Rules(target, stinkhole, scoring)

    from crib_agents.coach import text
    from crib_agents.coach.analysis import hint, opponent_holding
    from crib_agents.coach.position import read_position
    from crib_agents.coach.to_json import advice_json

    view, bare, assumed = read_position(
        hand,
        dealer=dealer if dealer or pone else None,
        scores=scores,
        starter=starter,
        discards=discards,
        played=played,
        rules=rules,
    )
    found, holding = hint(view, bare), opponent_holding(view) if starter else None
    if as_json:
        print_json(advice_json(found, holding, assumed))
    else:
        role = "dealer" if view.dealer else "pone"
        print(f"As {role} at {view.my_score}-{view.opp_score}, best first:")
        print_table(*text.hint_table(found.distinct()))
        print_wrapped("", text.hint_line(found), *(text.holding_lines(holding) if holding else ()))
    for sentence in assumed:
        say(sentence)
    if bare and not starter:
        say(
            "Flushes and nobs need suits, so the hand and the crib leave them out. "
            "Net points and the chance to win take the suits as mixed."
        )


def diagnose(
    player: Annotated[str, typer.Argument(help=PLAYER_HELP)],
    against: Annotated[str, typer.Option(help="The opponent that it plays.")] = "heuristic",
    games: Annotated[int, typer.Option(help="How many games to judge.")] = 200,
    worst: Annotated[int, typer.Option(help="How many of its worst moves to show.")] = 5,
    seed: Seed = None,
    target: Target = FULL_BOARD,
    stinkhole: Stinkhole = False,
    move_time: MoveTime = MOVE_TIME,
    workers: Workers = None,
    as_json: AsJson = False,
) -> None:
    """Find where a player loses its games: by phase, role and points needed, by the coach."""
    from crib_agents.coach.diagnosis import diagnose

    with prints_to_stderr(), game_counter() as progress:
        found = diagnose(
            player,
            against,
            games,
            seed,
            Rules(target, stinkhole),
            worst=worst,
            move_time=move_time,
            workers=workers,
            progress=progress,
        )
    print_result(found, as_json)


def review(
    record: Annotated[
        Path, typer.Argument(help="A game, as it was saved or as you wrote it down.")
    ],
    side: Annotated[
        str | None,
        typer.Option(
            help="Whose play to review: A, B or a name. By default A, if A's cards are known."
        ),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Review a game, and point out its miscounts. Deals that do not fit its seed give status 1."""
    from crib_env.written.reading import load_game

    game = load_game(record)

    from crib_agents.coach.review import review, seat_named
    from crib_agents.coach.review_json import review_json
    from crib_agents.coach.review_text import review_lines

    result = review(game, None if side is None else seat_named(game, side))
    if as_json:
        print_json(review_json(result, whole=True))
    else:
        print_wrapped(*review_lines(result))
    if result.unfair:
        raise typer.Exit(1)


def score(
    hand: Annotated[list[str], typer.Argument(help="Four cards, like 5H 5C 5S JD, or 555J.")],
    starter: Annotated[str, typer.Option(help="The card that was turned.")],
    crib: Annotated[bool, typer.Option("--crib", help="A flush needs all five cards.")] = False,
    as_json: AsJson = False,
) -> None:
    """Count a hand."""
    counted = score_hand(hand, starter, crib)
    if as_json:
        items = [item._asdict() for item in counted.items]
        print_json({"total": counted.total, "items": items, "suited": counted.suited})
    else:
        print(f"{counted.total}: {counted}")
        if counted.items:
            rows = [(item.kind, " ".join(item.cards), str(item.points)) for item in counted.items]
            print_table(("", "cards", "points"), rows)
    if not counted.suited:
        say("Flushes and nobs need suits, so cards without one were left out of them.")
