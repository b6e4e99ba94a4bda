"""The native Gymnasium vector environment."""

from functools import partial
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from crib_agents.envs.gymnasium_base import GymnasiumFace, Info
from crib_agents.envs.seat import GAME_METHODS, Seat, check_settable
from crib_env.engine.rows import ACTIONS, Array
from crib_env.envs.options import METADATA, Options, state_space
from crib_env.envs.streams import Seed, picked_by_reset_mask
from crib_env.envs.two_seat import TwoSeatVectorEnv, branches_of
from crib_env.errors import IllegalMove, check_choice, whole_number
from crib_env.observations.version_1 import blank_observations
from crib_env.view import Views

_OWN_ARGUMENTS = (
    "opponent",
    "autoreset_mode",
    "max_episode_steps",
    "mask_in_observation",
    "threads",
    "copy",
)

_METHODS_OF_NAMES = "get_wrapper_attr", "has_wrapper_attr", "set_wrapper_attr"


class CribbageVectorEnv(GymnasiumFace, VectorEnv[Any, Array, Array]):
    """A batch of `num_envs` games against `opponent`, who moves in batches too."""

    def __init__(
        self,
        num_envs: int = 1,
        opponent: object = "heuristic",
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        *,
        max_episode_steps: int | None = None,
        mask_in_observation: bool = False,
        threads: int = 1,
        copy: bool = True,
        **options: Any,
    ) -> None:
        chosen = Options.parse(options, _OWN_ARGUMENTS)
        super().__init__(Seat(num_envs, opponent, chosen, threads), mask_in_observation)
        check_choice("copy", copy, (False, True))
        width = self._seat.episodes.observation.size
        self._reused = None if copy else blank_observations(num_envs, width)
        if max_episode_steps is not None:
            whole_number("max_episode_steps", max_episode_steps, 1)
        self._max_steps, self._steps = max_episode_steps, np.zeros(num_envs, np.int64)
        self.num_envs, self.autoreset_mode = num_envs, AutoresetMode(autoreset_mode)
        self.metadata = METADATA | {"autoreset_mode": self.autoreset_mode}
        self.render_mode = chosen.render_mode
        self.single_observation_space = self._one_observation_space()
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.single_state_space = state_space()
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: Seed = None, options: Info | None = None) -> tuple[Any, Info]:
        """Begin new games: all, or those that `options["reset_mask"]`, bool[n], picks.

        `seed` is one number for all, or a list with one for each game.
        """
        others, picked = picked_by_reset_mask(options, self.num_envs)
        index = self._seat.everyone if picked is None else picked
        with self._seat.episodes.batch.lock:
            self._seat.reset(seed, others, index)
            self._steps[index] = 0
            # Gymnasium's own generator takes one seed.
            super().reset(seed=next((int(s) for s in np.ravel([seed]) if s is not None), None))
            return self._look({})

    def step(self, actions: Array) -> tuple[Any, Array, Array, Array, Info]:
        seat, mode = self._seat, self.autoreset_mode
        with seat.episodes.batch.lock:
            actions, index = seat.episodes.as_actions(actions), seat.everyone
            live = ~(seat.episodes.done() | self._out_of_steps())
            if not live.all():
                if mode is not AutoresetMode.NEXT_STEP:
                    raise IllegalMove(f"Game {live.argmin()}: the episode is over. Reset it first.")
                index = live.nonzero()[0]
            rewards, terminated = seat.step(index, actions[index])
            self._steps += 1
            terminated, truncated = terminated & live, self._out_of_steps() & live
            ended, info = terminated | truncated, {}
            if ended.any():
                info = self._endings(terminated, ended)
                seat.leave(ended.nonzero()[0])
            restarting = (ended if mode is AutoresetMode.SAME_STEP else ~live).nonzero()[0]
            self._steps[restarting] = 0
            seat.restart(restarting)
            observations, info = self._look(info)
        return observations, rewards, terminated, truncated, info

    def views(self) -> Views:
        """Return seat 0's view of each game. Later steps do not change them."""
        return self._seat.views()

    def take(self, rows: Any, *, cuts: Any = None, **options: Any) -> TwoSeatVectorEnv:
        """Return copies of these games, with both seats, as the two-seat environment does."""
        return branches_of(self._seat.episodes, rows, cuts, options)

    def action_masks(self) -> Array:
        """Return each game's mask of legal actions, int8[n, 28]."""
        return self._seat.masks()

    def state(self) -> Array:
        """Return each game's whole position, float32[n, 645], for a privileged critic."""
        return self._seat.episodes.state()

    def render(self) -> tuple[Any, ...]:
        return tuple(self._seat.episodes.render(0))

    def close_extras(self, **kwargs: Any) -> None:
        self._seat.close()

    def call(self, name: str, /, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Return for each game that attribute of the single environment, or that method's result.

        As in Gymnasium's own batches, the arguments go to a method, and an attribute ignores them.
        """
        if name in _METHODS_OF_NAMES:
            return tuple(getattr(_SingleAttributes(self), name)(*args, **kwargs))
        if name == "opponent":
            return self._seat.opponents
        if name in ("observation_space", "action_space", "state_space"):
            return (getattr(self, f"single_{name}"),) * self.num_envs
        if name in ("metadata", "np_random", "np_random_seed", "render_mode", "spec"):
            return (getattr(self, name),) * self.num_envs
        return tuple(self._seat.each_game(name, *args, **kwargs))

    get_attr = call

    def set_attr(self, name: str, values: object) -> None:
        """Set `opponent`: one for all, or a list with one for each game."""
        check_settable(name)
        self._seat.face(values)

    def _out_of_steps(self) -> Array:
        """Return which games have reached `max_episode_steps`, bool[n]."""
        if self._max_steps is None:
            return np.zeros(self.num_envs, bool)
        return self._steps >= self._max_steps

    def _look(self, info: Info) -> tuple[Any, Info]:
        vectors, masks = self._seat.episodes.observe(self._seat.everyone, 0, self._reused)
        everywhere = np.ones(self.num_envs, bool)
        return self._observation(vectors, masks), info | _present(
            {"action_mask": masks}, everywhere
        )

    def _endings(self, terminated: Array, ended: Array) -> Info:
        outcomes = self._seat.outcomes()
        outcomes["is_success"] &= terminated
        info = _present(outcomes, terminated) if terminated.any() else {}
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            return info
        index, last = np.flatnonzero(ended), np.full(self.num_envs, None)
        for place, vector, mask in zip(index, *self._seat.observe(index), strict=True):
            last[place] = self._observation(vector, mask)
        info |= _present({"action_mask": self._seat.masks()}, ended)
        return _present({"final_obs": last, "final_info": info}, ended)


class _SingleAttributes:
    """The methods of a single environment that take an attribute's name, for every game at once."""

    def __init__(self, env: CribbageVectorEnv) -> None:
        self._env = env

    def get_wrapper_attr(self, name: str) -> tuple[Any, ...]:
        if name not in GAME_METHODS:
            return self._env.call(name)
        return tuple(partial(self._answer, name, game) for game in range(self._env.num_envs))

    def has_wrapper_attr(self, name: str) -> list[bool]:
        try:
            return [True for _ in self.get_wrapper_attr(name)]
        except AttributeError:
            return [False] * self._env.num_envs

    def set_wrapper_attr(self, name: str, value: object, *, force: bool = True) -> list[bool]:
        if settable := force or name == "opponent":
            self._env.set_attr(name, value)
        return [settable] * self._env.num_envs

    def _answer(self, method: str, game: int) -> Any:
        return self._env.call(method)[game]


def _present(entries: Info, where: Array) -> Info:
    """Pair each key with Gymnasium's `_key`, bool[n], which says which games have it."""
    return entries | {f"_{key}": where.copy() for key in entries}
