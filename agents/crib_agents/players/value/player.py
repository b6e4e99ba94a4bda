"""A model of the value learner, as a player."""

import numpy as np

from crib_agents.players.base import Player, check_on_move
from crib_agents.players.formats.model_file import Model
from crib_agents.players.formats.network import Network
from crib_agents.players.value import discards, pegging
from crib_agents.players.value.action_values import Appraisal
from crib_agents.players.value.advice import Option, options
from crib_agents.players.value.beliefs import keep_rates
from crib_agents.players.value.board import make_board
from crib_agents.players.value.deal_counts import Census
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
        self.census = Census.from_weights(model.weights)
        self.board = make_board(self.census)
        self.use_networks(model.weights)
        self.searches = self.slow = bool(model.architecture.get("search"))
        self._keep_rates = keep_rates(self.census.keeps)

    def advise(self, view: View) -> list[Option]:
        """Every legal move with its mean points and its chance to win, best first."""
        check_on_move(view)
        appraise = self.appraise_discards if view.phase == "discard" else self.search_plays
        return options(view, appraise(pack_views([view])))

    def use_networks(self, weights: dict[str, Array]) -> None:
        self.weights = weights
        self._pegging = Network(weights, "pegging", pegging.INPUTS, pegging.OUTPUTS)
        self._discards = Network(weights, "discards", discards.INPUTS, discards.OUTPUTS)

    def appraise_discards(self, views: Array) -> Appraisal:
        return discards.appraise_discards(views, self.board, self._discards)

    def appraise_plays(self, views: Array) -> Appraisal:
        return pegging.appraise_plays(views, self.board, self._pegging)

    def search_plays(self, views: Array) -> Appraisal:
        appraisal = self.appraise_plays(views)
        if self.searches:
            search(views, appraisal, self.board, self._keep_rates, self.appraise_plays)
        return appraisal

    def moves(self, views: Array) -> Array:
        moves, discarding = np.empty(len(views), np.int64), views["phase"] == DISCARD
        if len(asked := views.compress(discarding)):
            moves[discarding] = self.appraise_discards(asked).choose(asked, self._temperature)
        if len(asked := views.compress(~discarding)):
            ranks = self.search_plays(asked).choose(asked, self._temperature)
            moves[~discarding] = PLAY_RANK + ranks
        return moves


def value_model(weights: dict[str, Array], census: Census, searches: bool = False) -> Model:
    """The model that `ValuePlayer` plays, from the layers `pegging.N` and `discards.N`."""
    architecture = {"kind": "value", "inputs_version": INPUTS_VERSION, "search": searches}
    return Model(architecture, weights | census.weights())
