"""The layout of a game and of a view, and the numbers in them.

A card is 4 * rank + suit, and a set of cards is an int64 with one bit for each.
A pile is an int64 with rank + 1 in each four bits, the newest card lowest.
"""

from itertools import combinations
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
GameRow: TypeAlias = Any
ViewRow: TypeAlias = Any

NONE = -1  # No card, no seat or no move.
SEED_BITS = 53  # Of a `View`'s seed and id: so many survive JSON in every language.

PHASES = ("discard", "peg", "show", "over")
DISCARD, PEG, SHOW, OVER = range(4)

# A move is an action, or PLAY_CARD + card for a player who cares which suit is played.
DISCARD_SLOTS = np.array(list(combinations(range(6), 2)))
PLAY_RANK = len(DISCARD_SLOTS)
ACTIONS = PLAY_CARD = PLAY_RANK + 13

# What a log entry tells of. The three counts of the show are in their order.
HEELS, PLAYED, SAID_GO, LAST_CARD, PONE_HAND, DEALER_HAND, CRIB, MUGGINS = range(8)

# How far a game is played. One that stops early has no winner, unless a seat went out first.
# END_OF_DISCARD is a deal with no play: the show follows the starter.
END_OF_GAME, END_OF_DEAL, END_OF_PLAY, END_OF_DISCARD = range(4)

# A game's totals are by seat, role and source: the points, then how many times it was counted.
# Heels is pegging, pegging counts only in a play that was finished, and a count is taken in full.
ROLES, SOURCES = ("pone", "dealer"), ("pegging", "hand", "crib")
FROM_PEGGING, FROM_HAND, FROM_CRIB = range(3)
TOTALS_SHAPE = (2, len(ROLES), len(SOURCES), 2)

# The longest move: a card, a go, its point, and three counts.
_LOG = 6

# Fields that index arrays are unsigned, and `play` finds the other seat as `seat ^ 1`. That spares
# numba's test for a negative index, and speeds a match by a tenth.
GAME = np.dtype(
    [
        ("deal_key", "u8"),  # Fixes the cards of every deal.
        ("player_key", "u8"),  # Fixes the players' seeds.
        ("id", "u8"),  # Even, and unrelated to the keys.
        ("hand", "i8", 2),  # By seat, the cards still held.
        ("kept", "i8", 2),  # Empty until the seat has discarded.
        ("discards", "i8", 2),
        ("pile", "i8"),
        ("played", "i1", 8),  # This deal's cards, in order.
        ("deal", "i4"),  # Counted from 0.
        ("scores", "i2", 2),
        ("target", "i2"),
        ("stinkhole", "?"),
        ("until", "u1"),  # END_OF_GAME, END_OF_DEAL, END_OF_PLAY or END_OF_DISCARD.
        ("muggins", "i1", 2),  # These seats count for themselves.
        ("phase", "u1"),
        ("dealer", "u1"),
        ("turn", "u1"),
        ("winner", "i1"),
        ("deck_top", "i1"),  # The starter to be: hidden from both.
        ("starter", "i1"),  # NONE until it is turned.
        ("plays", "u1"),  # How many of `played` are filled.
        ("played_by", "u1"),  # Bit i is the seat that played card i.
        ("count", "u1"),
        ("showing", "u1"),  # PONE_HAND, DEALER_HAND or CRIB.
        ("log_size", "u1"),  # The log holds what the last move brought about.
        ("log_kind", "i1", _LOG),
        ("log_seat", "i1", _LOG),
        ("log_points", "i1", _LOG),
        ("pegged", "u1", 2),  # In this deal.
        ("totals", "u1", TOTALS_SHAPE),
        ("scoring", "u1"),  # An index into `rules.SCORINGS`.
        ("ranks", "u2"),  # In the pegging game, a bit for each rank of its deck. Otherwise 0.
    ],
    align=True,
)

VIEW = np.dtype(
    [
        ("seed", "u8"),  # Random, and unrelated to the deals.
        ("episode_id", "u8"),  # The game's id, plus the seat.
        ("hand", "i8"),
        ("kept", "i8"),
        ("discards", "i8"),
        ("pile", "i8"),
        ("played", "i1", 8),
        ("my_score", "i2"),
        ("opp_score", "i2"),
        ("target", "i2"),
        ("stinkhole", "?"),
        ("dealer", "?"),
        ("on_move", "?"),
        ("phase", "i1"),
        ("starter", "i1"),
        ("plays", "i1"),
        ("mine", "u1"),  # Bit i is set if this seat played card i.
        ("count", "i1"),
        ("scoring", "u1"),  # An index into `rules.SCORINGS`.
    ],
    align=True,
)
