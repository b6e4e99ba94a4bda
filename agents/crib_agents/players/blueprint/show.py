"""The value of the play's end: pone's hand is counted, then the dealer's, then the crib."""

from typing import NamedTuple

import numpy as np

from crib_agents.players.blueprint.board import WIN, WORTH, Payoffs, pone_and_dealer
from crib_agents.players.blueprint.crib import (
    COUNTS,
    THROWS,
    add_crib,
    crib_by_ranks,
    their_throws,
)
from crib_agents.players.blueprint.lines import Line, is_won
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.points import show_points
from crib_env.engine.rows import Array, ViewRow
from crib_env.engine.sets import card_rank
from crib_env.engine.views import unseen_cards
from crib_env.rules import FULL_BOARD


class Show(NamedTuple):
    """What one view's lines share. Most of them end at the same few needs, so values are kept."""

    own: Array  # int64[2]: the points of the own hand, and the number of this view
    crib: Array  # float64[COUNTS]: how likely each count is
    values: Array  # float64[pone's need, the dealer's, 2]: pone's, before the crib
    kept_for: Array  # int64[pone's need, the dealer's]: the view that each value is for
    throws: Array  # float64[91], and below float64[COUNTS]: room to work
    by_ranks: Array


@allocating_kernel
def empty_show() -> Show:
    needs = FULL_BOARD + 1
    values, kept_for = np.empty((needs, needs, 2)), np.zeros((needs, needs), np.int64)
    crib, by_ranks = np.empty(COUNTS), np.empty(COUNTS)
    return Show(np.zeros(2, np.int64), crib, values, kept_for, np.empty(THROWS), by_ranks)


@kernel
def set_show(view: ViewRow, throws: Array, show: Show) -> None:
    """Make the show ready for a view. `throws` is a row of `Habits.throws`."""
    unseen = unseen_cards(view)
    show.own[0], show.own[1] = show_points(view.kept, view.starter, False), show.own[1] + 1
    their_throws(unseen, throws, show.throws)
    crib_by_ranks(view.discards, card_rank(view.starter), show.throws, show.by_ranks)
    show.crib[:] = 0
    add_crib(view.discards, view.starter, unseen, show.by_ranks, show.crib)


@kernel
def value_of_end(
    view: ViewRow, line: Line, holding: ViewRow, payoffs: Payoffs, show: Show
) -> tuple[float, float]:
    """Return the viewer's chance and worth at a line's end, if the opponent kept this HOLDING."""
    plain = 1 - holding.nobs - holding.flush
    win = worth = 0.0
    for likelihood, bonus in ((plain, 0), (holding.nobs, 1), (holding.flush, holding.flush_points)):
        if likelihood > 0:
            pone, dealer = _needs_before_crib(view, line, holding.points + bonus, show)
            if show.kept_for[pone, dealer] != show.own[1]:
                _count_crib(pone, dealer, payoffs, show)
            win += likelihood * show.values[pone, dealer, WIN]
            worth += likelihood * show.values[pone, dealer, WORTH]
    return (1 - win, 1 - worth) if view.dealer else (win, worth)


@kernel
def _needs_before_crib(view: ViewRow, line: Line, their_hand: int, show: Show) -> tuple[int, int]:
    """Return pone's need and the dealer's after both hands. Nothing counts once a seat is out."""
    pone, dealer = pone_and_dealer(view.dealer, line.my_need, line.their_need)
    pone_hand, dealer_hand = pone_and_dealer(view.dealer, show.own[0], their_hand)
    if not is_won(line):
        pone -= pone_hand
        dealer -= dealer_hand * (pone > 0)
    return max(pone, 0), max(dealer, 0)


@kernel
def _count_crib(pone: int, dealer: int, payoffs: Payoffs, show: Show) -> None:
    win = worth = 0.0
    for points, likelihood in enumerate(show.crib):
        left = max(dealer - points, 0) if pone else dealer
        win += likelihood * payoffs.after_deal[pone, left, WIN]
        worth += likelihood * payoffs.after_deal[pone, left, WORTH]
    show.values[pone, dealer, WIN], show.values[pone, dealer, WORTH] = win, worth
    show.kept_for[pone, dealer] = show.own[1]
