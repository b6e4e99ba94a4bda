"""Which seat a record means by a letter, a name, or a word such as "me"."""

import re
from collections.abc import Sequence

from crib_env.errors import InputError, did_you_mean
from crib_env.written.lines import Entry
from crib_env.written.plain_text import plain

ROLES = ("pone", "dealer")
CARD_KINDS = ("keeps", "discards", "dealt")

_SAME = {
    "a": ("player a", "player 1", "p1"),
    "b": ("player b", "player 2", "p2"),
    "me": ("i", "my", "mine", "myself", "we", "us", "our"),
    "you": ("your", "yours"),
    "opponent": (
        "opp",
        "they",
        "them",
        "their",
        "he",
        "him",
        "his",
        "she",
        "her",
        "the opponent",
        "hers",
        "theirs",
    ),
    "pone": ("non-dealer", "nondealer", "non dealer"),
}
_USUAL = {word: usual for usual, words in _SAME.items() for word in words}
_LETTERS = ("a", "b")
_WRITER = ("me", "you")


def label_of(side: str) -> str:
    label = plain(side).casefold().strip('" ')
    return _USUAL.get(label, label)


class Sides:
    """The two names, from the lines that give them, or else from the lines that use them."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        names: list[str | None] = [None, None]
        for entry in entries:
            if entry.kind in _LETTERS:
                names[_LETTERS.index(entry.kind)] = entry.value
            elif entry.kind == "players" and len(pair := split_names(entry.value)) == 2:
                names = [name or given for name, given in zip(names, pair, strict=True)]
        self._labels = [None if name is None else label_of(name) for name in names]
        lettered = {label_of(entry.side) for entry in entries if entry.kind in CARD_KINDS}
        free = [seat for seat in (0, 1) if names[seat] is None and _LETTERS[seat] not in lettered]
        used = [entry.side for entry in entries if entry.side]
        writers = [side for writer in _WRITER for side in used if label_of(side) == writer]
        # Whether anything but the order of the lines says who is first, as in "98-104".
        self.ordered = len(free) < 2 or bool(writers) or not any(map(self._is_new, used))
        for side in (*writers, *used):
            if free and self._is_new(side):
                seat = free.pop(0)
                self._labels[seat] = label = label_of(side)
                names[seat] = label.title() if label in _SAME else side
        first, second = (
            letter.upper() if name is None else name
            for name, letter in zip(names, _LETTERS, strict=True)
        )
        self.names = first, second

    def _is_new(self, side: str) -> bool:
        label = label_of(side)
        return label not in (*_LETTERS, *ROLES) and not self._named(label)

    def _named(self, label: str) -> list[int]:
        """Return the seats that have this name, or else have it as a first or last name."""
        whole = [seat for seat in (0, 1) if self._labels[seat] == label]
        return whole or [seat for seat in (0, 1) if label in (self._labels[seat] or "").split()]

    def seat(self, side: str, dealer: int | None = None) -> int:
        label, (first, second) = label_of(side), self.names
        if label in _LETTERS and self.ordered:
            return _LETTERS.index(label)
        if len(seats := self._named(label)) == 1:
            return seats[0]
        if seats:
            raise InputError(f'"{side[:40]}" could be either side. Write A or B.')
        if label in ROLES and dealer is not None:
            return dealer if label == "dealer" else 1 - dealer
        writers = [seat for seat in (0, 1) if self._labels[seat] in _WRITER]
        if len(writers) == 1 and label in (*_WRITER, "opponent"):
            return writers[0] if label in _WRITER else 1 - writers[0]
        guess = did_you_mean(label, [name.lower() for name in self.names])
        raise InputError(
            f'"{side[:40]}" is not one of the sides, which are {first} and {second}.'
            + (guess or ' Name them at the top, like "A: Ann" and "B: Bob".')
        )

    def pattern(self) -> str:
        """Return a regular expression for each way of naming a side."""
        labels = [label for label in self._labels if label and any(map(str.isalpha, label))]
        words = {*labels, *(word for label in labels for word in label.split() if word.isalpha())}
        words |= {*_SAME, *_USUAL, *ROLES}
        longest_first = sorted(words, key=lambda word: (-len(word), word))
        return rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?![\w♣♦♥♠♧♢♡♤])"


def split_names(text: str) -> list[str]:
    parts = re.split(r"(?i) (?:vs?\.?|versus|against|and|&|-) |[,/;]", text)
    return [part.strip() for part in parts if part.strip()]
