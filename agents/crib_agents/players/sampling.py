"""Choosing among scored options, by the seed of the view alone."""

import numpy as np

from crib_env.engine.chance import fold_in, uniform
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.rows import Array


@allocating_kernel
def choose(views: Array, values: Array, masks: Array, temperature: float) -> Array:
    """Return int64[n]: each row's best legal column, or with a temperature a softmax sample."""
    choices = np.empty(len(views), np.int64)
    for i, view in enumerate(views):
        best, most = -1, -np.inf
        for column in range(masks.shape[1]):
            if masks[i, column]:
                value = float(values[i, column])
                if temperature:  # The Gumbel-max trick.
                    value -= temperature * np.log(-np.log(uniform(fold_in(view.seed, column))))
                if value > most or best < 0:
                    best, most = column, value
        choices[i] = best
    return choices


@allocating_kernel
def choice_probabilities(values: Array, masks: Array, temperature: float) -> Array:
    """Return float64[n, columns]: how often `choose` takes each column."""
    probabilities = np.zeros(masks.shape)
    for i in range(len(masks)):
        best, total = _best(values, masks, i), 0.0
        if not temperature:
            probabilities[i, best] = 1
            continue
        for column in range(masks.shape[1]):
            if masks[i, column]:
                gap = np.float64(values[i, column]) - values[i, best]
                probabilities[i, column] = np.exp(gap / temperature)
                total += probabilities[i, column]
        for column in range(masks.shape[1]):
            probabilities[i, column] *= 1 / total
    return probabilities


@kernel
def can_choose(values: Array, masks: Array) -> bool:
    """Tell whether every row's best legal value is finite, and no legal one is NaN."""
    sound = True
    for i in range(len(masks)):
        sound &= np.isfinite(values[i, _best(values, masks, i)])
        for column in range(masks.shape[1]):
            sound &= not (masks[i, column] and np.isnan(values[i, column]))
    return sound


@kernel
def _best(values: Array, masks: Array, row: int) -> int:
    best = -1
    for column in range(masks.shape[1]):
        if masks[row, column] and (best < 0 or values[row, column] > values[row, best]):
            best = column
    return best
