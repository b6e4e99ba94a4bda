"""Two players take turns in a batch of games."""

import traceback
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from threading import Event
from typing import Any

import numpy as np

from crib_agents.players.base import Player
from crib_agents.players.external.isolated import BotTraceback
from crib_env.engine.batch import Batch
from crib_env.engine.kernel import kernel
from crib_env.engine.play import forced_action, make_move
from crib_env.engine.rows import NONE, Array, GameRow
from crib_env.errors import InputError


class PlayerFailed(InputError):
    def __init__(self, message: str, seat: int) -> None:
        super().__init__(message)
        self.seat = seat

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.seat)


@contextmanager
def own_errors(wanted: bool) -> Iterator[None]:
    """Raise a player's failure as its own error, with its traceback, if that is `wanted`."""
    try:
        yield
    except PlayerFailed as failure:
        if not (wanted and failure.__cause__):
            raise
        raise failure.__cause__ from failure.__cause__.__cause__


def take_turns(
    batch: Batch, players: tuple[Player, Player], stop: Event
) -> Iterator[tuple[int, Array, Array]]:
    """Play every game out. Yield the seat, the games and the moves before they are made."""
    moved = True
    while moved:
        moved = False
        for seat, player in enumerate(players):
            if stop.is_set():
                raise CancelledError
            if len(index := batch.waiting_for(seat)):
                # Neighbours share their cards, and ids are random. A user's bot may keep state.
                if player.has_memory or player.slow:
                    index = index[batch.games["id"][index].argsort()]
                with blamed(player, seat):
                    moves, moved = player.moves(batch.views(index)), True
                yield seat, index, moves
                _move(batch.games, index, moves)


@contextmanager
def forgetting(batch: Batch, players: tuple[Player, Player]) -> Iterator[None]:
    """Make the players forget these games however they end: the next match has the same ids."""
    try:
        yield
    finally:
        ids = np.sort(batch.games["id"])
        for seat, player in enumerate(players):
            with blamed(player, seat):
                player.forget((ids + np.uint64(seat)).tolist())


@contextmanager
def blamed(player: Player, seat: int) -> Iterator[None]:
    """Treat any error inside as this player's failure."""
    try:
        yield
    except InputError as error:
        message = "\n".join([str(error), *getattr(error, "__notes__", ())])
        raise PlayerFailed(message, seat) from error
    except (Exception, SystemExit) as error:
        if isinstance(error.__cause__, BotTraceback):
            trace = str(error.__cause__)
        else:
            trace = "".join(traceback.format_exception(error, limit=-2)).rstrip()
        raise PlayerFailed(f"{player.name} crashed.\n{trace}", seat) from error


@kernel
def _move(games: Array, index: Array, moves: Array) -> None:
    for i, place in enumerate(index):
        advance(games[place], moves[i])


@kernel
def advance(game: GameRow, move: int) -> None:
    """Make a move, and the forced ones after it."""
    while move != NONE:
        make_move(game, move)
        move = forced_action(game)
