"""Many games with both seats, for your own self-play."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium import spaces

from crib_env.engine.batch import Batch
from crib_env.engine.rows import ACTIONS, GAME, NONE, Array
from crib_env.envs.branching import checked_index, copy_games, guess_games, playable_rows, terms_of
from crib_env.envs.episodes import Episodes
from crib_env.envs.one_pass import Step, fits_one_pass, step_in_one_pass
from crib_env.envs.options import Options, ResetOptions, state_space
from crib_env.envs.outcomes import outcomes_of
from crib_env.envs.streams import Seed, picked_by_reset_mask
from crib_env.errors import check_choice, whole_number
from crib_env.observations.version_1 import blank_observations
from crib_env.view import View, Views

__all__ = ["Step", "TwoSeatVectorEnv", "from_views", "vector_env"]


class TwoSeatVectorEnv:
    """A batch of games in which the caller plays both seats.

    Each step is one move in every game. A finished game restarts in the same step.
    """

    def __init__(
        self, num_envs: int, *, threads: int = 1, copy: bool = True, **options: Any
    ) -> None:
        self._episodes = Episodes(num_envs, Options.parse(options, ("threads", "copy")), threads)
        check_choice("copy", copy, (False, True))
        self.num_envs = num_envs
        self.single_observation_space = self._episodes.options.observation_space()
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.single_state_space = state_space()
        self._reused = None if copy else self._blank_step()
        # Which games ended in the last step, and how.
        self._done, self._ended = np.zeros(num_envs, bool), np.zeros(num_envs, GAME)

    def reset(self, seed: Seed = None, options: ResetOptions = None) -> Step:
        """Begin new games: all, or those that `options["reset_mask"]`, bool[n], picks."""
        with self._episodes.batch.lock:
            self._episodes.reset(seed, *picked_by_reset_mask(options, self.num_envs))
            return self._report(np.zeros((self.num_envs, 2)))

    def step(self, actions: Any) -> Step:
        """Make one move in every game. `actions` is int[n], each for the seat to move."""
        episodes = self._episodes
        with episodes.batch.lock:
            actions = episodes.as_actions(actions)
            if not fits_one_pass(episodes):
                return self._report(episodes.step(episodes.everyone, actions))
            moves = episodes.checked(episodes.everyone, actions)
            step = self._reused or self._blank_step()
            step_in_one_pass(episodes, moves, step, self._ended)
            self._done = step.done.copy()
            episodes.show()
            return step

    def views(self) -> Views:
        """Return the view of the seat to move in each game. Later steps do not change them."""
        return self._episodes.views()

    def observe(self) -> Step:
        """Return the games as they stand, with no rewards. A batch of copies begins with this."""
        episodes, size = self._episodes, self.num_envs
        with episodes.batch.lock:
            seen, seats = episodes.observe(episodes.everyone), episodes.batch.games["turn"]
            nothing = np.zeros((size, 2), np.float32), np.zeros(size, bool)
            return Step(*seen, seats.astype(np.int64), *nothing)

    def take(self, rows: Any, *, cuts: Any = None, **options: Any) -> "TwoSeatVectorEnv":
        """Return a batch of copies of the games at `rows`, int[n], in which a row may repeat.

        The copies have the hidden cards and the coming deals, so this is for training and not for
        a player's search. They have this batch's options, but for `threads`, `copy` and any given.

        With `cuts`, int[n], a starter that is yet to be turned is drawn anew. Copies of one game
        with the same number get the same starter, and 0 keeps the true one.
        """
        return branches_of(self._episodes, rows, cuts, options)

    def final_info(self) -> dict[str, Array]:
        """Return the outcomes of the episodes that the last step gave as `done`.

        `scores` is int16[n, 2], by seat. `winner` and `skunks` are int64[n], and `forfeit` is
        bool[n]. The other rows hold zeros, with a `winner` of -1.
        """
        games = np.zeros(self.num_envs, GAME)
        games["winner"], games["target"] = NONE, self._episodes.options.rules.target
        games[self._done] = self._ended[self._done]
        return outcomes_of(games, self._episodes.options.rules)

    def state(self) -> Array:
        """Return each game's whole position, float32[n, 645], for a privileged critic."""
        return self._episodes.state()

    def render(self) -> list[Any]:
        """Return a frame for each game, from the view of the seat to move."""
        return self._episodes.render()

    def close(self) -> None:
        """Do nothing, since there is nothing to release."""

    def _blank_step(self) -> Step:
        size = self.num_envs
        seen = blank_observations(size, self._episodes.observation.size)
        rewards = np.empty((size, 2), np.float32)
        return Step(*seen, np.empty(size, np.int64), rewards, np.empty(size, bool))

    def _report(self, rewards: Array) -> Step:
        episodes = self._episodes
        done = episodes.done()
        index = done.nonzero()[0]
        self._done = done.copy()
        self._ended.put(index, episodes.batch.games.take(index))
        episodes.restart(index)
        episodes.show()
        seats = episodes.batch.games["turn"].astype(np.int64)
        return Step(*episodes.observe(episodes.everyone), seats, rewards.astype(np.float32), done)


def vector_env(num_envs: int, **options: Any) -> TwoSeatVectorEnv:
    """Return an environment of `num_envs` games with both seats, stepped together.

    `threads` share the work, and the games stay the same. With `copy=False` a step may write over
    the arrays of the last one, which is faster.
    """
    return TwoSeatVectorEnv(num_envs, **options)


def from_views(
    views: Iterable[View],
    copies: int = 1,
    seed: int | None = None,
    *,
    weights: Any = None,
    **options: Any,
) -> TwoSeatVectorEnv:
    """Return a batch with `copies` games for each view, in order, in which seat 0 sees that view.

    All that the seat cannot see is drawn anew, and every hidden hand that agrees with the gos is
    as likely. A view's games depend only on the view and the `seed`; None draws a fresh seed.

    `weights` makes each hand as likely as the product of its unplayed cards' weights. It is
    float[13] by rank or float[13, 4] by rank and suit, or has one of those for each view.
    """
    rows, copies = playable_rows(views), whole_number("copies", copies, 1)
    env = TwoSeatVectorEnv(len(rows) * copies, **terms_of(rows, options) | options)
    guess_games(rows, seed, weights, env._episodes)
    return env


def branches_of(
    source: Episodes, rows: Any, cuts: Any, options: dict[str, Any]
) -> TwoSeatVectorEnv:
    """Do what `take` does, for the episodes of any environment."""
    with source.batch.lock:
        index = checked_index(source, rows)
        kept = vars(source.options).copy()
        if options.get("episode", "game") != "game" and kept["reward"] in ("win", "match"):
            kept["reward"] = "points"  # A shorter episode has no winner.
        env = TwoSeatVectorEnv(len(index), **kept | options)
        copy_games(source, index, cuts, env._episodes)
    return env


def games_of(env: TwoSeatVectorEnv) -> tuple[Batch, Options]:
    """Return copies of all of an environment's games, and its options."""
    episodes = env._episodes
    episodes.check_started()
    return episodes.batch.take(episodes.everyone), episodes.options
