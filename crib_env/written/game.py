"""A game as it was written down. A card may be a bare rank, or "?" if it is not known."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple

from crib_env.errors import InputError
from crib_env.events import Event
from crib_env.record import Record
from crib_env.scoring import Item
from crib_env.view import View


class LineError(InputError):
    """A line of a record that is ambiguous or impossible."""

    def __init__(self, line: int, cause: str) -> None:
        super().__init__(f"Line {line}: {cause}")
        self.line, self.cause = line, cause


@contextmanager
def at_line(line: int) -> Iterator[None]:
    """Give this line's number to a refusal that has none."""
    try:
        yield
    except LineError:
        raise
    except InputError as error:
        raise LineError(line, str(error)) from None


class Line(NamedTuple):
    """How one line of the text was read."""

    number: int  # From 1.
    kind: str  # Such as "keeps" or "play"; "note" if it is no part of the game, or "unread".
    meaning: str
    problem: str | None = None  # Why the record is refused here.


@dataclass(frozen=True)
class DealCards:
    """All that is known of a deal. Pairs are by seat."""

    number: int
    line: int
    dealer: int
    kept: tuple[tuple[str, ...], ...]
    discards: tuple[tuple[str, ...], ...]
    starter: str | None
    play: tuple[str, ...]
    claims: tuple[int, ...]  # Under muggins.


@dataclass(frozen=True)
class Turn:
    """A move by a seat whose six cards are known."""

    place: int  # Among all the game's moves, from 0.
    deal: int
    seat: int
    view: View  # Its cards are as they were written, so they may lack their suits.
    move: str
    events: int  # How many of the game's events come before it.
    suit_points: int = 0  # For a flush and nobs, where only a written score shows them.
    showing: tuple[str, ...] = ()  # For a claim: the cards, and what they count.
    due: int = 0


class Happening(NamedTuple):
    """An event, with the scores after it. The kind "scores" moves a peg to a written score."""

    event: Event
    deal: int
    scores: tuple[int, int]
    claim: int | None = None


@dataclass(frozen=True)
class Finding:
    """Something written that the rules do not bear out.

    The kind "count" is the running count of the play, "result" is a last score that the cards do
    not reach, and "over" is play after the game's end.
    """

    kind: Literal[
        "count", "play", "pegged", "heels", "hand", "crib", "scores", "result", "winner", "over"
    ]
    line: int
    deal: int
    seat: int = 0
    written: str = ""
    due: tuple[int, ...] = ()  # What the rules give: one number, or for the scores two.
    cards: tuple[str, ...] = ()
    items: tuple[Item, ...] = ()


class Assumption(NamedTuple):
    """Something that the text leaves open in a deal."""

    kind: Literal[
        "no suits", "suit points", "unknown count", "unknown cards", "no play", "other order"
    ]
    deal: int
    seat: int = 0
    points: int = 0


@dataclass(frozen=True, kw_only=True)
class WrittenGame:
    """What `read_game` gives: a game as far as its text goes. Player A is seat 0."""

    terms: Record  # The names, the rules, the first dealer and scores, and the seed. No moves.
    scores: tuple[int, int]  # Where the text ends.
    winner: int | None  # None if it stops part-way.
    findings: tuple[Finding, ...]  # Miscounts, in order.
    assumptions: tuple[Assumption, ...]
    deals: tuple[DealCards, ...]
    turns: tuple[Turn, ...]
    moves: tuple[str, ...]  # Both sides', as far as they are written.
    happenings: tuple[Happening, ...]
    hinted: tuple[int, ...]  # The places of the moves that were made after a hint.
    stops_in_deal: bool  # Whether the text ends before its last deal does.
    scores_checked: int  # How many written scores were compared with the rules.
    date: str = ""  # As it was written.
    lines: tuple[Line, ...] = ()  # All but blank lines and comments.

    @property
    def names(self) -> tuple[str, str]:
        return self.terms.names

    @property
    def known_seats(self) -> tuple[int, ...]:
        """The seats that have moves to review."""
        return tuple(sorted({turn.seat for turn in self.turns}))
