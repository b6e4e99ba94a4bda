"""The observation `choices`: a row of numbers for each of the 15 discards and the 13 ranks.

It has ranks, matching suits, the count, the scores, and what the kept cards count with the turned
starter. It has no value of a discard, and no points that a card would peg.
"""

import numpy as np

from crib_env.cards import RANKS
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.points import is_flush, show_points, thrown_by
from crib_env.engine.rows import DISCARD, NONE, PLAY_RANK, Array, ViewRow
from crib_env.engine.sets import card_rank, lowest_rank, of_rank, pips, size, without_lowest
from crib_env.engine.views import their_go, they_may_hold
from crib_env.observations.masks import action_masks
from crib_env.observations.observation import Observation
from crib_env.view import Views

# A need is shown as ramps: each rises from 0 to 1 as the need falls from one mark to the last.
_MARKS = np.array([1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 18, 22, 27, 34, 46, 70, 121])
_RAMPS = len(_MARKS) - 1

# Cards are also shown by how far their rank is from the one played, up to this far either way. So
# what is learned of one rank holds for the others.
_REACH = 4
_NEAR = 2 * _REACH + 1

# Where each part begins. A discard and a play both begin with the board.
_MY_NEED, _THEIR_NEED, _DEALER, _PONE, _AHEAD, _BEHIND, _BOARD = 0, 16, 32, 33, 34, 35, 36
_KEPT, _THROWN, _FLUSH, _SUITED, _PAIR, DISCARD_SIZE = _BOARD, 75, 101, 102, 104, 106
_MINE, _THEIRS, _OUT, _THEIR_LAST, _TOP, _PILE_SIZE, _THEY_PLAYED = _BOARD, 49, 62, 75, 88, 101, 105
_GO, _SHORT, _SHOW, _POSITION = 110, 120, 136, 137
_CARD, _COUNT, _HEIGHT, _REST, _NEAR_REST, _NEAR_UNSEEN = _POSITION, 150, 181, 182, 195, 204
_NEAR_PILE, PLAY_SIZE = 213, 249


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
def play_inputs(views: Array, rows: Array, ranks: Array) -> Array:
    """Return float32[m, PLAY_SIZE] for the legal `ranks` in the views at `rows`, each int64[m]."""
    inputs = np.zeros((len(rows), PLAY_SIZE), np.float32)
    for i, row in enumerate(rows):
        if i and row == rows[i - 1]:
            for place in range(_POSITION):
                inputs[i, place] = inputs[i - 1, place]
        else:
            _write_board(views[row], inputs[i])
            _write_position(views[row], inputs[i])
        _write_card(views[row], ranks[i], inputs[i])
    return inputs


def legal_plays(views: Array) -> tuple[Array, Array]:
    """Return the row and the rank of each legal play in VIEW[n], each int64[m], in order."""
    rows, ranks = np.divmod(np.flatnonzero(action_masks(views)[:, PLAY_RANK:]), len(RANKS))
    return rows, ranks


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
def _write_discard(view: ViewRow, thrown: int, inputs: Array) -> None:
    low, high, role = lowest_rank(thrown), lowest_rank(without_lowest(thrown)), int(view.dealer)
    cards = view.hand ^ thrown
    while cards:  # Ranks are marked if they are kept once, twice and three times or more.
        rank = lowest_rank(cards)
        inputs[_KEPT + 13 * min(size(of_rank(cards, rank)) - 1, 2) + rank] += 1
        cards = without_lowest(cards)
    inputs[_THROWN + 13 * role + low] += 1
    inputs[_THROWN + 13 * role + high] += 1
    inputs[_FLUSH] = is_flush(view.hand ^ thrown)
    inputs[_SUITED + role] = is_flush(thrown)
    inputs[_PAIR + role] = low == high


@kernel
def _write_position(view: ViewRow, inputs: Array) -> None:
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
    if view.pile:
        inputs[_TOP + (view.pile & 15) - 1] = 1
    for age in range(4):
        inputs[_PILE_SIZE + age] = view.pile >> 4 * age != 0
    for lacked in range(min(31 - their_go(view), 10)):  # They hold no card of so few pips.
        inputs[_GO + lacked] = 1
    if view.starter != NONE:
        out = view.discards | 1 << view.starter
        while out:
            inputs[_OUT + lowest_rank(out)] += 0.5
            out = without_lowest(out)
        show = show_points(view.kept, view.starter, False)
        inputs[_SHOW] = show / 8
        _write_need(view.target - view.my_score - show + 1, _SHORT, inputs)


@kernel
def _write_card(view: ViewRow, rank: int, inputs: Array) -> None:
    count, unseen = view.count + pips(rank), they_may_hold(view)
    inputs[_CARD + rank], inputs[_COUNT + count - 1], inputs[_HEIGHT] = 1, 1, count / 16
    for other in range(13):
        inputs[_REST + other] = size(of_rank(view.hand, other)) - (other == rank)
    for other in range(max(rank - _REACH, 0), min(rank + _REACH + 1, 13)):
        inputs[_NEAR_REST + other - rank + _REACH] = inputs[_REST + other]
        inputs[_NEAR_UNSEEN + other - rank + _REACH] = size(of_rank(unseen, other)) / 4
    for age in range(6):  # The fourth, fifth and sixth from the top share their places.
        other = (view.pile >> 4 * age & 15) - 1
        if other != NONE and abs(other - rank) <= _REACH:
            inputs[_NEAR_PILE + _NEAR * min(age, 3) + other - rank + _REACH] += 1


def _observe(views: Views) -> Array:
    plays, legal = (
        np.zeros((len(views), len(RANKS), PLAY_SIZE), np.float32),
        legal_plays(views.rows),
    )
    plays[legal] = play_inputs(views.rows, *legal)
    return np.hstack([each.reshape(len(views), -1) for each in (discard_inputs(views.rows), plays)])


_SIZE = PLAY_RANK * DISCARD_SIZE + len(RANKS) * PLAY_SIZE
CHOICES = Observation("choices", _SIZE, _observe, low=0, high=4)
