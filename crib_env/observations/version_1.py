"""Version 1 of `cards` and `features`. Stored models read them, so a change is a new version."""

from functools import partial
from itertools import accumulate
from math import exp
from typing import NamedTuple

import numpy as np

from crib_env.engine.kernel import kernel
from crib_env.engine.points import peg_options, pegs, value_discards
from crib_env.engine.rows import ACTIONS, NONE, PEG, PLAY_RANK, Array, ViewRow
from crib_env.engine.sets import card_rank, card_suit, lowest, lowest_rank, size, without_lowest
from crib_env.engine.views import legal_cards, their_go, their_played
from crib_env.observations.masks import write_mask
from crib_env.observations.observation import Observation
from crib_env.rules import FULL_BOARD
from crib_env.view import Views

CARD = 17  # One-hot rank (13), then one-hot suit (4); all zero for no card.


class Segment(NamedTuple):
    name: str
    size: int
    meaning: str
    low: float = 0
    high: float = 1


CARD_SEGMENTS = (
    Segment("phase", 2, "one-hot: discard, peg; both 0 once the game is over"),
    Segment("on_move", 1, "1 if this seat is to move"),
    Segment("dealer", 1, "1 if this seat deals"),
    Segment("board", 4, "own score, opponent's score and target, each / 121; 1 for stinkhole"),
    Segment("hand", 6 * CARD, "the cards held, sorted by rank then suit"),
    Segment("discards", 2 * CARD, "own discards, sorted"),
    Segment("starter", CARD, "the starter, once it is turned"),
    Segment("played", 8 * CARD, "this deal's cards, in the order played"),
    Segment("mine", 8, "1 for each of those that this seat played"),
    Segment("in_pile", 8, "1 for each of those that is in the current count"),
    Segment("count", 1, "the count / 31"),
)
FEATURE_SEGMENTS = (
    Segment("discard_value", 15, "by action: mean hand ± mean crib, / 20", -1, 2),
    Segment("discard_weight", 15, "by action: exp((value − best value) / 0.7)"),
    Segment("peg_points", 13, "by rank: what a legal card would peg now, the go aside, / 4", 0, 4),
    Segment("ranks_held", 13, "by rank: cards held / 2", 0, 2),
    Segment("ranks_mine", 13, "by rank: cards that this seat has played / 2", 0, 2),
    Segment("ranks_theirs", 13, "by rank: cards that the opponent has played / 2", 0, 2),
    Segment("ranks_dead", 13, "by rank: own discards and the starter / 2", 0, 2),
    Segment("count_is", 32, "one-hot count, in the play"),
    Segment("pile_ranks", 3 * 13, "one-hot ranks of the pile's last three cards, newest first"),
    Segment("they_hold", 5, "one-hot number of cards that the opponent has left, in the play"),
    Segment("they_lack", 10, "by pips, 1 to 10: 1 if a go has shown that the opponent has none"),
    Segment("they_said_go", 1, "1 if the opponent is out of the current count"),
)

(
    PHASE, ON_MOVE, DEALER, BOARD, HAND, DISCARDS, STARTER, PLAYED, MINE, IN_PILE, COUNT,
    DISCARD_VALUE, DISCARD_WEIGHT, PEG_POINTS, RANKS_HELD, RANKS_MINE, RANKS_THEIRS, RANKS_DEAD,
    COUNT_IS, PILE_RANKS, THEY_HOLD, THEY_LACK, THEY_SAID_GO, END,
) = accumulate((each.size for each in CARD_SEGMENTS + FEATURE_SEGMENTS), initial=0)  # fmt: skip


class BuiltIn(Observation):
    """It needs no checks, and writes its masks in the same pass."""

    def observe(self, rows: Array) -> tuple[Array, Array]:
        return _vectors_and_masks(self.size, rows)


def _observation(name: str, segments: tuple[Segment, ...]) -> BuiltIn:
    limits = np.array([(segment.low, segment.high) for segment in segments], np.float32)
    low, high = np.repeat(limits, [segment.size for segment in segments], axis=0).T
    return BuiltIn(name, len(low), partial(_vectors, len(low)), version=1, low=low, high=high)


def _vectors(width: int, views: Views) -> Array:
    return _vectors_and_masks(width, views.rows)[0]


def _vectors_and_masks(width: int, rows: Array) -> tuple[Array, Array]:
    vectors, masks = blank_observations(len(rows), width)
    write_observations(rows, vectors, masks)
    return vectors, masks


def blank_observations(rows: int, width: int) -> tuple[Array, Array]:
    """Room for observations, float32[rows, width], and their masks, int8[rows, 28]."""
    return np.empty((rows, width), np.float32), np.empty((rows, ACTIONS), np.int8)


def write_observations(rows: Array, vectors: Array, masks: Array) -> None:
    """Fill `vectors` and `masks` for VIEW[n]. The width says which observation is meant."""
    _observe(rows, vectors, masks, room_for_features(vectors))


def room_for_features(vectors: Array) -> Array | None:
    """Return float64[15] to work in; or None for `cards`, so that numba leaves features out."""
    return np.empty(PLAY_RANK) if vectors.shape[1] > DISCARD_VALUE else None


CARDS = _observation("cards", CARD_SEGMENTS)
FEATURES = _observation("features", CARD_SEGMENTS + FEATURE_SEGMENTS)


@kernel
def _observe(views: Array, vectors: Array, masks: Array, values: Array | None) -> None:
    for i in range(len(views)):
        clear(vectors[i])  # Row by row, so that the writes below find it in the cache.
        write_observation(views[i], vectors[i], masks[i], values)


@kernel
def clear(row: Array) -> None:
    for at in range(len(row)):
        row[at] = 0


@kernel
def write_observation(view: ViewRow, vector: Array, mask: Array, values: Array | None) -> None:
    """Write one view's observation and mask. `vector` must be clear."""
    _write_cards(view, vector)
    if values is not None:
        if size(view.hand) == 6:
            _write_discard_values(view, vector, values)
        write_play_features(view, vector, 0)
    for action in range(ACTIONS):
        mask[action] = 0
    write_mask(view, mask)


@kernel
def _write_cards(view: ViewRow, vector: Array) -> None:
    if view.phase <= PEG:
        vector[PHASE + view.phase] = 1
    vector[ON_MOVE], vector[DEALER] = view.on_move, view.dealer
    vector[BOARD], vector[BOARD + 1] = view.my_score / FULL_BOARD, view.opp_score / FULL_BOARD
    vector[BOARD + 2], vector[BOARD + 3] = view.target / FULL_BOARD, view.stinkhole
    _write_set(view.hand, vector, HAND)
    _write_set(view.discards, vector, DISCARDS)
    if view.starter != NONE:
        _write_card(view.starter, vector, STARTER)
    for place in range(view.plays):
        _write_card(view.played[place], vector, PLAYED + CARD * place)
        vector[MINE + place] = view.mine >> place & 1
        vector[IN_PILE + place] = view.pile >> 4 * (view.plays - 1 - place) != 0
    vector[COUNT] = view.count / 31


@kernel
def _write_card(card: int, vector: Array, at: int) -> None:
    vector[np.uint64(at + card_rank(card))] = vector[np.uint64(at + 13 + card_suit(card))] = 1


@kernel
def _write_set(cards: int, vector: Array, at: int) -> None:
    while cards:
        _write_card(lowest(cards), vector, at)
        cards, at = without_lowest(cards), at + CARD


@kernel
def _write_discard_values(view: ViewRow, vector: Array, values: Array) -> None:
    best = values[value_discards(view.hand, view.dealer, values)]
    for action in range(PLAY_RANK):
        vector[DISCARD_VALUE + action] = values[action] / 20
        vector[DISCARD_WEIGHT + action] = exp((values[action] - best) / 0.7)


@kernel
def write_play_features(view: ViewRow, vector: Array, at: int) -> None:
    """Write the segments from `peg_points` on, each moved `at` places from its usual place."""
    count_ranks(view.hand, vector, at + RANKS_HELD)
    count_ranks(view.discards, vector, at + RANKS_DEAD)
    if view.phase != PEG:
        return

    options, cards = peg_options(view.pile, view.count), legal_cards(view)
    while cards:
        rank = lowest_rank(cards)
        vector[at + PEG_POINTS + rank] = pegs(options, rank) / 4
        cards = without_lowest(cards)
    theirs = their_played(view)
    count_ranks(view.kept ^ view.hand, vector, at + RANKS_MINE)
    count_ranks(theirs, vector, at + RANKS_THEIRS)
    if view.starter != NONE:
        count_ranks(1 << view.starter, vector, at + RANKS_DEAD)
    vector[at + COUNT_IS + view.count] = 1
    for age in range(3):
        laid = view.pile >> 4 * age & 15
        if laid:
            vector[at + PILE_RANKS + 13 * age + laid - 1] = 1
    vector[at + THEY_HOLD + 4 - size(theirs)] = 1
    for pips in range(min(31 - their_go(view), 10)):
        vector[at + THEY_LACK + pips] = 1
    if view.on_move and view.pile:
        vector[at + THEY_SAID_GO] = view.mine >> (view.plays - 1) & 1


@kernel
def count_ranks(cards: int, vector: Array, at: int) -> None:
    while cards:
        vector[at + lowest_rank(cards)] += 0.5
        cards = without_lowest(cards)
