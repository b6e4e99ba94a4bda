"""Counts of a player's own deals. Its board, and what it expects of opponents, come from them."""

from typing import NamedTuple

import numpy as np

from crib_agents.players.base import Player
from crib_agents.players.blueprint.beliefs import EVERY_HAND, MOST_HANDS, Habits
from crib_agents.players.blueprint.crib import THROWS, throw_number
from crib_agents.players.value.deal_counts import MOST, logged_deals, moment_out
from crib_env.engine.kernel import allocating_kernel
from crib_env.engine.points import is_flush, ranks_number
from crib_env.engine.rows import FROM_HAND, Array
from crib_env.engine.sets import CLUBS


class DealCounts(NamedTuple):
    """Counts of deals, as float64. Where a role is an axis, pone comes first."""

    totals: Array  # [96, 96]: by each role's points in the deal
    # [stinkhole, role, 96, 96]: the role would go out with this need, when the other had so many.
    outs: Array
    shows: Array  # [role, 30]: by the points of its hand
    keeps: Array  # [role, flush, 1820]: by the ranks kept
    throws: Array  # [role, 91]: by the ranks thrown

    @classmethod
    def empty(cls) -> "DealCounts":
        shapes = (MOST, MOST), (2, 2, MOST, MOST), (2, 30), (2, 2, MOST_HANDS), (2, THROWS)
        return cls(*map(np.zeros, shapes))

    def habits(self, keep_floors: Array, epsilons: Array) -> Habits:
        """Return the habits of each role, for no view yet."""
        keeps, throws = _readiness(self.keeps, KEEP_SETS), _readiness(self.throws, THROW_SETS)
        return Habits(keeps, throws, keep_floors, epsilons, np.zeros(0, np.int64))


def _readiness(counts: Array, sets: Array) -> Array:
    """Return by role how often each kind is seen, over how often it would be by chance."""
    seen = np.array([role + sets / sets.mean() for role in counts])  # None is ever ruled out.
    shares = np.array([role / role.sum() for role in seen])
    return np.asarray(shares * sets.sum() / np.maximum(sets, 1))


def _sets(cards: int) -> Array:
    """Return how many sets of cards have each hand of ranks, int64[1820]."""
    held = np.bitwise_count(EVERY_HAND[cards, :, None] >> 4 * np.arange(13) & 15)
    return np.asarray(np.array([1, 4, 6, 4, 1])[held].prod(axis=1))


# How many sets of cards each keep and each throw stands for: int64[flush, 1820] and int64[91].
_FLUSHES = 4 * (EVERY_HAND[4] & ~CLUBS == 0)
KEEP_SETS, THROW_SETS = np.stack([_sets(4) - _FLUSHES, _FLUSHES]), _sets(2)[:THROWS]


def count_deals(player: Player, keys: Array, numbers: Array) -> DealCounts:
    deal_counts = DealCounts.empty()
    _tally(*logged_deals(player, keys, numbers), deal_counts)
    return deal_counts


@allocating_kernel
def _tally(games: Array, events: Array, deal_counts: DealCounts) -> None:
    for place, game in enumerate(games):
        deal_counts.totals[game.scores[0], game.scores[1]] += 1
        for role in range(2):
            kept = game.kept[role]
            deal_counts.keeps[role, int(is_flush(kept)), ranks_number(kept)] += 1
            deal_counts.throws[role, throw_number(game.discards[role])] += 1
            deal_counts.shows[role, game.totals[role, role, FROM_HAND, 0]] += 1
            for stinkhole in range(2):
                for need in range(1, game.scores[role] + 1):
                    moment, others = moment_out(events[place], role, need, stinkhole == 1), 0
                    for event in events[place, :moment]:
                        others += event[2] * (event[1] != role)
                    deal_counts.outs[stinkhole, role, need, others] += 1
