"""What each card of the play is worth."""

import numpy as np

from crib_agents.players.network import Network
from crib_agents.players.value.action_values import CHANCE, POINTS, ActionValues
from crib_agents.players.value.board import (
    BOARD_INPUTS,
    Board,
    chance_after_play,
    crib_bonus,
    side,
    write_board,
)
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.play import go_points
from crib_env.engine.points import peg_options, pegs, show_points
from crib_env.engine.rows import Array, ViewRow
from crib_env.engine.sets import (
    PLAYABLE,
    card_rank,
    lowest,
    lowest_rank,
    of_rank,
    pips,
    size,
)
from crib_env.engine.views import legal_cards, their_played, they_may_hold
from crib_env.observations.version_1 import END, PEG_POINTS, write_play_features

INPUTS = BOARD_INPUTS + END - PEG_POINTS
OUTPUTS = 13 * 2


def play_values(views: Array, board: Board, network: Network, point_worth: float) -> ActionValues:
    """Value each rank by the chance to win, and by the net pegging in the rest of the deal."""
    inputs, legal = np.zeros((len(views), INPUTS), np.float32), np.zeros((len(views), 13), np.int8)
    computed, stakes = np.zeros((len(views), 13, 2)), np.empty(len(views))
    _compute(views, board.own_hand_known, inputs, legal, computed, stakes)
    values = network(inputs).astype(np.float64).reshape(computed.shape)
    _complete(views, legal, computed, stakes, values)
    return ActionValues(inputs, legal, computed, stakes, values, point_worth)


@kernel
def _compute(
    views: Array, tables: Array, inputs: Array, legal: Array, computed: Array, stakes: Array
) -> None:
    for i, view in enumerate(views):
        table, bonus = tables[side(view)], round(crib_bonus(view.discards))
        hand = show_points(view.kept, view.starter, False)
        stakes[i] = write_board(table, view, hand, bonus, 0.0, inputs[i])
        write_play_features(view, inputs[i], BOARD_INPUTS - PEG_POINTS)
        mine, theirs = view.target - view.my_score, view.target - view.opp_score
        cards = legal_cards(view)
        while cards:
            rank = lowest_rank(cards)
            points = _sure_points(view, lowest(cards))
            legal[i, rank], computed[i, rank, POINTS] = 1, points
            computed[i, rank, CHANCE] = chance_after_play(
                table, view.dealer, mine - points, theirs, hand, bonus
            )
            cards ^= of_rank(cards, rank)


@kernel
def _sure_points(view: ViewRow, card: int) -> int:
    """Return what a card pegs at once, with the go if it is known that nobody can follow."""
    points = pegs(peg_options(view.pile, view.count), card_rank(card))
    count = view.count + pips(card_rank(card))
    if (view.hand ^ 1 << card) & PLAYABLE[count]:
        return points
    if size(their_played(view)) < 4 and they_may_hold(view) & PLAYABLE[count]:
        return points
    return points + go_points(count, view.stinkhole, view.target - view.my_score - points)


@kernel
def _complete(views: Array, legal: Array, computed: Array, stakes: Array, values: Array) -> None:
    """Turn the network's remainders into values. A card that wins is left as the only choice."""
    for i, view in enumerate(views):
        need = view.target - view.my_score
        can_win = False
        for points in computed[i, :, POINTS]:
            can_win |= points >= need
        for rank in range(13):
            chance, points = computed[i, rank, CHANCE], computed[i, rank, POINTS]
            if points < need:
                chance += stakes[i] * values[i, rank, CHANCE]
                points += values[i, rank, POINTS]
                legal[i, rank] &= not can_win
            values[i, rank, CHANCE], values[i, rank, POINTS] = chance, points


@allocating_kernel
def end_of_play(views: Array, tables: Array) -> Array:
    """Return float64[n]: the chance to win, as `play_values` reckons it, once the play is over."""
    chances = np.empty(len(views))
    for i, view in enumerate(views):
        mine, theirs = view.target - view.my_score, view.target - view.opp_score
        hand, bonus = show_points(view.kept, view.starter, False), round(crib_bonus(view.discards))
        chances[i] = chance_after_play(tables[side(view)], view.dealer, mine, theirs, hand, bonus)
    return chances
