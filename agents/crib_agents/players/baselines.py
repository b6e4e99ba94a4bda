"""The three baselines. They are frozen, so that results stay comparable."""

from math import comb

import numpy as np

from crib_agents.players.base import Player
from crib_env.engine.chance import below, fold_in, pick, uniform
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.points import (
    is_flush,
    peg_options,
    pegs,
    ranks_number,
    thrown_by,
    value_discards,
)
from crib_env.engine.rows import ACTIONS, DISCARD, NONE, PLAY_CARD, PLAY_RANK, Array, ViewRow
from crib_env.engine.sets import (
    card_rank,
    lowest,
    lowest_rank,
    of_rank,
    pips,
    size,
    without_lowest,
)
from crib_env.engine.tables import POINTS_ALONE
from crib_env.engine.views import legal_cards, their_played, unseen_cards

BASELINES = ("random", "greedy", "heuristic")
_RANDOM, _GREEDY, _HEURISTIC = range(3)

# float64[53, 5]: the ways to choose up to four cards.
_CHOOSE = np.array([[comb(n, k) for k in range(5)] for n in range(53)], np.float64)


class Baseline(Player):
    def __init__(self, name: str) -> None:
        self.name = self.rule = name

    @property
    def number(self) -> int:
        """What compiled code knows it by."""
        return BASELINES.index(self.rule)

    def moves(self, views: Array) -> Array:
        return _moves(self.number, views)

    def action_probabilities(self, views: Array) -> Array:
        if self.number == _HEURISTIC:
            return super().action_probabilities(views)
        ties = _ties(self.number == _GREEDY, views)
        return np.asarray(ties / ties.sum(axis=1, keepdims=True))


def is_heuristic(player: Player) -> bool:
    return isinstance(player, Baseline) and player.rule == "heuristic"


@allocating_kernel
def _moves(number: int, views: Array) -> Array:
    moves, values = np.empty(len(views), np.int64), np.empty(PLAY_RANK)
    for i, view in enumerate(views):
        moves[i] = baseline_move(number, view, values)
    return moves


@allocating_kernel
def _ties(greedy: bool, views: Array) -> Array:
    """Count by action the moves that a baseline picks among evenly, float64[n, 28]."""
    ties = np.zeros((len(views), ACTIONS))
    for i, view in enumerate(views):
        points, cards = np.full(ACTIONS, -np.inf), legal_cards(view)
        if view.phase == DISCARD:
            for action in range(PLAY_RANK):
                points[action], ties[i, action] = _points_in_sight(view, action), 1
        for rank in range(13):
            if of_rank(cards, rank):
                points[PLAY_RANK + rank] = pegs(peg_options(view.pile, view.count), rank)
                ties[i, PLAY_RANK + rank] = size(of_rank(cards, rank))
        most = points.max()
        for action in range(ACTIONS):
            if greedy and points[action] < most:
                ties[i, action] = 0
    return ties


@kernel
def baseline_move(number: int, view: ViewRow, values: Array) -> int:
    """Return the move of the baseline `number`. `values` is room to work in, float64[15]."""
    if number == _HEURISTIC:
        return heuristic_move(view, values)
    if number == _GREEDY:  # The most points in sight, ties at random.
        return _greedy_discard(view) if view.phase == DISCARD else _greedy_play(view)
    if view.phase == DISCARD:
        return below(view.seed, PLAY_RANK)
    return PLAY_CARD + pick(view.seed, legal_cards(view))


@kernel
def _greedy_discard(view: ViewRow) -> int:
    best, most = NONE, -np.inf
    for action in range(PLAY_RANK):
        value = _points_in_sight(view, action) + uniform(fold_in(view.seed, action))
        if value > most:
            best, most = action, value
    return best


@kernel
def _points_in_sight(view: ViewRow, action: int) -> int:
    """Return what a discard leaves in the hand, ± what it makes in the crib, with no starter."""
    thrown = thrown_by(view.hand, action)
    kept = view.hand ^ thrown
    low, high = lowest_rank(thrown), lowest_rank(without_lowest(thrown))
    crib = 2 * (low == high or pips(low) + pips(high) == 15)
    points = int(POINTS_ALONE[ranks_number(kept)]) + 4 * is_flush(kept)
    return points + (crib if view.dealer else -crib)


@kernel
def _greedy_play(view: ViewRow) -> int:
    options, cards = peg_options(view.pile, view.count), legal_cards(view)
    best, most = NONE, -np.inf
    while cards:
        card = lowest(cards)
        value = pegs(options, card_rank(card)) + uniform(fold_in(view.seed, card))
        if value > most:
            best, most = PLAY_CARD + card, value
        cards = without_lowest(cards)
    return best


@kernel
def heuristic_move(view: ViewRow, values: Array) -> int:
    """Discard for mean hand ± mean crib, and play for points less the mean best reply.

    `values` is room to work in, float64[15].
    """
    if view.phase == DISCARD:
        return value_discards(view.hand, view.dealer, values)
    return _heuristic_play(view)


@kernel
def _heuristic_play(view: ViewRow) -> int:
    said_go = view.pile != 0 and view.mine >> (view.plays - 1) & 1 == 1
    they_hold = 0 if said_go else 4 - size(their_played(view))
    unseen, cards = unseen_cards(view), legal_cards(view)
    options = peg_options(view.pile, view.count)
    best, most = NONE, -np.inf
    while cards:
        rank = lowest_rank(cards)
        risk = _mean_best_reply(
            view.pile << 4 | rank + 1, view.count + pips(rank), unseen, they_hold
        )
        value = pegs(options, rank) - risk + (rank + 1) / 1000  # Ties go to the higher rank.
        if value > most:
            best, most = PLAY_RANK + rank, value
        cards ^= of_rank(cards, rank)
    return best


@kernel
def _mean_best_reply(pile: int, count: int, unseen: int, they_hold: int) -> float:
    """Return what an opponent with `they_hold` of the unseen cards can expect to peg next."""
    replies = peg_options(pile, count)
    if count > 21:
        replies &= (1 << 4 * (31 - count)) - 1
    risk, outs, none_better = 0.0, 0, 1.0
    while replies:
        points, ranks = _best_replies(replies)
        outs += size(unseen & ranks)
        none_as_good = _CHOOSE[size(unseen) - outs, they_hold] / _CHOOSE[size(unseen), they_hold]
        risk += points * (none_better - none_as_good)
        none_better = none_as_good
        replies &= ~ranks
    return risk


@kernel
def _best_replies(replies: int) -> tuple[int, int]:
    """Return the most points among `peg_options`, and the set of the cards that peg them."""
    most = cards = 0
    while replies:
        rank = lowest_rank(replies)
        points = pegs(replies, rank)
        if points > most:
            most, cards = points, 0
        if points == most:
            cards |= 15 << 4 * rank
        replies &= ~(15 << 4 * rank)
    return most, cards
