"""A blueprint model, as a player."""

from copy import copy
from functools import cache, partial
from typing import Self

import numpy as np

from crib_agents.players.base import Player
from crib_agents.players.blueprint.contents import Contents
from crib_agents.players.blueprint.keeping import keep_values
from crib_agents.players.blueprint.lookahead import search_values
from crib_agents.players.blueprint.lookup import Blueprint, blueprint_rates
from crib_agents.players.blueprint.payoffs import NET, WORTH, Payoffs, make_payoffs
from crib_agents.players.sampling import choice_probabilities, choose, with_seed_bits
from crib_env.engine.rows import ACTIONS, DISCARD, NONE, PEG, PLAY_RANK, Array
from crib_env.errors import InputError
from crib_env.rules import SCORINGS


class BlueprintPlayer(Player):
    """It mixes its cards where the blueprint does. With `sample` it mixes more, discards too."""

    def __init__(self, contents: Contents, sample: bool = False) -> None:
        self.name, self.contents, self.settings = "model", contents, contents.settings
        self.blueprint = Blueprint.of(contents.strategy)
        self.habits = contents.census.habits(self.settings.keep_floor, self.settings.epsilon)
        self.payoffs = cache(partial(make_payoffs, contents.census))
        self.searches = self.slow = True
        self._sample = sample

    def __reduce__(self) -> tuple[object, ...]:
        """The cache of payoffs cannot be pickled."""
        state = {name: value for name, value in vars(self).items() if name != "payoffs"}
        return type(self), (self.contents,), state

    def without_search(self) -> Self:
        twin = copy(self)
        twin.searches = twin.slow = False
        return twin

    def moves(self, views: Array) -> Array:
        rates = self.action_probabilities(views)
        with np.errstate(divide="ignore"):
            return choose(with_seed_bits(views), np.log(rates), rates > 0, 1.0)

    def action_probabilities(self, views: Array) -> Array:
        if ((views["phase"] == PEG) & (views["starter"] == NONE)).any():
            raise InputError(self.why_not_pegging())
        probabilities = np.zeros((len(views), ACTIONS))
        kinds = (views["scoring"] * 2 + views["stinkhole"]) * 2 + (views["phase"] == DISCARD)
        for kind in np.unique(kinds):
            rows = kinds == kind
            asked = views.compress(rows)
            if asked["phase"][0] == DISCARD:
                probabilities[rows, :PLAY_RANK] = self._discard_rates(asked)
            else:
                probabilities[rows, PLAY_RANK:] = self._play_rates(asked)
        return probabilities

    def why_not_pegging(self) -> str:
        return (
            f"{self.name} cannot play the pegging game: its search needs the discards, the "
            "starter and the board. Choose another player, such as heuristic."
        )

    def discard_values(self, views: Array, gaps: Array) -> Array:
        """float64[n, 15, 3], for VIEW[n] that share their rules."""
        prospects = self.contents.prospects
        return keep_values(views, gaps, prospects, self.habits, self._payoffs_for(views))

    def play_values(self, views: Array, least_weight: float = 0.0) -> Array:
        """float64[n, 13, 3], likewise."""
        payoffs, point_worth = self._payoffs_for(views), self.settings.point_worth
        return search_values(views, self.blueprint, self.habits, payoffs, point_worth, least_weight)

    def utilities(self, values: Array) -> Array:
        return np.asarray(values[..., WORTH] + self.settings.point_worth * values[..., NET])

    def _payoffs_for(self, views: Array) -> Payoffs:
        return self.payoffs(bool(views["stinkhole"][0]), SCORINGS[views["scoring"][0]])

    def _discard_rates(self, views: Array) -> Array:
        needs = views["target"] - np.maximum(views["my_score"], views["opp_score"])
        gaps = np.where(needs <= self.settings.endgame, np.inf, self.settings.widest_gap)
        utilities = self.utilities(self.discard_values(views, gaps))
        temperature = self.settings.sampling_temperature * self._sample
        return choice_probabilities(utilities, utilities > -np.inf, temperature)

    def _play_rates(self, views: Array) -> Array:
        settings = self.settings
        rates, priors = blueprint_rates(views, self.blueprint, settings.floor)
        rows = np.count_nonzero(priors, axis=1) > 1
        if self.searches and rows.any():
            temperature = settings.sampling_temperature if self._sample else settings.temperature
            values = self.play_values(views.compress(rows), settings.least_weight)
            logits = self.utilities(values) / temperature
            legal = priors[rows] > 0
            logits[legal] += np.log(priors[rows][legal])
            mixed = choice_probabilities(logits, legal, 1.0)
            mixed[mixed < settings.least_rate] = 0
            rates[rows] = mixed / mixed.sum(axis=1, keepdims=True)
        return rates
