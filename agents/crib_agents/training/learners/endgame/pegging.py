"""Fitting the endgame's table of pegging to what the discard's network leaves unexplained.

An entry of the table is tried too seldom to stand alone. So the fit is a ridge regression in which
hands share what they have in common, and an entry changes smoothly with the points needed.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import cache, reduce
from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from crib_agents.parallel.executor import cores
from crib_agents.players.endgame.pegging import LAST_HOLES, PEGGING_SHAPE, POINTS
from crib_agents.players.network import Network
from crib_agents.players.sparse_network import layers_of
from crib_agents.solver.hands import hands_of
from crib_agents.training.learners.endgame.deals import Table
from crib_agents.training.learners.endgame.discards import make_discards
from crib_agents.training.learners.endgame.starts import dealt, own_deals, start_weights
from crib_env.engine.rows import Array

_TRIES = 8
_BLOCK = 4_096  # Deals that a thread plays at once.
_LUCK = 0.8  # The share of a hand's mean error that is put down to the deal, and left out.

# These were chosen by the error on deals that were held out.
_NOISE = 0.05  # The variance of a try's chance, once that luck is out.
_VARIANCES = {
    4: 0.003,
    3: 0.0015,
    2: 0.0003,
    0: 0.003,
}  # Of log-odds that so many ranks share.
_SMOOTHNESS = 1.3  # Needs whose logs differ by this have log-odds that correlate by 1/e.
_COMPONENTS = 96


def count_tries(
    network: Network, pegging: Array, table: Table, deals: int, rng: np.random.Generator
) -> Array:
    """Try the discards of so many deals in the last holes, on every core. See `sums_of`."""
    layers, weights = layers_of(network.layers), start_weights(table.board, LAST_HOLES)
    weights[POINTS - 1 :, POINTS - 1 :] /= 4  # All these scores share their entries.

    def block(size: int, rng: np.random.Generator) -> tuple[Array, Array, Array]:
        made = dealt(own_deals(weights, size, rng), rng)
        tried = make_discards(made, layers, pegging, table, _TRIES, rng)
        outputs = network(tried.inputs[:, :-1].reshape(-1, tried.inputs.shape[2]))
        logits = outputs[:, 0] + outputs[np.arange(len(outputs)), 1 + tried.shortfalls.ravel()]
        return tried.places, logits.reshape(tried.places.shape), tried.chances

    sizes = np.diff([*range(0, deals, _BLOCK), deals])
    with ThreadPoolExecutor(cores()) as threads:
        blocks = threads.map(block, sizes, rng.spawn(len(sizes)))
        return sums_of(pegging, *map(np.concatenate, zip(*blocks, strict=True)))


def sums_of(pegging: Array, places: Array, logits: Array, chances: Array) -> Array:
    """Sum up m hands of k tries, each [m, k], by their `places` in the table.

    `logits` are the network's, and `chances` what the tries led to. The result is
    float32[2, *PEGGING_SHAPE]: the log-odds that each entry's tries call for, times their weight,
    and that weight. The sums of several rounds add up.
    """
    entries = pegging.take(places)
    stated = 1 / (1 + np.exp(-logits - entries))
    errors, slopes = chances - stated, stated * (1 - stated)
    errors -= _LUCK * errors.mean(axis=1, keepdims=True)
    weights = slopes**2 * (1 - _LUCK / places.shape[1])
    sums = [
        np.bincount(places.ravel(), each.ravel(), pegging.size)
        for each in (weights * entries + slopes * errors, weights)
    ]
    return np.array(sums, np.float32).reshape(2, *PEGGING_SHAPE)


def fit_pegging(start: Array, sums: Array) -> Array:
    """Return the table that fits the `sums_of` some tries. Where they say little, it is `start`."""
    totals, weights = sums
    changes = list(map(_regress, totals - weights * start, weights))
    return np.asarray(start + np.reshape(changes, PEGGING_SHAPE), np.float32)


def _regress(errors: Array, weights: Array) -> Array:
    """Return the change to one role's table, from its weighted errors, by conjugate gradients."""
    hands, points = _shared_ranks(), _smooth_basis()
    errors, weights = (each.reshape(len(each), -1) / _NOISE for each in (errors, weights))

    def table(factors: Array) -> Array:
        return np.asarray(hands @ factors.reshape(-1, _COMPONENTS) @ points.T)

    def factors(table: Array) -> Array:
        return np.asarray(hands.T @ (table @ points)).ravel()

    diagonal = 1 + (hands.power(2).T @ (weights @ points**2)).ravel()
    normal = LinearOperator((len(diagonal),) * 2, lambda x: x + factors(weights * table(x)))
    return table(cg(normal, factors(errors), rtol=1e-3, M=sparse.diags_array(1 / diagonal))[0])


@cache
def _shared_ranks() -> sparse.csr_array:
    """Return [hand, set of ranks]: the set's prior spread, where the hand holds those ranks."""
    columns = dict[tuple[int, ...], int]()
    entries = [
        (variance**0.5, row, columns.setdefault(ranks, len(columns)))
        for row, hand in enumerate(hands_of(4, 13).tolist())
        for size, variance in _VARIANCES.items()
        for ranks in dict.fromkeys(combinations(hand, size))
    ]
    spreads, *places = zip(*entries, strict=True)
    return sparse.csr_array((spreads, places))


@cache
def _smooth_basis() -> Array:
    """Return the main components of the prior over one hand's entries, [entry, component]."""
    logs = np.log(1 + np.arange(POINTS + 1))
    alike = np.exp(-np.abs(logs[:, None] - logs) / _SMOOTHNESS)
    needs, shortfalls = alike[1:, 1:], alike[:-1, :-1]
    variances, components = np.linalg.eigh(reduce(np.kron, (needs, needs, shortfalls)))
    return np.asarray(components[:, -_COMPONENTS:] * np.sqrt(variances[-_COMPONENTS:]))
