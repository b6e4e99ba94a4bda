"""Cards as a line lists them: some may be unknown, and their score may follow."""

import re
from collections.abc import Sequence
from contextlib import suppress

from crib_env.cards import RANKS, parse_cards
from crib_env.errors import InputError
from crib_env.order_of_play import UNKNOWN
from crib_env.written.calls import Call, read_call
from crib_env.written.plain_text import plain

SOME_CARDS = re.compile(r"(?<![\w/:.-])(?:(?:10|[2-9ATJQK])[CDHS♣♦♥♠]?(?:[ ,]+|$)){2}", re.I)
_SCORE_AFTER = re.compile(r"\s*(?:[(\[](?P<inside>.*)[)\]]|(?:=|->|:|\bfor\b)(?P<after>.+))$", re.I)
_NOT_KNOWN = re.compile(
    r"unknown|unseen|not (?:known|seen|shown)|hidden|n/a|(?:don't|didn't) \w+|forgot\w*|[-?]?", re.I
)


def cards_and_score(value: str) -> tuple[tuple[str, ...], Call | None]:
    """Read cards that may have their score after them: "5 5 J K (12)"."""
    with suppress(InputError):
        if SOME_CARDS.match(inside := value.strip("()[] ")):
            return _cards(inside), None
    if (score := _SCORE_AFTER.search(value)) and score.start():
        return _cards(value[: score.start()]), read_call(score["inside"] or score["after"] or "")
    return _cards(value), None


def _cards(text: str) -> tuple[str, ...]:
    if _NOT_KNOWN.fullmatch(text := text.strip(" .()")):
        return ()
    # "??" is one card, unless it stands alone.
    text, unknown = re.subn(r"(?<![^\s,?-])(?:\?\??(?=[\s,]|$)|\?|[xX]{2}\b)", " ", text)
    known = parse_cards(re.sub(r"(?i)\b(?:and|the)\b|[&+;/|]", " ", text), need_suits=False)
    return (*known, *(UNKNOWN,) * unknown)


def holds_a_hand(text: str, least: int = 4) -> bool:
    if re.fullmatch(r"\W*\d\d?\W*", text):  # 24 is a count, and not a two and a four.
        return False
    try:
        cards, _ = cards_and_score(plain(text.partition("#")[0]).lstrip(": "))
    except InputError:
        return False
    # Letters alone, such as "Jack" or "Tat", are a name.
    return len(cards) >= least and bool(re.search(r"[\d\s,]", text.strip()))


def in_order(cards: Sequence[str]) -> tuple[str, ...]:
    """Sort cards by rank and then suit, with the unknown ones last."""
    return tuple(sorted(cards, key=lambda card: ((RANKS + UNKNOWN).index(card[0]), card)))
