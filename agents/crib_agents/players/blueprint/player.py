"""A blueprint model, as a player."""

from copy import copy
from typing import Self

import numpy as np

from crib_agents.players.advice import OpponentHand, Option, ranked_options
from crib_agents.players.base import Player, check_plays
from crib_agents.players.blueprint.beliefs import HOLDING, MOST_HANDS, find_range
from crib_agents.players.blueprint.board import NET, WIN, WORTH, Payoffs, make_payoffs
from crib_agents.players.blueprint.discard import keep_values
from crib_agents.players.blueprint.model import Contents
from crib_agents.players.blueprint.optimism import without_optimism
from crib_agents.players.blueprint.search import search_values
from crib_agents.players.blueprint.strategy import Blueprint, blueprint_rates
from crib_agents.players.sampling import choice_probabilities, choose
from crib_env.cards import RANKS, cards_in
from crib_env.checks import check_on_move
from crib_env.engine.rows import ACTIONS, DISCARD, NONE, PEG, PLAY_RANK, Array
from crib_env.moves import check_phase
from crib_env.rules import MATCH_SCORING, SCORINGS
from crib_env.view import View, in_pegging_game, pack_views


class BlueprintPlayer(Player):
    """A player that mixes where its blueprint does. With `sample` it mixes more, discards too."""

    needs_whole_deal = True

    def __init__(self, contents: Contents, sample: bool = False) -> None:
        self.name, self.contents, self.settings = "model", contents, (settings := contents.settings)
        self.blueprint = Blueprint.of(contents.strategy)
        doubts = map(settings.at_every_need, (settings.keep_floors, settings.epsilons))
        self.habits = contents.deal_counts.habits(*doubts)
        self._sampling_temperature = settings.sampling_temperature * sample
        self._temperatures = (
            settings.at_every_need(settings.temperatures) + self._sampling_temperature
        )
        self._payoffs: dict[tuple[bool, str | None], Payoffs] = {}
        self.searches = self.slow = True

    def without_search(self) -> Self:
        twin = copy(self)
        twin.searches = twin.slow = False
        return twin

    def moves(self, views: Array) -> Array:
        rates = self.action_probabilities(views)
        with np.errstate(divide="ignore"):
            return choose(views, np.log(rates), rates > 0, 1.0)

    def action_probabilities(self, views: Array) -> Array:
        if ((views["phase"] == PEG) & (views["starter"] == NONE)).any():
            check_plays(self, RANKS)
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

    def advise(self, view: View) -> list[Option]:
        """Return every legal move with its values and how often it is made, best first."""
        views = self._asked(view)
        rates = self.action_probabilities(views)[0]
        if view.phase == "discard":
            values = self.discard_values(views, np.full(1, np.inf))[0]
            chances = values[:, WIN]
            is_open, rates = np.ones(PLAY_RANK, bool), rates[:PLAY_RANK]
        else:
            values, rates = self.play_values(views)[0], rates[PLAY_RANK:]
            chances = without_optimism(views, values[None, :, WIN])[0]
            is_open = blueprint_rates(views, self.blueprint, self.settings.floor)[1][0] > 0
        match_points = None
        if view.scoring:
            match_points = (2 * values[:, WORTH] - 1) * MATCH_SCORING[view.scoring][0]
        figures = values[:, NET], chances, rates, match_points
        return ranked_options(view, is_open, self.utilities(values), *figures)

    def opponent_hands(self, view: View) -> list[OpponentHand]:
        """Return each hand of ranks that the opponent may hold in the play, likeliest first."""
        check_phase(view.phase, "peg", "read the opponent's play")
        holdings = np.empty(MOST_HANDS, HOLDING)
        found = find_range(
            self._asked(view)[0], self.blueprint, self.habits, holdings, np.empty(13)
        )
        hands = [
            OpponentHand(tuple(card[0] for card in cards_in(cards)), weight)
            for cards, weight in holdings[:found][["cards", "weight"]].tolist()
        ]
        return sorted(hands, key=lambda hand: -hand.probability)

    def payoffs(self, stinkhole: bool, scoring: str | None = None) -> Payoffs:
        if (rules := (stinkhole, scoring)) not in self._payoffs:
            self._payoffs[rules] = make_payoffs(self.contents.deal_counts, *rules)
        return self._payoffs[rules]

    def discard_values(self, views: Array, gaps: Array) -> Array:
        """Return each discard's values, float64[n, 15, 3], for VIEW[n] that share their rules."""
        pegging_table = self.contents.pegging_table
        return keep_values(views, gaps, pegging_table, self.habits, self._payoffs_for(views))

    def play_values(self, views: Array, least_weight: float = 0.0) -> Array:
        """Return each rank's values, float64[n, 13, 3], for VIEW[n] that share their rules."""
        payoffs, point_worth = self._payoffs_for(views), self.settings.point_worth
        return search_values(views, self.blueprint, self.habits, payoffs, point_worth, least_weight)

    def utilities(self, values: Array) -> Array:
        return np.asarray(values[..., WORTH] + self.settings.point_worth * values[..., NET])

    def _asked(self, view: View) -> Array:
        check_on_move(view)
        if in_pegging_game(view):
            check_plays(self, RANKS)
        return pack_views([view])

    def _payoffs_for(self, views: Array) -> Payoffs:
        return self.payoffs(bool(views["stinkhole"][0]), SCORINGS[views["scoring"][0]])

    def _discard_rates(self, views: Array) -> Array:
        gaps = np.where(_needs(views) <= self.settings.endgame, np.inf, self.settings.widest_gap)
        utilities = self.utilities(self.discard_values(views, gaps))
        if not self._sampling_temperature:
            return np.asarray(np.eye(PLAY_RANK)[utilities.argmax(axis=1)])
        return choice_probabilities(utilities, utilities > -np.inf, self._sampling_temperature)

    def _play_rates(self, views: Array) -> Array:
        settings = self.settings
        rates, priors = blueprint_rates(views, self.blueprint, settings.floor)
        rows = np.count_nonzero(priors, axis=1) > 1
        if self.searches and rows.any():
            asked = views.compress(rows)
            values = self.play_values(asked, settings.least_weight)
            logits = self.utilities(values) / self._temperatures[_needs(asked), None]
            legal = priors[rows] > 0
            logits[legal] += np.log(priors[rows][legal])
            mixed = choice_probabilities(logits, legal, 1.0)
            mixed[mixed < settings.least_rate] = 0
            rates[rows] = mixed / mixed.sum(axis=1, keepdims=True)
        return rates


def _needs(views: Array) -> Array:
    """Return what the leader needs to win, int[n]."""
    return np.asarray(views["target"] - np.maximum(views["my_score"], views["opp_score"]))
