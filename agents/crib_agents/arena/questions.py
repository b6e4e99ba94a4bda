"""Asking a player for its whole strategy, and how long that will take."""

import logging
import math
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from crib_agents.arena.holdings import Holdings, discard_views
from crib_agents.parallel.executor import Executor, Local
from crib_agents.players.base import Player
from crib_agents.solver.survey import Answers, Survey
from crib_agents.solver.tree import Tree
from crib_env.engine.rows import ACTIONS, Array
from crib_env.errors import InputError
from crib_env.observations.masks import action_masks

SAMPLES = 64  # Of each move of a player that only gives moves, if they turn out to be random.
_PILOT_SECONDS, _NOTICE_SECONDS = 0.25, 30
_QUESTIONS = 1 << 16  # About, in one piece of work.
_LEAST_REACH = 0.25  # In a whole game, where the holdings are a sample already.


class Interview:
    """`samples` is how often each move is asked for; None if the player gives probabilities."""

    def __init__(
        self, player: Player, tree: Tree, holdings: list[Holdings], samples: int | None
    ) -> None:
        self._player, self._tree, self.holdings = player, tree, holdings
        is_whole_game = bool(holdings[0].views["discards"].any())
        self._survey = Survey(tree, player.has_memory, _LEAST_REACH * is_whole_game)
        self.samples, self.questions = None if player.gives_probabilities else 1, 0
        pilot = self._pilot()
        if self.samples:
            self.samples = samples or (SAMPLES if pilot.mixes else 1)
        self._each = self._count(pilot.mixes)
        asked = self._each * sum(len(each.views) for each in holdings)
        self.seconds_each = pilot.seconds_each
        self.seconds = asked * (self.samples or 1) * pilot.seconds_each

    def table(self, workers: int | None, progress: Callable[[int, int], None] | None) -> Array:
        """How often the player is dealt each hand and plays to each entry."""
        table, size = self._tree.table(), max(int(_QUESTIONS / self._each), 1)
        pieces = [
            (each.views[first : first + size], each.weights[first : first + size])
            for each in self.holdings
            for first in range(0, len(each.views), size)
        ]
        local: Local = "threads" if self._player.threadsafe else "caller"
        answers = Executor(workers).map(self._answer, pieces, local, self._player.close)
        for done, (entries, reach, questions) in enumerate(answers, 1):
            np.add.at(table, entries, reach)
            self.questions += questions
            if progress:
                progress(done, len(pieces))
        return table

    def _answer(self, piece: tuple[Array, Array]) -> Answers:
        return self._survey.ask(self._ask, *piece)

    def _ask(self, views: Array, past: list[Array]) -> Array:
        if not self.samples or self.samples == 1:
            return self._ask_once(views, past)
        total = np.zeros((len(views), ACTIONS))
        for sample in range(self.samples):
            total += self._ask_once(_reseeded(views, sample), past)
        return total / self.samples

    def _ask_once(self, views: Array, past: list[Array]) -> Array:
        player, ids = self._player, views["episode_id"]
        if not player.has_memory:
            return player.action_probabilities(views)
        try:
            # Each question is a game of its own, of which the player is first shown the rest.
            for earlier in [*discard_views(past[0]), *past[1:]] if past else ():
                earlier = earlier.copy()
                earlier["episode_id"] = ids
                player.moves(earlier)
            return player.action_probabilities(views)
        finally:
            player.forget(ids.tolist())

    def _pilot(self) -> "_Pilot":
        """A few questions from all over the tree, in growing batches until they can be timed."""
        pool: list[Array] = []
        self._rehearse(partial(_evenly, pool), 2)
        views = np.random.default_rng(0).permutation(np.concatenate(pool, dtype=pool[0].dtype))
        for size in (4, 16, 64, 256, 1024):
            answer, seconds = self._timed(batch := views[:size])
            # It may have had to start, or to compile.
            if seconds > _PILOT_SECONDS and (seconds := self._timed(batch)[1]) > _PILOT_SECONDS:
                break
        others = (
            self._ask_once(_reseeded(batch, each), []) for each in range(2 if self.samples else 0)
        )
        mixes = answer.max(axis=1).min() < 1 or any((other != answer).any() for other in others)
        return _Pilot(seconds / len(batch), bool(mixes))

    def _timed(self, views: Array) -> tuple[Array, float]:
        began = time.perf_counter()
        return self._ask_once(views, []), time.perf_counter() - began

    def _count(self, mixes: bool) -> float:
        """About how many questions a holding leads to."""
        answers = self._rehearse(partial(_evenly, []) if mixes else _lowest, 4)
        return max(sum(each.questions for each in answers) / len(answers), 1)

    def _rehearse(self, ask: Callable[[Array, list[Array]], Array], count: int) -> list[Answers]:
        """The survey of a few holdings of each seat, with a stand-in for the player."""
        return [
            self._survey.ask(ask, each.views[[at]], np.ones(1))
            for each in self.holdings
            for at in np.linspace(0, len(each.views), count + 2).astype(int)[1:-1]
        ]


class _Pilot(NamedTuple):
    seconds_each: float
    mixes: bool


def check_time(player: Player, seconds: float, limit: float | None, remedy: str) -> None:
    """Tell of a long wait before it begins, and refuse one past `limit` seconds."""
    wait = f"{seconds / 3600:,.1f} hours" if seconds > 5400 else f"{math.ceil(seconds / 60)} min"
    if limit is not None and seconds > limit:
        raise InputError(
            f"Asking {player.name} would take about {wait}. {remedy} "
            f"Or allow the time, by --time-limit {math.ceil(2 * seconds)}."
        )
    if seconds > _NOTICE_SECONDS:
        logging.getLogger("crib_env").info(
            "Asking %s will take about %s. %s", player.name, wait, remedy
        )


def _reseeded(views: Array, sample: int) -> Array:
    views = views.copy()
    views["seed"] = np.random.default_rng([sample, views["seed"][0]]).integers(
        2**64, size=len(views), dtype=np.uint64
    )
    return views


def _evenly(pool: list[Array], views: Array, _past: list[Array]) -> Array:
    pool.append(views)
    masks = action_masks(views)
    return np.asarray(masks / masks.sum(axis=1, keepdims=True))


def _lowest(views: Array, _past: list[Array]) -> Array:
    return np.asarray(np.eye(ACTIONS)[action_masks(views).argmax(axis=1)])
