"""Opponents between `greedy` and the champion. Each is the champion, blind to small differences."""

from functools import cache

import numpy as np

from crib_agents.players.blueprint.board import NET, WORTH, Payoffs
from crib_agents.players.blueprint.player import BlueprintPlayer
from crib_agents.players.blueprint.strategy import blueprint_rates
from crib_agents.players.sampling import choice_probabilities
from crib_agents.players.shipped import coach
from crib_env.engine.rows import Array

# Each level's blur. A move that gives up this much is made 1/e as often as the best one.
LEVELS = {"novice": 0.036, "regular": 0.028, "expert": 0.012}

_POINT_WORTH = 0.004  # So that a game that is all but decided is not played at random.
_WIDEST_GAP = 6.0  # Points. A discard further than this from the best is not considered.


class Level(BlueprintPlayer):
    """The champion, with its values blurred.

    A move's rate falls with the fourth power of its cost: slips are common, blunders rare.
    """

    def __init__(self, blur: float) -> None:
        super().__init__(coach().contents)
        self._blur = blur

    def payoffs(self, stinkhole: bool, scoring: str | None = None) -> Payoffs:
        return coach().payoffs(stinkhole, scoring)

    def _discard_rates(self, views: Array) -> Array:
        values = self.discard_values(views, _WIDEST_GAP)
        return self._blurred(values, values[..., WORTH] > -np.inf)

    def _play_rates(self, views: Array) -> Array:
        rates, priors = blueprint_rates(views, self.blueprint, self.settings.floor)
        rows = np.count_nonzero(priors, axis=1) > 1
        if self.searches and rows.any():
            values = self.play_values(views.compress(rows), self.settings.least_weight)
            rates[rows] = self._blurred(values, priors[rows] > 0)
        return rates

    def _blurred(self, values: Array, is_open: Array) -> Array:
        worths = np.where(is_open, values[..., WORTH] + _POINT_WORTH * values[..., NET], -np.inf)
        costs = worths.max(axis=1, keepdims=True) - worths
        return choice_probabilities(-((costs / self._blur) ** 4), is_open, 1.0)


@cache
def level_player(name: str) -> Level:
    return Level(LEVELS[name])
