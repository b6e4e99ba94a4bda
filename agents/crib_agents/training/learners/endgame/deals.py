"""What the endgame learner learns from: each choice in a deal, played out on the same cards.

These are lines of play, as the search has them, so that a rollout never leaves compiled code.
Pone comes first in every pair.
"""

from typing import NamedTuple

import numpy as np

from crib_agents.players.blueprint.crib import COUNTS, crib_by_ranks
from crib_agents.players.blueprint.leaning import Leaning, has_choice, seat_rates
from crib_agents.players.blueprint.lines import (
    ME,
    Line,
    after_card,
    after_go,
    from_their_side,
    is_won,
    line_of,
    whose_turn,
    without_rank,
)
from crib_agents.players.blueprint.pegging_table import draw_rank
from crib_agents.players.blueprint.play_inputs import PLAY_SIZE, Seat, seat_of, write_play
from crib_agents.players.blueprint.strategy import Blueprint, Turn, play_rates, turn_at
from crib_agents.players.endgame.discard import shortfall
from crib_agents.players.sparse_network import Room, room_for
from crib_env.cards import JACK
from crib_env.engine.chance import fold_in, pick, uniform
from crib_env.engine.kernel import allocating_kernel, kernel, large_kernel
from crib_env.engine.play import in_stinkhole
from crib_env.engine.points import show_points, thrown_by
from crib_env.engine.rows import NONE, Array, GameRow
from crib_env.engine.sets import FULL_DECK, PLAYABLE, card_rank, of_rank
from crib_env.engine.views import draw

DEAL = np.dtype(
    [
        ("key", "u8"),
        ("needs", "i8", 2),
        ("six", "i8", 2),
        ("action", "i8", 2),  # The discard.
        ("starter", "i8"),
        ("stinkhole", "?"),
        ("learns", "i8", 2),  # 1 where the learner has the seat.
    ],
    align=True,
)
_MOST_CARDS = 18  # That the choices of one deal's play have between them.


class Table(NamedTuple):
    """All that a deal is played by."""

    blueprint: Blueprint
    leanings: tuple[Leaning, Leaning]  # Of the opponent, and of the learner.
    board: Array  # float64[stinkhole, pone's need, the dealer's]: pone's chance after the deal


class Plays(NamedTuple):
    """A row for each card of some choices in the play."""

    inputs: Array  # float32[m, PLAY_SIZE]
    choices: Array  # int64[m]: the number of its choice, from 0 up
    rates: Array  # float32[m]: the blueprint's
    targets: Array  # float32[m]: the chance to win after it, or 1 if it was the one played


class _Play(NamedTuple):
    line: Line  # From pone's side.
    pone: int
    dealer: int
    role: int  # Whose turn it is, or NONE once the play is over.


@allocating_kernel
def deal_rest(deals: Array) -> None:
    """Deal the learner's hands and the starter, in DEAL[n], from the cards that are left."""
    for deal in deals:
        deck = FULL_DECK & ~deal.six[0] & ~deal.six[1]
        for role in range(2):
            if deal.learns[role]:
                deal.six[role] = draw(fold_in(deal.key, -1 - role), deck, 6)
                deck ^= deal.six[role]
        deal.starter = pick(fold_in(deal.key, -3), deck)


@allocating_kernel
def try_discards(deals: Array, role: int, tries: Array, table: Table) -> tuple[Array, Array]:
    """Play DEAL[n] out after each of a role's `tries`, int64[n, k].

    Return how far each hand falls short, int64[n, k], and the chance to win after the deal.
    """
    shortfalls, chances = np.empty(tries.shape, np.int64), np.empty(tries.shape, np.float32)
    room, rates, deals = room_for(table.leanings[1].layers), np.empty(13), deals.copy()
    for i, deal in enumerate(deals):
        for k, action in enumerate(tries[i]):
            deal.action[role] = action
            line = _play_out(_begin(deal), deal, table, room, rates)
            crib = show_points(_thrown(deal, 0) | _thrown(deal, 1), deal.starter, True)
            pones = _pones_chance(line, _show(deal, 0), _show(deal, 1) + crib, deal, table)
            chances[i, k] = 1 - pones if role else pones
            shortfalls[i, k] = shortfall(deal.needs[role], _kept(deal, role), deal.starter)
    return shortfalls, chances


@allocating_kernel
def shortfalls_in(deals: Array) -> Array:
    """Return how far each role's hand falls short, int64[n, 2], in DEAL[n]."""
    shortfalls = np.empty((len(deals), 2), np.int64)
    for i, deal in enumerate(deals):
        for role in range(2):
            shortfalls[i, role] = shortfall(deal.needs[role], _kept(deal, role), deal.starter)
    return shortfalls


@allocating_kernel
def try_plays(deals: Array, table: Table, throws: Array, slips: float) -> Plays:
    """Play DEAL[n], and at each of the learner's choices play out every rank.

    `throws`, float64[role, 91], is how often each pair is thrown. The crib is averaged over them,
    which takes its luck out. The share `slips` of all cards are random, to meet odd lines.
    """
    plays, rows = _empty_plays(_MOST_CARDS * len(deals)), 0
    room, rates, cribs = room_for(table.leanings[1].layers), np.empty(13), np.empty((2, COUNTS))
    for deal in deals:
        for role in range(2):
            starter = card_rank(deal.starter)
            crib_by_ranks(_thrown(deal, role), starter, throws[1 - role], cribs[role])
        play = _begin(deal)
        while play.role != NONE:
            line, turn, seat = _turn_of(play, deal, table.blueprint)
            if deal.learns[play.role] and has_choice(turn, seat.hand):
                _write_choice(table.blueprint, line, turn, seat, rates, plays, rows)
                for rank in range(13):
                    if of_rank(seat.hand & turn.playable, rank):
                        end = _play_out(_after(play, rank, deal), deal, table, room, rates)
                        pones = _over_cribs(end, cribs[play.role], deal, table)
                        plays.targets[rows], rows = 1 - pones if play.role else pones, rows + 1
            rank, key = _choose(play, deal, table, room, rates), fold_in(deal.key, 8 + line.plays)
            if uniform(key) < slips:
                rank = card_rank(pick(fold_in(key, 0), seat.hand & turn.playable))
            play = _after(play, rank, deal)
    return _first_rows(plays, rows)


@allocating_kernel
def seen_plays(views: Array, ranks: Array, blueprint: Blueprint) -> Plays:
    """Return the choices that a player made in VIEW[n], where it played `ranks`, int64[n]."""
    plays, rows, rates = _empty_plays(4 * len(views)), 0, np.empty(13)
    for i, view in enumerate(views):
        turn = turn_at(blueprint, line_of(view), view.dealer)
        if has_choice(turn, view.hand):
            _write_choice(blueprint, line_of(view), turn, seat_of(view), rates, plays, rows)
            for rank in range(13):
                if of_rank(view.hand & turn.playable, rank):
                    plays.targets[rows], rows = rank == ranks[i], rows + 1
    return _first_rows(plays, rows)


@allocating_kernel
def _empty_plays(rows: int) -> Plays:
    inputs, choices = np.empty((rows, PLAY_SIZE), np.float32), np.empty(rows, np.int64)
    return Plays(inputs, choices, np.empty(rows, np.float32), np.empty(rows, np.float32))


@allocating_kernel
def _first_rows(plays: Plays, rows: int) -> Plays:
    inputs, choices, rates, targets = plays
    return Plays(inputs[:rows], choices[:rows], rates[:rows], targets[:rows])


@large_kernel
def _write_choice(
    blueprint: Blueprint, line: Line, turn: Turn, seat: Seat, rates: Array, plays: Plays, row: int
) -> None:
    """Write a row for each rank that can be played, from `row` on, but for its target."""
    is_known = play_rates(blueprint, turn, seat.hand, rates)
    choice = plays.choices[row - 1] + 1 if row else 0
    for rank in range(13):
        if of_rank(seat.hand & turn.playable, rank):
            plays.choices[row], plays.rates[row] = choice, rates[rank] * is_known
            write_play(line, seat, rank, rates[rank] * is_known, plays.inputs[row])
            row += 1


@kernel
def _thrown(deal: GameRow, role: int) -> int:
    return thrown_by(deal.six[role], deal.action[role])


@kernel
def _kept(deal: GameRow, role: int) -> int:
    return int(deal.six[role] ^ _thrown(deal, role))


@kernel
def _show(deal: GameRow, role: int) -> int:
    return show_points(_kept(deal, role), deal.starter, False)


@kernel
def _begin(deal: GameRow) -> _Play:
    pone, dealer = deal.needs[0], deal.needs[1]
    if card_rank(deal.starter) == JACK and not in_stinkhole(deal.stinkhole, dealer):
        dealer -= 2
    return _to_turn(Line(0, 0, 0, 0, 0, pone, dealer), _kept(deal, 0), _kept(deal, 1), deal)


@large_kernel
def _after(play: _Play, rank: int, deal: GameRow) -> _Play:
    line = after_card(play.line, rank, play.role == 0)
    if play.role == 0:
        return _to_turn(line, without_rank(play.pone, rank), play.dealer, deal)
    return _to_turn(line, play.pone, without_rank(play.dealer, rank), deal)


@kernel
def _to_turn(line: Line, pone: int, dealer: int, deal: GameRow) -> _Play:
    """Pay any go that is due, and find whose turn it is."""
    while (pone | dealer or line.pips) and not is_won(line):
        fits = PLAYABLE[line.pips]
        seat = whose_turn(line, pone & fits != 0, dealer & fits != 0)
        if seat != NONE:
            return _Play(line, pone, dealer, int(seat != ME))
        line = after_go(line, deal.stinkhole)
    return _Play(line, pone, dealer, NONE)


@kernel
def _turn_of(play: _Play, deal: GameRow, blueprint: Blueprint) -> tuple[Line, Turn, Seat]:
    role, is_dealer = play.role, play.role == 1
    line, hand = (from_their_side(play.line), play.dealer) if role else (play.line, play.pone)
    seat = Seat(
        hand, _show(deal, role), _thrown(deal, role), deal.starter, is_dealer, deal.stinkhole
    )
    return line, turn_at(blueprint, line, is_dealer), seat


@large_kernel
def _choose(play: _Play, deal: GameRow, table: Table, room: Room, rates: Array) -> int:
    line, turn, seat = _turn_of(play, deal, table.blueprint)
    leaning = table.leanings[deal.learns[play.role]]
    seat_rates(table.blueprint, leaning, line, turn, seat, room, rates)
    return draw_rank(seat.hand & turn.playable, rates, uniform(fold_in(deal.key, line.plays)))


@large_kernel
def _play_out(play: _Play, deal: GameRow, table: Table, room: Room, rates: Array) -> Line:
    while play.role != NONE:
        play = _after(play, _choose(play, deal, table, room, rates), deal)
    return play.line


@kernel
def _over_cribs(line: Line, cribs: Array, deal: GameRow, table: Table) -> float:
    pones, dealers, chance = _show(deal, 0), _show(deal, 1), 0.0
    for crib, likelihood in enumerate(cribs):
        chance += likelihood * _pones_chance(line, pones, dealers + crib, deal, table)
    return chance


@kernel
def _pones_chance(line: Line, pones: int, dealers: int, deal: GameRow, table: Table) -> float:
    """Return pone's chance to win, once each role has counted so many points in the show."""
    pone, dealer = line.my_need, line.their_need
    if not is_won(line):
        pone -= pones
        dealer -= dealers * (pone > 0)
    return float(table.board[int(deal.stinkhole), max(pone, 0), max(dealer, 0)])
