"""The opponent's range: every hand that it may still hold, and how likely each is."""

from typing import NamedTuple

import numpy as np

from crib_agents.players.blueprint.leaning import Leaning, seat_rates
from crib_agents.players.blueprint.lines import Line, after_card, after_go, from_their_side
from crib_agents.players.blueprint.play_inputs import Seat
from crib_agents.players.blueprint.strategy import Blueprint, turn_at
from crib_agents.players.sparse_network import Room, room_for
from crib_agents.solver.hands import HANDS, hands_of
from crib_env.cards import JACK
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.points import is_flush, ranks_number
from crib_env.engine.rows import Array, ViewRow
from crib_env.engine.sets import (
    CLUBS,
    card_rank,
    card_suit,
    lowest,
    lowest_rank,
    of_rank,
    of_suit,
    pips,
    size,
    without_lowest,
)
from crib_env.engine.tables import RANK_POINTS
from crib_env.engine.views import their_played, they_may_hold

# `cards` are those still held, in made-up suits. In the show the whole hand counts `points`, or one
# more for nobs, or `flush_points` more for a flush. `nobs` and `flush` say how likely those are.
HOLDING = np.dtype(
    [
        ("cards", "i8"),
        ("weight", "f8"),
        ("nobs", "f8"),
        ("flush", "f8"),
        ("points", "i8"),
        ("flush_points", "i8"),
    ]
)
MOST_HANDS = int(HANDS[13, 4])
FAR = 100  # A need that the play cannot meet.


class Habits(NamedTuple):
    """How the opponent is taken to choose, in some views."""

    keeps: Array  # float64[row, flush, 1820]: how readily it keeps four cards of these ranks
    throws: Array  # float64[row, 91]: how readily it throws two
    # Both float64[122], by the lesser of the two needs: what is added to each of `keeps`, and how
    # often it plays a card at random.
    keep_floors: Array
    epsilons: Array
    rows: Array  # int64[views]: which row of `keeps` and `throws` holds in each view


def _every_hand() -> Array:
    """List by number of cards each hand of ranks, in its lowest suits, int64[5, 1820]."""
    sets = np.zeros((5, MOST_HANDS), np.int64)
    for cards in range(1, 5):
        ranks = hands_of(cards, 13)
        suits = np.tril(ranks[:, :, None] == ranks[:, None, :], -1).sum(axis=2)
        sets[cards, : len(ranks)] = (1 << 4 * ranks + suits).sum(axis=1)
    return sets


EVERY_HAND = _every_hand()


@allocating_kernel
def whole_range(views: Array, blueprint: Blueprint, habits: Habits, leaning: Leaning) -> Array:
    """Return HOLDING[m] for the first of VIEW[n]."""
    holdings, room, rates = np.empty(MOST_HANDS, HOLDING), room_for(leaning.layers), np.empty(13)
    found = find_range(views[0], habits.rows[0], habits, holdings)
    weigh_by_play(views[0], blueprint, habits, leaning, holdings[:found], room, rates)
    return holdings[:found]


@kernel
def find_range(view: ViewRow, row: int, habits: Habits, holdings: Array) -> int:
    """Fill HOLDING[1820], weighed by how they are dealt and kept, and give how many there are."""
    shown, possible = their_played(view), they_may_hold(view)
    held, found = 4 - size(shown), 0
    keeps, floor = habits.keeps[row], habits.keep_floors[_leaders_need(view)]
    for cards in EVERY_HAND[held, : HANDS[13, held]]:
        holdings[found].cards = cards
        found += _weigh(view, shown, possible, keeps, floor, holdings[found])
    return found


@kernel
def _leaders_need(view: ViewRow) -> int:
    return int(view.target - max(view.my_score, view.opp_score))


@kernel
def _weigh(
    view: ViewRow, shown: int, possible: int, keeps: Array, floor: float, holding: ViewRow
) -> bool:
    """Weigh a hand by the ways to hold it and how readily it is kept. False if it has none."""
    ways, cards = ways_to_hold(holding.cards, possible), holding.cards
    if not ways:
        return False
    suit = card_suit(view.starter)
    row, nobs = ranks_number(_with_ranks(shown, cards)), 1 << 4 * JACK + suit
    nobs_ways = ways if shown & nobs else ways - ways_to_hold(cards, possible & ~nobs)
    holding.points, holding.flush_points, flushes = RANK_POINTS[row, card_rank(view.starter)], 4, 0
    if not cards & ~CLUBS and (not shown or is_flush(shown)):
        for each in range(4):
            if of_suit(shown, each) == shown and not cards << each & ~possible:
                flushes += 1
                has_nobs = (shown | cards << each) & nobs != 0
                nobs_ways -= has_nobs
                if each == suit and shown:  # Before a card is shown, a flush is taken to be four.
                    holding.flush_points = 5 + has_nobs
    mixed, suited = keeps[0, row] + floor, keeps[1, row] + floor
    holding.weight = (ways - flushes) * mixed + flushes * suited
    holding.nobs = nobs_ways * mixed / holding.weight
    holding.flush = flushes * suited / holding.weight
    return True


@kernel
def ways_to_hold(cards: int, possible: int) -> int:
    """Count the sets of `possible` cards with the ranks of `cards`, which has the lowest suits."""
    ways = 1
    while cards:
        same = card_suit(lowest(cards))  # So many of this rank are drawn already.
        ways = ways * max(size(of_rank(possible, lowest_rank(cards))) - same, 0) // (same + 1)
        cards = without_lowest(cards)
    return ways


@kernel
def _with_ranks(hand: int, cards: int) -> int:
    """Return the hand with one more card of the rank of each of `cards`, in any free suit."""
    while cards:
        hand |= 1 << lowest(of_rank(~hand, lowest_rank(cards)))
        cards = without_lowest(cards)
    return hand


@kernel
def their_seat(view: ViewRow, holding: ViewRow, hand: int) -> Seat:
    """Return what the opponent knows if it has this HOLDING, but for its discards."""
    return Seat(hand, holding.points, 0, view.starter + 0, not view.dealer, view.stinkhole)


@kernel
def pegged_so_far(view: ViewRow) -> tuple[int, int]:
    """Return the viewer's points and the opponent's from this deal's cards and gos."""
    line = Line(0, 0, 0, 0, 0, FAR, FAR)
    for place in range(view.plays):
        line = after_card(_before_card(line, view, place), *_card_at(view, place))
    line = line if view.count else after_go(line, False)
    return FAR - line.my_need, FAR - line.their_need


@kernel
def weigh_by_play(
    view: ViewRow, blueprint: Blueprint, habits: Habits, leaning: Leaning, holdings: Array,
    room: Room, rates: Array,
) -> None:  # fmt: skip
    """Weigh each hand by how likely it was to play as the opponent did, so that they add up to 1.

    `rates`, float64[13], is more room to work.
    """
    epsilon = habits.epsilons[_leaders_need(view)]
    my_points, their_points = pegged_so_far(view)
    my_need, their_need = view.target - view.my_score, view.target - view.opp_score
    line = Line(0, 0, 0, 0, 0, my_need + my_points, their_need + their_points)
    later = their_played(view)
    for place in range(view.plays if len(holdings) > 1 else 0):
        line = _before_card(line, view, place)
        rank, mine = _card_at(view, place)
        if not mine:
            theirs = from_their_side(line)
            turn = turn_at(blueprint, theirs, not view.dealer)
            for holding in holdings:
                hand = _with_ranks(holding.cards, later)
                seat = their_seat(view, holding, hand)
                seat_rates(blueprint, leaning, theirs, turn, seat, room, rates)
                # Of two cards of a rank, either might have been the one that was seen.
                rate = rates[rank] / size(of_rank(hand, rank))
                holding.weight *= (1 - epsilon) * rate + epsilon / size(hand & turn.playable)
            later ^= 1 << view.played[place]
        line = after_card(line, rank, mine)
    normalise(holdings)


@kernel
def _card_at(view: ViewRow, place: int) -> tuple[int, bool]:
    """Return a played card's rank, and whether it was the viewer's."""
    return card_rank(view.played[place]), view.mine >> place & 1 == 1


@kernel
def _before_card(line: Line, view: ViewRow, place: int) -> Line:
    fits = line.pips + pips(card_rank(view.played[place])) <= 31
    return line if fits else after_go(line, False)


@kernel
def thin_range(holdings: Array, least: float) -> int:
    """Let a few of the hands that weigh under `least` stand for them all. Gives how many are left.

    Each is drawn in proportion to its weight, evenly along the range, so no kind of hand is lost.
    """
    kept, owed = 0, least / 2
    for at in range(len(holdings)):
        holdings[kept] = holdings[at]
        holding = holdings[kept]
        if holding.weight < least:
            owed += holding.weight
            if owed < least:
                continue
            holding.weight, owed = least, owed - least
        kept += 1
    normalise(holdings[:kept])
    return kept


@kernel
def normalise(holdings: Array) -> None:
    total = 0.0
    for holding in holdings:
        total += holding.weight
    for holding in holdings:
        holding.weight /= total
