"""Seat 0's episodes, with seat 1 played for it: the core of the one-seat environments."""

from collections.abc import Iterator
from functools import partial
from itertools import groupby
from typing import Any

import numpy as np

from crib_agents.envs.meetings import note_met
from crib_agents.envs.mix import OpponentMix
from crib_agents.players.base import Player, check_plays
from crib_agents.players.loading import load_player
from crib_env.engine.rows import NONE, Array
from crib_env.envs.episodes import Episodes
from crib_env.envs.options import Options, ResetOptions
from crib_env.envs.streams import Seed
from crib_env.errors import InputError, listed
from crib_env.view import Views

GAME_METHODS = "action_masks", "render", "state", "view"


class Seat:
    """A batch of games that are played from seat 0, with the opponent's moves made for it.

    After every call, each game waits for seat 0 or is over. `index` is int64[n]. An environment
    holds `episodes.batch.lock` through each reset and step.
    """

    opponent: object  # A player, a mix, or a tuple with a player for each game.

    def __init__(self, size: int, opponent: object, options: Options, threads: int = 1) -> None:
        self.episodes = Episodes(size, options, threads)
        self.everyone = self.episodes.everyone
        self.opponents: tuple[Player, ...] = ()  # By game.
        self._seating: list[tuple[Player, int, int]] = []  # Who plays the games from first to stop.
        self._interrupted = False
        self.face(opponent)

    def face(self, opponent: object) -> None:
        """From now on, play against this player, this mix, or these players, one for each game."""
        size = len(self.everyone)
        if isinstance(opponent, OpponentMix):
            each = tuple(player for player, games in opponent.seating(size) for _ in range(games))
        elif isinstance(opponent, list | tuple):
            distinct = {id(name): name for name in opponent}
            loaded = {key: load_player(name) for key, name in distinct.items()}
            opponent = each = tuple(loaded[id(name)] for name in opponent)
        else:
            opponent = player = load_player(opponent)
            each = (player,) * size
        if len(each) != size:
            raise InputError(f"{size} games need {size} opponents, not {len(each)}.")
        seating = list(_runs(each))
        for player, _, _ in seating:
            check_plays(player, self.episodes.options.ranks)
        with self.episodes.batch.lock:
            replaced = [old is not new for old, new in zip(self.opponents, each, strict=False)]
            self._forget(self._remembered(np.flatnonzero(replaced)))
            self.opponent, self.opponents, self._seating = opponent, each, seating

    def reset(self, seed: Seed, options: ResetOptions, index: Array | None = None) -> None:
        left = self._remembered(self.everyone if index is None else index)
        self.episodes.reset(seed, options, index)
        self._forget(left)
        self._let_opponents_move()

    def restart(self, index: Array) -> None:
        """Begin new games in place of those that have ended."""
        if len(index):
            self.episodes.restart(index)
            self._let_opponents_move()

    def step(self, index: Array, actions: Array) -> tuple[Array, Array]:
        """Take seat 0's actions, and let the opponents reply.

        Return seat 0's rewards, float64[size], and which games are over, bool[size].
        """
        if self._interrupted:  # Or seat 0 would move for seat 1, and be told of its cards.
            raise InputError("The opponent did not finish its last move. Call reset().")
        note_met(player for player, _, _ in self._seating)
        rewards = self.episodes.step(index, actions, self._let_opponents_move)
        return rewards[:, 0], self.episodes.done()

    def leave(self, index: Array) -> None:
        """Tell the opponents that these episodes will not go on."""
        self._forget(self._remembered(index))

    def close(self) -> None:
        with self.episodes.batch.lock:
            self.leave(self.everyone)
            for player, _, _ in self._seating:
                player.close()

    def observe(self, index: Array | None = None) -> tuple[Array, Array]:
        return self.episodes.observe(self.everyone if index is None else index, 0)

    def views(self) -> Views:
        return self.episodes.views(0)

    def masks(self) -> Array:
        """Return seat 0's action masks, int8[size, 28]."""
        return self.episodes.masks(0)

    def outcomes(self) -> dict[str, Array]:
        """Return the outcomes, with `is_success`, bool[size]: a win, or with no winner the lead."""
        outcomes = self.episodes.outcomes()
        winners, scores = outcomes["winner"], outcomes["scores"]
        ahead = (winners == NONE) & (scores[:, 0] > scores[:, 1])
        return {"is_success": (winners == 0) | ahead} | outcomes

    def each_game(self, method: str, /, *args: Any, **kwargs: Any) -> list[Any]:
        """Return what a method of the single environment would give, for each game."""
        if method not in GAME_METHODS:
            offered = listed((f'"{each}"' for each in GAME_METHODS), "and")
            raise AttributeError(f'The games offer {offered}, not "{method}".')
        if args or kwargs:
            raise TypeError(f'The games\' "{method}" takes no arguments.')
        if method == "render":
            return self.episodes.render(0)
        methods = {"action_masks": self.masks, "state": self.episodes.state, "view": self.views}
        return list(methods[method]())

    def _remembered(self, index: Array) -> list[tuple[Player, list[int]]]:
        """Return each opponent that has memory, with the ids of its episodes among these."""
        found = []
        for player, first, stop in self._seating if self.episodes.started else ():
            if player.has_memory and len(own := index[(first <= index) & (index < stop)]):
                found.append((player, self.episodes.views(1, own).episode_ids.tolist()))
        return found

    def _forget(self, remembered: list[tuple[Player, list[int]]]) -> None:
        for player, episode_ids in remembered:
            player.forget(episode_ids)

    def _let_opponents_move(self) -> None:
        self._interrupted = True
        for player, first, stop in self._seating:
            places = range(first, stop)
            if player.threadsafe and not player.has_memory:
                self.episodes.in_parts(partial(self._reply, player, places), places)
            else:
                self._reply(player, places, slice(None))
        self._interrupted = False
        self.episodes.show(0)

    def _reply(self, player: Player, places: range, part: slice) -> None:
        batch, own = self.episodes.batch, places[part]
        while len(index := batch.waiting_for(1, own.start, own.stop)):
            self.episodes.move(index, player.moves(batch.unlocked_views(index)))


def _runs(opponents: tuple[Player, ...]) -> Iterator[tuple[Player, int, int]]:
    """Yield each run of neighbouring games that face one player, as (player, first, stop)."""
    first = 0
    for _, run in groupby(opponents, id):
        stop = first + len(list(run))
        yield opponents[first], first, stop
        first = stop


def check_settable(name: str) -> None:
    if name != "opponent":
        raise AttributeError(
            f'Only "opponent" can be set, not "{name}". For other options, make a new environment.'
        )
