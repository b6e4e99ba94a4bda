"""What a crib may count, given one seat's two cards and what opponents really throw."""

import numpy as np

from crib_agents.players.blueprint.beliefs import EVERY_HAND, ways_to_hold
from crib_agents.solver.hands import hands_of
from crib_env.cards import JACK
from crib_env.engine.kernel import kernel
from crib_env.engine.rows import Array
from crib_env.engine.sets import (
    card_suit,
    lowest_rank,
    of_suit,
    size,
    without_lowest,
)
from crib_env.engine.tables import PLACE, RANK_POINTS

THROWS = 91  # Pairs of ranks.
COUNTS = 36  # Room for any count, with a flush and nobs added as if they could go with any.
_JACKS = (hands_of(2, 13) == JACK).sum(axis=1)


def _crib_points() -> Array:
    """Return the points by rank of every crib, int8[throw, starter's rank, the other throw]."""
    pairs = hands_of(2, 13)
    fours = np.concatenate(np.broadcast_arrays(pairs[:, None], pairs[None]), axis=2)
    rows = PLACE[np.arange(4), np.sort(fours)].sum(axis=2)
    return np.ascontiguousarray(RANK_POINTS[rows].swapaxes(1, 2))


_CRIB_POINTS = _crib_points()


@kernel
def throw_number(two: int) -> int:
    return int(PLACE[0, lowest_rank(two)] + PLACE[1, lowest_rank(without_lowest(two))])


@kernel
def their_throws(unseen: int, readiness: Array, shares: Array) -> None:
    """Fill float64[91] with how likely each throw is. `readiness` is a row of `Habits.throws`."""
    total = 0.0
    for throw in range(THROWS):
        shares[throw] = readiness[throw] * ways_to_hold(EVERY_HAND[2, throw], unseen)
        total += shares[throw]
    for throw in range(THROWS):
        shares[throw] /= total


@kernel
def crib_by_ranks(thrown: int, starter_rank: int, shares: Array, spread: Array) -> None:
    """Fill `spread`, float64[COUNTS], with each count's chance, ignoring the suits of `thrown`."""
    spread[:] = 0
    points = _CRIB_POINTS[throw_number(thrown), starter_rank]
    for throw in range(THROWS):
        if points[throw] >= COUNTS:  # Five 5s, which no deck has, would count 40.
            continue
        spread[points[throw]] += shares[throw]
        if _JACKS[throw] and starter_rank != JACK:
            nobs = shares[throw] * _JACKS[throw] / 4
            spread[points[throw]] -= nobs
            spread[points[throw] + 1] += nobs


@kernel
def add_crib(thrown: int, starter: int, unseen: int, by_ranks: Array, spread: Array) -> None:
    """Add `by_ranks` to `spread`, both float64[COUNTS], with the flush and nobs of `thrown`."""
    suit, flush = card_suit(starter), 0.0
    nobs = thrown >> 4 * JACK + suit & 1
    if of_suit(thrown, suit) == thrown:
        alike, cards = size(of_suit(unseen, suit)), size(unseen)
        flush = alike * (alike - 1) / (cards * (cards - 1))
    for points in range(COUNTS - 6):
        spread[points + nobs] += by_ranks[points] * (1 - flush)
    for points in range(COUNTS - 6) if flush else range(0):
        spread[points + nobs + 5] += by_ranks[points] * flush
