"""Many games with both seats, for your own self-play."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from crib_env.engine.rows import ACTIONS, Array
from crib_env.envs.episodes import Episodes, ResetOptions
from crib_env.envs.options import Options, state_space


class Step(NamedTuple):
    """Fresh arrays. Where `done` is true, the first three describe the next game."""

    observation: Array  # float32[n, size], for the seat to move
    action_mask: Array  # int8[n, 28]
    seat: Array  # int64[n], the seat to move
    rewards: Array  # float32[n, 2], by seat
    done: Array  # bool[n]


class TwoSeatVectorEnv:
    """Each step is one move in every game. A finished game restarts in the same step."""

    def __init__(self, num_envs: int, **options: Any) -> None:
        self._episodes = Episodes(num_envs, Options.parse(options))
        self.num_envs = num_envs
        self.single_observation_space = self._episodes.options.observation_space()
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.single_state_space = state_space()

    def reset(self, seed: int | None = None, options: ResetOptions = None) -> Step:
        self._episodes.reset(seed, options)
        return self._report()

    def step(self, actions: Any) -> Step:
        """`actions` is int[n], each for the seat to move."""
        self._episodes.step(self._episodes.everyone, self._episodes.as_actions(actions))
        return self._report()

    def state(self) -> Array:
        """float32[n, 645]: the whole position, for a privileged critic."""
        return self._episodes.state()

    def render(self) -> list[Any]:
        """A frame for each game, from the view of the seat to move."""
        return self._episodes.render()

    def close(self) -> None:
        """There is nothing to release."""

    def _report(self) -> Step:
        episodes = self._episodes
        rewards, done = episodes.collect().astype(np.float32), episodes.done()
        episodes.restart(np.flatnonzero(done))
        episodes.show()
        seats = episodes.batch.games["turn"].astype(np.int64)
        return Step(*episodes.observe(episodes.everyone), seats, rewards, done)


def vector_env(num_envs: int, **options: Any) -> TwoSeatVectorEnv:
    """`num_envs` games, stepped together."""
    return TwoSeatVectorEnv(num_envs, **options)
