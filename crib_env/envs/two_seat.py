"""Many games with both seats, for your own self-play."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from crib_env.engine.rows import ACTIONS, GAME, NONE, Array
from crib_env.envs.episodes import Episodes
from crib_env.envs.options import Options, ResetOptions, state_space
from crib_env.envs.outcomes import outcomes_of
from crib_env.envs.streams import Seed
from crib_env.view import Views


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
        self._ended = np.zeros(0, np.int64), np.zeros(0, GAME)  # In the last step: where, and how.

    def reset(self, seed: Seed = None, options: ResetOptions = None) -> Step:
        with self._episodes.batch.lock:
            self._episodes.reset(seed, options)
            return self._report(np.zeros((self.num_envs, 2)))

    def step(self, actions: Any) -> Step:
        """`actions` is int[n], each for the seat to move."""
        episodes = self._episodes
        with episodes.batch.lock:
            return self._report(episodes.step(episodes.everyone, episodes.as_actions(actions)))

    def views(self) -> Views:
        """The view of the seat to move in each game. Later steps do not change them."""
        return self._episodes.views()

    def final_info(self) -> dict[str, Array]:
        """How the episodes ended that the last step gave as `done`.

        `scores` is int16[n, 2], by seat, and `winner` and `skunks` are int64[n]. The other rows
        hold zeros, with a `winner` of -1.
        """
        (index, ended), games = self._ended, np.zeros(self.num_envs, GAME)
        games["winner"], games["target"] = NONE, self._episodes.options.rules.target
        games[index] = ended
        return outcomes_of(games, self._episodes.options.rules)

    def state(self) -> Array:
        """float32[n, 645]: the whole position, for a privileged critic."""
        return self._episodes.state()

    def render(self) -> list[Any]:
        """A frame for each game, from the view of the seat to move."""
        return self._episodes.render()

    def close(self) -> None:
        """There is nothing to release."""

    def _report(self, rewards: Array) -> Step:
        episodes = self._episodes
        done = episodes.done()
        index = done.nonzero()[0]
        self._ended = index, episodes.batch.games.take(index)
        episodes.restart(index)
        episodes.show()
        seats = episodes.batch.games["turn"].astype(np.int64)
        return Step(*episodes.observe(episodes.everyone), seats, rewards.astype(np.float32), done)


def vector_env(num_envs: int, **options: Any) -> TwoSeatVectorEnv:
    """`num_envs` games, stepped together."""
    return TwoSeatVectorEnv(num_envs, **options)
