"""What each pair of needs is worth, worked back from the end of the board.

A value has two parts: the chance to win, and the worth that a player goes for. The worth is the
same as the chance, unless skunks count: then it is 1/2 + net match points / (2 × a plain win's).
"""

from typing import NamedTuple

import numpy as np

from crib_agents.players.blueprint.deal_counts import DealCounts
from crib_agents.players.value.deal_counts import MOST
from crib_env.engine.kernel import kernel
from crib_env.engine.rows import Array
from crib_env.rules import FULL_BOARD, Rules

_NEEDS = FULL_BOARD + 1
WIN, WORTH, NET = range(3)  # The last axis of every array of values. NET is in points.


class Payoffs(NamedTuple):
    """Pone's values at each stage of a deal.

    Each is float64[pone's need, the dealer's, 2]. A need of 0 has gone out.
    """

    before_deal: Array
    after_deal: Array
    before_dealers_hand: Array  # With all else of the show counted.
    before_pones_hand: Array  # Likewise, and left out if pone's hand wins the game.
    pone_counts_out: Array  # float64[need]: how likely that is.


def make_payoffs(
    deal_counts: DealCounts, stinkhole: bool, scoring: str | None, known: Array | float = np.nan
) -> Payoffs:
    """Work out the value of every pair of needs from the counted deals.

    `known` is like `before_deal`, with NaN for each value that is to be worked out.
    With no deals counted, no score is better than another until the game is won.
    """
    rules, deals = Rules(scoring=scoring or "games"), deal_counts.totals.sum()
    points = np.array([rules.match_points(FULL_BOARD - need) for need in range(_NEEDS)])
    prizes = np.column_stack([np.ones(_NEEDS), points / points[1]]) / 2
    # Less a half, so that the other seat's is its negative.
    before = np.full((_NEEDS, _NEEDS, 2), known) - 0.5
    before[0], before[1:, 0] = prizes, -prizes[1:]
    if deals:
        reached = np.argwhere(deal_counts.totals).copy()
        _work_back(
            deal_counts.totals / deals, reached, deal_counts.outs[int(stinkhole)] / deals, before
        )
    before = np.nan_to_num(before)
    after = -before.swapaxes(0, 1)
    after[0] = prizes
    before, after = before + 0.5, np.ascontiguousarray(after + 0.5)

    pone_hand, dealer_hand = (_moves_by(counts) for counts in deal_counts.shows)
    return Payoffs(
        before_deal=before,
        after_deal=after,
        before_dealers_hand=np.concatenate([after[:1], dealer_hand @ after[1:]]),
        before_pones_hand=np.einsum(
            "pq,qdv->pdv", pone_hand[:, 1:], after[1:], optimize=True
        ).copy(),
        pone_counts_out=pone_hand[:, 0].copy(),
    )


@kernel
def _work_back(totals: Array, reached: Array, outs: Array, values: Array) -> None:
    """Fill in those of pone's `values` before a deal that are NaN, nearest the end first.

    `reached`, int64[n, 2], is where `totals` is not zero.
    """
    for both in range(2, 2 * _NEEDS - 1):
        for p in range(max(1, both - _NEEDS + 1), min(both, _NEEDS)):
            d = both - p
            for part in range(2):
                if not np.isnan(values[p, d, part]):
                    continue
                value = 0.0
                for losers in range(min(d, MOST) if p < MOST else 0):
                    value += outs[0, p, losers] * values[0, d - losers, part]
                for losers in range(min(p, MOST) if d < MOST else 0):
                    value += outs[1, d, losers] * values[p - losers, 0, part]
                for i in range(len(reached)):
                    x, y = reached[i, 0], reached[i, 1]
                    if x < p and y < d:
                        value -= totals[x, y] * values[d - y, p - x, part]
                values[p, d, part] = value


def _moves_by(counts: Array) -> Array:
    """Return how a hand with these counts of points moves a need, float64[before, after]."""
    spread = counts / counts.sum() if counts.any() else np.eye(len(counts))[0]
    needs, moves = np.arange(_NEEDS), np.zeros((_NEEDS, _NEEDS))
    for points, likelihood in enumerate(spread):
        moves[needs, np.maximum(needs - points, 0)] += likelihood
    return moves


@kernel
def pone_and_dealer(dealer: bool, mine: int, theirs: int) -> tuple[int, int]:
    """Put two numbers in the order (pone's, the dealer's). It also turns them back."""
    return (theirs, mine) if dealer else (mine, theirs)
