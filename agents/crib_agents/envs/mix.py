"""Several opponents, who share out the games of a batch."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from crib_agents.players.base import Player

Seating = Sequence[tuple[Player, int]]  # Each opponent, and how many of the games it plays.


@dataclass(frozen=True)
class OpponentMix:
    """Players and their weights. The `unseated` weight is for a learner that plays both seats."""

    weights: Sequence[tuple[Player, float]]
    unseated: float = 0.0
    seed: int = 0

    def seating(self, games: int) -> Seating:
        """Share the games out by weight, rounding by `seed`, so a small share is sometimes met."""
        ends = np.cumsum([*(weight for _, weight in self.weights), self.unseated])
        ends = games * (ends / ends[-1]) + np.random.default_rng(self.seed).uniform(0, 0.999)
        counts = np.diff(ends[:-1].astype(int), prepend=0).tolist()
        seated = zip(self.weights, counts, strict=True)
        return [(player, count) for (player, _), count in seated if count]
