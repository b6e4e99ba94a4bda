"""Playing a batch of games out from where they stand."""

from contextlib import ExitStack, closing
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from crib_agents.arena.turns import advance_all, own_errors, play_out
from crib_agents.players.base import Player, check_plays
from crib_agents.players.baselines import Baseline
from crib_agents.players.loading import load_player
from crib_env.engine.batch import Batch
from crib_env.engine.kernel import allocating_kernel
from crib_env.engine.rows import END_OF_DEAL, END_OF_DISCARD, END_OF_GAME, NONE, OVER, Array
from crib_env.envs.threads import in_parts
from crib_env.envs.two_seat import TwoSeatVectorEnv, games_of
from crib_env.errors import IllegalMove, InputError, check_choice, whole_number
from crib_env.moves import why_illegal
from crib_env.rewards import first_illegal
from crib_env.view import Views

_UNTIL = {"deal": END_OF_DEAL, "game": END_OF_GAME}


class Ends(NamedTuple):
    """What `rollout` gives: how each game stood when it stopped."""

    scores: Array  # int64[n, 2], by seat
    winner: Array  # int64[n]: a seat, or -1 if nobody has won yet


def rollout(
    branches: TwoSeatVectorEnv,
    players: object,
    first: Any = None,
    until: str = "deal",
    *,
    threads: int = 1,
) -> Ends:
    """Play each game of a two-seat batch to the end of its deal, and leave the batch as it was.

    - `players` is a player for both seats, or a pair with one for each.
    - `first` is each game's first action, int[n]; or its first few in order, int[n, k].
    - `until="game"` plays on to the end of the game. A discard or a pegging game is one deal.
    - `threads` share the work, if the players allow it. They change no result.
    """
    if not isinstance(branches, TwoSeatVectorEnv):
        raise InputError(
            f"rollout() takes a batch from take(), from_views() or vector_env(), not {branches!r}."
        )
    check_choice("until", until, _UNTIL)
    whole_number("threads", threads, 1)
    batch, options = games_of(branches)
    if options.episode in _UNTIL:
        batch.games["until"] = _UNTIL[until]
    if first is not None:
        _make_first_moves(batch, np.asarray(first), options.skip_forced)
    with ExitStack() as stack, own_errors(True):
        a, b = _seated(players, options.ranks, stack)
        threads = threads if a.threadsafe and b.threadsafe and not batch.stacked else 1

        def play(part: slice) -> None:
            play_out(batch if threads == 1 else Batch.of(batch.games[part]), (a, b), Event())

        in_parts(play, len(batch.games), threads)
    return Ends(batch.games["scores"].astype(np.int64), batch.games["winner"].astype(np.int64))


def _seated(players: object, ranks: str | None, stack: ExitStack) -> list[Player]:
    """Load a player for each seat. `stack` ends the processes of those that were only named."""
    given = players if isinstance(players, list | tuple) else [players]
    if len(given) != 2 and given is players:
        raise InputError(f"Give one player, or one for each of the two seats, not {len(given)}.")
    seated = []
    for each in given:
        player = load_player(each)
        check_plays(player, ranks)
        if player is not each:
            stack.enter_context(closing(player))
        is_pure = player.threadsafe and not (player.has_memory or isinstance(player, Baseline))
        seated.append(_AskedOnce(player) if is_pure else player)
    return [seated[0], seated[-1]]


def _make_first_moves(batch: Batch, first: Array, skip_forced: bool) -> None:
    games, index = batch.games, np.arange(len(batch.games))
    if first.ndim not in (1, 2) or len(first) != len(games) or first.dtype.kind not in "iu":
        raise InputError(
            f"first must be a whole number for each game, shape {index.shape}, or a row of them "
            f"for each, not {first.dtype} of shape {first.shape}."
        )
    columns = np.ascontiguousarray(first.reshape(len(games), -1).T, np.int64)
    for made, actions in enumerate(columns, 1):
        if (at := first_illegal(games, index, actions)) != NONE:
            if games["phase"][at] == OVER:
                raise IllegalMove(f"Game {at} is over before its action number {made}.")
            view = Views(batch.views(index[at : at + 1]))[0]
            raise IllegalMove(f"Game {at}: {why_illegal(view, int(actions[at]))}")
        # The episode "discard" has no forced move, and only `advance_all` skips its play.
        if skip_forced or made == len(columns) or games["until"][0] == END_OF_DISCARD:
            advance_all(games, index, actions)
            batch.restack()
        else:
            batch.move(index, actions)


class _AskedOnce(Player):
    """Asks a player only once about neighbouring views that are the same, as copies' often are."""

    def __init__(self, player: Player) -> None:
        self.name, self._player = player.name, player

    def moves(self, views: Array) -> Array:
        is_new = _differ_from_the_last(views.view(np.uint64).reshape(len(views), -1))
        return np.asarray(self._player.moves(views.compress(is_new))[is_new.cumsum() - 1])


@allocating_kernel
def _differ_from_the_last(words: Array) -> Array:
    """Compare each view, as a row of uint64, with the one before. Word 1 is the episode's id."""
    differs = np.ones(len(words), np.bool_)
    for row in range(1, len(words)):
        bits = words[row, 0] ^ words[row - 1, 0]
        for word in range(2, words.shape[1]):
            bits |= words[row, word] ^ words[row - 1, word]
        differs[row] = bits != 0
    return differs
