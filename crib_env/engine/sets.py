"""Sets of cards, as the bits of an int64."""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from crib_env.engine.kernel import INTERPRETED, kernel

FULL_DECK = (1 << 52) - 1
CLUBS = FULL_DECK // 15

# By count, the cards that keep it within 31.
PLAYABLE = np.array([FULL_DECK if count <= 21 else 16 ** (31 - count) - 1 for count in range(32)])


def _count_bits(_typing: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _types, args: builder.ctpop(args[0])


_popcount: Any = (
    (lambda bits: int(bits % 2**64).bit_count()) if INTERPRETED else intrinsic(_count_bits)
)


@kernel
def size(cards: int) -> int:
    bits: int = _popcount(cards)
    return bits


@kernel
def lowest(cards: int) -> int:
    return size((cards & -cards) - 1)


@kernel
def card_rank(card: int) -> int:
    return card >> 2


@kernel
def card_suit(card: int) -> int:
    return card & 3


@kernel
def lowest_rank(cards: int) -> int:
    return card_rank(lowest(cards))


@kernel
def without_lowest(cards: int) -> int:
    return cards & (cards - 1)


@kernel
def nth(cards: int, place: int) -> int:
    """Return the card at `place`, from 0, in order of rank then suit."""
    for _ in range(place - 5):
        cards = without_lowest(cards)
    for step in range(5):  # Within a hand, a loop of fixed length is never guessed wrong.
        cards &= cards - (step < place)
    return lowest(cards)


@kernel
def of_rank(cards: int, rank: int) -> int:
    return cards & (15 << 4 * rank)


@kernel
def of_suit(cards: int, suit: int) -> int:
    return cards & (CLUBS << suit)


@kernel
def pips(rank: int) -> int:
    return min(rank + 1, 10)
