"""The best response from a position to the end of the play, against the opponent's whole range.

The opponent plays the blueprint, or leans from it for the board. The searcher chooses at each of
its later turns by what it will have seen by then, and never by the hand that the opponent turns out
to hold. Where the play ends, the show is counted in order, and the board gives the value.

The walk is depth first. It keeps its own stack, since compiled recursion cannot be cached.
"""

from typing import NamedTuple

import numpy as np

from crib_agents.players.blueprint.beliefs import (
    HOLDING,
    MOST_HANDS,
    Habits,
    find_range,
    normalise,
    their_seat,
    thin_range,
    weigh_by_play,
)
from crib_agents.players.blueprint.board import NET, WIN, WORTH, Payoffs
from crib_agents.players.blueprint.leaning import Leaning, seat_rates
from crib_agents.players.blueprint.lines import (
    ME,
    THEM,
    Line,
    after_card,
    after_go,
    from_their_side,
    is_won,
    line_of,
    whose_turn,
    without_rank,
)
from crib_agents.players.blueprint.show import Show, empty_show, set_show, value_of_end
from crib_agents.players.blueprint.stages import WITH_STAGES, add_stages
from crib_agents.players.blueprint.strategy import Blueprint, turn_at
from crib_agents.players.sparse_network import Room, room_for
from crib_agents.solver.tree import NodeRow
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.rows import NONE, Array, ViewRow
from crib_env.engine.sets import PLAYABLE, lowest_rank, of_rank, size

_GO = 13  # Beside the ranks, the opponent's other move.
_DEPTH = 24  # No line has so many cards and gos.

# One of the opponent's hands: its place in the range, what is left of it, and its reach.
_GUESS = np.dtype([("holding", "i8"), ("cards", "i8"), ("weight", "f8")])
_NODE = np.dtype(
    [
        *((name, "i8") for name in Line._fields),
        ("hand", "i8"),
        ("first", "i8"),  # The opponent holds one of the guesses from `first` to `stop`.
        ("stop", "i8"),
        ("parent", "i8"),
        ("guessed", "i8"),  # How many guesses there were when it was opened, or NONE until then.
        ("my_turn", "?"),
    ],
    align=True,
)


class _Stacks(NamedTuple):
    nodes: Array  # _NODE[n]
    values: Array  # float64[n, parts]: each node's, summed over its guesses by their weights
    guesses: Array  # _GUESS[m]
    sizes: Array  # int64[2]: how much of each is in use
    by_move: Array  # _GUESS[14, 1820], int64[14] and float64[13]: room to work
    counts: Array
    rates: Array
    room: Room


@allocating_kernel
def search_values(
    views: Array, blueprint: Blueprint, habits: Habits, leaning: Leaning, payoffs: Payoffs,
    point_worth: float, least_weight: float, parts: int,
) -> Array:  # fmt: skip
    """Return float64[n, 13, parts]: the values of each rank that can be played, for VIEW[n].

    `parts` is 3, or else `WITH_STAGES`.
    While the opponent holds three cards or four, its range is thinned to `least_weight`. With a
    `leaning` it is first thinned to half of that, before its first card is weighed.
    """
    values, show = np.zeros((len(views), 13, parts)), empty_show()
    holdings = np.empty(MOST_HANDS, HOLDING)
    stacks = _Stacks(
        np.empty(_DEPTH * (_GO + 1), _NODE),
        np.empty((_DEPTH * (_GO + 1), parts)),
        np.empty(_DEPTH * 4 * MOST_HANDS, _GUESS),
        np.zeros(2, np.int64),
        np.empty((_GO + 1, MOST_HANDS), _GUESS),
        np.empty(_GO + 1, np.int64),
        np.empty(13),
        room_for(leaning.layers),
    )
    for i, view in enumerate(views):
        row, shown = habits.rows[i], view.plays - size(view.mine)
        found = find_range(view, row, habits, holdings)
        if leaning.temperature and shown == 1:  # Its network is slow to weigh hundreds of hands.
            normalise(holdings[:found])
            found = thin_range(holdings[:found], least_weight / 2)
        weigh_by_play(view, blueprint, habits, leaning, holdings[:found], stacks.room, stacks.rates)
        if shown < 2:
            found = thin_range(holdings[:found], least_weight)
        set_show(view, habits.throws[row], show)
        held = holdings[:found]
        _walk(view, held, blueprint, leaning, payoffs, point_worth, show, stacks, values[i])
    return values


@kernel
def _walk(
    view: ViewRow, holdings: Array, blueprint: Blueprint, leaning: Leaning, payoffs: Payoffs,
    point_worth: float, show: Show, stacks: _Stacks, values: Array,
) -> None:  # fmt: skip
    nodes, sizes = stacks.nodes, stacks.sizes
    for at, holding in enumerate(holdings):
        _write(stacks.guesses[at], at, holding.cards, holding.weight)
    sizes[0], sizes[1] = 0, len(holdings)
    _push_my_cards(line_of(view), view.hand, 0, len(holdings), NONE, stacks)
    while sizes[0]:
        at = sizes[0] - 1
        node, value = nodes[at], stacks.values[at]
        if node.guessed == NONE:
            node.guessed, line = sizes[1], _line_at(node)
            their_cards = 4 - line.plays + size(line.mine)
            if is_won(line) or max(size(node.hand), their_cards) <= 1:
                _value_ends(node, stacks.guesses, holdings, view, payoffs, show, value)
            elif node.my_turn:
                value[WORTH] = -np.inf
                _push_my_cards(line, node.hand, node.first, node.stop, at, stacks)
            else:
                _sort_by_move(node, view, holdings, blueprint, leaning, stacks)
                _push_their_moves(node, at, view.stinkhole, stacks)
            continue
        if node.parent == NONE:
            _copy(value, values[(node.history & 15) - 1])
        else:
            _pass_up(value, stacks.values[node.parent], nodes[node.parent].my_turn, point_worth)
        sizes[0], sizes[1] = at, node.guessed


@kernel
def _pass_up(value: Array, held: Array, my_turn: bool, point_worth: float) -> None:
    """My turn is worth its best card, and the opponent's the sum over its moves."""
    if not my_turn:
        for part in range(len(value)):
            held[part] += value[part]
    elif value[WORTH] - held[WORTH] > point_worth * (held[NET] - value[NET]):
        _copy(value, held)


@kernel
def _push_my_cards(
    line: Line, hand: int, first: int, stop: int, parent: int, stacks: _Stacks
) -> None:
    cards = hand & PLAYABLE[line.pips]
    while cards:
        rank = lowest_rank(cards)
        cards ^= of_rank(cards, rank)
        rest = without_rank(hand, rank)
        _push(after_card(line, rank, True), rest, False, first, stop, parent, stacks)


@kernel
def _sort_by_move(
    node: NodeRow, view: ViewRow, holdings: Array, blueprint: Blueprint, leaning: Leaning,
    stacks: _Stacks,
) -> None:  # fmt: skip
    """Share each guess out among the moves that the opponent makes with it."""
    line = from_their_side(_line_at(node))
    turn = turn_at(blueprint, line, not view.dealer)
    by_move, counts, rates = stacks.by_move, stacks.counts, stacks.rates
    counts[:] = 0
    for guess in stacks.guesses[node.first : node.stop]:
        cards = guess.cards & turn.playable
        if cards:
            seat = their_seat(view, holdings[guess.holding], guess.cards)
            seat_rates(blueprint, leaning, line, turn, seat, stacks.room, rates)
        else:
            _write(by_move[_GO, counts[_GO]], guess.holding, guess.cards, guess.weight)
            counts[_GO] += 1
        while cards:
            rank = lowest_rank(cards)
            cards ^= of_rank(cards, rank)
            if rates[rank]:
                rest, weight = without_rank(guess.cards, rank), guess.weight * rates[rank]
                _write(by_move[rank, counts[rank]], guess.holding, rest, weight)
                counts[rank] += 1


@kernel
def _push_their_moves(node: NodeRow, at: int, stinkhole: bool, stacks: _Stacks) -> None:
    for move, count in enumerate(stacks.counts):
        if not count:
            continue
        first, line = stacks.sizes[1], _line_at(node)
        for place in range(count):
            stacks.guesses[first + place] = stacks.by_move[move, place]
        stacks.sizes[1] += count
        line = line if move == _GO else after_card(line, move, False)
        # Until they say go, they may hold a card that fits.
        seat = whose_turn(line, node.hand & PLAYABLE[line.pips] != 0, move != _GO)
        if seat == NONE:
            line = after_go(line, stinkhole)
            seat = whose_turn(line, node.hand != 0, True)
        _push(line, node.hand, seat == ME, first, first + count, at, stacks)


@kernel
def _value_ends(
    node: NodeRow, guesses: Array, holdings: Array, view: ViewRow, payoffs: Payoffs, show: Show,
    value: Array,
) -> None:  # fmt: skip
    """Value a node at which nobody has another choice to make."""
    for guess in guesses[node.first : node.stop]:
        line = _play_out(_line_at(node), node.hand, guess.cards, view.stinkhole)
        win, worth = value_of_end(view, line, holdings[guess.holding], payoffs, show)
        net = view.opp_score - view.my_score + line.their_need - line.my_need
        value[WIN] += guess.weight * win
        value[WORTH] += guess.weight * worth
        value[NET] += guess.weight * net
        if len(value) == WITH_STAGES:
            add_stages(view, line, holdings[guess.holding], guess.weight, payoffs, show, value)


@kernel
def _play_out(line: Line, mine: int, theirs: int, stinkhole: bool) -> Line:
    """Finish a play in which each seat has at most one card."""
    while mine | theirs and not is_won(line):
        fits = PLAYABLE[line.pips]
        seat = whose_turn(line, mine & fits != 0, theirs & fits != 0)
        if seat == ME:
            line, mine = after_card(line, lowest_rank(mine), True), 0
        elif seat == THEM:
            line, theirs = after_card(line, lowest_rank(theirs), False), 0
        else:
            line = after_go(line, stinkhole)
    return line if is_won(line) else after_go(line, stinkhole)


@kernel
def _push(
    line: Line, hand: int, my_turn: bool, first: int, stop: int, parent: int, stacks: _Stacks
) -> None:
    node = stacks.nodes[stacks.sizes[0]]
    stacks.values[stacks.sizes[0]] = 0
    stacks.sizes[0] += 1
    node.history, node.mine, node.plays, node.pile, node.pips, node.my_need, node.their_need = line
    node.hand, node.my_turn, node.first, node.stop = hand, my_turn, first, stop
    node.parent, node.guessed = parent, NONE


@kernel
def _line_at(node: NodeRow) -> Line:
    return Line(
        node.history, node.mine, node.plays, node.pile, node.pips, node.my_need, node.their_need
    )


@kernel
def _write(guess: NodeRow, holding: int, cards: int, weight: float) -> None:
    guess.holding, guess.cards, guess.weight = holding, cards, weight


@kernel
def _copy(value: Array, to: Array) -> None:
    for part in range(len(value)):
        to[part] = value[part]
