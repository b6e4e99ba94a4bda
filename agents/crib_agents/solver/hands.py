"""Hands of ranks, numbered.

Suits do not matter in the play, so a hand is a multiset of ranks. Here a rank is its index among
the ranks of the deck, from the highest down. A go shows that a seat has no low cards, which leaves
it the first few indices: its `span`. Hands are numbered so that those within any span come first.
So whatever a go rules out is the tail of a vector, and is simply cut off.
"""

from itertools import combinations_with_replacement
from math import comb

import numpy as np

from crib_env.cards import RANKS
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.rows import Array
from crib_env.engine.sets import lowest_rank, size, without_lowest
from crib_env.engine.tables import PLACE

# int64[14, 5]: how many hands there are, by span and by number of cards.
HANDS = np.array([[comb(span + n - 1, n) if n else 1 for n in range(5)] for span in range(14)])


def rank_order(ranks: str) -> Array:
    """Return the rank of each index, int64[len(ranks)]."""
    return np.array(sorted(map(RANKS.index, ranks), reverse=True))


def index_order(ranks: str) -> Array:
    """Return the index of each rank that is in the deck, int64[13]."""
    index_of = np.zeros(len(RANKS), np.int64)
    index_of[rank_order(ranks)] = range(len(ranks))
    return index_of


def span_cards(ranks: str) -> Array:
    """Return the set of the cards within each span, int64[len(ranks) + 1]."""
    return np.cumsum([0, *(15 << 4 * rank_order(ranks))])


def hands_of(cards: int, span: int) -> Array:
    """Return each hand's indices, ascending, in the order of their numbers, int64[hands, cards]."""
    hands = sorted(combinations_with_replacement(range(span), cards), key=lambda hand: hand[::-1])
    return np.array(hands, np.int64).reshape(len(hands), cards)


def _hands_before_playing() -> tuple[Array, Array]:
    numbers, starts = list[int](), np.zeros((14, 5), np.int64)
    for span in range(1, 14):
        for cards in range(1, 5):
            starts[span, cards], rests = len(numbers), hands_of(cards - 1, span)
            for index in range(span):
                whole = np.sort(np.column_stack([rests, np.full(len(rests), index)]))
                numbers += PLACE[np.arange(cards), whole].sum(axis=1).tolist()
    return np.array(numbers, np.uint16), starts


# From HAND_OF_START[span, cards] on, HAND_OF has a row for each index played and a column for each
# hand that is left. It holds the number of the hand that the card was played from.
HAND_OF, HAND_OF_START = _hands_before_playing()


def orderings(span: int) -> Array:
    """Return in how many orders the ranks of each hand of four can be dealt, float64[hands]."""
    hands = hands_of(4, span)
    repeats = np.tril(hands[:, :, None] == hands[:, None, :]).sum(axis=2)
    return np.asarray(24 / repeats.prod(axis=1))


@kernel
def hand_number(cards: int, index_of: Array) -> int:
    """Return the number of a set of real cards. `index_of`, int64[13], has each rank's index."""
    number = 0
    while cards:
        number += PLACE[size(cards) - 1, index_of[lowest_rank(cards)]]
        cards = without_lowest(cards)
    return number


@allocating_kernel
def ways(left: Array, mine: Array, theirs: Array, weights: Array) -> Array:
    """Return for each of my hands the sum over theirs of weight × ways to draw both, float64[m].

    `left` is how many cards there are of each index. `mine` and `theirs` are as `hands_of` gives.
    """
    sums, rest = np.zeros(len(mine)), np.zeros(len(left), np.int64)
    for i, hand in enumerate(mine):
        own = 1
        for index in range(len(left)):
            rest[index] = left[index]
        for index in hand:
            own *= max(rest[index], 0)
            rest[index] -= 1
        for j, other in enumerate(theirs):
            both, repeats = own, 0
            for place, index in enumerate(other):
                repeats = repeats + 1 if place and index == other[place - 1] else 0
                both *= max(rest[index] - repeats, 0)
            sums[i] += weights[j] * both
    return sums
