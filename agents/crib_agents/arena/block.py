"""A block of paired games: the unit of work of every match."""

from typing import NamedTuple

import numpy as np

from crib_agents.players.base import Player
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.kernel import kernel
from crib_env.engine.play import forced_action, make_move
from crib_env.engine.rows import CRIB, NONE, PONE_HAND, Array, GameRow
from crib_env.rules import Rules

# Fixed, because a network's last bits, and so a near tie, can change with the size of its batch.
BLOCK_PAIRS = 1024

ROLES = ("pone", "dealer")
PHASES = ("pegging", "hand", "crib")
_PEGGING, _HAND, _CRIB = range(3)


class Block(NamedTuple):
    """Player A sits in seat 0."""

    scores: Array  # int64[pairs, first dealer, seat]
    points: Array  # int64[seat, role, phase, 2]: the points, and how many times it was played out


def play_block(players: tuple[Player, Player], keys: Array, numbers: Array, rules: Rules) -> Block:
    """Play each of the games `numbers`, int64[pairs], twice: each player gets both sides."""
    batch = paired_batch(keys, numbers, rules)
    pegged = np.zeros((len(batch.games), 2), np.int64)
    points = np.zeros((2, len(ROLES), len(PHASES), 2), np.int64)
    moved = True
    while moved:
        moved = False
        for seat, player in enumerate(players):
            if len(index := batch.waiting_for(seat)):
                _move(batch.games, index, player.moves(batch.views(index)), pegged, points)
                moved = True
    return Block(batch.games["scores"].astype(np.int64).reshape(-1, 2, 2), points)


def paired_batch(keys: Array, numbers: Array, rules: Rules) -> Batch:
    """Rows 2i and 2i + 1 have the same deals, with seat 0 and with seat 1 dealing first."""
    batch = Batch(2 * len(numbers), rules)
    for dealer in (0, 1):
        batch.start(np.arange(dealer, len(batch.games), 2), keys, numbers, Opening(dealer))
    return batch


@kernel
def _move(games: Array, index: Array, moves: Array, pegged: Array, points: Array) -> None:
    for i, place in enumerate(index):
        game, move = games[place], moves[i]
        while move != NONE:
            dealer = game.dealer
            make_move(game, move)
            for entry in range(game.log_size):
                if game.log_kind[entry] < PONE_HAND:
                    pegged[place, game.log_seat[entry]] += game.log_points[entry]
                else:
                    _count_show(game, entry, dealer, pegged[place], points)
            move = forced_action(game)


@kernel
def _count_show(game: GameRow, entry: int, dealer: int, pegged: Array, points: Array) -> None:
    """Pegging is only counted here, once it is whole: a game may end in the middle of it."""
    kind, seat = game.log_kind[entry], game.log_seat[entry]
    if kind == PONE_HAND:
        for pegger in range(2):
            points[pegger, int(pegger == dealer), _PEGGING, 0] += pegged[pegger]
            points[pegger, int(pegger == dealer), _PEGGING, 1] += 1
            pegged[pegger] = 0
    phase = _CRIB if kind == CRIB else _HAND
    points[seat, int(seat == dealer), phase, 0] += game.log_points[entry]
    points[seat, int(seat == dealer), phase, 1] += 1
