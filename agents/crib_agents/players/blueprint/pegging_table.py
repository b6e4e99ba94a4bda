"""What each hand pegs and gives away when both seats play the blueprint."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from crib_agents.players.blueprint.beliefs import EVERY_HAND, FAR, MOST_HANDS, ways_to_hold
from crib_agents.players.blueprint.lines import (
    ME,
    Line,
    after_card,
    after_go,
    from_their_side,
    whose_turn,
    without_rank,
)
from crib_agents.players.blueprint.strategy import Blueprint, play_rates, turn_at
from crib_env.engine.chance import Key, fold_in, uniform
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.rows import NONE, Array
from crib_env.engine.sets import FULL_DECK, PLAYABLE, lowest_rank, of_rank

PEGGED = 16  # More than 15 points in one play are counted as 15.
# The table has uint16 counts of plays, by role and by the ranks kept. Then come three tables. The
# first two are pone's and the dealer's `DealCounts.outs`, and the third is `DealCounts.totals`.
PEGGING_TABLE_SHAPE = 2, MOST_HANDS, 3, PEGGED, PEGGED
TOTALS = 2


def empty_pegging_table() -> Array:
    """Nobody ever pegs."""
    pegging_table = np.zeros(PEGGING_TABLE_SHAPE, np.uint16)
    pegging_table[:, :, TOTALS, 0, 0] = 1
    return pegging_table


def sample_pegging_table(
    blueprint: Blueprint, keeps: Array, plays: int, key: Key, each: Callable[..., Iterable[Any]]
) -> Array:
    """Play each hand `plays` times in each role. `keeps` is of `Habits`; `each` is a `map`."""
    pegging_table = np.zeros(PEGGING_TABLE_SHAPE, np.uint16)

    def sample(role: int) -> None:
        _sample(blueprint, role == 1, keeps[role ^ 1, 0], plays, key, pegging_table[role])

    list(each(sample, range(2)))
    return pegging_table


@allocating_kernel
def _sample(
    blueprint: Blueprint, dealer: bool, keeps: Array, plays: int, key: Key, pegging_table: Array
) -> None:
    hands, rates = EVERY_HAND[4], np.empty(13)
    for number, hand in enumerate(hands):
        ways = np.array([ways_to_hold(theirs, FULL_DECK ^ hand) for theirs in hands])
        shares = np.cumsum(ways * keeps)
        # Evenly spaced draws meet each of their hands about as often as they should.
        drawn = np.searchsorted(shares, (np.arange(plays) + 0.5) * shares[-1] / plays)
        for play, other in enumerate(drawn):
            pone, dealers = (hands[other], hand) if dealer else (hand, hands[other])
            _peg(blueprint, pone, dealers, fold_in(key, play), rates, pegging_table[number])


@kernel
def _peg(
    blueprint: Blueprint, pone: int, dealer: int, key: Key, rates: Array, tables: Array
) -> None:
    line = Line(0, 0, 0, 0, 0, FAR, FAR)  # From pone's side.
    x = y = 0
    while pone | dealer or line.pips:
        fits = PLAYABLE[line.pips]
        seat = whose_turn(line, pone & fits != 0, dealer & fits != 0)
        if seat == NONE:
            line = after_go(line, False)
        else:
            by_pone = seat == ME
            turn = turn_at(blueprint, line if by_pone else from_their_side(line), not by_pone)
            hand = pone if by_pone else dealer
            play_rates(blueprint, turn, hand, rates)
            rank = draw_rank(hand & fits, rates, uniform(fold_in(key, line.plays)))
            rest = without_rank(hand, rank)
            pone, dealer = (rest, dealer) if by_pone else (pone, rest)
            line = after_card(line, rank, by_pone)
        while x < min(FAR - line.my_need, PEGGED - 1):
            x += 1
            tables[0, x, y] += 1
        while y < min(FAR - line.their_need, PEGGED - 1):
            y += 1
            tables[1, y, x] += 1
    tables[TOTALS, x, y] += 1


@kernel
def draw_rank(cards: int, rates: Array, draw: float) -> int:
    """Choose a rank of the cards by its `rates`, float64[13], and a uniform `draw`."""
    while True:
        rank = lowest_rank(cards)
        cards ^= of_rank(cards, rank)
        draw -= rates[rank]
        if draw < 0 or not cards:
            return rank
