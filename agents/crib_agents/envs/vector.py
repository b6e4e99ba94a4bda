"""The native Gymnasium vector environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from crib_agents.envs.seat import Seat
from crib_env.engine.rows import ACTIONS, Array
from crib_env.envs.options import METADATA, state_space
from crib_env.errors import InputError

Info = dict[str, Any]


class CribbageVectorEnv(VectorEnv[Array, Array, Array]):
    """`num_envs` games against `opponent`, who moves in batches too."""

    def __init__(
        self,
        num_envs: int = 1,
        opponent: object = "heuristic",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **options: Any,
    ) -> None:
        self._seat = Seat(num_envs, opponent, options)
        self._mode = AutoresetMode(autoreset_mode)
        self.num_envs = num_envs
        self.metadata = METADATA | {"autoreset_mode": self._mode}
        self.render_mode = self._seat.episodes.options.render_mode
        self.single_observation_space = self._seat.episodes.options.observation_space()
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.single_state_space = state_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """One seed serves every game. `options["reset_mask"]`, bool[n], picks games to reset."""
        index = None
        if options and "reset_mask" in options:
            mask = np.asarray(options["reset_mask"])
            if mask.shape != (self.num_envs,) or mask.dtype != bool:
                raise InputError(f"reset_mask must be a bool array of shape ({self.num_envs},).")
            index = np.flatnonzero(mask)
        self._seat.reset(seed, options, index)
        super().reset(seed=seed)
        return self._look({})

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        seat = self._seat
        actions, index = seat.episodes.as_actions(actions), seat.everyone
        over = seat.episodes.done() & (self._mode is AutoresetMode.NEXT_STEP)
        if over.any():
            index = np.flatnonzero(~over)
        rewards, done = seat.step(index, actions[index])
        done &= ~over
        info = self._endings(done) if done.any() else {}
        seat.restart(np.flatnonzero(done if self._mode is AutoresetMode.SAME_STEP else over))
        observations, info = self._look(info)
        return observations, rewards, done, np.zeros(self.num_envs, bool), info

    def action_masks(self) -> Array:
        """int8[n, 28]."""
        return self._seat.masks()

    def state(self) -> Array:
        """float32[n, 645]: the whole position, for a privileged critic."""
        return self._seat.episodes.state()

    def render(self) -> tuple[Any, ...]:
        return tuple(self._seat.episodes.render(0))

    def _look(self, info: Info) -> tuple[Array, Info]:
        vectors, masks = self._seat.observe()
        return vectors, info | _present({"action_mask": masks}, np.ones(self.num_envs, bool))

    def _endings(self, done: Array) -> Info:
        outcomes = self._seat.outcomes(self._seat.everyone)
        outcomes["is_success"] &= done
        if self._mode is not AutoresetMode.SAME_STEP:
            return _present(outcomes, done)
        index, last = np.flatnonzero(done), np.full(self.num_envs, None)
        for place, vector in zip(index, self._seat.observe(index)[0], strict=True):
            last[place] = vector
        final_info = _present(outcomes | {"action_mask": self._seat.masks()}, done)
        return _present({"final_obs": last, "final_info": final_info}, done)


def _present(entries: Info, where: Array) -> Info:
    """Gymnasium pairs each key with a `_key`, bool[n], that says which games have it."""
    return entries | {f"_{key}": where.copy() for key in entries}
