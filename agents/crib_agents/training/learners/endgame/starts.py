"""The scores at which the endgame learner's deals begin. Pone comes first in every pair."""

import numpy as np

from crib_agents.training.learners.endgame.deals import DEAL, deal_rest
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.chance import stream_keys
from crib_env.engine.rows import END_OF_DEAL, Array
from crib_env.rules import Rules

ALIKE = 4  # Deals at each drawn score. Each score costs `their_keeps` a row of all hands.
_STINKHOLE_SHARE = 0.2


def start_weights(board: Array, most: int, level_to: int = 14) -> Array:
    """Return float64[pone's need - 1, the dealer's - 1], for needs up to `most`.

    It favours open games, and small needs. Those up to `level_to` are favoured equally.
    """
    needs, chances = np.arange(1, most + 1), board[0, 1 : most + 1, 1 : most + 1].T
    larger = np.maximum.outer(needs, needs)
    return np.asarray((0.1 + np.sqrt(chances * (1 - chances))) / np.maximum(larger, level_to) ** 2)


def draw_needs(weights: Array, size: int, rng: np.random.Generator) -> Array:
    """Draw int64[size, 2] by some `start_weights`."""
    needs, shares = np.argwhere(np.ones(weights.shape)) + 1, weights.ravel()
    return rng.choice(needs, size, p=shares / shares.sum())


def own_deals(weights: Array, size: int, rng: np.random.Generator) -> Array:
    """Return DEAL[size] with no cards yet, in which the learner has both seats."""
    deals, scores = np.zeros(size, DEAL), -(-size // ALIKE)
    drawn = np.arange(size) // ALIKE
    deals["needs"], deals["learns"] = draw_needs(weights, scores, rng)[drawn], True
    deals["stinkhole"] = (rng.random(scores) < _STINKHOLE_SHARE)[drawn]
    return deals


def dealt(deals: Array, rng: np.random.Generator) -> Array:
    deals["key"] = rng.integers(2**63, size=len(deals))
    deal_rest(deals)
    return deals


def start_deals(needs: Array, rules: Rules, seed: int, numbers: Array) -> Batch:
    """Begin a deal in the engine at each of `needs`, int64[n, 2]. Seat 0 is pone."""
    batch = Batch(len(needs), rules, END_OF_DEAL)
    batch.start(np.arange(len(needs)), stream_keys(seed, "training"), numbers, Opening(dealer=1))
    batch.games["scores"] = rules.target - needs
    return batch
