"""A table of how well each hand of ranks pegs in the last holes. It adds to the discard's network.

Whether 6789 or 4569 better keeps a dealer from pegging 3 turns on the very ranks, and a small
network blurs them. So each hand in each role has log-odds of its own, by what each seat needs and
by how far its count falls short.
"""

import numpy as np

from crib_agents.players.blueprint.beliefs import MOST_HANDS
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.points import ranks_number, thrown_by
from crib_env.engine.rows import NONE, Array, ViewRow

LAST_HOLES = 16  # The table is for deals that begin with neither seat needing more.
POINTS = 8  # The last of each axis stands for all larger numbers too, which are seldom pegged.
# The table is float32[role, hand, the opponent's need - 1, its own need - 1, the shortfall].
PEGGING_SHAPE = 2, MOST_HANDS, POINTS, POINTS, POINTS


@kernel
def place_of(view: ViewRow, kept: int, shortfall: int) -> int:
    """Return a hand's place in the flattened table, or NONE before the last holes."""
    mine, theirs = view.target - view.my_score, view.target - view.opp_score
    if max(mine, theirs) > LAST_HOLES:
        return NONE
    place: int = view.dealer * MOST_HANDS + ranks_number(kept)
    for points in theirs - 1, mine - 1, shortfall:
        place = place * POINTS + min(points, POINTS - 1)
    return place


@allocating_kernel
def pegging_places(views: Array, actions: Array, shortfalls: Array) -> Array:
    """Return int64[n, k] for VIEW[n], with their discards and shortfalls, each int64[n, k]."""
    places = np.empty(actions.shape, np.int64)
    for i, view in enumerate(views):
        for k, action in enumerate(actions[i]):
            kept = view.hand ^ thrown_by(view.hand, action)
            places[i, k] = place_of(view, kept, shortfalls[i, k])
    return places


def log_odds_at(pegging: Array, places: Array) -> Array:
    """Return what the table adds at some `places`, which is nothing at NONE."""
    return np.asarray(pegging.take(places) * (places != NONE))
