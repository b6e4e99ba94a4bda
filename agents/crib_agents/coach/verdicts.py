"""The coach's word on a position, and on a move made in it. Both come from the view alone."""

import re

from crib_agents.coach.analysis import cards_of, distinct, hint
from crib_agents.coach.commentary import Json
from crib_agents.coach.hint_text import hint_table
from crib_agents.coach.reasons import board_reasons, comparison, doing, move_reasons
from crib_env.errors import listed
from crib_env.moves import cards_moved, discard_move, play_move
from crib_env.view import View

_CARD = re.compile(r"\b[A2-9TJQK][CDHS]\b")
_AS_NOUNS = {"inaccuracy": "an inaccuracy", "mistake": "a mistake", "blunder": "a blunder"}


def explained_hint(view: View, bare: tuple[str, ...] = ()) -> Json:
    """`options` is `hint`'s rows, `best` the equally good moves, and `details` a table of text.

    The `headline` names the move, and `reasons` are sentences. `bare` is as for `hint`.
    """
    rows = hint(view, bare)
    moves = distinct(rows)
    reasons = [*move_reasons(view, rows[0]), *board_reasons(view, moves)]
    rival = next((row for row in moves if row["grade"] != "best"), None)
    reasons += [comparison(rival, rows[0])] if rival else []
    headers, cells = hint_table(rows, brief=True)
    headline, *reasons = (_as_typed(text, bare) for text in (_headline(moves, bare), *reasons))
    return {
        "options": rows,
        "best": [cards_of(row) for row in rows if row["grade"] == "best"],
        "headline": headline,
        "reasons": reasons,
        "details": {"headers": headers, "rows": cells},
    }


def verdict(view: View, move: str) -> Json:
    """The explained hint, with the `grade` and `cost` of the move `made`, and a `comment` on it.

    `critique` is sentences about that move. An illegal one is refused with the reason.
    """
    made = _cards_moved(view, move)
    found = explained_hint(view)
    rows = found["options"]
    row = next(row for row in rows if set(cards_of(row)) == made)
    grade, headline = row["grade"], found["headline"]
    critique = move_reasons(view, row)
    critique += board_reasons(view, rows) if row is rows[0] else []
    critique += [] if grade == "best" else [comparison(row, rows[0])]
    return found | {
        "made": cards_of(row),
        "grade": grade,
        "cost": row["cost"],
        "comment": f"{doing(row)} is {grade_in_words(grade)}.",
        "critique": critique,
        "headline": headline
        if grade == "best"
        else f"Instead, {headline[0].lower()}{headline[1:]}",
        # Its comparison would repeat the critique's.
        "reasons": [*move_reasons(view, rows[0]), *board_reasons(view, rows)],
    }


def grade_in_words(grade: str) -> str:
    """What a move is: "good", or "a mistake"."""
    return _AS_NOUNS.get(grade, grade)


def verdict_lines(found: Json) -> list[str]:
    """A verdict as text."""
    lines = [" ".join([found["comment"], *found["critique"]])]
    return lines if found["grade"] == "best" else [*lines, hint_line(found)]


def hint_line(found: Json) -> str:
    return " ".join([found["headline"], *found["reasons"]])


def _cards_moved(view: View, move: str) -> set[str]:
    """However they were typed."""
    read = discard_move if view.phase == "discard" else play_move
    return set(cards_moved(view, read(view, move)))


def _headline(rows: list[Json], bare: tuple[str, ...]) -> str:
    moves = (_as_typed(" ".join(cards_of(row)), bare) for row in rows if row["grade"] == "best")
    first, *others = dict.fromkeys(moves)
    verb = "Play" if "play" in rows[0] else "Throw"
    if len(others) > 3:
        return f"{verb} {first}, or one of {len(others)} others that are as good."
    return f"{verb} {listed([first, *others])}{': they are equally good' * bool(others)}."


def _as_typed(text: str, bare: tuple[str, ...]) -> str:
    return _CARD.sub(lambda card: card[0][0] if card[0] in bare else card[0], text)
