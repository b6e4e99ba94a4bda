"""The Stable-Baselines3 environment."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from crib_agents.envs.seat import Seat, check_settable
from crib_env.engine.rows import ACTIONS, Array
from crib_env.envs.options import METADATA, Options
from crib_env.view import Views


class CribVecEnv(VecEnv):
    """A batch of `num_envs` games against `opponent`, with masks and episode statistics."""

    def __init__(
        self, num_envs: int, opponent: object = "heuristic", *, threads: int = 1, **options: Any
    ) -> None:
        chosen = Options.parse(options, ("opponent", "threads"))
        self._seat = Seat(num_envs, opponent, chosen, threads)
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
        with self._seat.episodes.batch.lock:
            # SB3 gives env i the seed s + i, so seeds 0 and 1 would share most of their games.
            self._seat.reset(self._seeds[0], None)
            for place, options in enumerate(self._options):
                if options:
                    self._seat.reset(None, options, np.array([place]))
            self._reset_seeds()
            self._reset_options()
            self._returns[:] = self._lengths[:] = 0
            return self._seat.observe()[0]

    def step(self, actions: Array) -> VecEnvStepReturn:
        with self._seat.episodes.batch.lock:  # Or another thread's actions could come between.
            return super().step(actions)

    def step_async(self, actions: Array) -> None:
        self._actions = self._seat.episodes.as_actions(actions)

    def step_wait(self) -> VecEnvStepReturn:
        seat = self._seat
        with seat.episodes.batch.lock:
            rewards, done = seat.step(seat.everyone, self._actions)
            self._returns += rewards
            self._lengths += 1
            over = np.flatnonzero(done)
            infos = self._infos(over)
            self._returns[over] = self._lengths[over] = 0
            seat.leave(over)
            seat.restart(over)
            return seat.observe()[0], rewards.astype(np.float32), done, infos

    def _infos(self, over: Array) -> list[dict[str, Any]]:
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        seconds, places = time.monotonic() - self._began, over.tolist()
        totals = self._returns[over].tolist(), self._lengths[over].tolist()
        rows = zip(places, self._seat.observe(over)[0], *totals, strict=True)
        for place, last, earned, length in rows:
            episode = {"r": earned, "l": length, "t": seconds}
            infos[place] = {"terminal_observation": last, "episode": episode}
        for key, column in self._seat.outcomes().items():
            for place, value in zip(places, column[over].tolist(), strict=True):
                infos[place][key] = value
        return infos

    def views(self) -> Views:
        """Return seat 0's view of each game. Later steps do not change them."""
        return self._seat.views()

    def action_masks(self) -> Array:
        """Return each game's mask of legal actions, int8[n, 28]."""
        return self._seat.masks()

    def state(self) -> Array:
        """Return each game's whole position, float32[n, 645], for a privileged critic."""
        return self._seat.episodes.state()

    def get_images(self) -> Sequence[Any]:
        return self._seat.episodes.render(0)

    def render(self, mode: str | None = None) -> Any:
        """Return the games' pictures, tiled; or their texts, joined."""
        if self.render_mode in ("ansi", "human"):
            frames = self._seat.episodes.render(0)
            return "\n\n".join(frames) if self.render_mode == "ansi" else None
        return super().render(mode)

    def close(self) -> None:
        self._seat.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        if attr_name == "opponent":
            return [self._seat.opponents[place] for place in self._get_indices(indices)]
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        """Set `opponent`, in every game or in some."""
        check_settable(attr_name)
        if indices is None:
            self._seat.face(value)
            return
        opponents = list(self._seat.opponents)
        for place in self._get_indices(indices):
            opponents[place] = value
        self._seat.face(opponents)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        answers = self._seat.each_game(method_name, *args, **kwargs)
        return answers if indices is None else [answers[at] for at in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        """Claim a `Monitor`, whose work it does. SB3 asks before it trusts `info["episode"]`."""
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]
