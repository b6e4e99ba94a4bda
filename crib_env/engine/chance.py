"""Chance is addressed, not drawn in sequence: a key and an index give 64 random bits.

The mixing is SplitMix64 (Steele, Lea and Flood, 2014). Every constant is a uint64, because
numba makes the sum of a signed and an unsigned integer signed.
"""

import hashlib
import secrets
from typing import Any, Literal, TypeAlias

import numpy as np

from crib_env.engine.kernel import kernel
from crib_env.engine.rows import SEED_BITS, Array
from crib_env.engine.sets import card_rank, lowest, nth, size
from crib_env.errors import whole_number

Key: TypeAlias = Any  # A uint64 of random bits.
Stream = Literal["training", "validation", "evaluation", "search"]

_U = np.uint64


def stream_keys(seed: int | None, stream: Stream) -> Array:
    """Return uint64[2]: the keys of the deals and of the players' seeds. None draws a seed.

    The hash is one-way, so a player who works back from its seeds learns nothing of the cards.
    """
    seed = secrets.randbits(128) if seed is None else whole_number("seed", seed)
    digest = hashlib.blake2b(f"{stream}:{seed}".encode(), digest_size=16).digest()
    return np.frombuffer(digest, "<u8").astype(np.uint64)


@kernel
def fold_in(key: Key, index: int) -> Key:
    bits = _U(key) + (_U(index) + _U(1)) * _U(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> _U(30))) * _U(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> _U(27))) * _U(0x94D049BB133111EB)
    return bits ^ (bits >> _U(31))


@kernel
def view_seed(bits: Key) -> Key:
    """Keep the highest `SEED_BITS` bits, so that a player moves alike however it is asked."""
    return _U(bits) >> _U(64 - SEED_BITS) << _U(64 - SEED_BITS)


@kernel
def game_id(player_key: Key) -> Key:
    """Return an even id. One draw could be worked back to its key, but two mixed ones cannot."""
    return (fold_in(player_key, -1) ^ fold_in(player_key, -2)) >> _U(65 - SEED_BITS) << _U(1)


@kernel
def below(bits: Key, bound: int) -> int:
    """Draw a number from 0 to `bound` - 1. For bounds up to 52, the bias is under 1e-14."""
    return int(np.int64(((bits >> _U(8)) * _U(bound)) >> _U(56)))


@kernel
def uniform(bits: Key) -> float:
    """Draw a number strictly between 0 and 1."""
    return (float(bits >> _U(12)) + 0.5) / 2.0**52


@kernel
def pick(bits: Key, cards: int) -> int:
    """Draw one of the cards, each as likely."""
    return nth(cards, below(bits, size(cards)))


@kernel
def deal_cards(key: Key) -> tuple[int, int, int]:
    """Return pone's six and the dealer's six, as sets, and the starter."""
    pone, index = _draw_to(6, 0, key, 0)
    both, index = _draw_to(12, pone, key, index)
    return pone, both ^ pone, lowest(_draw_to(13, both, key, index)[0] ^ both)


@kernel
def _draw_to(wanted: int, cards: int, key: Key, index: int) -> tuple[int, int]:
    """Fill a set from the draws at `index` on, passing over repeats. Returns the next index too."""
    while size(cards) < wanted:
        cards |= 1 << below(fold_in(key, index), 52)
        index += 1
    return cards, index


@kernel
def cut_for_deal(deal_key: Key, attempt: int) -> tuple[int, int]:
    """Return the cards that seats 0 and 1 cut. Cuts take the addresses that deals do not."""
    key = fold_in(deal_key, -2 - attempt)
    first = below(fold_in(key, 0), 52)
    return first, (first + 1 + below(fold_in(key, 1), 51)) % 52


@kernel
def first_dealer(deal_key: Key) -> int:
    attempt = 0
    while True:
        first, second = cut_for_deal(deal_key, attempt)
        if card_rank(first) != card_rank(second):
            return 0 if first < second else 1
        attempt += 1
