"""What the opponent keeps and throws at each score of the endgame.

A network is shown the score, and gives the log of how readily each hand is kept, and each pair of
ranks is thrown, up to a constant.
"""

import numpy as np

from crib_agents.players.blueprint.beliefs import MOST_HANDS, pegged_so_far
from crib_agents.players.blueprint.crib import THROWS, throw_number
from crib_agents.players.blueprint.deal_counts import KEEP_SETS
from crib_agents.players.endgame.discard import SCORE_SIZE, score_inputs, views_at
from crib_agents.players.network import Network
from crib_env.cards import JACK
from crib_env.engine.kernel import allocating_kernel
from crib_env.engine.points import is_flush, ranks_number, thrown_by
from crib_env.engine.rows import NONE, Array
from crib_env.engine.sets import card_rank

KEEPS = 2 * MOST_HANDS  # Every hand of ranks, and then each again as a flush.
KEEP_OUTPUTS = KEEPS + THROWS


def keep_inputs(needs: Array, dealer: Array | bool, stinkhole: Array | bool) -> Array:
    """Return float32[n, SCORE_SIZE] for a seat's role, and both roles' `needs`, int[n, 2]."""
    return np.ascontiguousarray(score_inputs(views_at(needs, dealer, stinkhole))[:, :SCORE_SIZE])


def their_readiness(network: Network, views: Array) -> tuple[Array, Array]:
    """Return the `keeps` and `throws` of `Habits`, with a row for each of VIEW[n]."""
    logs = network(keep_inputs(needs_when_dealt(views), ~views["dealer"], views["stinkhole"]))
    keeps = np.exp(logs[:, :KEEPS].clip(-30, 30)).reshape(-1, *KEEP_SETS.shape).astype(np.float64)
    keeps /= (keeps * KEEP_SETS).sum(axis=(1, 2), keepdims=True) / KEEP_SETS.sum()
    return keeps, np.exp(logs[:, KEEPS:].clip(-30, 30), dtype=np.float64)


@allocating_kernel
def outputs_of(sixes: Array, actions: Array) -> Array:
    """Return the places among the keeps and among the throws, int64[n, 2], of discards."""
    places = np.empty((len(sixes), 2), np.int64)
    for i, six in enumerate(sixes):
        thrown = thrown_by(six, actions[i])
        places[i, 0] = is_flush(six ^ thrown) * MOST_HANDS + ranks_number(six ^ thrown)
        places[i, 1] = throw_number(thrown)
    return places


@allocating_kernel
def needs_when_dealt(views: Array) -> Array:
    """Return what pone and the dealer needed as the deal began, int64[n, 2], for VIEW[n].

    A view does not show whether a seat began in the stinkhole or pegged into it. It is taken to
    have pegged into it, if the gos and heels of the deal allow that.
    """
    needs = np.empty((len(views), 2), np.int64)
    for i, view in enumerate(views):
        mine, theirs = pegged_so_far(view)
        needs[i, int(view.dealer)] = view.target - view.my_score + mine
        needs[i, int(not view.dealer)] = view.target - view.opp_score + theirs
        needs[i, 1] += 2 * (view.starter != NONE and card_rank(view.starter) == JACK)
    return needs
