"""Points for the show and the play, and what a discard can expect."""

from crib_env.cards import JACK
from crib_env.engine.kernel import kernel
from crib_env.engine.rows import DISCARD_SLOTS, PLAY_RANK, Array
from crib_env.engine.sets import lowest, nth, of_rank, of_suit, size, without_lowest
from crib_env.engine.tables import DECK_POINTS, MEAN_CRIB, PLACE, RANK_POINTS

_TENS = 0x1111 << 4 * 9  # In `peg_options`, one point for each of T, J, Q and K.


@kernel
def ranks_number(four: int) -> int:
    """The row of the tables for a set of four cards."""
    number = 0
    for place in range(4):
        number += PLACE[place, lowest(four) >> 2]
        four = without_lowest(four)
    return number


@kernel
def is_flush(cards: int) -> bool:
    return of_suit(cards, lowest(cards) & 3) == cards


@kernel
def show_points(four: int, starter: int, crib: bool) -> int:
    return int(RANK_POINTS[ranks_number(four), starter >> 2]) + suit_points(four, starter & 3, crib)


@kernel
def suit_points(four: int, suit: int, crib: bool) -> int:
    """The flush and nobs, with a starter of this suit."""
    flush = 5 if of_suit(four, suit) == four else 4 if is_flush(four) and not crib else 0
    return flush + (four >> (4 * JACK + suit) & 1)


@kernel
def peg_options(pile: int, count: int) -> int:
    """What each rank would peg on this pile, the go aside: four bits a rank, read by `pegs`."""
    options = 0
    needed = (15 if count < 15 else 31) - count
    if needed == 10:
        options = 2 * _TENS
    elif 0 < needed < 10:
        options = 2 << 4 * (needed - 1)
    if pile == 0:
        return options

    last, same = (pile & 15) - 1, 1
    while pile >> 4 * same & 15 == pile & 15:
        same += 1
    if same < 4:
        options += same * (same + 1) << 4 * last

    # Walk back while the ranks differ. A rank makes a run by extending them or by filling their
    # one gap, and a longer run replaces a shorter.
    ranks, low, high, length, runs = 1 << last, last, last, 1, 0
    pile >>= 4
    while pile and not ranks >> ((pile & 15) - 1) & 1:
        rank = (pile & 15) - 1
        ranks |= 1 << rank
        low, high, length = min(low, rank), max(high, rank), length + 1
        if high - low == length:
            runs = _with_points(runs, lowest(~ranks >> low) + low, length + 1)
        elif high - low < length:
            runs = _with_points(_with_points(runs, low - 1, length + 1), high + 1, length + 1)
        pile >>= 4
    return options + runs


@kernel
def _with_points(options: int, rank: int, points: int) -> int:
    if 0 <= rank < 13:
        return options & ~(15 << 4 * rank) | points << 4 * rank
    return options


@kernel
def pegs(options: int, rank: int) -> int:
    return options >> 4 * rank & 15


@kernel
def thrown_by(six: int, action: int) -> int:
    """The two cards that a discard action lays away."""
    return 1 << nth(six, DISCARD_SLOTS[action, 0]) | 1 << nth(six, DISCARD_SLOTS[action, 1])


@kernel
def mean_hand(kept: int, six: int) -> float:
    """The exact mean of the kept cards over the 46 starters that are not among the six."""
    row = ranks_number(kept)
    total = int(DECK_POINTS[row])
    dealt = six
    for _ in range(6):
        total -= RANK_POINTS[row, lowest(dealt) >> 2]
        dealt = without_lowest(dealt)
    jacks = of_rank(kept, JACK)
    while jacks:
        total += 13 - size(of_suit(six, lowest(jacks) & 3))
        jacks = without_lowest(jacks)
    if is_flush(kept):
        total += 4 * 46 + 13 - size(of_suit(six, lowest(kept) & 3))
    return total / 46


@kernel
def mean_crib(thrown: int) -> float:
    return float(MEAN_CRIB[lowest(thrown) >> 2, lowest(without_lowest(thrown)) >> 2])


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
