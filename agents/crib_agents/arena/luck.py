"""How far chance moved each game: a control variate, as in AIVAT (arXiv 1612.06915).

A position is worth seat 0's chance to win once two heuristics have played its deal out. Each
correction is that worth with the true cards, less its mean over other cards that were just as
likely. So it has mean zero exactly, however good or poor the estimate of worth may be. Both
games of a pair draw the same other cards, so most of the noise of drawing cancels.
"""

from typing import NamedTuple

import numpy as np

from crib_agents.players.baselines import heuristic_move
from crib_env.engine.chance import Key, deal_cards, fold_in, pick
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.play import discard, forced_action, hand_out, make_move, playable
from crib_env.engine.rows import (
    DISCARD,
    END_OF_DEAL,
    GAME,
    NONE,
    OVER,
    PEG,
    PLAY_CARD,
    PLAY_RANK,
    VIEW,
    Array,
    GameRow,
)
from crib_env.engine.sets import FULL_DECK, card_rank, size
from crib_env.engine.views import draw, write_view
from crib_env.rules import FULL_BOARD

_DEALS = 16  # Other deals to compare each deal with.
_GUESSES, _TRIES = 16, 48  # Other hidden cards to compare with, and tries to find ones that fit.


class _Scratch(NamedTuple):
    """Room to work in, since small kernels may not allocate."""

    trial: Array  # GAME[1]: a deal that is being played out
    rebuilt: Array  # GAME[1]: the position, with other hidden cards
    views: Array  # VIEW[1]
    values: Array  # float64[15]
    board: Array  # The chance to win before a deal.


@allocating_kernel
def add_luck(
    games: Array, index: Array, moves: Array, board: Array, against_heuristic: bool, luck: Array
) -> None:
    """Before `moves` are made, add their corrections to `luck`, float64[games].

    The cards that an opponent has played tell of the rest in a way that only its own rule can
    say. So later choices in the play are corrected only against the heuristic.
    """
    scratch = _Scratch(
        np.zeros(1, GAME), np.zeros(1, GAME), np.zeros(1, VIEW), np.empty(PLAY_RANK), board
    )
    copies = np.zeros(1, GAME)
    for i, place in enumerate(index):
        copies[0] = games[place]
        game = copies[0]
        game.until = END_OF_DEAL
        key = fold_in(fold_in(game.deal_key, -1), game.deal)
        if game.phase == DISCARD and game.turn != game.dealer:
            luck[place] += _luck_of_deal(game, key, scratch)
        if game.plays == 0 or against_heuristic:
            move = moves[i] if moves[i] < PLAY_CARD else PLAY_RANK + card_rank(moves[i] - PLAY_CARD)
            moment = 2 * (game.plays + game.phase) + (game.turn == game.dealer)
            luck[place] += _luck_of_choice(game, move, fold_in(key, -1 - moment), scratch)


@kernel
def _luck_of_deal(game: GameRow, key: Key, scratch: _Scratch) -> float:
    trial = scratch.trial
    trial[0] = game
    luck = _worth(trial[0], scratch)
    for other in range(_DEALS):
        trial[0] = game
        pone_six, dealer_six, starter = deal_cards(fold_in(key, other))
        hand_out(trial[0], pone_six, dealer_six, starter)
        luck -= _worth(trial[0], scratch) / _DEALS
    return luck


@kernel
def _luck_of_choice(game: GameRow, move: int, key: Key, scratch: _Scratch) -> float:
    """How much better than usual a move did than the heuristic's, against the hidden cards."""
    usual = _heuristic(game, scratch)
    if move == usual:
        return 0.0
    me, them = game.turn, 1 - game.turn
    shown = game.kept[them] & ~game.hand[them]
    _rebuild(game, _six(game, them), game.deck_top, scratch)
    total = true_gain = _gain(move, usual, scratch)
    unseen = FULL_DECK ^ _six(game, me) ^ shown ^ (1 << game.starter if game.phase == PEG else 0)
    found = 0
    for attempt in range(_TRIES):
        guess = draw(fold_in(key, attempt), unseen, 6 - size(shown))
        starter = game.starter
        if game.phase == DISCARD:
            starter = pick(fold_in(key, -1 - attempt), unseen ^ guess)
        if _rebuild(game, shown | guess, starter, scratch):
            total, found = total + _gain(move, usual, scratch), found + 1
            if found == _GUESSES:
                break
    return true_gain - total / (found + 1)


@kernel
def _six(game: GameRow, seat: int) -> int:
    return int(game.hand[seat] | game.kept[seat] | game.discards[seat])


@kernel
def _rebuild(game: GameRow, six: int, starter: int, scratch: _Scratch) -> bool:
    """Make `rebuilt` this position, had the heuristic opposed with `six`. False if it cannot."""
    scratch.rebuilt[0] = game
    twin, me = scratch.rebuilt[0], game.turn
    twin.scores[0] = twin.scores[1] = 0  # So that the replay cannot run out of board.
    twin.target = FULL_BOARD
    hand_out(twin, 0, 0, starter)
    twin.hand[me], twin.hand[1 - me] = _six(game, me), six
    while twin.phase == DISCARD and not (game.phase == DISCARD and twin.turn == me):
        if twin.turn == me:
            twin.log_size = 0
            discard(twin, game.discards[me])
        else:
            make_move(twin, _heuristic(twin, scratch))
    if game.kept[1 - me] & ~game.hand[1 - me] & twin.discards[1 - me]:
        return False
    for place in range(game.plays):
        if twin.turn != game.played_by >> place & 1:
            return False
        card = game.played[place]
        if not playable(twin, twin.turn) >> card & 1:
            return False
        make_move(twin, PLAY_CARD + card if twin.turn == me else _heuristic(twin, scratch))
        if twin.played[place] != card:
            return False
    twin.scores[0], twin.scores[1], twin.target = game.scores[0], game.scores[1], game.target
    return bool(twin.turn == me and twin.pile == game.pile)


@kernel
def _gain(move: int, usual: int, scratch: _Scratch) -> float:
    trial, rebuilt = scratch.trial, scratch.rebuilt
    trial[0] = rebuilt[0]
    make_move(trial[0], move)
    make_move(rebuilt[0], usual)
    return _worth(trial[0], scratch) - _worth(rebuilt[0], scratch)


@kernel
def _worth(game: GameRow, scratch: _Scratch) -> float:
    """Plays the deal out."""
    while game.phase != OVER:
        make_move(game, _heuristic(game, scratch))
    if game.winner != NONE:
        return 1.0 if game.winner == 0 else 0.0
    mine, theirs = game.target - game.scores[0], game.target - game.scores[1]
    return float(scratch.board[int(game.stinkhole), int(game.dealer != 0), mine, theirs])


@kernel
def _heuristic(game: GameRow, scratch: _Scratch) -> int:
    move = forced_action(game)
    if move != NONE:
        return move
    write_view(game, game.turn, scratch.views[0])
    return heuristic_move(scratch.views[0], scratch.values)
