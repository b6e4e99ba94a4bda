"""Look-up tables for scoring."""

from itertools import combinations, combinations_with_replacement
from math import comb

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from crib_env.cards import JACK
from crib_env.engine.rows import Array

# int64[4, 13]. Four sorted ranks are numbered by adding up PLACE[i, rank i].
PLACE = np.array([[comb(rank + i, i + 1) for rank in range(13)] for i in range(4)])


def _multisets(size: int) -> Array:
    """Return every sorted choice of ranks, int64[n, size]."""
    return np.array(list(combinations_with_replacement(range(13), size)))


def _numbered(ranks: Array) -> Array:
    """Return the row number, int64[n], of each four ranks of int64[n, 4]."""
    return np.asarray(PLACE[np.arange(4), np.sort(ranks)].sum(axis=1))


def _points(ranks: Array) -> Array:
    """Return the fifteens, pairs and runs, int64[n], of int64[n, cards], without compiling."""
    cards = ranks.shape[1]
    subsets = np.arange(1 << cards) >> np.arange(cards)[:, None] & 1
    fifteens = (np.minimum(ranks + 1, 10) @ subsets == 15).sum(axis=1)
    held, runs = (ranks[:, :, None] == np.arange(13)).sum(axis=1), np.zeros(len(ranks), np.int64)
    for length in range(3, cards + 1):  # A longer run replaces a shorter.
        ways = sliding_window_view(held, length, axis=1).prod(axis=2).sum(axis=1)
        runs = np.where(ways, length * ways, runs)
    return np.asarray(2 * fifteens + (held * (held - 1)).sum(axis=1) + runs)


def _tables() -> tuple[Array, Array]:
    fours, fives = _multisets(4), _multisets(5)
    alone = np.zeros(len(fours), np.int8)
    alone[_numbered(fours)] = _points(fours)
    with_starter = np.zeros((len(fours), 13), np.int8)
    points = _points(fives)
    for starter in range(5):
        with_starter[_numbered(np.delete(fives, starter, axis=1)), fives[:, starter]] = points
    return alone, with_starter


def _mean_cribs() -> Array:
    rest = _multisets(3)
    # How many earlier cards of the three have the same rank.
    repeats = np.tril(rest[:, :, None] == rest[:, None, :], -1).sum(axis=2)
    means = np.zeros((13, 13))
    for a, b in _multisets(2):
        left = np.maximum(4 - (rest == a) - (rest == b) - repeats, 0)
        ways = left.prod(axis=1) // (repeats + 1).prod(axis=1)
        crib = np.column_stack([np.tile((a, b), (len(rest), 1)), rest[:, :2]])
        total = ways @ RANK_POINTS[_numbered(crib), rest[:, 2]]
        means[a, b] = means[b, a] = total / comb(50, 3) + (a, b).count(JACK) / 4
    return means


def _count_options() -> Array:
    counts = np.arange(32)[:, None] + np.minimum(np.arange(1, 14), 10)
    return np.asarray(2 * np.isin(counts, (15, 31)) @ 16 ** np.arange(13))


def _run_options() -> Array:
    options = np.zeros(1 << 13, np.int64)
    for low, high in combinations(range(13), 2):
        for missing in range(low, high + 1) if high - low > 1 else ():
            options[(2 << high) - (1 << low) - (1 << missing)] |= 15 << 4 * missing
    return options


# These two have four bits for each rank. int64[32], by count: 2 for a rank that makes 15 or 31.
COUNT_OPTIONS = _count_options()
# int64[8192], by a set of ranks, one bit each: 15 for a rank that makes them a run.
RUN_OPTIONS = _run_options()
# Fifteens, pairs and runs of four ranks: int8[1820] alone, and int8[1820, 13] with each starter.
POINTS_ALONE, RANK_POINTS = _tables()
# int64[1820]: the sum over all 52 starters, as if the hand took none of them from the deck.
DECK_POINTS = 4 * RANK_POINTS.sum(axis=1, dtype=np.int64)
# float64[13, 13]: a discard's crib with three uniform cards; no flushes, a quarter for each jack.
MEAN_CRIB = _mean_cribs()
