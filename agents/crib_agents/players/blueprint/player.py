"""A blueprint model, as a player."""

from collections.abc import Callable
from copy import copy
from typing import Self

import numpy as np

from crib_agents.players.advice import OpponentHand, Option, ranked_options
from crib_agents.players.base import Player, check_plays
from crib_agents.players.blueprint.beliefs import Habits, whole_range
from crib_agents.players.blueprint.board import NET, WIN, WORTH, Payoffs, make_payoffs
from crib_agents.players.blueprint.discard import EVERY_DISCARD, keep_values
from crib_agents.players.blueprint.leaning import NO_LEANING, Leaning
from crib_agents.players.blueprint.model import Contents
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
        return drawn_moves(views, self.action_probabilities(views))

    def action_probabilities(self, views: Array) -> Array:
        return rates_by_phase(self, views, self._discard_rates, self._play_rates)

    def advise(self, view: View) -> list[Option]:
        """Return every legal move with its values and how often it is made, best first."""
        views = self._asked(view)
        rates = self.action_probabilities(views)[0]
        if view.phase == "discard":
            values = self.discard_values(views, np.inf)[0]
            is_open, rates = np.ones(PLAY_RANK, bool), rates[:PLAY_RANK]
        else:
            values, rates = self.play_values(views)[0], rates[PLAY_RANK:]
            is_open = blueprint_rates(views, self.blueprint, self.settings.floor)[1][0] > 0
        match_points = None
        if view.scoring:
            match_points = (2 * values[:, WORTH] - 1) * MATCH_SCORING[view.scoring][0]
        figures = values[:, NET], values[:, WIN], rates, match_points
        return ranked_options(view, is_open, self.utilities(values), *figures)

    def opponent_hands(self, view: View) -> list[OpponentHand]:
        """Return each hand of ranks that the opponent may hold in the play, likeliest first."""
        check_phase(view.phase, "peg", "read the opponent's play")
        views = self._asked(view)
        holdings = whole_range(views, self.blueprint, *self.opponent(views))
        hands = [
            OpponentHand(tuple(card[0] for card in cards_in(cards)), weight)
            for cards, weight in holdings[["cards", "weight"]].tolist()
        ]
        return sorted(hands, key=lambda hand: -hand.probability)

    def payoffs(self, stinkhole: bool, scoring: str | None = None) -> Payoffs:
        if (rules := (stinkhole, scoring)) not in self._payoffs:
            self._payoffs[rules] = self._make_payoffs(*rules)
        return self._payoffs[rules]

    def _make_payoffs(self, stinkhole: bool, scoring: str | None) -> Payoffs:
        return make_payoffs(self.contents.deal_counts, stinkhole, scoring)

    def opponent(self, views: Array) -> tuple[Habits, Leaning]:
        """Return how the opponent is taken to choose, in VIEW[n] from one part of the board."""
        return self.habits._replace(rows=(~views["dealer"]).astype(np.int64)), NO_LEANING

    def discard_values(self, views: Array, gap: float, discards: Array = EVERY_DISCARD) -> Array:
        """Return the values of `keep_values`, float64[n, 15, 3], for VIEW[n] that share rules."""
        table, payoffs = self.contents.pegging_table, self._payoffs_for(views)
        return keep_values(views, gap, discards, table, self.habits, payoffs)

    def discard_chances(self, views: Array) -> Array:
        """Return the chance to win after each discard, float64[n, 15]."""
        return self.discard_values(views, np.inf)[..., WIN]

    def play_values(self, views: Array, least_weight: float = 0.0, parts: int = 3) -> Array:
        """Return each rank's values, float64[n, 13, parts], for VIEW[n] that share their rules."""
        return self._search(views, *self.opponent(views), least_weight, parts)

    def _search(
        self, views: Array, habits: Habits, leaning: Leaning, least_weight: float, parts: int
    ) -> Array:
        payoffs, point_worth = self._payoffs_for(views), self.settings.point_worth
        return search_values(
            views, self.blueprint, habits, leaning, payoffs, point_worth, least_weight, parts
        )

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
        utilities = self._discard_utilities(views)
        if not self._sampling_temperature:
            return np.asarray(np.eye(PLAY_RANK)[utilities.argmax(axis=1)])
        return choice_probabilities(utilities, utilities > -np.inf, self._sampling_temperature)

    def _discard_utilities(self, views: Array) -> Array:
        utilities = np.empty((len(views), PLAY_RANK))
        is_near = _needs(views) <= self.settings.endgame
        for rows, gap in (is_near, np.inf), (~is_near, self.settings.widest_gap):
            if rows.any():
                utilities[rows] = self.utilities(self.discard_values(views.compress(rows), gap))
        return utilities

    def _play_rates(self, views: Array) -> Array:
        rates, priors = blueprint_rates(views, self.blueprint, self.settings.floor)
        rows = np.count_nonzero(priors, axis=1) > 1
        if self.searches and rows.any():
            asked = views.compress(rows)
            temperatures = self._temperatures[_needs(asked), None]
            values = self.play_values(asked, self.settings.least_weight)
            rates[rows] = self._searched(values, priors[rows], temperatures)
        return rates

    def _searched(self, values: Array, priors: Array, temperatures: Array | float) -> Array:
        """Lean from the `priors`, float64[n, 13], toward the cards that the search finds better."""
        logits = self.utilities(values) / temperatures
        legal = priors > 0
        logits[legal] += np.log(priors[legal])
        mixed = choice_probabilities(logits, legal, 1.0)
        mixed[mixed < self.settings.least_rate] = 0
        return np.asarray(mixed / mixed.sum(axis=1, keepdims=True))


Rates = Callable[[Array], Array]


def rates_by_phase(player: Player, views: Array, discards: Rates, plays: Rates) -> Array:
    """Return float64[n, 28] for VIEW[n]. Each function is asked about views that share rules."""
    if ((views["phase"] == PEG) & (views["starter"] == NONE)).any():
        check_plays(player, RANKS)
    probabilities = np.zeros((len(views), ACTIONS))
    kinds = (views["scoring"] * 2 + views["stinkhole"]) * 2 + (views["phase"] == DISCARD)
    for kind in np.unique(kinds):
        rows = kinds == kind
        asked = views.compress(rows)
        if asked["phase"][0] == DISCARD:
            probabilities[rows, :PLAY_RANK] = discards(asked)
        else:
            probabilities[rows, PLAY_RANK:] = plays(asked)
    return probabilities


def drawn_moves(views: Array, rates: Array) -> Array:
    """Draw an action for each of VIEW[n] by its seed, at these `rates`, float64[n, 28]."""
    with np.errstate(divide="ignore"):
        return choose(views, np.log(rates), rates > 0, 1.0)


def _needs(views: Array) -> Array:
    """Return what the leader needs to win, int[n]."""
    return np.asarray(views["target"] - np.maximum(views["my_score"], views["opp_score"]))
