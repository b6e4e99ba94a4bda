"""How far chance moved each game: a control variate, as in AIVAT (arXiv 1612.06915).

A position is worth seat 0's chance to win once two heuristics have played its deal out. Each
correction is that worth with the true cards, less its mean over other cards that were just as
likely. So it has mean zero exactly, however good or poor the estimate of worth may be. Both
games of a pair draw the same other cards, so most of the noise of drawing cancels.
"""

import numpy as np

from crib_agents.players.baselines import heuristic_move
from crib_env.engine.chance import Word, deal_cards, pick, word_at
from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.play import discard, forced_action, hand_out, make_move, playable
from crib_env.engine.rows import (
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

# Two spare games, a spare view, spare discard values, and the board's `before_deal`.
Bench = tuple[Array, Array, Array, Array]


@allocating_kernel
def add_luck(
    games: Array, index: Array, moves: Array, board: Array, against_heuristic: bool, luck: Array
) -> None:
    """Before `moves` are made, add their corrections to `luck`, float64[games].

    The cards that an opponent has played tell of the rest in a way that only its own rule can
    say. So later choices in the play are corrected only against the heuristic.
    """
    bench = np.zeros(2, GAME), np.zeros(1, VIEW), np.empty(PLAY_RANK), board
    copies = np.zeros(1, GAME)
    for i, place in enumerate(index):
        copies[0] = games[place]
        game = copies[0]
        game.one_deal = True
        key = word_at(word_at(game.deal_key, -1), game.deal)
        if game.phase == DISCARD and game.turn != game.dealer:
            luck[place] += _luck_of_deal(game, key, bench)
        if game.plays == 0 or against_heuristic:
            move = moves[i] if moves[i] < PLAY_CARD else PLAY_RANK + (moves[i] - PLAY_CARD >> 2)
            moment = 2 * (game.plays + game.phase) + (game.turn == game.dealer)
            luck[place] += _luck_of_choice(game, move, word_at(key, -1 - moment), bench)


@kernel
def _luck_of_deal(game: GameRow, key: Word, bench: Bench) -> float:
    spare = bench[0]
    spare[0] = game
    luck = _worth(spare[0], bench)
    for other in range(_DEALS):
        spare[0] = game
        pone_six, dealer_six, starter = deal_cards(word_at(key, other))
        hand_out(spare[0], pone_six, dealer_six, starter)
        luck -= _worth(spare[0], bench) / _DEALS
    return luck


@kernel
def _luck_of_choice(game: GameRow, move: int, key: Word, bench: Bench) -> float:
    """How much better than usual a move did than the heuristic's, against the hidden cards."""
    usual = _heuristic(game, bench)
    if move == usual:
        return 0.0
    me, them = game.turn, 1 - game.turn
    shown = game.kept[them] & ~game.hand[them]
    _rebuild(game, _six(game, them), game.deck_top, bench)
    total = true_gain = _gain(move, usual, bench)
    unseen = FULL_DECK ^ _six(game, me) ^ shown ^ (1 << game.starter if game.phase == PEG else 0)
    found = 0
    for attempt in range(_TRIES):
        guess = draw(word_at(key, attempt), unseen, 6 - size(shown))
        starter = game.starter
        if game.phase == DISCARD:
            starter = pick(word_at(key, -1 - attempt), unseen ^ guess)
        if _rebuild(game, shown | guess, starter, bench):
            total, found = total + _gain(move, usual, bench), found + 1
            if found == _GUESSES:
                break
    return true_gain - total / (found + 1)


@kernel
def _six(game: GameRow, seat: int) -> int:
    return int(game.hand[seat] | game.kept[seat] | game.discards[seat])


@kernel
def _rebuild(game: GameRow, six: int, starter: int, bench: Bench) -> bool:
    """Make spare game 1 this position, had the heuristic opposed with `six`. False if it cannot."""
    bench[0][1] = game
    twin, me = bench[0][1], game.turn
    twin.scores[0] = twin.scores[1] = 0  # So that the replay cannot run out of board.
    twin.target = FULL_BOARD
    hand_out(twin, 0, 0, starter)
    twin.hand[me], twin.hand[1 - me] = _six(game, me), six
    while twin.phase == DISCARD and not (game.phase == DISCARD and twin.turn == me):
        if twin.turn == me:
            twin.log_size = 0
            discard(twin, game.discards[me])
        else:
            make_move(twin, _heuristic(twin, bench))
    if game.kept[1 - me] & ~game.hand[1 - me] & twin.discards[1 - me]:
        return False
    for place in range(game.plays):
        if twin.turn != game.played_by >> place & 1:
            return False
        card = game.played[place]
        if not playable(twin, twin.turn) >> card & 1:
            return False
        make_move(twin, PLAY_CARD + card if twin.turn == me else _heuristic(twin, bench))
        if twin.played[place] != card:
            return False
    twin.scores[0], twin.scores[1], twin.target = game.scores[0], game.scores[1], game.target
    return bool(twin.turn == me and twin.pile == game.pile)


@kernel
def _gain(move: int, usual: int, bench: Bench) -> float:
    spare = bench[0]
    spare[0] = spare[1]
    make_move(spare[0], move)
    make_move(spare[1], usual)
    return _worth(spare[0], bench) - _worth(spare[1], bench)


@kernel
def _worth(game: GameRow, bench: Bench) -> float:
    """Plays the deal out."""
    while game.phase != OVER:
        make_move(game, _heuristic(game, bench))
    if game.winner != NONE:
        return 1.0 if game.winner == 0 else 0.0
    mine, theirs = game.target - game.scores[0], game.target - game.scores[1]
    return float(bench[3][int(game.stinkhole), int(game.dealer != 0), mine, theirs])


@kernel
def _heuristic(game: GameRow, bench: Bench) -> int:
    move = forced_action(game)
    if move != NONE:
        return move
    write_view(game, game.turn, bench[1][0])
    return heuristic_move(bench[1][0], bench[2])
