"""Choosing among scored options, by the seed of the view alone."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from crib_env.engine.chance import fold_in, uniform
from crib_env.engine.kernel import allocating_kernel
from crib_env.engine.rows import SEED_BITS, Array
from crib_env.errors import check_choice


@allocating_kernel
def choose(views: Array, values: Array, masks: Array, temperature: float) -> Array:
    """int64[n]: the best legal column of `values`, or above zero temperature a softmax sample."""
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


def choice_probabilities(values: Array, masks: Array, temperature: float) -> Array:
    """float64[n, columns]: how often `choose` takes each column."""
    values = np.where(masks, values.astype(np.float64), -np.inf)
    if not temperature:
        return np.asarray(np.eye(values.shape[1])[values.argmax(axis=1)])
    odds = np.exp((values - values.max(axis=1, keepdims=True)) / temperature)
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def with_seed_bits(views: Array, bits: int = SEED_BITS) -> Array:
    """By default, with only the bits that a `View` has, so a player moves alike however asked.

    The baselines and version 1 models are frozen, and go on reading all 64.
    """
    if bits == 64:
        return views
    views = views.copy()
    views["seed"] &= np.uint64(2**64 - 2 ** (64 - bits))
    return views


def read_seed_bits(architecture: Mapping[str, Any]) -> int:
    check_choice("seed_bits", architecture.get("seed_bits"), (SEED_BITS, 64))
    return int(architecture["seed_bits"])
