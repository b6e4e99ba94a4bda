"""A table of how well each hand of ranks pegs in the last holes. It adds to the discard's network.

Whether 6789 or 4569 better keeps a dealer from pegging 3 turns on the very ranks, and a small
network blurs them. So each hand in each role has log-odds of its own: one for what the opponent
needs, one for what its seat needs, and one for how far its count falls short.
"""

import numpy as np

from crib_agents.players.blueprint.beliefs import MOST_HANDS
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.points import ranks_number, thrown_by
from crib_env.engine.rows import Array, ViewRow

LAST_HOLES = 16  # The table is for deals that begin with neither seat needing more.
_POINTS = 10  # From 0 up. The last stands for all larger numbers too, which are seldom pegged.
# The table is float32[PEGGING_SIZE]. Its last row stays zero, and is for all other deals.
_ELSEWHERE = 2 * MOST_HANDS
PEGGING_SIZE = (_ELSEWHERE + 1) * 3 * _POINTS


@kernel
def places_of(view: ViewRow, kept: int, shortfall: int) -> tuple[int, int, int]:
    mine, theirs, most = view.target - view.my_score, view.target - view.opp_score, _POINTS - 1
    row = view.dealer * MOST_HANDS + ranks_number(kept)
    first = 3 * _POINTS * (row if max(mine, theirs) <= LAST_HOLES else _ELSEWHERE)
    return (
        first + min(theirs, most),
        first + _POINTS + min(mine, most),
        first + 2 * _POINTS + min(shortfall, most),
    )


@allocating_kernel
def pegging_places(views: Array, actions: Array, shortfalls: Array) -> Array:
    """Return int32[n, k, 3] for VIEW[n], with their discards and shortfalls, each int64[n, k]."""
    places = np.empty((len(views), actions.shape[1], 3), np.int32)
    for i, view in enumerate(views):
        for k, action in enumerate(actions[i]):
            kept = view.hand ^ thrown_by(view.hand, action)
            for at, place in enumerate(places_of(view, kept, shortfalls[i, k])):
                places[i, k, at] = place
    return places
