"""A match whose games begin with both players on 108 or more. It is no benchmark by itself."""

from itertools import product

import numpy as np

from crib_agents import evaluate, load_player
from manual import percent

_SCORES = range(108, 121)


def late_games(a: object, b: object, games: int, seed: int) -> tuple[int, str]:
    """Share about so many games among the scores. Return how many, and how often `a` won."""
    a, b = load_player(a), load_player(b)  # Once, and not for each score.
    starts = list(product(_SCORES, _SCORES))
    matches = [
        evaluate(
            a, b, max(games // len(starts), 4), seed * len(starts) + at, scores=start, adjust=False
        )
        for at, start in enumerate(starts)
    ]
    # The matches are of one size, and independent. So their spread bounds the noise of their mean.
    rates = np.array([match.win_rate for match in matches])
    half = 1.96 * rates.std(ddof=1) / np.sqrt(len(rates))
    won = percent(rates.mean(), (rates.mean() - half, rates.mean() + half))
    return sum(match.games for match in matches), won
