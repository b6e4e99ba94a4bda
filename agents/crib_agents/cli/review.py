from pathlib import Path
from typing import Annotated

import typer

from crib_agents.cli.common import AsJson, print_json
from crib_env.errors import check_choice


def review(
    record: Annotated[Path, typer.Argument(help="A game, as the table or crib eval saved it.")],
    side: Annotated[str, typer.Option(help="Whose play to review: A or B.")] = "A",
    as_json: AsJson = False,
) -> None:
    """Review a finished game, and check that its deals follow from its seed (else status 1)."""
    from crib_agents.coach import review as coach
    from crib_agents.coach.review_text import review_lines
    from crib_agents.coach.wrapping import fit_to_terminal
    from crib_env.record_text import load_record

    check_choice("--side", side.upper(), ("A", "B"))
    result = coach.review(load_record(record), "AB".index(side.upper()))
    if as_json:
        print_json(result)
    else:
        print(fit_to_terminal(*review_lines(result)))
    if result["fair"] is False:
        raise typer.Exit(1)
