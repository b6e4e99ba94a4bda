"""What the endgame's network for the play is shown of one card, as a row of numbers."""

from typing import NamedTuple

import numpy as np

from crib_agents.players.blueprint.lines import Line, played_last, without_rank
from crib_agents.players.blueprint.needs import NEED_SIZE, write_need
from crib_env.engine.kernel import kernel, large_kernel
from crib_env.engine.points import peg_options, pegs, show_points
from crib_env.engine.rows import NONE, Array, ViewRow
from crib_env.engine.sets import PLAYABLE, card_rank, lowest_rank, pips, size, without_lowest


class Seat(NamedTuple):
    """What a seat knows beside the line of play."""

    hand: int
    show: int  # What its four cards count with the starter.
    discards: int
    starter: int
    dealer: bool
    stinkhole: bool


# Cards are also shown by how far their rank is from the one played, up to this far either way.
_REACH = 4
_NEAR = 2 * _REACH + 1
_MOST_PEGGED = 6  # More is shown as this.

# The size of each part of a row, in order.
_SIZES = (
    *(NEED_SIZE, NEED_SIZE, NEED_SIZE, 1, 1, _MOST_PEGGED),
    *(20, 1, 10, 13, 13, _NEAR, 4 * _NEAR),
    *(13, 31, 13, _NEAR, 32),
    *(3 * 13, _MOST_PEGGED, 1, 1, 3 * 3),
)
(
    _MY_NEED, _THEIR_NEED, _SHORT, _STINKHOLE, _BLUEPRINT, _PEGGED,
    _CARDS_LEFT, _ALONE, _LAST_COUNT, _STARTER, _THEIRS, _NEAR_THEIRS, _NEAR_PILE,
    _CARD, _COUNT, _REST, _NEAR_REST, _NEXT_COUNT,
    _THREATS, _THREAT_POINTS, _FITS, _STUCK, _ANSWERS,
    PLAY_SIZE,
) = np.cumsum((0, *_SIZES)).tolist()  # fmt: skip

_FOUR_OF_EACH = 0x4444444444444  # How many of each rank are unseen, in four bits each.


@kernel
def seat_of(view: ViewRow) -> Seat:
    show = show_points(view.kept, view.starter, False)
    return Seat(view.hand, show, view.discards, view.starter + 0, view.dealer, view.stinkhole)


@large_kernel
def write_play(line: Line, seat: Seat, rank: int, rate: float, inputs: Array) -> None:
    """Fill `inputs`, float32[PLAY_SIZE], for a rank that the blueprint plays at this `rate`."""
    for place in range(PLAY_SIZE):
        inputs[place] = 0
    points = pegs(peg_options(line.pile, line.pips), rank)
    need, count, rest = line.my_need - points, line.pips + pips(rank), without_rank(seat.hand, rank)
    write_need(need, seat.dealer, _MY_NEED, inputs)
    write_need(line.their_need, seat.dealer, _THEIR_NEED, inputs)
    write_need(need - seat.show, seat.dealer, _SHORT, inputs)
    inputs[_STINKHOLE], inputs[_BLUEPRINT] = seat.stinkhole, rate
    if points:
        inputs[_PEGGED + min(points, _MOST_PEGGED) - 1] = 1
    their_cards, is_alone = 4 - line.plays + size(line.mine), line.pips > 0 and played_last(line)
    inputs[_CARDS_LEFT + 5 * size(rest) + their_cards], inputs[_ALONE] = 1, is_alone
    inputs[_STARTER + card_rank(seat.starter)] = inputs[_CARD + rank] = 1
    inputs[_COUNT + count - 1] = 1
    _write_rest(rest, rank, count, inputs)
    unseen = _write_history(line, rank, inputs)
    unseen = _without(_without(_without(unseen, seat.hand), seat.discards), 1 << seat.starter)
    if their_cards and not is_alone:
        after = Line(0, 0, 0, line.pile << 4 | rank + 1, count, need, line.their_need)
        _write_replies(after, rest, need - seat.show, unseen, inputs)


@kernel
def _write_near(other: int, rank: int, first: int, inputs: Array) -> None:
    if other != NONE and abs(other - rank) <= _REACH:
        inputs[first + other - rank + _REACH] += 1


@kernel
def _write_rest(rest: int, rank: int, count: int, inputs: Array) -> None:
    while rest:
        other, rest = lowest_rank(rest), without_lowest(rest)
        inputs[_REST + other] += 1
        inputs[_NEXT_COUNT + min(count + pips(other), 32) - 1] += 1
        _write_near(other, rank, _NEAR_REST, inputs)


@kernel
def _write_history(line: Line, rank: int, inputs: Array) -> int:
    """Write the cards played so far. Return how many of each rank are not among them."""
    unseen, count = _FOUR_OF_EACH, 0
    for place in range(line.plays):
        other = (line.history >> 4 * (line.plays - 1 - place) & 15) - 1
        unseen = _without(unseen, 1 << 4 * other)
        if count + pips(other) > 31:
            inputs[_LAST_COUNT + count - 22], count = 1, 0
        count += pips(other)
        if not line.mine >> place & 1:
            inputs[_THEIRS + other] += 1
            _write_near(other, rank, _NEAR_THEIRS, inputs)
    if count > 21 and not line.pips:  # A closed count tells which low cards nobody holds.
        inputs[_LAST_COUNT + count - 22] = 1
    for age in range(6):  # The fourth, fifth and sixth from the top share their places.
        _write_near((line.pile >> 4 * age & 15) - 1, rank, _NEAR_PILE + _NEAR * min(age, 3), inputs)
    return unseen


@kernel
def _without(counts: int, cards: int) -> int:
    while cards:
        shift, cards = 4 * lowest_rank(cards), without_lowest(cards)
        counts -= (counts >> shift & 15 > 0) << shift
    return counts


@kernel
def _write_replies(line: Line, rest: int, short: int, unseen: int, inputs: Array) -> None:
    """Write what each unseen rank would peg on the line, and what the `rest` would then peg."""
    options = peg_options(line.pile, line.pips)
    for reply in range(13):
        count, left = line.pips + pips(reply), unseen >> 4 * reply & 15
        if count > 31 or not left:
            continue
        points, cards = pegs(options, reply), rest & PLAYABLE[count]
        inputs[_FITS] += left / 32
        if points >= line.their_need:
            inputs[_THREATS + reply] = left / 4
            continue
        inputs[_STUCK] += (cards == 0) * left / 32
        answer, answers = 0, peg_options(line.pile << 4 | reply + 1, count)
        while cards:
            answer, cards = max(answer, pegs(answers, lowest_rank(cards))), without_lowest(cards)
        if points:
            inputs[_THREATS + (13 if answer else 26) + reply] = left / 4
            inputs[_THREAT_POINTS + min(points, _MOST_PEGGED) - 1] += left / 8
        if answer:  # It wins, or it makes the hand enough, or it only scores. By the reply's size.
            kind = 0 if answer >= line.my_need else 1 if 0 < short <= answer else 2
            inputs[_ANSWERS + 3 * kind + pips(reply) // 5] += left * answer / 16
