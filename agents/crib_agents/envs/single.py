"""The Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from crib_agents.envs.gymnasium_base import GymnasiumFace, Info
from crib_agents.envs.seat import Seat
from crib_env.engine.rows import ACTIONS, Array
from crib_env.envs.options import METADATA, Options, state_space
from crib_env.moves import action_number
from crib_env.view import View


class CribbageEnv(GymnasiumFace, gymnasium.Env[Any, np.int64]):
    """One game, played from seat 0 against `opponent`. The mask is in `info["action_mask"]`."""

    metadata = METADATA

    def __init__(
        self, opponent: object = "heuristic", *, mask_in_observation: bool = False, **options: Any
    ) -> None:
        chosen = Options.parse(options, ("opponent", "mask_in_observation", "max_episode_steps"))
        super().__init__(Seat(1, opponent, chosen), mask_in_observation)
        self.render_mode = chosen.render_mode
        self.observation_space = self._one_observation_space()
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)
        self.state_space = state_space()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        with self._seat.episodes.batch.lock:
            super().reset(seed=seed)
            self._seat.reset(seed, options)
            return self._look()

    def step(self, action: np.int64) -> tuple[Any, float, bool, bool, Info]:
        seat = self._seat
        with seat.episodes.batch.lock:
            rewards, done = seat.step(seat.everyone, np.array([action_number(action)]))
            observation, info = self._look()
            if done[0]:
                info |= {key: column[0].tolist() for key, column in seat.outcomes().items()}
                seat.leave(seat.everyone)
        return observation, float(rewards[0]), bool(done[0]), False, info

    def view(self) -> View:
        """Return all that seat 0 may know."""
        return self._seat.views()[0]

    def action_masks(self) -> Array:
        """Return the mask of legal actions, int8[28]."""
        return np.asarray(self._seat.masks()[0])

    def state(self) -> Array:
        """Return the whole position, float32[645], for a privileged critic."""
        return np.asarray(self._seat.episodes.state()[0])

    def render(self) -> Any:
        return self._seat.episodes.render(0)[0]

    def close(self) -> None:
        self._seat.close()

    def _look(self) -> tuple[Any, Info]:
        vectors, masks = self._seat.observe()
        return self._observation(vectors[0], masks[0]), {"action_mask": masks[0]}
