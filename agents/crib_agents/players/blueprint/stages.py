"""What a line of the search is worth in stages, so that the coach can tell where a gain comes from.

The worth of a line's end is taken three more times, with only some of its points pegged: those of
the card in question, then the gos too, then the opponent's cards too. One's own later cards make up
the rest. Here a later card that makes 31 counts as a go for 2, since it is low cards that win both.
"""

from crib_agents.players.blueprint.board import Payoffs
from crib_agents.players.blueprint.lines import Line, after_card, line_of
from crib_agents.players.blueprint.show import Show, value_of_end
from crib_env.engine.kernel import kernel, large_kernel
from crib_env.engine.rows import Array, ViewRow
from crib_env.engine.sets import pips

# These follow the chance, the worth and the net points, in a row of `WITH_STAGES` values.
WITH_CARD, WITH_GOS, WITH_REPLIES, THEY_PEG_OUT = range(3, 7)
# Each of these is the place of the chance to score in that way. The mean points come next.
REPLIES, OWN_CARDS, THEIR_GOS, OWN_GOS, WITH_STAGES = range(7, 16, 2)


@large_kernel
def add_stages(
    view: ViewRow, end: Line, holding: ViewRow, weight: float, payoffs: Payoffs, show: Show,
    values: Array,
) -> None:  # fmt: skip
    """Add to `values` those of a line that leads from the view to this `end`."""
    start = line_of(view)
    now, replies, own = _card_points(start, end)
    mine, theirs = start.my_need - now, start.their_need - replies
    for stage, my_need, their_need in (
        (WITH_CARD, mine, start.their_need),
        (WITH_GOS, end.my_need + own, end.their_need + replies),
        (WITH_REPLIES, end.my_need + own, end.their_need),
    ):
        line = Line(0, 0, 0, 0, 0, my_need, their_need)
        values[stage] += weight * value_of_end(view, line, holding, payoffs, show)[1]
    values[THEY_PEG_OUT] += weight * (end.their_need <= 0)
    for place, points in (
        (REPLIES, replies),
        (OWN_CARDS, own),
        (THEIR_GOS, theirs - end.their_need),
        (OWN_GOS, mine - own - end.my_need),
    ):
        values[place] += weight * (points > 0)
        values[place + 1] += weight * points


@kernel
def _card_points(line: Line, end: Line) -> tuple[int, int, int]:
    """Return what the next card scores, the opponent's cards after it, and one's own."""
    first, now, replies, own = line.plays, 0, 0, 0
    for place in range(first, end.plays):
        rank = (end.history >> 4 * (end.plays - 1 - place) & 15) - 1
        fits, is_mine = line.pips + pips(rank) <= 31, end.mine >> place & 1 == 1
        line = after_card(Line(0, 0, 0, line.pile * fits, line.pips * fits, 0, 0), rank, is_mine)
        if place == first:
            now = -line.my_need
        else:
            points = -line.my_need - line.their_need - 2 * (line.pips == 31)
            replies, own = replies + points * (not is_mine), own + points * is_mine
    return now, replies, own
