"""Luck, as measured by letting two heuristics play a deal out.

A position is worth seat 0's chance to win once they have. Each figure is that worth with what
chance gave, less its mean over what chance might have given. Both games of a pair draw the same
other cards, so most of the noise of drawing cancels.

Every game given here must be set to stop at the end of its deal.
"""

from typing import NamedTuple

import numpy as np

from crib_agents.players.baselines import heuristic_move
from crib_env.engine.chance import Key, deal_cards, fold_in, pick
from crib_env.engine.kernel import allocating_kernel, kernel, large_kernel
from crib_env.engine.play import discard, forced_action, hand_out, make_move, playable
from crib_env.engine.rows import (
    ACTIONS,
    DISCARD,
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
from crib_env.engine.sets import FULL_DECK, size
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
def luck_of_deals(games: Array, board: Array) -> Array:
    """Return the luck of the cards just dealt in each of GAME[n], float64[n]."""
    scratch, luck = _scratch(board), np.zeros(len(games))
    trial = scratch.trial
    for i, game in enumerate(games):
        trial[0] = game
        luck[i] = _worth(trial[0], scratch)
        for other in range(_DEALS):
            trial[0] = game
            deal_another(trial[0], other)
            luck[i] -= _worth(trial[0], scratch) / _DEALS
    return luck


@allocating_kernel
def luck_of_choices(games: Array, actions: Array, against_heuristic: bool, board: Array) -> Array:
    """Return how well the hidden cards suit each action that is about to be taken, float64[n].

    The cards that an opponent has played tell of the rest in a way that only its own rule can
    say. So later choices in the play count only against the heuristic.
    """
    scratch, luck = _scratch(board), np.zeros(len(games))
    for i, game in enumerate(games):
        if game.plays == 0 or against_heuristic:
            moment = 2 * (game.plays + game.phase) + (game.turn == game.dealer)
            luck[i] = _luck_of_choice(game, actions[i], fold_in(_key(game), -1 - moment), scratch)
    return luck


@allocating_kernel
def luck_of_sampling(games: Array, actions: Array, probabilities: Array, board: Array) -> Array:
    """Return how much better each action is than the mean by `probabilities`, float64[n].

    `probabilities` is [n, 28].
    """
    scratch, luck = _scratch(board), np.zeros(len(games))
    trial = scratch.trial
    for i, game in enumerate(games):
        for action in range(ACTIONS):
            surprise = (1.0 if action == actions[i] else 0.0) - probabilities[i, action]
            if surprise != 0:
                trial[0] = game
                _apply(trial[0], action)
                luck[i] += surprise * _worth(trial[0], scratch)
    return luck


@kernel
def deal_another(game: GameRow, other: int) -> None:
    """Replace a fresh deal, and the players' seeds, by number `other` of its alternatives."""
    pone_six, dealer_six, starter = deal_cards(fold_in(_key(game), other))
    hand_out(game, pone_six, dealer_six, starter)
    game.player_key = fold_in(game.player_key, -3 - other)


@kernel
def chance_after_deal(game: GameRow, board: Array) -> float:
    """Return seat 0's chance to win, in a game that has stopped at the end of a deal."""
    if game.winner != NONE:
        return 1.0 if game.winner == 0 else 0.0
    mine, theirs = game.target - game.scores[0], game.target - game.scores[1]
    return float(board[int(game.stinkhole), int(game.dealer != 0), mine, theirs])


@allocating_kernel
def _scratch(board: Array) -> _Scratch:
    games, views = np.zeros(2, GAME), np.zeros(1, VIEW)
    return _Scratch(games[:1], games[1:], views, np.empty(PLAY_RANK), board)


@kernel
def _key(game: GameRow) -> Key:
    return fold_in(fold_in(game.deal_key, -1), game.deal)


@kernel
def _luck_of_choice(game: GameRow, move: int, key: Key, scratch: _Scratch) -> float:
    """Return a move's gain over the heuristic's, less its mean gain over other hidden cards."""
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


@large_kernel
def _rebuild(game: GameRow, six: int, starter: int, scratch: _Scratch) -> bool:
    """Write into `scratch.rebuilt` this position, had the heuristic opposed with `six`.

    Return False if the heuristic would not have reached it.
    """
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
            _apply(twin, _heuristic(twin, scratch))
    if game.kept[1 - me] & ~game.hand[1 - me] & twin.discards[1 - me]:
        return False
    for place in range(game.plays):
        if twin.turn != game.played_by >> place & 1:
            return False
        card = game.played[place]
        if not playable(twin, twin.turn) >> card & 1:
            return False
        _apply(twin, PLAY_CARD + card if twin.turn == me else _heuristic(twin, scratch))
        if twin.played[place] != card:
            return False
    twin.scores[0], twin.scores[1], twin.target = game.scores[0], game.scores[1], game.target
    return bool(twin.turn == me and twin.pile == game.pile)


@large_kernel
def _gain(move: int, usual: int, scratch: _Scratch) -> float:
    trial, rebuilt = scratch.trial, scratch.rebuilt
    trial[0] = rebuilt[0]
    _apply(trial[0], move)
    _apply(rebuilt[0], usual)
    return _worth(trial[0], scratch) - _worth(rebuilt[0], scratch)


@large_kernel
def _worth(game: GameRow, scratch: _Scratch) -> float:
    """Let two heuristics play the deal out, and return seat 0's chance to win."""
    while game.phase != OVER:
        _apply(game, _heuristic(game, scratch))
    return chance_after_deal(game, scratch.board)


@large_kernel
def _heuristic(game: GameRow, scratch: _Scratch) -> int:
    move = forced_action(game)
    if move != NONE:
        return move
    write_view(game, game.turn, scratch.views[0])
    return heuristic_move(scratch.views[0], scratch.values)


@large_kernel
def _apply(game: GameRow, move: int) -> None:
    make_move(game, move)
