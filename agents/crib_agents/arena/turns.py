"""Two players take turns in a batch of games."""

import traceback
from collections import deque
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from threading import Event
from typing import Any

import numpy as np

from crib_agents.players.base import Player
from crib_agents.players.baselines import Baseline, baseline_move
from crib_agents.players.external.isolated import BotTraceback
from crib_env.engine.batch import Batch
from crib_env.engine.kernel import kernel
from crib_env.engine.play import forced_action, make_move, skip_play
from crib_env.engine.rows import NONE, OVER, PLAY_RANK, VIEW, Array, GameRow
from crib_env.engine.views import write_view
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


def play_out(batch: Batch, players: tuple[Player, Player], stop: Event) -> None:
    """Play every game to its end."""
    bots = tuple(player.number for player in players if isinstance(player, Baseline))
    if len(bots) == 2 and not batch.stacked:
        _play_baselines(batch.games, bots, np.zeros(1, VIEW), np.empty(PLAY_RANK))
    else:
        with forgetting(batch, players):
            deque(take_turns(batch, players, stop), maxlen=0)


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
                advance_all(batch.games, index, moves)
                batch.restack()


@contextmanager
def forgetting(batch: Batch, players: tuple[Player, Player]) -> Iterator[None]:
    """Make the players forget these games however they end: the next match has the same ids."""
    try:
        yield
    finally:
        for seat, player in enumerate(players):
            if type(player).forget is not Player.forget:  # Listing the ids would slow a rollout.
                with blamed(player, seat):
                    player.forget((np.sort(batch.games["id"]) + np.uint64(seat)).tolist())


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
def advance_all(games: Array, index: Array, moves: Array) -> None:
    for i, place in enumerate(index):
        advance(games[place], moves[i])


@kernel
def advance(game: GameRow, move: int) -> None:
    """Make a move, and the forced ones after it."""
    while move != NONE:
        make_move(game, move)
        skip_play(game)
        move = forced_action(game)


@kernel
def _play_baselines(games: Array, bots: tuple[int, ...], views: Array, values: Array) -> None:
    """Play each game to its end: the same games as the batched loop, in a third less time.

    `views`, VIEW[1], and `values`, float64[15], are room to work in.
    """
    view = views[0]
    for game in games:
        while game.phase != OVER:
            write_view(game, game.turn, view)
            advance(game, baseline_move(bots[game.turn], view, values))
