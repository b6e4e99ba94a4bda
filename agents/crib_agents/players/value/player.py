"""A model of the value learner, as a player."""

from collections.abc import Iterator
from copy import copy
from typing import Self

import numpy as np

from crib_agents.players.advice import Option, ranked_options
from crib_agents.players.base import Player, check_plays
from crib_agents.players.model_file import Model
from crib_agents.players.network import Network
from crib_agents.players.sampling import choice_probabilities
from crib_agents.players.value import discard as discards
from crib_agents.players.value import pegging
from crib_agents.players.value.action_values import CHANCE, POINTS, ActionValues
from crib_agents.players.value.beliefs import keep_rates
from crib_agents.players.value.board import make_board
from crib_agents.players.value.deal_counts import DealCounts
from crib_agents.players.value.search import Search
from crib_agents.players.value.settings import PlaySettings, read_settings
from crib_env.cards import RANKS
from crib_env.checks import check_on_move
from crib_env.engine.rows import ACTIONS, DISCARD, NONE, PEG, PLAY_RANK, Array
from crib_env.errors import check_version
from crib_env.view import View, in_pegging_game, pack_views

INPUTS_VERSION = 1


class ValuePlayer(Player):
    needs_whole_deal = True

    def __init__(self, model: Model, sample: bool = False) -> None:
        about = model.architecture
        check_version("its inputs", about.get("inputs_version"), INPUTS_VERSION)
        self.name, self.settings = "model", read_settings(about.get("settings"), PlaySettings)
        self._temperature = self.settings.sampling_temperature * sample
        self.counts = DealCounts.from_weights(model.weights)
        self.board = make_board(self.counts)
        self.keep_rates = keep_rates(self.counts.keeps, self.settings.belief_epsilon)
        self.searches = self.slow = bool(about.get("search"))
        self._read_networks(model.weights)

    def without_search(self) -> Self:
        twin = copy(self)
        twin.searches = twin.slow = False
        return twin

    def with_networks(self, weights: dict[str, Array]) -> Self:
        twin = copy(self)
        twin._read_networks(weights)
        return twin

    def _read_networks(self, weights: dict[str, Array]) -> None:
        self.weights = weights
        self._pegging = Network(weights, "pegging", pegging.INPUTS, pegging.OUTPUTS)
        self._discards = Network(weights, "discards", discards.INPUTS, discards.OUTPUTS)

    def advise(self, view: View) -> list[Option]:
        """Return every legal move with its mean points and its chance to win, best first."""
        check_on_move(view)
        if in_pegging_game(view):
            check_plays(self, RANKS)
        value_function = self.discard_values if view.phase == "discard" else self.search_plays
        estimates = value_function(pack_views([view]))
        legal, utilities, [values] = estimates.legal, estimates.utilities(), estimates.values
        [rates] = choice_probabilities(utilities, legal, self._temperature)
        return ranked_options(
            view, legal[0], utilities[0], values[:, POINTS], values[:, CHANCE], rates
        )

    def discard_values(self, views: Array) -> ActionValues:
        return discards.discard_values(views, self.board, self._discards, self.settings.point_worth)

    def play_values(self, views: Array) -> ActionValues:
        return pegging.play_values(views, self.board, self._pegging, self.settings.point_worth)

    def search_plays(self, views: Array) -> ActionValues:
        estimates = self.play_values(views)
        if self.searches:
            search = Search(self.board, self.keep_rates, self.play_values, self.settings)
            search.improve(views, estimates)
        return estimates

    def moves(self, views: Array) -> Array:
        moves = np.empty(len(views), np.int64)
        for rows, asked, estimates, actions in self._by_phase(views):
            moves[rows] = actions.start + estimates.choose(asked, self._temperature)
        return moves

    def action_probabilities(self, views: Array) -> Array:
        probabilities = np.zeros((len(views), ACTIONS))
        for rows, _, estimates, actions in self._by_phase(views):
            probabilities[rows, actions] = choice_probabilities(
                estimates.utilities(), estimates.legal, self._temperature
            )
        return probabilities

    def _by_phase(self, views: Array) -> Iterator[tuple[Array, Array, ActionValues, slice]]:
        """Yield the rows, views, values and actions of the discards, and then of the plays."""
        if ((views["phase"] == PEG) & (views["starter"] == NONE)).any():
            check_plays(self, RANKS)
        discarding = views["phase"] == DISCARD
        if len(asked := views.compress(discarding)):
            yield discarding, asked, self.discard_values(asked), slice(0, PLAY_RANK)
        if len(asked := views.compress(~discarding)):
            yield ~discarding, asked, self.search_plays(asked), slice(PLAY_RANK, ACTIONS)


def value_model(weights: dict[str, Array], counts: DealCounts, searches: bool = False) -> Model:
    """Make the model that `ValuePlayer` plays, from the layers `pegging.N` and `discards.N`."""
    architecture = {
        "kind": "value",
        "inputs_version": INPUTS_VERSION,
        "search": searches,
        "settings": PlaySettings().model_dump(mode="json"),
    }
    return Model(architecture, weights | counts.weights())
