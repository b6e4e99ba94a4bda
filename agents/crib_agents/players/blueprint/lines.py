"""A line of play, from the side of one seat. It holds nothing that the seat cannot see."""

from typing import NamedTuple

from crib_env.engine.kernel import kernel
from crib_env.engine.play import go_points, next_seat
from crib_env.engine.points import peg_options, pegs
from crib_env.engine.rows import ViewRow
from crib_env.engine.sets import card_rank, lowest, of_rank, pips

THEM, ME = 0, 1  # The seats of a line, as its bits in `mine` name them.


class Line(NamedTuple):
    """The cards played so far, and the points that each seat still needs."""

    history: int  # All the cards, written as a pile is.
    mine: int  # Bit i is set if this seat played card i.
    plays: int
    pile: int
    pips: int  # The count.
    my_need: int
    their_need: int


@kernel
def line_of(view: ViewRow) -> Line:
    history = 0
    for place in range(view.plays):
        history = history << 4 | card_rank(view.played[place]) + 1
    mine, theirs = view.target - view.my_score, view.target - view.opp_score
    return Line(history, view.mine + 0, view.plays + 0, view.pile, view.count + 0, mine, theirs)


@kernel
def after_card(line: Line, rank: int, mine: bool) -> Line:
    points = pegs(peg_options(line.pile, line.pips), rank)
    return Line(
        line.history << 4 | rank + 1,
        line.mine | mine << line.plays,
        line.plays + 1,
        line.pile << 4 | rank + 1,
        line.pips + pips(rank),
        line.my_need - points * mine,
        line.their_need - points * (not mine),
    )


@kernel
def after_go(line: Line, stinkhole: bool) -> Line:
    """Pay for the last card of a count, and begin a new count."""
    my_need, their_need = line.my_need, line.their_need
    if played_last(line):
        my_need -= go_points(line.pips, stinkhole, my_need)
    else:
        their_need -= go_points(line.pips, stinkhole, their_need)
    return Line(line.history, line.mine, line.plays, 0, 0, my_need, their_need)


@kernel
def whose_turn(line: Line, i_can: bool, they_can: bool) -> int:
    """Return ME, THEM or NONE, given who has a card that fits."""
    if played_last(line):
        return next_seat(ME, they_can, i_can)
    return next_seat(THEM, i_can, they_can)


@kernel
def played_last(line: Line) -> bool:
    return line.mine << 1 >> line.plays & 1 == 1


@kernel
def is_won(line: Line) -> bool:
    """Tell whether either seat has reached the target."""
    return min(line.my_need, line.their_need) <= 0


@kernel
def from_their_side(line: Line) -> Line:
    theirs = ~line.mine & (1 << line.plays) - 1
    return Line(
        line.history, theirs, line.plays, line.pile, line.pips, line.their_need, line.my_need
    )


@kernel
def without_rank(hand: int, rank: int) -> int:
    """Return the hand without one card of this rank."""
    return hand ^ 1 << lowest(of_rank(hand, rank))
