"""A block of paired games: the unit of work of every match."""

import traceback
from concurrent.futures import CancelledError
from dataclasses import dataclass
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from crib_agents.arena.luck import add_luck
from crib_agents.players.base import Player
from crib_agents.players.baselines import Baseline, baseline_move, is_heuristic
from crib_agents.players.shipped import shipped_player
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.chance import Stream, stream_keys
from crib_env.engine.kernel import kernel
from crib_env.engine.play import forced_action, make_move
from crib_env.engine.rows import NONE, OVER, PLAY_RANK, VIEW, Array, GameRow
from crib_env.engine.views import write_view
from crib_env.errors import InputError, whole_number
from crib_env.rules import Rules, check_rules


@dataclass(frozen=True)
class Conditions:
    seed: int = 0
    rules: Rules = Rules()
    stream: Stream = "evaluation"
    adjust: bool = False
    keep_moves: bool = False

    def __post_init__(self) -> None:
        check_rules(self.rules)
        object.__setattr__(self, "seed", whole_number("seed", self.seed))


class Block(NamedTuple):
    """Player A sits in seat 0."""

    numbers: range  # Of the pairs.
    scores: Array  # int64[pairs, first dealer, seat]
    points: Array  # int64: the sum of the games' totals
    luck: Array | None = None  # float64[pairs]: how far chance raised A's win rate
    moves: list[list[int]] | None = None  # By game, each move that was not forced.

    def wins(self) -> Array:
        """int64[pairs]: how many games of each pair A won."""
        return np.asarray((self.scores[..., 0] > self.scores[..., 1]).sum(axis=1))

    def samples(self) -> Array:
        """float64[pairs]: each pair's win rate, less its luck if that was measured."""
        return self.wins() / 2 - (0 if self.luck is None else self.luck)

    def swapped(self) -> "Block":
        """The scores and points from B's side."""
        return Block(self.numbers, self.scores[:, ::-1, ::-1], self.points[::-1])


class PlayerFailed(InputError):
    def __init__(self, message: str, seat: int) -> None:
        super().__init__(message)
        self.seat = seat

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (str(self), self.seat)


def play_block(
    players: tuple[Player, Player], conditions: Conditions, numbers: range, stop: Event
) -> Block:
    """Play each of the games `numbers` twice: each player gets both sides."""
    batch = _paired_batch(conditions, np.array(numbers))
    games = batch.games
    luck = np.zeros(len(games))
    made: list[list[int]] | None = [[] for _ in games] if conditions.keep_moves else None
    # By its version, so that a new champion changes no adjusted result.
    board = shipped_player("champion-v1").board.before_deal if conditions.adjust else None
    bots = tuple(player.number for player in players if isinstance(player, Baseline))
    if len(bots) == 2 and board is None and made is None:
        _play_baselines(games, bots, np.zeros(1, VIEW), np.empty(PLAY_RANK))
        return Block(numbers, _paired_scores(games), _totals(games))
    moved = True
    while moved:
        moved = False
        for seat, player in enumerate(players):
            if stop.is_set():
                raise CancelledError
            if len(index := batch.waiting_for(seat)):
                moves, moved = _ask(player, seat, batch.views(index)), True
                if board is not None:
                    add_luck(games, index, moves, board, is_heuristic(players[1 - seat]), luck)
                if made is not None:
                    for place, move in zip(index.tolist(), moves.tolist(), strict=True):
                        made[place].append(move)
                _move(games, index, moves)
    pair_luck = luck.reshape(-1, 2).mean(axis=1) if conditions.adjust else None
    return Block(numbers, _paired_scores(games), _totals(games), pair_luck, made)


def _paired_scores(games: Array) -> Array:
    return games["scores"].astype(np.int64).reshape(-1, 2, 2)


def _totals(games: Array) -> Array:
    return np.asarray(games["totals"].sum(axis=0, dtype=np.int64))


def _ask(player: Player, seat: int, views: Array) -> Array:
    try:
        return player.moves(views)
    except InputError as error:
        message = "\n".join([str(error), *getattr(error, "__notes__", ())])
        raise PlayerFailed(message, seat) from error
    except (Exception, SystemExit) as error:
        trace = "".join(traceback.format_exception(error, limit=-2)).rstrip()
        raise PlayerFailed(f"{player.name} crashed.\n{trace}", seat) from error


def _paired_batch(conditions: Conditions, numbers: Array) -> Batch:
    """Rows 2i and 2i + 1 have the same deals, with seat 0 and with seat 1 dealing first."""
    batch = Batch(2 * len(numbers), conditions.rules)
    keys = stream_keys(conditions.seed, conditions.stream)
    for dealer in (0, 1):
        batch.start(np.arange(dealer, len(batch.games), 2), keys, numbers, Opening(dealer))
    return batch


@kernel
def _move(games: Array, index: Array, moves: Array) -> None:
    for i, place in enumerate(index):
        _advance(games[place], moves[i])


@kernel
def _play_baselines(games: Array, bots: tuple[int, ...], views: Array, values: Array) -> None:
    """Play each game to its end: the same games as the batched loop, in a third less time.

    `views`, VIEW[1], and `values`, float64[15], are room to work in.
    """
    view = views[0]
    for game in games:
        while game.phase != OVER:
            write_view(game, game.turn, view)
            _advance(game, baseline_move(bots[game.turn], view, values))


@kernel
def _advance(game: GameRow, move: int) -> None:
    """Make a move, and the forced ones after it."""
    while move != NONE:
        make_move(game, move)
        move = forced_action(game)
