"""An endgame model, as a player. Before the endgame it plays as its base, by a better board."""

from collections.abc import Callable
from functools import partial

import numpy as np

from crib_agents.players.blueprint.beliefs import Habits
from crib_agents.players.blueprint.board import NET, WIN, WORTH, Payoffs, make_payoffs
from crib_agents.players.blueprint.discard import EVERY_DISCARD, rough_values
from crib_agents.players.blueprint.leaning import NO_LEANING, Leaning, leaning_rates
from crib_agents.players.blueprint.needs import ENDGAME
from crib_agents.players.blueprint.player import BlueprintPlayer
from crib_agents.players.blueprint.strategy import blueprint_rates
from crib_agents.players.endgame.discard import discard_chances, endgame_board
from crib_agents.players.endgame.keeps import needs_when_dealt, their_readiness
from crib_agents.players.endgame.model import Endgame
from crib_agents.players.endgame.pegging import LAST_HOLES
from crib_agents.players.model_file import Model
from crib_env.engine.rows import PLAY_RANK, Array
from crib_env.rules import FULL_BOARD, SCORINGS, Rules

_VIEWS_AT_ONCE = 64  # Each has habits of its own, of 30 kB.


class EndgamePlayer(BlueprintPlayer):
    def __init__(self, model: Model, base: BlueprintPlayer, sample: bool = False) -> None:
        super().__init__(base.contents, sample)
        self.model, self.endgame = model, Endgame.of(model)
        thinner = {"least_weight": self.endgame.settings.least_weight}
        self.settings = self.settings.model_copy(update=thinner)

    def in_endgame(self, views: Array) -> Array:
        """Tell which of VIEW[n] the networks judge, bool[n]."""
        return np.asarray(needs_when_dealt(views).max(axis=1) <= _REACHES[views["scoring"]])

    def _network_discards(self, views: Array) -> Array:
        least, most = np.sort(needs_when_dealt(views)).T
        is_near = least <= self.endgame.settings.discard_within
        return np.asarray(most <= np.where(is_near, _REACHES[views["scoring"]], LAST_HOLES))

    def _make_payoffs(self, stinkhole: bool, scoring: str | None) -> Payoffs:
        board, reach = endgame_board(self.endgame.discard, stinkhole), _reach(scoring)
        known = np.full((FULL_BOARD + 1, FULL_BOARD + 1, 2), np.nan)
        known[1 : ENDGAME + 1, 1 : ENDGAME + 1, WIN] = board
        known[1 : reach + 1, 1 : reach + 1, WORTH] = board[:reach, :reach]
        return make_payoffs(self.contents.deal_counts, stinkhole, scoring, known)

    def discard_values(self, views: Array, gap: float, discards: Array = EVERY_DISCARD) -> Array:
        def inside(views: Array) -> Array:
            values = before(views, np.inf)
            chances = self._endgame_chances(views, discards)
            values[..., WIN] = values[..., WORTH] = chances
            return values

        before = partial(super().discard_values, discards=discards)
        return _split(views, self._network_discards(views), inside, partial(before, gap=gap))

    def discard_chances(self, views: Array) -> Array:
        return _split(
            views, self._network_discards(views), self._endgame_chances, super().discard_chances
        )

    def _endgame_chances(self, views: Array, discards: Array = EVERY_DISCARD) -> Array:
        return discard_chances(views, self.endgame.discard, self.endgame.pegging, discards)

    def _discard_utilities(self, views: Array) -> Array:
        def inside(views: Array) -> Array:
            values = np.zeros((len(views), PLAY_RANK, 3))
            values[..., WORTH] = self._endgame_chances(views)
            values[..., NET] = rough_values(views)
            return self.utilities(values)

        return _split(views, self._network_discards(views), inside, super()._discard_utilities)

    def play_values(self, views: Array, least_weight: float = 0.0, parts: int = 3) -> Array:
        def inside(views: Array) -> Array:
            return np.concatenate([search(batch) for batch in _batches(views)])

        search = partial(super().play_values, least_weight=least_weight, parts=parts)
        return _split(views, self.in_endgame(views), inside, search)

    def opponent(self, views: Array) -> tuple[Habits, Leaning]:
        if not self.in_endgame(views[:1])[0]:
            return super().opponent(views)
        settings, every_need = self.endgame.settings, np.ones(FULL_BOARD + 1)
        floors, epsilons = settings.keep_floor * every_need, settings.epsilon * every_need
        keeps, throws = their_readiness(self.endgame.their_keeps, views)
        habits = Habits(keeps, throws, floors, epsilons, np.arange(len(views)))
        return habits, self.endgame.their_play

    def _play_rates(self, views: Array) -> Array:
        return _split(views, self.in_endgame(views), self._endgame_rates, super()._play_rates)

    def _endgame_rates(self, views: Array) -> Array:
        settings, play = self.endgame.settings, self.endgame.play
        rates = leaning_rates(views, self.blueprint, play)
        is_open = blueprint_rates(views, self.blueprint, settings.floor)[1] > 0
        is_late, searches = self._is_late(views), self.searches & (is_open.sum(axis=1) > 1)
        if (rows := searches & is_late).any():
            values = self.play_values(views.compress(rows), settings.late_least_weight)
            priors = (rates[rows] + settings.floor) * is_open[rows]
            temperature = settings.search_temperature + self._sampling_temperature
            rates[rows] = self._searched(values, priors, temperature)
        if (rows := searches & ~is_late).any():
            # This search and the network each err in their own way, so they get an equal say.
            asked, temperature = views.compress(rows), play.temperature + self._sampling_temperature
            unclipped = play._replace(temperature=temperature, least_rate=0.0)
            priors = leaning_rates(asked, self.blueprint, unclipped)
            rates[rows] = self._searched(self._early_values(asked), priors, temperature)
        return rates

    def _is_late(self, views: Array) -> Array:
        """Tell in which of VIEW[n] the search takes the opponent to play by the network."""
        settings = self.endgame.settings
        their_cards = 4 - views["plays"] + np.bitwise_count(views["mine"])
        pones = self._payoffs_for(views).before_deal[*needs_when_dealt(views).T, WIN]
        is_lopsided = np.minimum(pones, 1 - pones) < settings.lopsided
        return np.asarray(their_cards <= settings.search_within - is_lopsided)

    def _early_values(self, views: Array) -> Array:
        """Search with the opponent's cards played by the blueprint, which is far quicker."""
        least_weight = self.endgame.settings.early_least_weight
        return np.concatenate(
            [
                self._search(batch, self.opponent(batch)[0], NO_LEANING, least_weight, 3)
                for batch in _batches(views)
            ]
        )


def _split(
    views: Array, rows: Array, inside: Callable[[Array], Array], before: Callable[[Array], Array]
) -> Array:
    """Join what `inside` gives for these `rows` of the views, bool[n], and `before` for others."""
    if rows.all() or not rows.any():
        return inside(views) if rows.all() else before(views)
    found = inside(views.compress(rows))
    joined = np.empty((len(views), *found.shape[1:]))
    joined[rows], joined[~rows] = found, before(views.compress(~rows))
    return joined


def _batches(views: Array) -> list[Array]:
    return np.array_split(views, -(-len(views) // _VIEWS_AT_ONCE))


def _reach(scoring: str | None) -> int:
    """Return the greatest need that the networks judge. They know nothing of skunks."""
    points = Rules(scoring=scoring or "games").match_points
    plain = points(FULL_BOARD - 1)
    return max(need for need in range(1, ENDGAME + 1) if points(FULL_BOARD - need) == plain)


_REACHES = np.array([_reach(scoring) for scoring in SCORINGS])
