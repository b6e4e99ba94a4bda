"""The games in a history as records: the table's own, and those that were played elsewhere."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from crib_agents.table.game import PERSON, Saved
from crib_agents.table.history import Damaged, History, Pasted
from crib_env.errors import InputError
from crib_env.record import sealed
from crib_env.record_text import write_record
from crib_env.written.compare import Difference, first_difference, same_game
from crib_env.written.game import WrittenGame
from crib_env.written.reading import read_game

_IN_A_ROW = 4  # Moves. One pair of unrelated games in hundreds has so many in common.
_MOVES_IN_A_DEAL = 10


class Original(NamedTuple):
    """The table's own game that a record is of, and the first way in which the record differs."""

    number: int
    difference: Difference | None


class Records:
    def __init__(self, history: History) -> None:
        self._history = history

    def text(self, number: int) -> str:
        """Return a game's record. It shows every card, so a game in progress has none."""
        if pasted := self._history.pasted(number):
            return pasted.text
        if not (table_game := self._history.load(number)).over:
            raise InputError("That has to wait until the game is over.")
        return write_record(replace(table_game.record(), hinted=self._history.hinted(number)))

    def game(self, number: int) -> tuple[WrittenGame, int]:
        """Return a game that can be reviewed, and the person's seat in it."""
        pasted, text = self._history.pasted(number), self.text(number)
        try:
            return read_game(text), pasted.seat if pasted else PERSON
        except InputError:
            raise self._history.mark_damaged(number) from None

    def original_of(self, copy: WrittenGame) -> Original | None:
        """Find the game that a record is of. Only finished ones are tried, or cards would leak."""
        found = []
        for entry in self._history.entries():
            saved = entry.saved
            if isinstance(saved, Saved) and entry.summary.over and _is_like(saved, copy):
                with suppress(Damaged):
                    if same_game(game := self.game(entry.number)[0], copy):
                        found.append(Original(entry.number, first_difference(game, copy)))
        # Swapping seats twice deals the same cards again, so there may be several.
        return min(found, key=lambda each: each.difference is not None, default=None)

    def keep(self, text: str, seat: int | None) -> int:
        """Add a game to the history, unless it is there already, and return its number."""
        game = read_game(text)
        if original := self.original_of(game):
            if original.difference:
                raise InputError(altered_sentence(original))
            return original.number
        if seat is None:
            seat = min(game.known_seats, default=PERSON)
        if seat not in game.known_seats:
            raise InputError(f"No deal gives all six cards of {game.names[seat]}, to review.")
        pasted = Pasted.of(text, game, seat)
        return self._history.keep_pasted(pasted, self._pasted_before(game))

    def _pasted_before(self, game: WrittenGame) -> int | None:
        for entry in self._history.entries():
            if entry.elsewhere and sorted(entry.summary.scores) == sorted(game.scores):
                with suppress(Damaged):
                    if not first_difference(self.game(entry.number)[0], game):
                        return entry.number
        return None


def altered_sentence(original: Original) -> str:
    return f"This record of game {original.number} has been altered. {original.difference}"


def _is_like(saved: Saved, copy: WrittenGame) -> bool:
    """Tell quickly whether a game is worth comparing, since a history may hold thousands."""
    terms = copy.terms
    return (
        terms.seed == saved.seed
        or terms.salt == saved.salt
        or terms.seal == sealed(saved.salt, saved.seed)
        or len(saved.moves) < _MOVES_IN_A_DEAL
        or not _stretches(saved.moves).isdisjoint(_stretches(copy.moves))
    )


def _stretches(moves: Sequence[str]) -> set[tuple[frozenset[str], ...]]:
    cards = [frozenset(move.split()) for move in moves]
    return {tuple(cards[at : at + _IN_A_ROW]) for at in range(len(cards) - _IN_A_ROW + 1)}
