"""What each discard is worth."""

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
from crib_env.engine.points import is_flush, mean_crib, ranks_number, suit_points, thrown_by
from crib_env.engine.rows import PLAY_RANK, Array, ViewRow
from crib_env.engine.sets import (
    FULL_DECK,
    lowest_rank,
    without_lowest,
)
from crib_env.engine.tables import RANK_POINTS
from crib_env.observations.version_1 import count_ranks

_KEPT = BOARD_INPUTS
_THROWN = _KEPT + 13
_GAP = _THROWN + 13  # One-hot, 0 to 2, between the ranks thrown; then whether they share a suit.
_CRIB, _HAND = _GAP + 4, _GAP + 5
INPUTS = _HAND + 1
OUTPUTS = 2

# The chance is computed for a poor crib and for a rich one, and drawn straight between them.
_POOR, _RICH = -2, 3


def discard_values(
    views: Array, board: Board, network: Network, point_worth: float
) -> ActionValues:
    """Return each discard's chance to win, and its hand ± crib + own pegging − the opponent's."""
    inputs = np.zeros((len(views), PLAY_RANK, INPUTS), np.float32)
    computed, stakes = np.zeros((len(views), PLAY_RANK, 2)), np.empty(len(views))
    _compute(views, board, inputs, computed, stakes)
    values = network(inputs.reshape(-1, INPUTS)).astype(np.float64).reshape(computed.shape)
    values[..., CHANCE] *= stakes[:, None]
    legal = np.ones((len(views), PLAY_RANK), np.int8)
    return ActionValues(inputs, legal, computed, stakes, values + computed, point_worth)


@allocating_kernel
def _compute(views: Array, board: Board, inputs: Array, computed: Array, stakes: Array) -> None:
    spread, curves = np.empty(30), np.empty((30, 2))
    for i, view in enumerate(views):
        table = board.own_hand_known[side(view)]
        mine, theirs = view.target - view.my_score, view.target - view.opp_score
        stakes[i] = board.stakes[side(view)][mine, theirs]
        curves[:] = np.nan
        for action in range(PLAY_RANK):
            thrown = thrown_by(view.hand, action)
            richness = (crib_bonus(thrown) - _POOR) / (_RICH - _POOR)
            spread_of_hand(view.hand ^ thrown, view.hand, spread)
            chance = hand = 0.0
            for points in range(30):
                if spread[points]:
                    if np.isnan(curves[points, 0]):
                        curves[points, 0] = _before_play(table, board.pegging, view, points, _POOR)
                        curves[points, 1] = _before_play(table, board.pegging, view, points, _RICH)
                    poor, rich = curves[points, 0], curves[points, 1]
                    chance += spread[points] * (poor + richness * (rich - poor))
                    hand += spread[points] * points
            computed[i, action, CHANCE] = chance
            computed[i, action, POINTS] = hand + mean_crib(thrown) * (1 if view.dealer else -1)
            _write_inputs(table, view, thrown, hand, stakes[i], inputs[i, action])


@kernel
def spread_of_hand(kept: int, six: int, spread: Array) -> None:
    """Fill float64[30] with how likely the kept cards are to score each total."""
    spread[:] = 0
    row, starters = ranks_number(kept), FULL_DECK ^ six
    for suit in range(4):
        extra = suit_points(kept, suit, False)
        for rank in range(13):
            if starters >> (4 * rank + suit) & 1:
                spread[RANK_POINTS[row, rank] + extra] += 1 / 46


@kernel
def _before_play(table: Array, pegging: Array, view: ViewRow, hand: int, bonus: int) -> float:
    """Return the chance to win with this hand and crib, over the usual pegging."""
    dealer, chance, total = view.dealer, 0.0, 0
    my_need, their_need = view.target - view.my_score, view.target - view.opp_score
    for case in range(len(pegging)):
        by_pone, by_dealer, weight = pegging[case, 0], pegging[case, 1], pegging[case, 2]
        mine = my_need - (by_dealer if dealer else by_pone)
        theirs = their_need - (by_pone if dealer else by_dealer)
        tied = mine <= 0 and theirs <= 0
        chance += weight * (
            0.5 if tied else chance_after_play(table, dealer, mine, theirs, hand, bonus)
        )
        total += weight
    return chance / total


@kernel
def _write_inputs(
    table: Array, view: ViewRow, thrown: int, hand: float, stake: float, inputs: Array
) -> None:
    write_board(table, view, round(hand), round(crib_bonus(thrown)), stake, inputs)
    count_ranks(view.hand ^ thrown, inputs, _KEPT)
    count_ranks(thrown, inputs, _THROWN)
    gap = lowest_rank(without_lowest(thrown)) - lowest_rank(thrown)
    if gap < 3:
        inputs[_GAP + gap] = 1
    inputs[_GAP + 3] = is_flush(thrown)
    inputs[_CRIB], inputs[_HAND] = crib_bonus(thrown) / 2, (hand - 8) / 4
