"""A game as its cards and moves, which replay through the engine."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from crib_env.errors import IllegalMove, InputError, whole_number
from crib_env.game import Game
from crib_env.moves import cards_moved
from crib_env.rules import Rules
from crib_env.view import View


class RecordedMove(NamedTuple):
    seat: int
    view: View  # What that seat knew as it chose.
    move: str
    action: int | None  # The move's number. A claim has none.


@dataclass(frozen=True, kw_only=True)
class Record:
    """A game, as its cards and its moves.

    A move is two cards, one card or a claim, as text. With no `stack`, the seed deals.
    """

    names: tuple[str, str] = ("A", "B")
    rules: Rules = Rules()
    dealer: int = 0  # The seat that dealt first.
    cut: bool = False  # Whether the first dealer won a cut.
    muggins: tuple[int, ...] = ()
    seed: int | None = None
    number: int = 0
    salt: str = ""
    seal: str = ""  # `sealed(salt, seed)`, as it was shown before the first card.
    stack: tuple[str, ...] = ()
    moves: tuple[str, ...] = ()
    scores: tuple[int, int] = (0, 0)  # Before the first deal.
    hinted: tuple[int, ...] = ()  # The places of the moves that were made after a hint.

    def begin(self) -> Game:
        """Return the game before its first move."""
        dealer = None if self.cut and not self.stack else self.dealer
        return Game(
            self.seed, self.number, self.rules, dealer, self.scores, self.stack, self.muggins
        )

    def replay(self, game: Game) -> Iterator[str]:
        """Take a game from `begin` through the moves, yielding each just before it is made."""
        for move in self.moves:
            yield move
            apply_move(game, move)

    def turns(self) -> Iterator[RecordedMove]:
        """Yield each move, with who made it and what they knew."""
        game = self.begin()
        for move in self.replay(game):
            view = game.view(game.turn)
            action = None if view.phase == "show" else view.action(move)
            yield RecordedMove(game.turn, view, move, action)

    def game(self, moves: int | None = None) -> Game:
        """Return the game after its first `moves` moves; by default, at its end."""
        game = self.begin()
        made = None if moves is None else whole_number("moves", moves, 0, len(self.moves))
        for move in self.moves[:made]:
            apply_move(game, move)
        return game

    def with_choices(self, choices: Iterable[int]) -> "Record":
        """Return the record with its moves, from the engine's numbers for the unforced ones."""
        game, moves = self.begin(), []
        waiting = iter(choices)
        while game.phase != "over":
            view, actions = game.view(game.turn), game.legal_actions()
            choice = actions[0] if len(actions) == 1 else next(waiting)
            move = " ".join(cards_moved(view, choice))
            apply_move(game, move)
            moves.append(move)
        return replace(self, moves=tuple(moves))


def apply_move(game: Game, move: str) -> None:
    if game.phase == "discard":
        game.discard(move)
    elif game.phase != "show":
        game.play(move)
    elif (claim := move.strip()).isdecimal() and len(claim) < 3:
        game.claim(int(claim))
    else:
        raise IllegalMove(f'A claim is a number of points, like 8, not "{move}".')


def sealed(salt: str, seed: int) -> str:
    return hashlib.sha256(f"{salt}:{seed}".encode()).hexdigest()


def check_deals(record: Record) -> None:
    """Raise unless the seed matches its seal, and the cut and every deal follow from it."""
    if record.seed is None:
        raise InputError("The record has no seed.")
    if record.seal and (record.number or sealed(record.salt, record.seed) != record.seal):
        raise InputError("The seed is not the one whose hash was shown.")
    game, seeded, deal = record.begin(), replace(record, stack=()).begin(), 0
    if game.dealer != seeded.dealer:
        raise InputError("The cut for deal does not follow from the seed.")

    def compare() -> None:
        if any(game.view(seat) != seeded.view(seat) for seat in (0, 1)):
            raise InputError(f"Deal {deal} does not follow from the seed.")

    for move in record.replay(game):
        deal += game.phase == "discard" and game.turn != game.dealer
        compare()
        apply_move(seeded, move)
    compare()
