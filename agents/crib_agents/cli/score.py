from typing import Annotated

import typer

from crib_agents.cli.common import AsJson, print_json, print_table, say
from crib_env.scoring import score_hand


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
