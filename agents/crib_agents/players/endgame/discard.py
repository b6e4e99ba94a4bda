"""The chance to win after each discard in the endgame.

What the kept cards count is exact: every starter is tried. The network gives the rest, which is the
chance to win when that count leaves so many points short of the target. It is shown the ranks kept,
for what they peg, and those thrown, for the crib. Shown no cards, it gives the board.
"""

import numpy as np

from crib_agents.players.blueprint.needs import ENDGAME, NEED_SIZE, write_need
from crib_agents.players.endgame.pegging import place_of
from crib_agents.players.sparse_network import Layers, Room, forward, output, room_for
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.points import is_flush, mean_crib, show_points, thrown_by
from crib_env.engine.rows import NONE, VIEW, Array, ViewRow
from crib_env.engine.sets import FULL_DECK, lowest, lowest_rank, of_rank, size, without_lowest
from crib_env.rules import FULL_BOARD

# Where each part of a row begins. The first parts are of the score alone.
_MY_NEED, _THEIR_NEED, _STINKHOLE, SCORE_SIZE = 0, NEED_SIZE, 2 * NEED_SIZE, 2 * NEED_SIZE + 1
_NO_CARDS, _KEPT, _THROWN, _CRIB, DISCARD_SIZE = (SCORE_SIZE + at for at in (0, 1, 40, 66, 72))
# A chance's log-odds are the first output, and the one for the points short, added up.
DISCARD_OUTPUTS = 2 + ENDGAME


@allocating_kernel
def discard_chances(views: Array, layers: Layers, pegging: Array, discards: Array) -> Array:
    """Return float64[n, k] for VIEW[n] and `discards`, int64[k, 3], like `EVERY_DISCARD`."""
    chances, room = np.empty((len(views), len(discards))), room_for(layers)
    starters, entries = np.empty(ENDGAME + 1, np.int64), pegging.reshape(-1)
    for i, view in enumerate(views):
        for k, (hand, crib, play) in enumerate(discards):
            _count_shortfalls(view, view.hand ^ thrown_by(view.hand, hand), starters)
            kept = view.hand ^ thrown_by(view.hand, play)
            _write_discard(view, kept, thrown_by(view.hand, crib), room.flow)
            chances[i, k] = _chance(view, kept, layers, entries, room, starters)
    return chances


@kernel
def shortfall(need: int, kept: int, starter: int) -> int:
    return max(need - show_points(kept, starter, False), 0)


@kernel
def _count_shortfalls(view: ViewRow, kept: int, starters: Array) -> None:
    starters[:] = 0
    unseen, need = FULL_DECK ^ view.hand, min(view.target - view.my_score, ENDGAME)
    while unseen:
        starters[shortfall(need, kept, lowest(unseen))] += 1
        unseen = without_lowest(unseen)


@kernel
def _chance(
    view: ViewRow, kept: int, layers: Layers, pegging: Array, room: Room, starters: Array
) -> float:
    found = forward(layers, room)
    shared, total = output(layers, room, found, 0), 0.0
    for short, times in enumerate(starters):
        if times:
            logit = shared + output(layers, room, found, 1 + short)
            place = place_of(view, kept, short)
            if place != NONE:
                logit += pegging[place]
            total += times / (1 + np.exp(-logit))
    return total / 46


@allocating_kernel
def discard_inputs(views: Array, actions: Array) -> Array:
    """Return float32[n, k + 1, DISCARD_SIZE] for `actions`, int64[n, k], and last for no cards."""
    inputs = np.empty((len(views), actions.shape[1] + 1, DISCARD_SIZE), np.float32)
    for i, view in enumerate(views):
        for k, action in enumerate(actions[i]):
            thrown = thrown_by(view.hand, action)
            _write_discard(view, view.hand ^ thrown, thrown, inputs[i, k])
        _write_discard(view, 0, 0, inputs[i, -1])
    return inputs


def score_inputs(views: Array) -> Array:
    """Return the rows with no cards, float32[n, DISCARD_SIZE], for VIEW[n]."""
    return discard_inputs(views, np.zeros((len(views), 0), np.int64))[:, 0]


@kernel
def _write_discard(view: ViewRow, kept: int, thrown: int, inputs: Array) -> None:
    for place in range(DISCARD_SIZE):
        inputs[place] = 0
    write_need(view.target - view.my_score, view.dealer, _MY_NEED, inputs)
    write_need(view.target - view.opp_score, view.dealer, _THEIR_NEED, inputs)
    inputs[_STINKHOLE], inputs[_NO_CARDS] = view.stinkhole, not kept
    while kept:  # Ranks are marked if they are kept once, twice and three times or more.
        rank = lowest_rank(kept)
        inputs[_KEPT + 13 * min(size(of_rank(kept, rank)) - 1, 2) + rank] += 1
        kept = without_lowest(kept)
    if thrown:
        low, high, role = lowest_rank(thrown), lowest_rank(without_lowest(thrown)), int(view.dealer)
        inputs[_THROWN + 13 * role + low] += 1
        inputs[_THROWN + 13 * role + high] += 1
        crib = _CRIB + 3 * role
        inputs[crib], inputs[crib + 1] = mean_crib(thrown) / 4, low == high
        inputs[crib + 2] = is_flush(thrown)


def views_at(needs: Array, dealer: Array | bool, stinkhole: Array | bool) -> Array:
    """Return VIEW[n] with no cards, for pone's and the dealer's `needs`, int[n, 2]."""
    views = np.zeros(len(needs), VIEW)
    views["target"], views["dealer"], views["stinkhole"] = FULL_BOARD, dealer, stinkhole
    views["my_score"] = FULL_BOARD - np.where(dealer, needs[:, 1], needs[:, 0])
    views["opp_score"] = FULL_BOARD - np.where(dealer, needs[:, 0], needs[:, 1])
    return views


def endgame_board(layers: Layers, stinkhole: bool) -> Array:
    """Return pone's chance before a deal, float64[pone's need - 1, the dealer's - 1]."""
    needs = np.argwhere(np.ones((ENDGAME, ENDGAME))) + 1
    pones, dealers = (
        _blank_chances(score_inputs(views_at(needs, dealer, stinkhole)), layers)
        for dealer in (False, True)
    )
    return np.asarray((pones + 1 - dealers).reshape(ENDGAME, ENDGAME) / 2)


@allocating_kernel
def _blank_chances(inputs: Array, layers: Layers) -> Array:
    chances, room = np.empty(len(inputs)), room_for(layers)
    for i, row in enumerate(inputs):
        for place, number in enumerate(row):
            room.flow[place] = number
        chances[i] = 1 / (1 + np.exp(-output(layers, room, forward(layers, room), 0)))
    return chances
