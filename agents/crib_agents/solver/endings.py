"""The last cards of the play, in which nobody has a choice. The engine plays them out."""

import numpy as np

from crib_agents.solver.simd import LANES
from crib_env.engine.batch import Batch
from crib_env.engine.kernel import kernel
from crib_env.engine.play import forced_action, make_move
from crib_env.engine.points import peg_options, pegs
from crib_env.engine.rows import END_OF_PLAY, OVER, PEG, PLAY_CARD, Array, GameRow
from crib_env.engine.sets import lowest, pips, size
from crib_env.rules import Rules

NO_CARD = 13  # The index of an empty hand.


@kernel
def ending_key(pile: int, count: int) -> int:
    """Return a key that is equal for leaves whose last cards score alike.

    Of the pile, only a pair at its end matters, or cards that two more could make into a run.
    """
    live, ranks, highest = 1, 0, 0
    while _laid(pile, live) == _laid(pile, 0):
        live += 1
    for age in range(8):
        rank = _laid(pile, age)
        if rank == 0 or ranks >> rank & 1:
            break
        ranks, highest = ranks | 1 << rank, max(highest, rank)
        if highest - lowest(ranks) < size(ranks) + 2:
            live = max(live, age + 1)
    return int((pile & (1 << 4 * live) - 1) << 5 | count)


@kernel
def _laid(pile: int, age: int) -> int:
    """Return the rank + 1 of the card that was laid so many before the last, or 0."""
    return pile >> 4 * age & 15


def ending_points(keys: Array, rank_of: Array) -> Array:
    """Return my net points after each key, int8[n, whether I played last, their card, my card]."""
    points = np.zeros((len(keys), 2, NO_CARD + 1, LANES), np.int8)
    _fill(keys, rank_of, Batch(1, Rules(), END_OF_PLAY).games, points)
    return points


@kernel
def _fill(keys: Array, rank_of: Array, games: Array, points: Array) -> None:
    for row, key in enumerate(keys):
        for own in range(NO_CARD + 1):
            for other in range(NO_CARD + 1):
                # Any suits will do that differ.
                held = 2 << 4 * rank_of[own] if own < len(rank_of) else 0
                theirs = 4 << 4 * rank_of[other] if other < len(rank_of) else 0
                net = _play_out(games[0], key >> 5, key & 31, held, theirs)
                points[row, 1, other, own], points[row, 0, own, other] = net, -net


@kernel
def _play_out(game: GameRow, pile: int, count: int, held: int, theirs: int) -> int:
    """Play the last cards, and return their net points for the seat that laid the pile's top."""
    rank = (pile & 15) - 1
    game.pile, game.count, game.plays, game.played_by = pile >> 4, count - pips(rank), 1, 0
    game.hand[0], game.hand[1] = held | 1 << 4 * rank, theirs
    game.scores[0], game.scores[1], game.phase, game.turn = 0, 0, PEG, 0
    counted, move = pegs(peg_options(game.pile, game.count), rank), PLAY_CARD + 4 * rank
    while game.phase != OVER:
        make_move(game, move)
        move = forced_action(game)
    return int(game.scores[0] - game.scores[1] - counted)
