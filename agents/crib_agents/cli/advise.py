import re
from typing import Annotated

import typer

from crib_agents.cli.common import AsJson, Scoring, Stinkhole, Target, print_json, print_table, say
from crib_env.errors import InputError
from crib_env.rules import FULL_BOARD, Rules


def advise(
    hand: Annotated[
        list[str], typer.Argument(help="Six cards; or with --starter, the four that you kept.")
    ],
    dealer: Annotated[bool, typer.Option("--dealer", help="It is your crib.")] = False,
    pone: Annotated[bool, typer.Option("--pone", help="It is the opponent's crib.")] = False,
    scores: Annotated[str, typer.Option(metavar="MINE-THEIRS", help="Like 98-104.")] = "0-0",
    starter: Annotated[str | None, typer.Option(help="Advise on the play instead.")] = None,
    discards: Annotated[str, typer.Option(help="In the play: the two that you threw.")] = "",
    played: Annotated[str, typer.Option(help="In the play: both sides' cards, in order.")] = "",
    target: Target = FULL_BOARD,
    stinkhole: Stinkhole = False,
    scoring: Scoring = None,
    as_json: AsJson = False,
) -> None:
    """Rank a hand's 15 discards, or the cards that you can play, as the champion values them."""
    if dealer == pone:
        raise InputError("Say whose crib it is, with one of --dealer and --pone.")
    if bool(starter) != bool(discards) or (played and not starter):
        raise InputError("Advice on the play needs --starter and --discards.")
    seat = dealer, _parse_scores(scores), Rules(target, stinkhole, scoring)

    from crib_agents.coach.hints import hint, hint_table
    from crib_agents.coach.positions import discard_view, play_view

    if starter:
        view, bare = play_view(hand, discards, starter, played, *seat), tuple[str, ...]()
    else:
        view, bare = discard_view(hand, *seat)
    options = hint(view, bare)
    if as_json:
        print_json({"options": options, "suited": not bare})
    else:
        print(
            f"As {'dealer' if dealer else 'pone'} at {view.my_score}-{view.opp_score}, best first:"
        )
        print_table(*hint_table(options))
    if bare:
        say(
            "Flushes and nobs need suits, so the hand and the crib leave them out. "
            "Net points and the chance to win take the suits as mixed."
        )


def _parse_scores(text: str) -> tuple[int, int]:
    if found := re.fullmatch(r"\s*(\d{1,9})\s*(?:[-–:,/ ]|to)\s*(\d{1,9})\s*", text):
        return int(found[1]), int(found[2])
    raise InputError(f'Write the scores as yours, then theirs, like 98-104, not "{text}".')
