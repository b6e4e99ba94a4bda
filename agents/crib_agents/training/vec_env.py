"""The Stable-Baselines3 environment."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from crib_agents.envs.seat import Seat
from crib_env.engine.rows import ACTIONS, Array
from crib_env.envs.options import METADATA


class CribVecEnv(VecEnv):
    """`num_envs` games against `opponent`. It has masks and episode statistics built in."""

    def __init__(self, num_envs: int, opponent: object = "heuristic", **options: Any) -> None:
        self._seat = Seat(num_envs, opponent, options)
        chosen = self._seat.episodes.options
        self.render_mode = chosen.render_mode
        super().__init__(num_envs, chosen.observation_space(), spaces.Discrete(ACTIONS))
        self.metadata = dict(METADATA)
        self._returns, self._lengths = np.zeros(num_envs), np.zeros(num_envs, np.int64)
        self._began = time.monotonic()

    @property
    def opponent(self) -> object:
        return self._seat.opponent

    @opponent.setter
    def opponent(self, opponent: object) -> None:
        self._seat.face(opponent)

    def reset(self) -> Array:
        # SB3 gives env i the seed s + i, so seeds 0 and 1 would share most of their games.
        self._seat.reset(self._seeds[0], None)
        for place, options in enumerate(self._options):
            if options:
                self._seat.reset(None, options, np.array([place]))
        self._reset_seeds()
        self._reset_options()
        self._returns[:] = self._lengths[:] = 0
        return self._seat.observe()[0]

    def step_async(self, actions: Array) -> None:
        self._actions = self._seat.episodes.as_actions(actions)

    def step_wait(self) -> VecEnvStepReturn:
        seat = self._seat
        rewards, done = seat.step(seat.everyone, self._actions)
        self._returns += rewards
        self._lengths += 1
        over = np.flatnonzero(done)
        infos = self._infos(over)
        self._returns[over] = self._lengths[over] = 0
        seat.restart(over)
        return seat.observe()[0], rewards.astype(np.float32), done, infos

    def _infos(self, over: Array) -> list[dict[str, Any]]:
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        seconds, outcomes = time.monotonic() - self._began, self._seat.outcomes(over)
        columns = (over, self._returns[over], self._lengths[over], *outcomes.values())
        rows = zip(self._seat.observe(over)[0], *(part.tolist() for part in columns), strict=True)
        for last, place, earned, length, success, scores in rows:
            infos[place] = {
                "terminal_observation": last,
                "episode": {"r": earned, "l": length, "t": seconds},
                "is_success": success,
                "scores": scores,
            }
        return infos

    def action_masks(self) -> Array:
        """int8[n, 28]."""
        return self._seat.masks()

    def state(self) -> Array:
        """float32[n, 645]: the whole position, for a privileged critic."""
        return self._seat.episodes.state()

    def get_images(self) -> Sequence[Any]:
        return self._seat.episodes.render(0)

    def render(self, mode: str | None = None) -> Any:
        """The games' pictures, tiled; or their texts, joined."""
        if self.render_mode in ("ansi", "human"):
            frames = self._seat.episodes.render(0)
            return "\n\n".join(frames) if self.render_mode == "ansi" else None
        return super().render(mode)

    def close(self) -> None:
        """There is nothing to release."""

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """The games are one object, so an attribute is set for all of them."""
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name not in ("action_masks", "state"):
            raise AttributeError(
                f'The games offer "action_masks" and "state", not "{method_name}".'
            )
        rows = getattr(self, method_name)(*args, **kwargs)
        return list(rows[list(self._get_indices(indices))])

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
