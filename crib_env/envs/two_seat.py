"""Many games with both seats, for your own self-play."""

from typing import Any

import numpy as np
from gymnasium import spaces

from crib_env.engine.rows import ACTIONS, GAME, NONE, Array
from crib_env.envs.episodes import Episodes
from crib_env.envs.one_pass import Step, fits_one_pass, step_in_one_pass
from crib_env.envs.options import Options, ResetOptions, state_space
from crib_env.envs.outcomes import outcomes_of
from crib_env.envs.streams import Seed
from crib_env.errors import check_choice
from crib_env.observations.version_1 import blank_observations
from crib_env.view import Views

__all__ = ["Step", "TwoSeatVectorEnv", "vector_env"]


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
        with self._episodes.batch.lock:
            self._episodes.reset(seed, options)
            return self._report(np.zeros((self.num_envs, 2)))

    def step(self, actions: Any) -> Step:
        """Make one move in every game. `actions` is int[n], each for the seat to move."""
        episodes = self._episodes
        with episodes.batch.lock:
            actions = episodes.as_actions(actions)
            if not fits_one_pass(episodes):
                return self._report(episodes.step(episodes.everyone, actions))
            moves, step = (
                episodes.checked(episodes.everyone, actions),
                self._reused or self._blank_step(),
            )
            step_in_one_pass(episodes, moves, step, self._ended)
            self._done = step.done.copy()
            episodes.show()
            return step

    def views(self) -> Views:
        """Return the view of the seat to move in each game. Later steps do not change them."""
        return self._episodes.views()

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
