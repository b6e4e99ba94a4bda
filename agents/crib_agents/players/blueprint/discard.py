"""The value of each discard: every starter, crib and play that may follow, through the board."""

import numpy as np

from crib_agents.players.blueprint.beliefs import Habits
from crib_agents.players.blueprint.board import NET, WORTH, Payoffs, pone_and_dealer
from crib_agents.players.blueprint.crib import (
    COUNTS,
    THROWS,
    add_crib,
    crib_by_ranks,
    their_throws,
)
from crib_agents.players.blueprint.pegging_table import PEGGED, TOTALS
from crib_env.cards import JACK
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.points import (
    ranks_number,
    show_points,
    thrown_by,
    value_discards,
)
from crib_env.engine.rows import PLAY_RANK, Array, ViewRow
from crib_env.engine.sets import FULL_DECK, lowest, of_rank, without_lowest

_U = np.uint64  # With no test for a negative index, a loop can use vector instructions.
_STARTERS = 46


# A discard decides three things: the hand, the crib and the cards for the play. To tell them apart,
# the coach asks about rows that take each of the three from another action.
EVERY_DISCARD = np.arange(PLAY_RANK).repeat(3).reshape(-1, 3)


@allocating_kernel
def rough_values(views: Array) -> Array:
    """Return each discard's mean hand, with the crib for or against, float64[n, 15]."""
    values = np.empty((len(views), PLAY_RANK))
    for i, view in enumerate(views):
        value_discards(view.hand, view.dealer, values[i])
    return values


@allocating_kernel
def keep_values(
    views: Array, gap: float, discards: Array, pegging_table: Array, habits: Habits,
    payoffs: Payoffs,
) -> Array:  # fmt: skip
    """Return the chance, worth and net points, float64[n, k, 3], of `discards`, int64[k, 3].

    A discard whose hand and crib fall short of the best by more than the `gap`, in points, is not
    worked out, and is worth -inf.
    """
    values, rough = np.zeros((len(views), len(discards), 3)), np.empty(PLAY_RANK)
    throws, by_ranks = np.empty(THROWS), np.empty(COUNTS)
    shows, sums = np.empty((2, COUNTS, COUNTS)), np.empty((PEGGED + COUNTS, PEGGED + 2 * COUNTS))
    for i, view in enumerate(views):
        six = view.hand
        their_throws(FULL_DECK ^ six, habits.throws[int(not view.dealer)], throws)
        least = rough[value_discards(six, view.dealer, rough)] - gap
        for k, (hand, crib, play) in enumerate(discards):
            value = values[i, k]
            if rough[hand] < least:
                value[WORTH] = -np.inf
                continue
            pegging = pegging_table[int(view.dealer), ranks_number(six ^ thrown_by(six, play))]
            kept, thrown = six ^ thrown_by(six, hand), thrown_by(six, crib)
            _spread_shows(six, kept, thrown, throws, by_ranks, shows)
            value[NET] = _mean_points(view.dealer, shows, pegging[TOTALS])
            _through_the_board(view, shows, pegging, payoffs, sums, value)
    return values


@kernel
def _spread_shows(
    six: int, kept: int, thrown: int, throws: Array, by_ranks: Array, shows: Array
) -> None:
    """Fill float64[heels, own hand's points, the crib's] with how many starters give each."""
    unseen = FULL_DECK ^ six
    shows.fill(0)
    for rank in range(13):
        starters = of_rank(unseen, rank)
        crib_by_ranks(thrown, rank, throws, by_ranks)
        while starters:
            starter, starters = lowest(starters), without_lowest(starters)
            row = shows[int(rank == JACK), show_points(kept, starter, False)]
            add_crib(thrown, starter, unseen ^ 1 << starter, by_ranks, row)


@kernel
def _mean_points(dealer: bool, shows: Array, totals: Array) -> float:
    """Return the mean points of the own hand, with the crib and the play for or against."""
    sign, counted, pegged = 1 if dealer else -1, 0.0, 0
    for hand in range(COUNTS):
        for crib in range(COUNTS):
            counted += (shows[0, hand, crib] + shows[1, hand, crib]) * (hand + sign * crib)
    for x in range(PEGGED):
        for y in range(PEGGED):
            pegged += totals[x, y] * sign * (y - x)
    return float(counted / _STARTERS + pegged / _total(totals))


@kernel
def _through_the_board(
    view: ViewRow, shows: Array, pegging: Array, payoffs: Payoffs, sums: Array, value: Array
) -> None:
    """Fill in the chance and the worth of `value`. Until the last step they are pone's."""
    needs = view.target - view.my_score, view.target - view.opp_score
    pone, dealer = pone_and_dealer(view.dealer, *needs)
    for heels in range(2):
        stuck = view.stinkhole and dealer == 1  # Heels does not count in the stinkhole.
        need = dealer - 2 if heels and not stuck else dealer
        starters = _total(shows[heels])
        if need <= 0:
            _add(starters * _total(pegging[TOTALS]), payoffs.after_deal[pone, 0], value)
        elif starters:
            _add_pegging_out(pone, need, starters, pegging, payoffs, value)
            deals = pone, need, shows[heels], pegging[TOTALS]
            if view.dealer:
                _add_dealers_shows(*deals, payoffs, sums, value)
            else:
                _add_pones_shows(*deals, payoffs, sums, value)
    for part in range(2):
        share = value[part] / (_STARTERS * _total(pegging[TOTALS]))
        value[part] = 1 - share if view.dealer else share


@kernel
def _add_pegging_out(
    pone: int, dealer: int, weight: float, outs: Array, payoffs: Payoffs, value: Array
) -> None:
    for y in range(min(dealer, PEGGED) if pone < PEGGED else 0):
        _add(weight * outs[0, pone, y], payoffs.after_deal[0, dealer - y], value)
    for x in range(min(pone, PEGGED) if dealer < PEGGED else 0):
        _add(weight * outs[1, dealer, x], payoffs.after_deal[pone - x, 0], value)


@kernel
def _add_pones_shows(
    pone: int, dealer: int, shows: Array, totals: Array, payoffs: Payoffs, sums: Array, value: Array
) -> None:
    """Add to `value` the deals that nobody pegs out of, when the viewer is pone.

    `sums` gets the spread of each seat's known points.
    """
    sums.fill(0)
    for hand, cribs in enumerate(shows):
        starters = _total(cribs)
        for x in range(min(pone, PEGGED) if starters else 0):
            for y in range(min(dealer, PEGGED)):
                if x + hand >= pone:  # The crib is never counted.
                    _add(starters * totals[x, y], payoffs.after_deal[0, dealer - y], value)
                elif totals[x, y]:
                    _add_moved(totals[x, y], cribs, y, sums[x + hand])
    _add_sums(pone, dealer, sums, payoffs.before_dealers_hand, value)


@kernel
def _add_dealers_shows(
    pone: int, dealer: int, shows: Array, totals: Array, payoffs: Payoffs, sums: Array, value: Array
) -> None:
    """Add to `value` the deals that nobody pegs out of, when the viewer deals.

    The dealer's hand and crib come together, after pone has had its count.
    """
    sums.fill(0)
    together, starters = sums[-1, : 2 * COUNTS], _total(shows)
    for hand, cribs in enumerate(shows):
        _add_moved(1, cribs, hand, together)
    for x in range(min(pone, PEGGED)):
        for y in range(min(dealer, PEGGED)):
            if totals[x, y]:
                beaten = starters * totals[x, y] * payoffs.pone_counts_out[pone - x]
                _add(beaten, payoffs.after_deal[0, dealer - y], value)
                _add_moved(totals[x, y], together, y, sums[x])
    _add_sums(pone, dealer, sums[:PEGGED], payoffs.before_pones_hand, value)


@kernel
def _add_moved(weight: float, spread: Array, by: int, sums: Array) -> None:
    for points in range(_U(len(spread))):
        sums[points + _U(by)] += weight * spread[points]


@kernel
def _add_sums(pone: int, dealer: int, sums: Array, table: Array, value: Array) -> None:
    win = worth = 0.0
    for x in range(min(pone, len(sums))):
        for y, weight in enumerate(sums[x]):
            if weight:
                win += weight * table[pone - x, max(dealer - y, 0), 0]
                worth += weight * table[pone - x, max(dealer - y, 0), 1]
    value[0] += win
    value[1] += worth


@kernel
def _add(weight: float, payoff: Array, value: Array) -> None:
    for part in range(2):
        value[part] += weight * payoff[part]


@kernel
def _total(counts: Array) -> float:
    """Return the sum of an array. numba's own `sum` is slow to compile."""
    total = 0.0
    for count in counts.flat:
        total += count
    return total
