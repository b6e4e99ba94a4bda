"""A move's value is what can be computed of it, plus a remainder that a network has learned."""

from typing import NamedTuple

import numpy as np

from crib_agents.players.sampling import choose
from crib_env.engine.rows import Array

CHANCE, POINTS = range(2)  # The last axis of every array of values.


class ActionValues(NamedTuple):
    """The values of each view's options, which are the 15 discards or the 13 ranks."""

    inputs: Array  # float32: what the network read
    legal: Array  # int8[n, options]; if a card wins on the spot, only such cards
    computed: Array  # float64[n, options, 2]
    stakes: Array  # float64[n]: the chance that a point is worth, and the remainder's unit
    values: Array  # float64[n, options, 2]
    point_worth: float

    def units(self) -> Array:
        """Return the units of the network's chance and points, float64[n, 2]: the stake, and 1."""
        return np.column_stack([self.stakes, np.ones(len(self.stakes))])

    def utilities(self) -> Array:
        """Return what a player maximises, on the scale of points, float64[n, options]."""
        worth = self.values[..., CHANCE] + self.point_worth * self.values[..., POINTS]
        return np.asarray(worth / (self.stakes[:, None] + self.point_worth))

    def choose(self, views: Array, temperature: float = 0.0) -> Array:
        """Return each view's best option, int64[n], or a sample at a `temperature` in points."""
        return choose(views, self.utilities(), self.legal, temperature)
