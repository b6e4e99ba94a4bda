"""Opponents between `greedy` and the champion. Each is a champion, blind to small differences."""

from copy import copy
from typing import Self

import numpy as np

from crib_agents.players.base import Player
from crib_agents.players.blueprint.board import NET, WORTH
from crib_agents.players.blueprint.player import BlueprintPlayer, drawn_moves, rates_by_phase
from crib_agents.players.blueprint.strategy import blueprint_rates
from crib_agents.players.sampling import choice_probabilities
from crib_env.engine.rows import Array

# Each level's blur. A move that gives up this much is made 1/e as often as the best one.
LEVELS = {"novice": 0.036, "regular": 0.028, "expert": 0.012}
LEVEL_VERSIONS = "v3", "v4"  # Of the champions that levels are made of, the newest last.

_POINT_WORTH = 0.004  # So that a game that is all but decided is not played at random.
_WIDEST_GAP = 6.0  # Points. A discard further than this from the best is not considered.


class Level(Player):
    """A champion, with its values blurred.

    A move's rate falls with the fourth power of its cost: slips are common, blunders rare.
    """

    needs_whole_deal = slow = True

    def __init__(self, champion: BlueprintPlayer, blur: float) -> None:
        self.name, self._champion, self._blur = "level", champion, blur

    def without_search(self) -> Self:
        twin = copy(self)
        twin.slow = False
        return twin

    def moves(self, views: Array) -> Array:
        return drawn_moves(views, self.action_probabilities(views))

    def action_probabilities(self, views: Array) -> Array:
        return rates_by_phase(self, views, self._discard_rates, self._play_rates)

    def _discard_rates(self, views: Array) -> Array:
        values = self._champion.discard_values(views, _WIDEST_GAP)
        return self._blurred(values, values[..., WORTH] > -np.inf)

    def _play_rates(self, views: Array) -> Array:
        champion, settings = self._champion, self._champion.settings
        rates, priors = blueprint_rates(views, champion.blueprint, settings.floor)
        rows = np.count_nonzero(priors, axis=1) > 1
        if self.slow and rows.any():
            values = champion.play_values(views.compress(rows), settings.least_weight)
            rates[rows] = self._blurred(values, priors[rows] > 0)
        return rates

    def _blurred(self, values: Array, is_open: Array) -> Array:
        worths = np.where(is_open, values[..., WORTH] + _POINT_WORTH * values[..., NET], -np.inf)
        costs = worths.max(axis=1, keepdims=True) - worths
        return choice_probabilities(-((costs / self._blur) ** 4), is_open, 1.0)
