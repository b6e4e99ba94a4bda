"""A line of play, from the side of one seat. It holds nothing that the seat cannot see."""

from typing import NamedTuple

from crib_env.engine.kernel import kernel
from crib_env.engine.points import peg_options, pegs
from crib_env.engine.rows import ViewRow
from crib_env.engine.sets import card_rank, lowest, of_rank, pips


class Line(NamedTuple):
    """A need is the points still to go. `history` is all the cards so far, written as a pile is."""

    history: int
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
    """Nobody can add a card, so the last one is paid for and a new count begins."""
    mine = played_last(line)
    need = line.my_need if mine else line.their_need
    point = 0 < line.pips < 31 and not (stinkhole and need == 1)
    my_need, their_need = line.my_need - (point & mine), line.their_need - (point & (not mine))
    return Line(line.history, line.mine, line.plays, 0, 0, my_need, their_need)


@kernel
def played_last(line: Line) -> bool:
    return line.mine << 1 >> line.plays & 1 == 1


@kernel
def is_won(line: Line) -> bool:
    """By either seat."""
    return min(line.my_need, line.their_need) <= 0


@kernel
def from_their_side(line: Line) -> Line:
    theirs = ~line.mine & (1 << line.plays) - 1
    return Line(
        line.history, theirs, line.plays, line.pile, line.pips, line.their_need, line.my_need
    )


@kernel
def without_rank(hand: int, rank: int) -> int:
    """Less one card."""
    return hand ^ 1 << lowest(of_rank(hand, rank))
