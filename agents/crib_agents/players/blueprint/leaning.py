"""How often a seat plays each rank: by the blueprint, or leaning from it by a network's values.

The blueprint knows nothing of the scores. In the endgame a network tells what each card is worth at
those scores, and the champion starts its search from that, and expects an opponent to play so.
"""

from typing import NamedTuple

import numpy as np

from crib_agents.players.blueprint.lines import Line, line_of
from crib_agents.players.blueprint.play_inputs import Seat, seat_of, write_play
from crib_agents.players.blueprint.strategy import Blueprint, Turn, play_rates, turn_at
from crib_agents.players.sparse_network import NO_LAYERS, Layers, Room, forward, output, room_for
from crib_env.engine.kernel import allocating_kernel, kernel, large_kernel
from crib_env.engine.points import pegs
from crib_env.engine.rows import Array
from crib_env.engine.sets import lowest_rank, of_rank

VALUE_UNIT = 0.1  # The network's outputs are in this much of a chance to win.


class Leaning(NamedTuple):
    """A card is played in proportion to (the blueprint's rate + floor) × exp(worth / temperature).

    It is never played if that comes to less than `least_rate`.
    """

    layers: Layers
    temperature: float  # At 0, the blueprint is followed as it is.
    floor: float
    least_rate: float


NO_LEANING = Leaning(NO_LAYERS, 0.0, 0.0, 0.0)


@kernel
def seat_rates(
    blueprint: Blueprint, leaning: Leaning, line: Line, turn: Turn, seat: Seat, room: Room,
    rates: Array,
) -> None:  # fmt: skip
    """Fill `rates`, float64[13], at the ranks that the seat can play. There must be one."""
    is_known = play_rates(blueprint, turn, seat.hand, rates)
    if leaning.temperature and has_choice(turn, seat.hand):
        _lean(leaning, line, seat, seat.hand & turn.playable, is_known, room, rates)


@kernel
def has_choice(turn: Turn, hand: int) -> bool:
    """Tell whether two ranks fit the count, and none of them wins the game."""
    cards, ranks = hand & turn.playable, 0
    while cards:
        rank = lowest_rank(cards)
        cards, ranks = cards ^ of_rank(cards, rank), ranks + 1
        if pegs(turn.options, rank) >= turn.need:
            return False
    return ranks > 1


@large_kernel
def _lean(
    leaning: Leaning, line: Line, seat: Seat, legal: int, is_known: bool, room: Room, rates: Array
) -> None:
    most, total = -np.inf, 0.0
    for rank in range(13):
        if of_rank(legal, rank):
            write_play(line, seat, rank, rates[rank] * is_known, room.flow)
            worth = VALUE_UNIT * output(leaning.layers, room, forward(leaning.layers, room), 0)
            prior = np.log(rates[rank] * is_known + leaning.floor)
            rates[rank] = prior + worth / leaning.temperature
            most = max(most, rates[rank])
    for rank in range(13):
        rates[rank] = np.exp(rates[rank] - most) if of_rank(legal, rank) else 0
        total += rates[rank]
    least, total = leaning.least_rate * total, 0.0
    for rank in range(13):
        rates[rank] *= rates[rank] >= least
        total += rates[rank]
    for rank in range(13):
        rates[rank] /= total


@allocating_kernel
def leaning_rates(views: Array, blueprint: Blueprint, leaning: Leaning) -> Array:
    """Return how often each rank is played, float64[n, 13], for VIEW[n]."""
    rates, room = np.zeros((len(views), 13)), room_for(leaning.layers)
    for i, view in enumerate(views):
        turn = turn_at(blueprint, line_of(view), view.dealer)
        seat_rates(blueprint, leaning, line_of(view), turn, seat_of(view), room, rates[i])
    return rates
