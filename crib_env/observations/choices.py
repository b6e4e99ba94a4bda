"""The observation `choices`: a position in the play, and then each of the 15 discards.

It has ranks, matching suits, the scores, and what the kept cards count with the turned starter.
It has no value of a discard, and no points that a card would peg.
"""

import numpy as np

from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.points import is_flush, show_points, thrown_by
from crib_env.engine.rows import DISCARD, NONE, PEG, PLAY_RANK, Array, ViewRow
from crib_env.engine.sets import card_rank, lowest_rank, of_rank, size, without_lowest
from crib_env.engine.views import their_go
from crib_env.observations.observation import Observation
from crib_env.view import Views

# A need is shown as ramps: each rises from 0 to 1 as the need falls from one mark to the last.
_MARKS = np.array([1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 22, 27, 34, 46, 70, 121])
_RAMPS = len(_MARKS) - 1

# Where each part begins. A discard and a play both begin with the board.
_MY_NEED, _THEIR_NEED, _DEALER, _PONE, _AHEAD, _BEHIND, _BOARD = 0, 16, 32, 33, 34, 35, 36
_HELD = _BOARD
_THROWN, _FLUSH, _SUITED, _PAIR, DISCARD_SIZE = 75, 101, 102, 104, 106
_MINE, _THEIRS, _OUT, _THEIR_LAST, _PILE, _COUNT = 75, 88, 101, 114, 127, 179
_THEY_PLAYED, _GO, _SHORT, _SHOW, _HEIGHT, PLAY_SIZE = 211, 216, 226, 242, 243, 244


@allocating_kernel
def discard_inputs(views: Array) -> Array:
    """Return float32[n, 15, DISCARD_SIZE] for VIEW[n]: what each discard keeps and throws."""
    inputs = np.zeros((len(views), PLAY_RANK, DISCARD_SIZE), np.float32)
    for i, view in enumerate(views):
        if view.phase == DISCARD and not view.discards:
            _write_board(view, inputs[i, 0])
            for action in range(PLAY_RANK):
                for place in range(_BOARD):
                    inputs[i, action, place] = inputs[i, 0, place]
                _write_discard(view, thrown_by(view.hand, action), inputs[i, action])
    return inputs


@allocating_kernel
def play_inputs(views: Array) -> Array:
    """Return float32[n, PLAY_SIZE] for VIEW[n]."""
    inputs = np.zeros((len(views), PLAY_SIZE), np.float32)
    for i, view in enumerate(views):
        if view.phase == PEG:
            _write_board(view, inputs[i])
            _write_play(view, inputs[i])
    return inputs


@kernel
def _write_board(view: ViewRow, inputs: Array) -> None:
    mine, theirs = view.target - view.my_score, view.target - view.opp_score
    _write_need(mine, _MY_NEED, inputs)
    _write_need(theirs, _THEIR_NEED, inputs)
    inputs[_DEALER if view.dealer else _PONE] = 1
    lead = (theirs - mine) / np.sqrt(mine + theirs) / 2
    inputs[_AHEAD if lead > 0 else _BEHIND] = min(abs(lead), 2.0)


@kernel
def _write_need(need: int, first: int, inputs: Array) -> None:
    for ramp in range(_RAMPS):
        low, high = _MARKS[ramp], _MARKS[ramp + 1]
        inputs[first + ramp] = min(max((high - need) / (high - low), 0.0), 1.0)


@kernel
def _write_held(cards: int, inputs: Array) -> None:
    """Mark the ranks that are held at least once, twice and three times. A fourth adds to that."""
    while cards:
        rank = lowest_rank(cards)
        inputs[_HELD + 13 * min(size(of_rank(cards, rank)) - 1, 2) + rank] += 1
        cards = without_lowest(cards)


@kernel
def _write_discard(view: ViewRow, thrown: int, inputs: Array) -> None:
    low, high, role = lowest_rank(thrown), lowest_rank(without_lowest(thrown)), int(view.dealer)
    _write_held(view.hand ^ thrown, inputs)
    inputs[_THROWN + 13 * role + low] += 1
    inputs[_THROWN + 13 * role + high] += 1
    inputs[_FLUSH] = is_flush(view.hand ^ thrown)
    inputs[_SUITED + role] = is_flush(thrown)
    inputs[_PAIR + role] = low == high


@kernel
def _write_play(view: ViewRow, inputs: Array) -> None:
    _write_held(view.hand, inputs)
    their_last = NONE
    for place in range(view.plays):
        rank = card_rank(view.played[place])
        if view.mine >> place & 1:
            inputs[_MINE + rank] += 1
        else:
            inputs[_THEIRS + rank] += 1
            their_last = rank
    if their_last != NONE:
        inputs[_THEIR_LAST + their_last] = 1
    inputs[_THEY_PLAYED + view.plays - size(view.mine)] = 1
    for age in range(4):
        laid = view.pile >> 4 * age & 15
        if laid:
            inputs[_PILE + 13 * age + laid - 1] = 1
    inputs[_COUNT + view.count], inputs[_HEIGHT] = 1, view.count / 16
    for pips in range(min(31 - their_go(view), 10)):  # They hold no card of so few pips.
        inputs[_GO + pips] = 1
    if view.starter != NONE:
        out = view.discards | 1 << view.starter
        while out:
            inputs[_OUT + lowest_rank(out)] += 0.5
            out = without_lowest(out)
        show = show_points(view.kept, view.starter, False)
        inputs[_SHOW] = show / 8
        _write_need(view.target - view.my_score - show + 1, _SHORT, inputs)


def _observe(views: Views) -> Array:
    discards = discard_inputs(views.rows).reshape(len(views), -1)
    return np.hstack([play_inputs(views.rows), discards])


CHOICES = Observation("choices", PLAY_SIZE + PLAY_RANK * DISCARD_SIZE, _observe, low=0, high=4)
