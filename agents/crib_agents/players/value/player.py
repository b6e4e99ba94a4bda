"""A model of the value learner, as a player."""

import numpy as np

from crib_agents.players.base import Player, check_on_move
from crib_agents.players.formats.model_file import Model
from crib_agents.players.formats.network import Network
from crib_agents.players.value import discards, pegging
from crib_agents.players.value.action_values import ActionValues
from crib_agents.players.value.advice import Option, options
from crib_agents.players.value.beliefs import keep_rates
from crib_agents.players.value.board import make_board
from crib_agents.players.value.deal_counts import DealCounts
from crib_agents.players.value.search import search
from crib_env.engine.rows import DISCARD, PLAY_RANK, Array
from crib_env.errors import check_version
from crib_env.view import View, pack_views

INPUTS_VERSION = 1
SAMPLING = 0.15  # The temperature of `:sample`, in points.


class ValuePlayer(Player):
    def __init__(self, model: Model, sample: bool = False) -> None:
        check_version("its inputs", model.architecture.get("inputs_version"), INPUTS_VERSION)
        self.name, self._temperature = "model", SAMPLING * sample
        self.counts = DealCounts.from_weights(model.weights)
        self.board = make_board(self.counts)
        self.use_networks(model.weights)
        self.searches = self.slow = bool(model.architecture.get("search"))
        self._keep_rates = keep_rates(self.counts.keeps)

    def advise(self, view: View) -> list[Option]:
        """Every legal move with its mean points and its chance to win, best first."""
        check_on_move(view)
        value_function = self.discard_values if view.phase == "discard" else self.search_plays
        return options(view, value_function(pack_views([view])))

    def use_networks(self, weights: dict[str, Array]) -> None:
        self.weights = weights
        self._pegging = Network(weights, "pegging", pegging.INPUTS, pegging.OUTPUTS)
        self._discards = Network(weights, "discards", discards.INPUTS, discards.OUTPUTS)

    def discard_values(self, views: Array) -> ActionValues:
        return discards.discard_values(views, self.board, self._discards)

    def play_values(self, views: Array) -> ActionValues:
        return pegging.play_values(views, self.board, self._pegging)

    def search_plays(self, views: Array) -> ActionValues:
        estimates = self.play_values(views)
        if self.searches:
            search(views, estimates, self.board, self._keep_rates, self.play_values)
        return estimates

    def moves(self, views: Array) -> Array:
        moves, discarding = np.empty(len(views), np.int64), views["phase"] == DISCARD
        if len(asked := views.compress(discarding)):
            moves[discarding] = self.discard_values(asked).choose(asked, self._temperature)
        if len(asked := views.compress(~discarding)):
            ranks = self.search_plays(asked).choose(asked, self._temperature)
            moves[~discarding] = PLAY_RANK + ranks
        return moves


def value_model(weights: dict[str, Array], counts: DealCounts, searches: bool = False) -> Model:
    """The model that `ValuePlayer` plays, from the layers `pegging.N` and `discards.N`."""
    architecture = {"kind": "value", "inputs_version": INPUTS_VERSION, "search": searches}
    return Model(architecture, weights | counts.weights())
