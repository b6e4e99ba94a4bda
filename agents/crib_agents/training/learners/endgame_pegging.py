"""Fitting the endgame's table of pegging to what the discard's network leaves unexplained."""

from typing import NamedTuple

import numpy as np

from crib_agents.players.network import Network
from crib_agents.training.learners.endgame_discards import Discards
from crib_env.engine.rows import Array

_RIDGE = 20.0  # It keeps a hand that was seldom tried near what the network says.
_LUCK = 0.8  # The share of a hand's mean error that is put down to the deal, and left out.
_SWEEPS = 4


class Tried(NamedTuple):
    """All that the fit needs of m hands, each with k tries."""

    places: Array  # int32[m, k, 3]: in the table
    logits: Array  # float32[m, k]: the network's
    chances: Array  # float32[m, k]: that each try led to

    @classmethod
    def of(cls, discards: Discards, network: Network) -> "Tried":
        outputs = network(discards.inputs[:, :-1].reshape(-1, discards.inputs.shape[2]))
        logits = outputs[:, 0] + outputs[np.arange(len(outputs)), 1 + discards.shortfalls.ravel()]
        return cls(discards.places, logits.reshape(discards.chances.shape), discards.chances)


def fit_pegging(table: Array, blocks: list[Tried]) -> Array:
    """Return a better table, by ridge regression on one of its three parts at a time."""
    table = table.copy()
    for part in [0, 1, 2] * _SWEEPS:
        pulls, weights = np.zeros((2, len(table)))
        for places, logits, chances in blocks:
            stated = 1 / (1 + np.exp(-logits - table[places].sum(axis=2)))
            errors, slopes = chances - stated, stated * (1 - stated)
            errors -= _LUCK * errors.mean(axis=1, keepdims=True)
            at = places[..., part].ravel()
            pulls += np.bincount(at, (slopes * errors).ravel(), len(table))
            weights += np.bincount(at, (slopes**2).ravel(), len(table))
        table += (weights > 0) * (pulls - _RIDGE * table) / (weights + _RIDGE)
    return table
