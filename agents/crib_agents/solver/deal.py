"""How often each pair of hands is dealt."""

from typing import NamedTuple

import numpy as np

from crib_agents.solver.hands import hands_of, orderings, ways
from crib_agents.solver.tree import DEALER, PONE, Tree
from crib_env.engine.rows import Array


class Deal(NamedTuple):
    """How often each pair of hands is held: `weights` of each × the ways to draw both / `total`."""

    weights: Array  # float64[seat, hands]
    total: float


def deal_of(tree: Tree, shares: Array | None = None) -> Deal:
    """Return a fair deal, or one by `shares`, float[seat, hands]: how often each hand is kept."""
    span = len(tree.ranks)
    hands, deck = hands_of(4, span), np.full(span, 4)
    weights = np.tile(orderings(span), (2, 1))
    if shares is not None:
        alone = ways(deck, hands, hands_of(0, span), np.ones(1))
        weights = shares / alone
    weights = weights / weights.mean(axis=1, keepdims=True)
    return Deal(weights, float(weights[PONE] @ ways(deck, hands, hands, weights[DEALER])))
