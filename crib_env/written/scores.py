"""Written scores: the board, and the counts of the show."""

import re
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from crib_env.cards import SUITS
from crib_env.errors import InputError
from crib_env.order_of_play import UNKNOWN
from crib_env.scoring import Item, rank_items, score_hand
from crib_env.written.calls import Call, read_call
from crib_env.written.deals import Section
from crib_env.written.game import LineError, at_line
from crib_env.written.lines import Entry
from crib_env.written.sides import Sides

PONE_HAND, DEALER_HAND, CRIB = range(3)
_NO_HAND_COUNTS = (19, 25, 26, 27)
_SCORE = re.compile(r"(?<!\w)(\*?)(\d{1,3})(?!\w)(\*?)")


class Board(NamedTuple):
    """What a line says of the scores. Each part may be missing."""

    scores: tuple[int, int] | None
    dealer: int | None  # The seat whose score has a star.
    winner: int | None
    is_named: bool = True  # Whether more than their order says whose the scores are.


class Written(NamedTuple):
    line: int
    call: Call


def read_board(entry: Entry, sides: Sides, dealer: int | None = None) -> Board:
    """Read "98-104", "Ann 98, Bob 104*" or "Bob wins 121 to 110"."""
    # A name may hold a number, so the names are taken out first.
    text = re.sub(r"(?i)\ba (?=(?:double )?skunk)", "", entry.value)
    names = re.findall(sides.pattern(), text, re.I)
    seats = [sides.seat(name, dealer) for name in names]
    rest = re.sub(sides.pattern(), " ", text, flags=re.I)
    numbers = _SCORE.findall(rest)
    has_won = entry.kind == "winner" or re.search(r"(?i)\b(?:wins?|won|beats?)\b", rest)
    winner = seats[0] if has_won and seats else None
    if winner is not None and len(numbers) < 2:
        return Board(None, None, winner)
    known = (
        r"(?i)\b(?:to|and|all|at|now|so far|wins?|won|beats?|double|skunk(?:ed)?|points|pts|vs?)\b"
    )
    if len(numbers) == 1 and re.search(r"(?i)\ball\b", rest):
        numbers *= 2
    strange = re.search(r"[^\W\d]+", re.sub(known, "", rest))
    if len(numbers) != 2 or strange:
        first, second = sides.names
        cause = f'"{strange[0][:40]}" is not one of the sides. ' if strange else ""
        raise InputError(
            f'{cause}Write the scores like "scores: {first} 98, {second} 104", '
            "or put # before a comment."
        )
    points = [int(number) for _, number, _ in numbers]
    if winner is not None:
        first_seat = winner if points[0] >= points[1] else 1 - winner
    elif len(set(seats)) == 2:
        first_seat = seats[0]
    elif seats or not (sides.ordered or points[0] == points[1]):
        first, second = sides.names
        raise InputError(
            f'it is not clear whose score is first. Write "{first} {points[0]}, {second} '
            f'{points[1]}", or the other way round.'
        )
    else:
        first_seat = 0
    stars = [first_seat ^ at for at, (before, _, after) in enumerate(numbers) if before or after]
    if len(stars) > 1:
        raise InputError("a star marks the dealer, so only one score may have one.")
    scores = points[first_seat], points[1 - first_seat]
    return Board(scores, next(iter(stars), None), winner, bool(seats))


def written_counts(
    section: Section, sides: Sides, dealer: int, muggins: Sequence[int]
) -> dict[int, Written]:
    """Return the counts that a deal gives, by their place in the show."""
    counts: dict[int, Written] = {}
    for entry in section.all("hand count", "crib count", "show", "claims"):
        with at_line(entry.line):
            for place, call in _counts_in(entry, sides, dealer, muggins):
                if place in counts and counts[place].call.text != call.text:
                    raise InputError(f"line {counts[place].line} gives this count already.")
                counts[place] = Written(entry.line, call)
    return counts


def written_pegging(section: Section, sides: Sides, dealer: int) -> dict[int, Written]:
    """Return, by seat, what a deal says was pegged in all."""
    totals: dict[int, Written] = {}
    for entry in section.all("pegged"):
        with at_line(entry.line):
            if (seat := sides.seat(entry.side, dealer)) in totals:
                raise InputError(
                    f"line {totals[seat].line} gives this side's pegging already. "
                    'Write the score of one card beside it, like "7H (15-2)".'
                )
            if entry.call:
                totals[seat] = Written(entry.line, entry.call)
    return totals


def _counts_in(
    entry: Entry, sides: Sides, dealer: int, muggins: Sequence[int]
) -> Iterator[tuple[int, Call]]:
    def hand_of(side: str) -> int:
        return DEALER_HAND if sides.seat(side, dealer) == dealer else PONE_HAND

    if entry.call:
        yield CRIB if entry.kind == "crib count" else hand_of(entry.side), entry.call
        return
    # "a" before "pair" is no side.
    owner = rf"(?:(?:{sides.pattern()})(?:'s)? ?)?\b(?:crib|box)\b|{sides.pattern()}(?! [a-z]{{3}})"
    owner += rf"|{sides.pattern()}(?:'s)? hand"
    _, *parts = pieces = re.split(rf"(?i)((?:{owner})(?:'s)?(?: hand)?)", entry.value)
    if parts and not pieces[0].strip():
        for name, score in zip(parts[::2], parts[1::2], strict=True):
            is_crib = re.search(r"(?i)\b(?:crib|box)$", name)
            place = CRIB if is_crib else hand_of(re.sub(r"(?i)(?:'s)?(?: hand)?$", "", name))
            yield place, read_call(score.strip(" :=,;."))
        return
    counters = (1 - dealer, dealer, dealer)
    is_claim = entry.kind == "claims" and muggins
    places = [place for place in range(3) if not is_claim or counters[place] in muggins]
    for at, number in enumerate(re.findall(r"[^\s,;/]+", entry.value)):
        if not (number.isdecimal() and len(number) < 3):
            raise InputError(f'a count is a number of points, like 8, not "{number[:40]}".')
        if at == len(places):
            raise LineError(entry.line, f"{number} is one too many.")
        yield places[at], read_call(number)


class Count(NamedTuple):
    """What some cards count, as far as they are known."""

    items: tuple[Item, ...]  # Those that are certain.
    totals: frozenset[int]  # Each that unknown suits or cards allow.

    @property
    def least(self) -> int:
        return sum(item.points for item in self.items)


def count_cards(cards: tuple[str, ...], starter: str, crib: bool) -> Count:
    if UNKNOWN in cards:
        items = tuple(rank_items([card for card in (*cards, starter) if card != UNKNOWN]))
        least = sum(item.points for item in items)
        return Count(items, frozenset(range(least, 30)).difference(_NO_HAND_COUNTS))
    by_rank = sum(item.points for item in rank_items((*cards, starter)))
    totals = frozenset(by_rank + points for _, points in with_each_suit(cards, starter, crib))
    return Count(score_hand(cards, starter, crib).items, totals)


def with_each_suit(
    cards: Sequence[str], starter: str, crib: bool = False
) -> Iterator[tuple[tuple[str, ...], int]]:
    """Yield each way to give suits to four cards and the starter, with its flush and nobs."""
    choices = ([card] if card[1:] else [card + s for s in SUITS] for card in (*cards, starter))
    for five in product(*choices):
        if len(set(five)) == 5:
            flush = 0
            if five[0][1] == five[1][1] == five[2][1] == five[3][1]:
                flush = 5 if five[4][1] == five[0][1] else 0 if crib else 4
            yield five, flush + (f"J{five[4][1]}" in five[:4])
