"""What a seat holds as the play begins: any hand of the pegging game, or what a player keeps."""

from typing import NamedTuple

import numpy as np

from crib_agents.arena.turns import blamed
from crib_agents.players.base import Player
from crib_agents.solver.hands import HANDS, hand_number, index_order, orderings
from crib_agents.solver.tabulate import pegging_holdings
from crib_agents.solver.tree import DEALER, PONE
from crib_env.cards import JACK, RANKS
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.kernel import allocating_kernel
from crib_env.engine.rows import DISCARD, NONE, Array
from crib_env.rules import Rules

_BATCH = 4096  # Deals.
_EVERY_HAND = 2000  # A sample of this size has room for each hand that was seen.


class Holdings(NamedTuple):
    """What one seat may hold as the play begins, and how often."""

    views: Array  # VIEW[n]
    weights: Array  # float64[n]: what each counts for
    shares: Array | None = None  # float64[hands]: how often each is kept; None for a fair deal


def every_holding(ranks: str, seed: int) -> list[Holdings]:
    return [
        Holdings(pegging_holdings(ranks, seat, seed), orderings(len(ranks)))
        for seat in (PONE, DEALER)
    ]


def after_discards(
    player: Player, deals: int, keys: Array, rules: Rules = Rules(), scores: Array | None = None
) -> list[Array]:
    """Return each role's views, VIEW[deals], once `player` has discarded for both seats.

    The deals begin from 0-0, or from `scores`, int[n, role], in turn.
    """
    parts = list[list[Array]]()
    for first in range(0, deals, _BATCH):
        numbers = np.arange(first, min(first + _BATCH, deals))
        batch, index = Batch(len(numbers), rules), numbers - first
        batch.start(index, keys, numbers, Opening(DEALER))
        if scores is not None:
            batch.games["scores"] = scores[numbers % len(scores)]
        for _ in (PONE, DEALER):
            views = batch.views(index)
            with blamed(player, 0):
                batch.move(index, player.moves(views))
                player.forget(views["episode_id"].tolist())
        parts.append([batch.views(index, seat) for seat in (PONE, DEALER)])
    return [np.concatenate(role, dtype=role[0].dtype) for role in zip(*parts, strict=True)]


def sample_holdings(views: Array, size: int) -> Holdings:
    """Sample about `size` holdings from VIEW[n].

    Each hand is sampled as often as it is kept, or at least once.
    """
    numbers = _hand_numbers(views, index_order(RANKS))
    order = numbers.argsort(kind="stable")
    counts = np.bincount(numbers, minlength=HANDS[len(RANKS), 4])
    if size < _EVERY_HAND:
        chosen = order[(2 * np.arange(size) + 1) * len(views) // (2 * size)]
        counts = np.bincount(numbers[chosen], minlength=len(counts))
    else:
        wanted = np.maximum(np.round(counts * size / len(views)), 1)
        places = np.arange(len(views)) - np.repeat(counts.cumsum() - counts, counts)
        chosen = order[places < wanted[numbers[order]]]
    kinds = numbers[chosen]
    return Holdings(
        views.take(chosen), counts[kinds] / np.bincount(kinds)[kinds], counts.astype(float)
    )


def discard_views(holdings: Array) -> list[Array]:
    """Return what these seats saw as they discarded: one batch, or none in the pegging game."""
    if not holdings["discards"].any():
        return []
    views, heels = holdings.copy(), 2 * (holdings["starter"] // 4 == JACK)
    views["my_score"] -= heels * views["dealer"]
    views["opp_score"] -= heels * ~views["dealer"]
    views["hand"] |= views["discards"]
    views["kept"], views["discards"], views["starter"] = 0, 0, NONE
    views["phase"], views["on_move"] = DISCARD, True
    return [views]


@allocating_kernel
def _hand_numbers(views: Array, index_of: Array) -> Array:
    return np.array([hand_number(view.kept, index_of) for view in views])
