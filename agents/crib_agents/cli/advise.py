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
    scores: Annotated[
        str,
        typer.Option(metavar="MINE-THEIRS", help="Like 98-104. A star marks the dealer: 98*-104."),
    ] = "0-0",
    starter: Annotated[str | None, typer.Option(help="Advise on the play instead.")] = None,
    discards: Annotated[
        str, typer.Option(help="In the play: the two that you threw, if known.")
    ] = "",
    played: Annotated[str, typer.Option(help="In the play: both sides' cards, in order.")] = "",
    target: Target = FULL_BOARD,
    stinkhole: Stinkhole = False,
    scoring: Scoring = None,
    as_json: AsJson = False,
) -> None:
    """Rank a hand's 15 discards, or the cards that you can play, as the champion values them."""
    if dealer and pone:
        raise InputError("Say whose crib it is, with only one of --dealer and --pone.")
    rules = Rules(target, stinkhole, scoring)

    from crib_agents.coach.hint_text import hint_table, reading_lines
    from crib_agents.coach.hints import distinct, opponent_reading
    from crib_agents.coach.positions import read_position
    from crib_agents.coach.verdicts import explained_hint, hint_line
    from crib_agents.coach.wrapping import fit_to_terminal

    view, bare, assumed = position = read_position(
        hand,
        dealer=dealer if dealer or pone else None,
        scores=scores,
        starter=starter,
        discards=discards,
        played=played,
        rules=rules,
    )
    found = explained_hint(view, bare)
    options = position.as_typed(found["options"])
    reading = opponent_reading(view) if starter else None
    if as_json:
        notes = {key: x for key, x in (("opponent", reading), ("assumed", assumed)) if x}
        words = {key: found[key] for key in ("headline", "reasons")}
        print_json({"options": options, "suited": not bare, **words, **notes})
    else:
        role = "dealer" if view.dealer else "pone"
        print(f"As {role} at {view.my_score}-{view.opp_score}, best first:")
        print_table(*hint_table(distinct(options)))
        print(fit_to_terminal("", hint_line(found), *(reading_lines(reading) if reading else ())))
    for sentence in assumed:
        say(sentence)
    if bare and not starter:
        say(
            "Flushes and nobs need suits, so the hand and the crib leave them out. "
            "Net points and the chance to win take the suits as mixed."
        )
