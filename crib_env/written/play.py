"""The words of a written play: cards, gos, names and scores."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from crib_env.cards import parse_cards
from crib_env.errors import InputError
from crib_env.order_of_play import GO
from crib_env.written.calls import Call, read_call
from crib_env.written.game import at_line
from crib_env.written.lines import Entry
from crib_env.written.sides import Sides

_COMBINATION = (
    r"(?:double )?pair(?: royal)?|(?:three|four|[34]) of a kind|trips"
    r"|run(?: of (?:[3-7]|three|four|five))?|last(?: card)?"
)
_COUNT = r"(?:1[1-9]|2\d|3[01]|fifteen|thirty[- ]one)"
_POINTS = r"(?:\d\d?|one|two|three|four|five|six|eight|twelve)\b(?![♣♦♥♠♧♢♡♤]| of )"
# A score outside brackets. Where the cards have suits, a number alone cannot be one of them.
_CALL = (
    rf"(?:1|one) for (?:the )?(?:go|last(?: card)?)|go (?:for )?(?:1|one)\b"
    rf"|(?:{_COUNT}|{_COMBINATION})(?: for |-){_POINTS}"
    rf"|(?:fifteen|thirty[- ]one) (?=[a-z]){_POINTS}"
    rf"|(?:for |\+|pegs? |scores? ){_POINTS}|\d\d? ?(?:pts?|points?)|(?:{_COMBINATION})(?: 1)?"
)
_SUITED_CALL = rf"(?:{_COUNT}|{_COMBINATION}) {_POINTS}|{_CALL}|{_COUNT}"
_BARE_CALL = rf"{_CALL}|1[1-9]|2[01]|3[01]|fifteen|thirty[- ]one"
_BETWEEN = r"[\s,;|/.>→!\"“”-]+|(?:then|and|an?(?= (?:pair|run))|plays?|leads?|says?)\b"
_CARD = r"[^\s,;|/.>→!\"“”=()\[\]+-]+(?: of \w+| (?:club|diamond|heart|spade)s?\b)?"
_BRACKETS = r"[(\[](?P<inside>[^()\[\]]*)[)\]]"
_HAS_SUIT = re.compile(r"(?<![a-z])(?:10|[2-9ATJQK])[CDHS♣♦♥♠♧♢♡♤](?![a-z])", re.I)


@dataclass(frozen=True)
class Word:
    """A card or a go, with the side and the scores that were written beside it."""

    line: int
    word: str
    side: str = ""
    call: Call | None = None


def read_play(entries: Sequence[Entry], sides: Sides) -> list[Word]:
    """Read the lines of one deal's play."""
    whole = " ".join(entry.value for entry in entries)
    # "A" and "Jack" are cards, unless the play names a side that cannot be one.
    names = re.findall(sides.pattern(), re.sub(_BRACKETS, "", whole), re.I)
    has_names = any(not _are_cards(name) for name in names)
    call = _SUITED_CALL if _HAS_SUIT.search(whole) else _BARE_CALL
    pieces = re.compile(
        rf"{_BRACKETS}|(?P<call>{call})(?!\w)|(?P<go>go\b)|(?:{_BETWEEN})"
        rf"|= ?(?P<count>\d\d?)\b|(?P<side>{sides.pattern()})(?P<colon> ?:)?"
        rf"|(?P<cards>{_CARD})|(?P<other>.)",
        re.I,
    )
    words: list[Word] = []
    for entry in entries:
        with at_line(entry.line):
            side = ""
            for piece in pieces.finditer(entry.value):
                scorer, inside = _without_side((piece["inside"] or "").strip(), sides)
                if piece["side"] and (piece["colon"] or (has_names and not side)):
                    side = piece["side"]
                elif score := piece["call"] or piece["count"] or _score_in(inside):
                    _add_score(words, score, scorer or side)
                    side = ""
                elif found := list(_words_in(piece, inside)):
                    words += [Word(entry.line, word, scorer or side) for word in found]
                    side = ""
            if len(words) > 40:
                raise InputError("the play has only eight cards, and this has many more.")
    return words


def _are_cards(text: str) -> bool:
    with suppress(InputError):
        return bool(parse_cards(text, need_suits=False))
    return False


def _without_side(inside: str, sides: Sides) -> tuple[str, str]:
    """Split the name from what is in brackets: "Bob pegs 2", "1 for Bob", "Ann says go"."""
    name = sides.pattern()
    # "A pair" and "his nob" name no side.
    before = rf"(?P<side>{name})(?! (?:pair|run|double|k?nob)):? (?:says? )?(?P<rest>.+)"
    after = rf"(?P<rest>.+) (?:for|to) (?P<side>{name})"
    found = re.fullmatch(before, inside, re.I) or re.fullmatch(after, inside, re.I)
    return (found["side"], found["rest"]) if found else ("", inside)


def _score_in(inside: str) -> str:
    is_play = inside.lower() == GO or (re.search(r"[^\d\s,-]", inside) and _are_cards(inside))
    return "" if is_play else inside


def _words_in(piece: re.Match[str], inside: str) -> Iterator[str]:
    text = piece["go"] or inside or piece["side"] or piece["cards"] or ""
    if piece["other"]:
        raise InputError(f'"{piece["other"]}" has no partner or no meaning here.')
    if text.lower() == GO:
        yield GO
    elif re.fullmatch(r"2\d", text):
        raise InputError(
            f'"{text}" may be a count or two cards. Write ({text}), or {text[0]} {text[1]}.'
        )
    elif "?" in text:
        raise InputError("a card of the play must be known. End the play before it.")
    else:
        yield from parse_cards(text, need_suits=False)


def _add_score(words: list[Word], text: str, scorer: str) -> None:
    """Give a score to the last card, with any that it has already. Only its player can score."""
    places = [place for place, word in enumerate(words) if word.word != GO]
    if not places:
        raise InputError(f'the score "{text[:40]}" comes before any card.')
    card = words[places[-1]]
    if words[-1].word == GO and text in ("1", "+1"):
        text = "go 1"
    joined = f"{card.call.text}, {text}" if card.call else text
    words[places[-1]] = replace(card, side=scorer or card.side, call=read_call(joined))
