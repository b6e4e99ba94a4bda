"""The search's chances are too high, since its opponent ignores the board and a real one does not.

Advice takes the excess off. Play never uses this, and the order of the cards stays as it was.
"""

import numpy as np

from crib_env.engine.rows import Array

# The excess in log-odds, by what the leader needs, in the champion's own games on seed 900.
# `benchmarks/calibration.py` prints what is left of it.
NEEDS = 8, 20, 32, 60
_EXCESS = 0.65, 0.13, 0.05, 0.03


def without_optimism(views: Array, chances: Array) -> Array:
    """Return the `chances`, float64[n, k], of VIEW[n] less the excess. A sure result stays sure.

    An opponent with one card has no choice left, so there the enumeration stands as it is.
    """
    their_cards = 4 - views["plays"].astype(int) + np.bitwise_count(views["mine"])
    needs = views["target"] - np.maximum(views["my_score"], views["opp_score"])
    factors = np.exp(np.interp(needs, NEEDS, _EXCESS) * (their_cards > 1))[:, None]
    return np.asarray(chances / (chances + factors * (1 - chances)))
