"""Counts of what a player's own deals bring. The board and the beliefs are computed from them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from crib_agents.players.base import Player
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.points import ranks_number
from crib_env.engine.rows import (
    DISCARD,
    END_OF_DEAL,
    FROM_CRIB,
    FROM_HAND,
    FROM_PEGGING,
    HEELS,
    LAST_CARD,
    PEG,
    Array,
)
from crib_env.errors import InputError
from crib_env.rules import Rules

MOST = 96  # No seat scores this much in one deal.
_EVENTS = 32  # Nor is a deal's log this long.


class DealCounts(NamedTuple):
    """Counts of deals, as float32. Where a role is an index or an axis, pone comes first."""

    totals: Array  # [96, 96]: by each role's points in the deal
    races: Array  # [stinkhole, 96, 96]: both would reach these needs, and pone first
    pegged: Array  # [96, 96]: by each role's pegging, with heels
    shows: Array  # [3, 30]: by points, for pone's hand, the dealer's hand and the crib
    keeps: Array  # [role, 1820]: by the ranks kept

    @classmethod
    def empty(cls) -> "DealCounts":
        shapes = ((MOST, MOST), (2, MOST, MOST), (MOST, MOST), (3, 30), (2, 1820))
        return cls(*(np.zeros(shape, np.float32) for shape in shapes))

    @classmethod
    def from_weights(cls, weights: Mapping[str, Array]) -> "DealCounts":
        for name, blank in cls.empty().weights().items():
            if name not in weights or weights[name].shape != blank.shape or weights[name].min() < 0:
                raise InputError(f"{name} is missing or damaged")
        return cls(*(weights[name] for name in cls.empty().weights()))

    def weights(self) -> dict[str, Array]:
        return {f"census.{name}": counts for name, counts in self._asdict().items()}


def count_deals(player: Player, keys: Array, numbers: Array) -> DealCounts:
    counts = DealCounts.empty()
    _count(*logged_deals(player, keys, numbers), counts)
    return counts


def logged_deals(player: Player, keys: Array, numbers: Array) -> tuple[Array, Array]:
    """Play the first deal of the games `numbers`, where the end of the board cuts nothing short.

    Gives GAME[n], in which seat 1 deals, and int64[n, events, 3]: each one's kind, seat and points.
    """
    batch = Batch(len(numbers), Rules(), END_OF_DEAL)
    batch.start(np.arange(len(numbers)), keys, numbers, Opening(dealer=1))
    events = np.zeros((len(numbers), _EVENTS, 3), np.int64)
    told = np.zeros(len(numbers), np.int64)
    for phase in (DISCARD, PEG):
        while len(index := batch.in_phase(phase)):
            batch.move(index, player.moves(batch.views(index)))
            _copy_logs(batch.games, index, events, told)
    return batch.games, events


@allocating_kernel
def _copy_logs(games: Array, index: Array, events: Array, told: Array) -> None:
    for place in index:
        game = games[place]
        for entry in range(game.log_size):
            events[place, told[place]] = (
                game.log_kind[entry],
                game.log_seat[entry],
                game.log_points[entry],
            )
            told[place] += 1


@allocating_kernel
def _count(games: Array, events: Array, counts: DealCounts) -> None:
    moments = np.empty((2, MOST), np.int64)
    for place, game in enumerate(games):
        pone, dealer = game.scores[0], game.scores[1]
        counts.totals[pone, dealer] += 1
        for role in range(2):
            counts.keeps[role, ranks_number(game.kept[role])] += 1
        for stinkhole in range(2):
            for role in range(2):
                for need in range(1, game.scores[role] + 1):
                    moments[role, need] = moment_out(events[place], role, need, stinkhole == 1)
            for p in range(1, pone + 1):
                for d in range(1, dealer + 1):
                    counts.races[stinkhole, p, d] += moments[0, p] <= moments[1, d]
        points = game.totals[:, :, :, 0]  # Each seat has the role of its own number.
        counts.pegged[points[0, 0, FROM_PEGGING], points[1, 1, FROM_PEGGING]] += 1
        counts.shows[0, points[0, 0, FROM_HAND]] += 1
        counts.shows[1, points[1, 1, FROM_HAND]] += 1
        counts.shows[2, points[1, 1, FROM_CRIB]] += 1


@kernel
def moment_out(events: Array, role: int, need: int, stinkhole: bool) -> int:
    """Return the index of the event that takes a seat out.

    A seat that is left in the stinkhole is taken to go out last.
    """
    for moment in range(len(events)):
        kind, scorer, points = events[moment]
        if scorer == role and not (stinkhole and need == 1 and kind in (HEELS, LAST_CARD)):
            need -= points
            if need <= 0:
                return moment
    return len(events)
