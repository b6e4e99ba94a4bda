"""The Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np

from crib_agents.envs.seat import Seat
from crib_env.engine.rows import ACTIONS, Array
from crib_env.envs.options import METADATA, state_space
from crib_env.moves import action_number

Info = dict[str, Any]


class CribbageEnv(gymnasium.Env[Array, np.int64]):
    """Seat 0 against `opponent`. The mask is in `info["action_mask"]`."""

    metadata = METADATA

    def __init__(self, opponent: object = "heuristic", **options: Any) -> None:
        self._seat = Seat(1, opponent, options)
        self.render_mode = self._seat.episodes.options.render_mode
        self.observation_space = self._seat.episodes.options.observation_space()
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)
        self.state_space = state_space()

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        self._seat.reset(seed, options)
        return self._look()

    def step(self, action: np.int64) -> tuple[Array, float, bool, bool, Info]:
        seat = self._seat
        rewards, done = seat.step(seat.everyone, np.array([action_number(action)]))
        observation, info = self._look()
        if done[0]:
            info |= {key: value[0].tolist() for key, value in seat.outcomes(seat.everyone).items()}
        return observation, float(rewards[0]), bool(done[0]), False, info

    def action_masks(self) -> Array:
        """int8[28]."""
        return np.asarray(self._seat.masks()[0])

    def state(self) -> Array:
        """float32[645]: the whole position, for a privileged critic."""
        return np.asarray(self._seat.episodes.state()[0])

    def render(self) -> Any:
        return self._seat.episodes.render(0)[0]

    def _look(self) -> tuple[Array, Info]:
        vectors, masks = self._seat.observe()
        return vectors[0], {"action_mask": masks[0]}
