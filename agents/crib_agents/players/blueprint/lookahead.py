"""The best response from a position to the end of the play, against the opponent's whole range.

The opponent plays the blueprint. The searcher chooses at each of its later turns by what it will
have seen by then, and never by the hand that the opponent turns out to hold. Where the play ends,
the show is counted in order, and the board gives the value.

The tree is grown breadth first, so one pass backwards over its nodes adds up their values.
"""

from typing import NamedTuple

import numpy as np

from crib_agents.players.blueprint.lines import (
    Line,
    after_card,
    after_go,
    from_their_side,
    is_won,
    line_of,
    played_last,
    without_rank,
)
from crib_agents.players.blueprint.lookup import Blueprint, play_rates, turn_at
from crib_agents.players.blueprint.payoffs import NET, WIN, WORTH, Payoffs
from crib_agents.players.blueprint.ranges import HOLDING, MOST_HANDS, Habits, find_range
from crib_agents.players.blueprint.showdown import Show, empty_show, set_show, value_of_end
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.rows import NONE, Array, ViewRow
from crib_env.engine.sets import PLAYABLE, lowest_rank, of_rank, size

_GO = 13  # Beside the ranks, the opponent's other move.
_GUESS = np.dtype([("holding", "i8"), ("cards", "i8"), ("weight", "f8")])


class _Node(NamedTuple):
    """The opponent holds one of the guesses from `first` to `stop`."""

    line: Line
    hand: int
    my_turn: bool
    first: int
    stop: int
    parent: int


@allocating_kernel
def search_values(
    views: Array, blueprint: Blueprint, habits: Habits, payoffs: Payoffs, point_worth: float
) -> Array:
    """float64[n, 13, 3]: the values of each rank that can be played, for VIEW[n]."""
    values, show = np.zeros((len(views), 13, 3)), empty_show()
    holdings, rates = np.empty(MOST_HANDS, HOLDING), np.empty(13)
    by_move, counts = np.empty((_GO + 1, MOST_HANDS), _GUESS), np.empty(_GO + 1, np.int64)
    for i, view in enumerate(views):
        found = find_range(view, blueprint, habits, holdings, rates)
        set_show(view, habits, show)
        guesses = [(at, holdings[at].cards, holdings[at].weight) for at in range(found)]
        nodes = [_Node(line_of(view), view.hand, True, 0, found, NONE)]
        sums = [(0.0, 0.0, 0.0)][:0]
        for node in nodes:  # It grows meanwhile.
            at, total = len(sums), (0.0, 0.0, 0.0)
            if at and _is_over(node):
                total = _value_of(node, guesses, holdings, view, payoffs, show)
            elif node.my_turn:
                _add_my_cards(node, at, nodes)
            else:
                _sort_by_move(node, guesses, blueprint, not view.dealer, by_move, counts, rates)
                _add_their_moves(node, at, by_move, counts, view.stinkhole, nodes, guesses)
            sums.append(total)
        _add_up(nodes, sums, point_worth, values[i])
    return values


@kernel
def _is_over(node: _Node) -> bool:
    """Whether nobody has another choice to make."""
    theirs = 4 - node.line.plays + size(node.line.mine)
    return is_won(node.line) or max(size(node.hand), theirs) <= 1


@allocating_kernel
def _add_my_cards(node: _Node, at: int, nodes: list[_Node]) -> None:
    cards = node.hand & PLAYABLE[node.line.pips]
    while cards:
        rank = lowest_rank(cards)
        cards ^= of_rank(cards, rank)
        line, hand = after_card(node.line, rank, True), without_rank(node.hand, rank)
        nodes.append(_Node(line, hand, False, node.first, node.stop, at))


@allocating_kernel
def _sort_by_move(
    node: _Node, guesses: list[tuple[int, int, float]], blueprint: Blueprint, dealer: bool,
    by_move: Array, counts: Array, rates: Array,
) -> None:  # fmt: skip
    """Share each guess out among the moves that the opponent makes with it."""
    turn = turn_at(blueprint, from_their_side(node.line), dealer)
    counts[:] = 0
    for at in range(node.first, node.stop):
        holding, hand, weight = guesses[at]
        cards = hand & turn.playable
        if not cards:
            _file(by_move, counts, _GO, holding, hand, weight)
            continue
        play_rates(blueprint, turn, hand, rates)
        while cards:
            rank = lowest_rank(cards)
            cards ^= of_rank(cards, rank)
            if rates[rank]:
                _file(
                    by_move, counts, rank, holding, without_rank(hand, rank), weight * rates[rank]
                )


@kernel
def _file(
    by_move: Array, counts: Array, move: int, holding: int, cards: int, weight: float
) -> None:
    guess = by_move[move, counts[move]]
    guess.holding, guess.cards, guess.weight = holding, cards, weight
    counts[move] += 1


@allocating_kernel
def _add_their_moves(
    node: _Node, at: int, by_move: Array, counts: Array, stinkhole: bool, nodes: list[_Node],
    guesses: list[tuple[int, int, float]],
) -> None:  # fmt: skip
    for move in range(_GO + 1):
        if not counts[move]:
            continue
        first = len(guesses)
        for place in range(counts[move]):
            guess = by_move[move, place]
            guesses.append((guess.holding, guess.cards, guess.weight))
        line = node.line if move == _GO else after_card(node.line, move, False)
        my_turn = node.hand & PLAYABLE[line.pips] != 0
        if move == _GO and not my_turn:
            line, my_turn = after_go(line, stinkhole), node.hand != 0 and not played_last(line)
        nodes.append(_Node(line, node.hand, my_turn, first, len(guesses), at))


@allocating_kernel
def _value_of(
    node: _Node, guesses: list[tuple[int, int, float]], holdings: Array, view: ViewRow,
    payoffs: Payoffs, show: Show,
) -> tuple[float, float, float]:  # fmt: skip
    """Summed over the guesses, by their weights."""
    wins = worths = points = 0.0
    for at in range(node.first, node.stop):
        holding, theirs, weight = guesses[at]
        line = _play_out(node.line, node.hand, theirs, node.my_turn, view.stinkhole)
        win, worth = value_of_end(view, line, holdings[holding], payoffs, show)
        wins, worths = wins + weight * win, worths + weight * worth
        points += weight * (view.opp_score - view.my_score + line.their_need - line.my_need)
    return wins, worths, points


@kernel
def _play_out(line: Line, mine: int, theirs: int, my_turn: bool, stinkhole: bool) -> Line:
    """With at most one card each."""
    while mine | theirs and not is_won(line):
        fits = PLAYABLE[line.pips]
        if mine & fits and (my_turn or not theirs & fits):
            line, mine = after_card(line, lowest_rank(mine), True), 0
        elif theirs & fits:
            line, theirs = after_card(line, lowest_rank(theirs), False), 0
        else:
            line, my_turn = after_go(line, stinkhole), not played_last(line)
    return line if is_won(line) else after_go(line, stinkhole)


@allocating_kernel
def _add_up(
    nodes: list[_Node], sums: list[tuple[float, float, float]], point_worth: float, values: Array
) -> None:
    """My turn is worth its best card, and the opponent's the sum over its moves."""
    for at in range(len(nodes) - 1, 0, -1):
        parent, own = nodes[at].parent, sums[at]
        held = sums[parent]
        if parent == 0:
            rank = (nodes[at].line.history & 15) - 1
            values[rank, WIN], values[rank, WORTH], values[rank, NET] = own
        elif not nodes[parent].my_turn:
            sums[parent] = held[WIN] + own[WIN], held[WORTH] + own[WORTH], held[NET] + own[NET]
        elif (
            at + 1 == len(nodes)
            or nodes[at + 1].parent != parent
            or own[WORTH] - held[WORTH] > point_worth * (held[NET] - own[NET])
        ):
            sums[parent] = own
