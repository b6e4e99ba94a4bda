"""The chance to win from every pair of scores, at each stage of a deal.

Tables are indexed by needs, the points still to go, so they serve every target.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from crib_agents.players.value.deal_counts import MOST, DealCounts
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.points import mean_crib
from crib_env.engine.rows import Array, ViewRow

NEEDS = 128  # A little past the board, since a poor crib is treated as a longer way to go.
REACH = 8  # How many points ahead a network is shown the board.
BOARD_INPUTS = 4 * REACH + 1

# Below this, a point's worth is noise, and a network's errors are not scaled down further.
LEAST_STAKE = 0.002
_USUAL_CRIB = 4.5


class Board(NamedTuple):
    """Tables of the own chance to win, each float64[stinkhole, dealer, own need, opponent's need].

    After the play, a need is less the points known to be coming; 0 means out in the show.
    """

    before_deal: Array
    own_hand_known: Array
    crib_known: Array  # The crib and the own hand.
    hands_known: Array  # Both hands, but not the crib.
    stakes: Array  # What a point is worth before the deal.
    pegging: Array  # int64[n, 3]: pone's points, the dealer's, and a weight


def make_board(counts: DealCounts) -> Board:
    """Work out the board's tables from the counted deals.

    With no counts, no score is better than another until the game is won.
    """
    # A learner makes several players from the same counts in each round.
    return _board_of(tuple((part.tobytes(), part.shape) for part in counts))


@lru_cache(4)
def _board_of(parts: tuple[tuple[bytes, tuple[int, ...]], ...]) -> Board:
    counts = DealCounts(*(np.frombuffer(data, np.float32).reshape(shape) for data, shape in parts))
    deals = float(counts.totals.sum(dtype=np.float64))
    before = np.full((2, NEEDS, NEEDS), 0.5)
    if deals:
        for stinkhole, races in enumerate(counts.races / deals):
            _work_backwards(counts.totals / deals, races, before[stinkhole])
    before[:, :, 0], before[:, 0, :] = 0, 1
    after = 1 - before.swapaxes(1, 2)
    after[:, 0, 0] = 1  # Pone counts first.
    pone_hand, dealer_hand, crib = map(_scoring, counts.shows)

    def sides(for_pone: Array, for_dealer: Array) -> Array:
        return np.ascontiguousarray(np.stack([for_pone, 1 - for_dealer.swapaxes(1, 2)], axis=1))

    before_deal, no_crib = sides(before, before), after @ crib.T
    return Board(
        before_deal=before_deal,
        own_hand_known=sides(no_crib @ dealer_hand.T, pone_hand @ no_crib),
        crib_known=sides(after @ dealer_hand.T, pone_hand @ after),
        hands_known=sides(no_crib, no_crib),
        stakes=_stakes(before_deal),
        pegging=_likely_pegging(counts.pegged),
    )


@allocating_kernel
def _work_backwards(totals: Array, races: Array, chance: Array) -> None:
    """Fill in pone's chance by the needs of pone and the dealer, nearest the end first."""
    pone_points, dealer_points = np.nonzero(totals)
    for both in range(2, 2 * NEEDS - 1):
        for p in range(max(1, both - NEEDS + 1), min(both, NEEDS)):
            d = both - p
            wins = float(races[p, d]) if max(p, d) < MOST else 0.0
            for x, y in zip(pone_points, dealer_points):  # noqa: B905 (numba has no `strict`)
                if y < d:
                    wins += totals[x, y] * (1 if x >= p else 1 - chance[d - y, p - x])
            chance[p, d] = min(max(wins, 0), 1)


def _scoring(counts: Array) -> Array:
    """Return how a count with this spread of points moves a need, float64[before, after]."""
    spread = counts / counts.sum(dtype=np.float64) if counts.any() else np.eye(len(counts))[0]
    needs, moves = np.arange(NEEDS), np.zeros((NEEDS, NEEDS))
    for points, likelihood in enumerate(spread):
        moves[needs, np.maximum(needs - points, 0)] += likelihood
    return moves


def _stakes(chances: Array) -> Array:
    needs = np.arange(NEEDS)
    ahead, behind = np.maximum(needs - 3, 0), np.minimum(needs + 3, NEEDS - 1)
    own = chances[:, :, ahead] - chances[:, :, behind]
    theirs = chances[..., behind] - chances[..., ahead]
    return np.ascontiguousarray((np.abs(own) + np.abs(theirs)) / 12 + LEAST_STAKE)


def _likely_pegging(counts: Array) -> Array:
    pone, dealer = np.nonzero(counts >= counts.sum() / 1000 if counts.any() else np.ones((1, 1)))
    weights = np.round(1e6 * (counts[pone, dealer] + 1e-9) / (counts.sum() + 1e-9))
    return np.column_stack([pone, dealer, weights]).astype(np.int64)


@kernel
def side(view: ViewRow) -> tuple[int, int]:
    """Return the index of this view's table in each array of a `Board`."""
    return int(view.stinkhole), int(view.dealer)


@kernel
def crib_bonus(thrown: int) -> float:
    """Return how much more than the usual crib these two cards make."""
    return mean_crib(thrown) - _USUAL_CRIB


@kernel
def chance_after_play(
    table: Array, dealer: bool, mine: int, theirs: int, hand: int, bonus: int
) -> float:
    """Return the chance to win if the play ends at these needs. `table` is of `own_hand_known`."""
    if mine <= 0 or theirs <= 0:
        return 1.0 if mine <= 0 else 0.0
    mine = max(mine - hand, 0)
    if not dealer:
        theirs = max(theirs - bonus, 1)
    elif mine:
        mine = max(mine - bonus, 1)
    return float(table[np.uint64(mine), np.uint64(theirs)])


@kernel
def write_board(
    table: Array, view: ViewRow, hand: int, bonus: int, stake: float, inputs: Array
) -> float:
    """Fill float32[BOARD_INPUTS] with what each further point is worth to each side, in stakes.

    Return the stake. If `stake` is 0, it is measured here.
    """
    mine, theirs = view.target - view.my_score, view.target - view.opp_score
    high = low = chance_after_play(table, view.dealer, mine, theirs, hand, bonus)
    worth = 0.0
    for step in range(REACH):
        higher = chance_after_play(table, view.dealer, mine - step - 1, theirs, hand, bonus)
        lower = chance_after_play(table, view.dealer, mine, theirs - step - 1, hand, bonus)
        inputs[step], inputs[REACH + step] = higher - high, low - lower
        inputs[2 * REACH + step], inputs[3 * REACH + step] = mine == step + 1, theirs == step + 1
        # The nearer a point, the likelier it is to be pegged.
        worth += (abs(higher - high) + abs(low - lower)) * (REACH - step) / (REACH * (REACH + 1))
        high, low = higher, lower
    stake = stake or worth + LEAST_STAKE
    for step in range(2 * REACH):
        inputs[step] = min(inputs[step] / stake, 16) / 2
    inputs[4 * REACH] = view.dealer
    return stake
