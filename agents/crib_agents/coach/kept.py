"""What a discard leaves in the hand, and gives to the crib."""

from dataclasses import dataclass

import numpy as np

from crib_agents.players.blueprint.cribs import (
    COUNTS,
    THROWS,
    add_crib,
    crib_by_ranks,
    their_throws,
)
from crib_env.cards import DECK, JACK, card_set
from crib_env.engine.kernel import kernel
from crib_env.engine.points import ranks_number, show_points, suit_points
from crib_env.engine.rows import Array
from crib_env.engine.sets import FULL_DECK, of_rank, of_suit, size, without_lowest
from crib_env.engine.tables import RANK_POINTS


@dataclass(frozen=True)
class Keep:
    """What a discard leaves, over the 46 unseen cards. The crib's other two are taken at random."""

    keep: tuple[str, ...]
    hand_mean: float
    hand_min: int
    hand_max: int
    crib_mean: float


def what_is_kept(
    hand: tuple[str, ...], thrown: tuple[str, ...], bare: tuple[str, ...] = ()
) -> Keep:
    """The cards in `bare` have made-up suits, which count for no flush and no nobs."""
    keep = tuple(card for card in hand if card not in thrown)
    kept, unsuited = card_set(keep), card_set(bare)
    starters = np.array([number for number, card in enumerate(DECK) if card not in hand])
    if kept & unsuited:
        nobs = (kept & ~unsuited) >> (4 * JACK + starters % 4) & 1
        shows = RANK_POINTS[ranks_number(kept), starters // 4] + nobs
    else:
        shows = np.array([show_points(kept, starter, False) for starter in starters])
    crib = _mean_crib(card_set(thrown), FULL_DECK ^ card_set(hand), not bare)
    return Keep(keep, float(shows.mean()), int(shows.min()), int(shows.max()), crib)


def real_crib(
    hand: tuple[str, ...], thrown: tuple[str, ...], readiness: Array, suited: bool = True
) -> float:
    """The crib's mean, if the opponent throws by `readiness`, a row of `Habits.throws`."""
    two, unseen = card_set(thrown), FULL_DECK ^ card_set(hand)
    throws, by_ranks, spread = np.empty(THROWS), np.empty(COUNTS), np.zeros(COUNTS)
    for starter in (number for number, card in enumerate(DECK) if card not in hand):
        their_throws(unseen ^ 1 << starter, readiness, throws)
        crib_by_ranks(two, starter // 4, throws, by_ranks)
        if suited:
            add_crib(two, starter, unseen ^ 1 << starter, by_ranks, spread)
        else:
            spread += by_ranks
    return float(np.average(np.arange(COUNTS), weights=spread))


@kernel
def _mean_crib(thrown: int, unseen: int, suited: bool) -> float:
    total, firsts = 0, unseen
    while firsts:
        seconds = without_lowest(firsts)
        while seconds:
            crib = thrown | firsts & -firsts | seconds & -seconds
            row, starters = ranks_number(crib), unseen & ~crib
            for rank in range(13):
                total += size(of_rank(starters, rank)) * RANK_POINTS[row, rank]
            for suit in range(4 * suited):
                total += size(of_suit(starters, suit)) * suit_points(crib, suit, True)
            seconds = without_lowest(seconds)
        firsts = without_lowest(firsts)
    return total / (46 * 45 // 2 * 44)
