"""Asking a player for its whole strategy, and how long that will take."""

import itertools
import logging
import math
import time
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import NamedTuple

import numpy as np

from crib_agents.arena.turns import PlayerFailed, blamed
from crib_agents.best_response.holdings import Holdings, discard_views
from crib_agents.parallel.executor import Executor, Local
from crib_agents.players.base import Player
from crib_agents.players.combined import who_plays
from crib_agents.solver.tabulate import Answers, Ask, Tabulator
from crib_agents.solver.tree import Tree
from crib_env.engine.rows import ACTIONS, SEED_BITS, VIEW, Array
from crib_env.errors import InputError
from crib_env.observations.masks import action_masks

SAMPLES = 64  # Of each move of a player that only gives moves, if they turn out to be random.
_TRIAL = 1024  # Questions, unless they would take longer than the second of these.
_TIMING_SECONDS, _TRIAL_SECONDS, _NOTICE_SECONDS = 0.25, 15, 30
_EPISODES = itertools.count()  # No id is used twice, since a bot may have no way to forget.
_QUESTIONS = 1 << 16  # About, in one piece of work.
_LEAST_REACH = 0.25  # In a whole game, where the holdings are a sample already.


class Interview:
    """Asks a player for its moves all over the tree.

    Making one holds a short trial, which shows how the player must be asked and how slow it is.
    `samples` is how often each move is asked for; None if the player gives probabilities.
    """

    def __init__(
        self, player: Player, tree: Tree, holdings: list[Holdings], samples: int | None
    ) -> None:
        self._player, self._tree, self.holdings = player, tree, holdings
        least_reach = _LEAST_REACH if holdings[0].views["discards"].any() else 0.0
        self._tabulator, self.questions = Tabulator(tree, least_reach), 0
        # A bot may keep notes by `episode_id` without saying so.
        self._replays = player.has_memory or (player.slow and not player.gives_probabilities)
        trial = self._trial_questions()
        self.seconds_each = self._time(trial)
        trial = trial.first(_TRIAL if self.seconds_each * _TRIAL < _TRIAL_SECONDS else 4)
        answer = self._ask_once(trial.reseeded(0))
        self.samples, mixes = None, bool(answer.max(axis=1).min() < 1)
        if not player.gives_probabilities:
            mixes = bool((answer != self._ask_once(trial.reseeded(1))).any())
            self.samples = samples or (SAMPLES if mixes else 1)
        if self._replays and not player.has_memory:
            self._replays = self._needs_past(trial.reseeded(0), answer)
            self.seconds_each = self._time(trial)
        self._each = self._count(mixes)
        asked = self._each * sum(len(each.views) for each in holdings)
        self.seconds = asked * (self.samples or 1) * self.seconds_each

    def table(self, workers: int | None, progress: Callable[[int, int], None] | None) -> Array:
        """Return how often the player is dealt each hand and plays to each entry."""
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
        (views, weights), answers = piece, []
        # A mix would draw anew for each question, so its parts are asked in its place.
        for player, shares in who_plays(self._player, views):
            if (rows := shares > 0).any():
                asked = views.compress(rows), (weights * shares)[rows], self._replays
                answers.append(self._tabulator.ask(partial(self._ask, player), *asked))
        entries, reach, questions = zip(*answers, strict=True)
        return Answers(np.concatenate(entries), np.concatenate(reach), sum(questions))

    def _ask(self, player: Player, views: Array, past: list[Array]) -> Array:
        questions, samples = _Questions(views, past), self.samples or 1
        if samples == 1:
            return self._ask_once(questions, player)
        answers = (self._ask_once(questions.reseeded(sample), player) for sample in range(samples))
        return np.asarray(sum(answers) / samples)

    def _ask_once(self, questions: "_Questions", part: Player | None = None) -> Array:
        player, (views, past) = part or self._player, questions
        with blamed(player, 0):
            if not past:
                return player.action_probabilities(views)
            # Each question is a game of its own. The player is first shown its choices so far.
            views = views.copy()
            views["episode_id"] = ids = 2 * np.array([*itertools.islice(_EPISODES, len(views))])
            for earlier in (*discard_views(past[0]), *(each.copy() for each in past[1:])):
                earlier["episode_id"] = ids
                if len(choices := earlier.compress(action_masks(earlier).sum(axis=1) > 1)):
                    player.moves(choices)
            answer = player.action_probabilities(views)
            player.forget(ids.tolist())
            return answer

    def _trial_questions(self) -> "_Questions":
        """Draw questions from all over the tree, each as late as its seat has a choice."""
        pool: list[_Questions] = []
        self._rehearse(partial(_evenly, pool), 8, self._replays)
        depth = max(len(each.past) for each in pool)
        kept = [(each.views, *each.past) for each in pool if len(each.past) == depth]
        views, *past = (np.concatenate(parts, dtype=VIEW) for parts in zip(*kept, strict=True))
        order = np.random.default_rng(0).permutation(len(views))
        return _Questions(views.take(order), [each.take(order) for each in past])

    def _time(self, trial: "_Questions") -> float:
        """Return the seconds for a question, in batches that grow until they can be timed."""

        def timed(questions: _Questions) -> float:
            began = time.perf_counter()
            self._ask_once(questions if self._replays else questions._replace(past=[]))
            return time.perf_counter() - began

        for size in (4, 16, 64, 256, 1024):
            seconds = timed(batch := trial.first(size))
            # It may have had to start, or to compile.
            if seconds > _TIMING_SECONDS and (seconds := timed(batch)) > _TIMING_SECONDS:
                break
        return seconds / len(batch.views)

    def _needs_past(self, trial: "_Questions", answer: Array) -> bool:
        try:
            return bool((answer != self._ask_once(trial._replace(past=[]))).any())
        except PlayerFailed:
            return True

    def _count(self, mixes: bool) -> float:
        """Estimate how many questions a holding leads to."""
        answers = self._rehearse(partial(_evenly, []) if mixes else _lowest, 4, False)
        return max(sum(each.questions for each in answers) / len(answers), 1)

    def _rehearse(self, ask: Ask, count: int, with_past: bool) -> list[Answers]:
        """Tabulate a few holdings of each seat, with a stand-in for the player."""
        return [
            self._tabulator.ask(ask, each.views[[at]], np.ones(1), with_past)
            for each in self.holdings
            for at in np.unique(np.linspace(0, len(each.views), count + 2).astype(int)[1:-1])
        ]


class _Questions(NamedTuple):
    views: Array  # VIEW[n]
    past: list[Array]  # As for `Ask`.

    def first(self, count: int) -> "_Questions":
        return _Questions(self.views[:count], [each[:count] for each in self.past])

    def reseeded(self, sample: int) -> "_Questions":
        views = self.views.copy()
        rng = np.random.default_rng([sample, views["seed"][0]])
        seeds = rng.integers(2**SEED_BITS, size=len(views), dtype=np.uint64)
        views["seed"] = seeds << 64 - SEED_BITS
        return self._replace(views=views)


def check_time_limit(limit: float | None) -> None:
    if not (limit is None or (isinstance(limit, Real) and limit >= 0)):
        raise InputError(f"The time limit must be a number of seconds from 0 up, not {limit!r}.")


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


def _evenly(pool: list[_Questions], views: Array, past: list[Array]) -> Array:
    pool.append(_Questions(views, past))
    masks = action_masks(views)
    return np.asarray(masks / masks.sum(axis=1, keepdims=True))


def _lowest(views: Array, _past: list[Array]) -> Array:
    return np.asarray(np.eye(ACTIONS)[action_masks(views).argmax(axis=1)])
