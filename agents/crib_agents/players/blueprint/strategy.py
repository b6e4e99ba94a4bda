"""How often the blueprint plays each rank."""

from typing import NamedTuple

import numpy as np

from crib_agents.players.blueprint.lines import Line, line_of
from crib_agents.solver.hands import index_order, span_cards
from crib_agents.solver.strategy import Strategy, entry_of
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.points import peg_options, pegs
from crib_env.engine.rows import NONE, Array
from crib_env.engine.sets import PLAYABLE, lowest_rank, of_rank


class Blueprint(NamedTuple):
    """A `Strategy`, as compiled code reads it."""

    keys: Array
    starts: Array
    firsts: Array
    spans: Array
    table: Array
    index_of: Array
    cards_within: Array

    @classmethod
    def of(cls, strategy: Strategy) -> "Blueprint":
        return cls(*strategy[1:], index_order(strategy.ranks), span_cards(strategy.ranks))


class Turn(NamedTuple):
    """What all the hands share that a seat may be about to play from."""

    node: int  # Its place in the blueprint, or NONE.
    playable: int
    options: int  # As `peg_options` gives them.
    need: int


@kernel
def turn_at(blueprint: Blueprint, line: Line, dealer: bool) -> Turn:
    """Return the turn of the seat from whose side the line is seen."""
    key = line.history << 10 | line.mine << 2 | dealer << 1 | (line.pips == 0)
    node = int(np.searchsorted(blueprint.keys, key))
    if node == len(blueprint.keys) or blueprint.keys[node] != key:
        node = NONE
    return Turn(node, PLAYABLE[line.pips], peg_options(line.pile, line.pips), line.my_need)


@kernel
def play_rates(blueprint: Blueprint, turn: Turn, hand: int, rates: Array) -> bool:
    """Fill `rates`, float64[13], at the ranks of `hand` that fit the count. One must fit.

    A card that wins the game is always played. Where the blueprint has no say, the card that pegs
    most is, or else the highest, and the result is False.
    """
    node, index_of = turn.node, blueprint.index_of
    is_known = node != NONE and not hand & ~blueprint.cards_within[blueprint.spans[node]]
    total, best, cards = 0.0, NONE, hand & turn.playable
    while cards:
        rank = lowest_rank(cards)
        cards ^= of_rank(cards, rank)
        if best == NONE or pegs(turn.options, rank) >= pegs(turn.options, best):
            best = rank
        rates[rank] = 0
        if is_known:
            start, first = blueprint.starts[node], blueprint.firsts[node]
            entry = entry_of(start, first, blueprint.spans[node], hand, rank, index_of)[1]
            rates[rank] = blueprint.table[entry] if 0 <= entry < len(blueprint.table) else 0
            total += rates[rank]
    is_forced, cards = not total or pegs(turn.options, best) >= turn.need, hand & turn.playable
    while cards:
        rank = lowest_rank(cards)
        cards ^= of_rank(cards, rank)
        rates[rank] = (rank == best) if is_forced else rates[rank] / total
    return total > 0


@allocating_kernel
def blueprint_rates(views: Array, blueprint: Blueprint, floor: float) -> tuple[Array, Array]:
    """Return the rates and a search's first weights, each float64[n, 13], for VIEW[n]."""
    rates, priors = np.zeros((len(views), 13)), np.zeros((len(views), 13))
    for i, view in enumerate(views):
        turn = turn_at(blueprint, line_of(view), view.dealer)
        is_known = play_rates(blueprint, turn, view.hand, rates[i])
        wins = pegs(turn.options, rates[i].argmax()) >= turn.need
        for rank in range(13):
            if wins:
                priors[i, rank] = rates[i, rank]
            elif of_rank(view.hand & turn.playable, rank):
                priors[i, rank] = rates[i, rank] * is_known + floor
    return rates, priors
