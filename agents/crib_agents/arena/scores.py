"""Scores as people write them, like 112-118*, where the star marks the dealer."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from crib_env.errors import InputError, whole_number
from crib_env.rules import Rules, check_rules

_SCORE = r"\s*(\*?)(\d{1,9})(\*?)"
_SCORES = re.compile(rf"{_SCORE}\s*(?:[-\u2010-\u2015\u2212:,/ ]|to){_SCORE}\s*", re.IGNORECASE)


class Start(NamedTuple):
    """The scores at which each game of a match begins."""

    pone: int
    dealer: int

    def __str__(self) -> str:
        return f"{self.pone}-{self.dealer}*"

    def by_seat(self, first_dealer: int) -> tuple[int, int]:
        return (self.pone, self.dealer) if first_dealer else (self.dealer, self.pone)


Scores = str | Sequence[int] | None


def parse_scores(text: str) -> tuple[tuple[int, int], bool | None]:
    """Return one's own score and theirs; and if either has the star, whether one deals."""
    if not (found := _SCORES.fullmatch(unicodedata.normalize("NFKC", text))):
        raise InputError(
            f'Write the scores as yours, then theirs, like 98-104*, not "{text}". '
            "A star marks the dealer."
        )
    mine, theirs = bool(found[1] or found[3]), bool(found[4] or found[6])
    if mine and theirs:
        raise InputError(f'A star marks the dealer, so only one score in "{text}" may have one.')
    return (int(found[2]), int(found[5])), mine if mine or theirs else None


def start_at(scores: Scores, rules: Rules) -> Start | None:
    """Read text like "112-118*", or a pair of pone's score and the dealer's."""
    if scores is None:
        return None
    check_rules(rules)
    if isinstance(scores, str):
        (first, second), first_deals = parse_scores(scores)
        if first_deals is None and first != second:
            raise InputError(
                f'Put a star on the dealer\'s score in "{scores}", like "{first}-{second}*".'
            )
        scores = (second, first) if first_deals else (first, second)
    if np.ndim(scores) != 1 or len(scores) != 2:
        raise InputError(
            f"scores is like \"112-118*\", or is pone's score and the dealer's, not {scores!r}."
        )
    pone = whole_number("Pone's score", scores[0], 0, rules.target - 1)
    return Start(pone, whole_number("The dealer's score", scores[1], 0, rules.target - 1))
