"""Points for the show and the play, and what a discard can expect."""

from crib_env.cards import JACK
from crib_env.engine.kernel import kernel
from crib_env.engine.rows import DISCARD_SLOTS, PLAY_RANK, Array
from crib_env.engine.sets import (
    CLUBS,
    card_rank,
    card_suit,
    lowest,
    lowest_rank,
    nth,
    of_rank,
    of_suit,
    size,
    without_lowest,
)
from crib_env.engine.tables import (
    COUNT_OPTIONS,
    DECK_POINTS,
    MEAN_CRIB,
    PLACE,
    RANK_POINTS,
    RUN_OPTIONS,
)


@kernel
def ranks_number(four: int) -> int:
    """Return the row of the tables for a set of four cards."""
    number = 0
    for place in range(4):
        number += PLACE[place, lowest_rank(four)]
        four = without_lowest(four)
    return number


@kernel
def is_flush(cards: int) -> bool:
    return of_suit(cards, card_suit(lowest(cards))) == cards


@kernel
def show_points(four: int, starter: int, crib: bool) -> int:
    by_rank = RANK_POINTS[ranks_number(four), card_rank(starter)]
    return int(by_rank) + suit_points(four, card_suit(starter), crib)


@kernel
def suit_points(four: int, suit: int, crib: bool) -> int:
    """Return the flush and nobs, with a starter of this suit."""
    flush = 5 if of_suit(four, suit) == four else 4 if is_flush(four) and not crib else 0
    return flush + (four >> (4 * JACK + suit) & 1)


@kernel
def peg_options(pile: int, count: int) -> int:
    """Return what each rank would peg on this pile, the go aside, as four bits for `pegs`."""
    # Tables and masks, since a branch that the processor guesses wrong costs more than these do.
    last = pile & 15
    same = lowest_rank(pile ^ last * CLUBS | 1 << 16) % 4  # A fifth of a rank cannot come.
    options = int(COUNT_OPTIONS[count]) + (same * (same + 1) << 4 * last >> 4)

    # Walk back while the ranks differ. A longer run replaces a shorter.
    ranks = runs = 0
    while pile and not ranks >> (pile & 15) & 1:
        ranks |= 1 << (pile & 15)
        fits = RUN_OPTIONS[ranks >> 1]
        runs = runs & ~fits | fits & CLUBS * (size(ranks) + 1)
        pile >>= 4
    return options + runs


@kernel
def pegs(options: int, rank: int) -> int:
    return options >> 4 * rank & 15


@kernel
def thrown_by(six: int, action: int) -> int:
    """Return the two cards that a discard action lays away."""
    return 1 << nth(six, DISCARD_SLOTS[action, 0]) | 1 << nth(six, DISCARD_SLOTS[action, 1])


@kernel
def mean_hand(kept: int, six: int) -> float:
    """Return the exact mean of the kept cards over the 46 starters that are not among the six."""
    row = ranks_number(kept)
    total = int(DECK_POINTS[row])
    dealt = six
    for _ in range(6):
        total -= RANK_POINTS[row, lowest_rank(dealt)]
        dealt = without_lowest(dealt)
    jacks = of_rank(kept, JACK)
    while jacks:
        total += 13 - size(of_suit(six, card_suit(lowest(jacks))))
        jacks = without_lowest(jacks)
    if is_flush(kept):
        total += 4 * 46 + 13 - size(of_suit(six, card_suit(lowest(kept))))
    return total / 46


@kernel
def mean_crib(thrown: int) -> float:
    return float(MEAN_CRIB[lowest_rank(thrown), lowest_rank(without_lowest(thrown))])


@kernel
def value_discards(six: int, dealer: bool, values: Array) -> int:
    """Fill `values`, float64[15], with mean hand ± mean crib. Returns the first best action."""
    best = action = 0
    firsts = six
    while action < PLAY_RANK:
        seconds = without_lowest(firsts)
        while seconds:
            thrown = firsts & -firsts | seconds & -seconds
            crib = mean_crib(thrown)
            values[action] = mean_hand(six ^ thrown, six) + (crib if dealer else -crib)
            if values[action] > values[best]:
                best = action
            action += 1
            seconds = without_lowest(seconds)
        firsts = without_lowest(firsts)
    return best
