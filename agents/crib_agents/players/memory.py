"""What a player remembers of each episode."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from crib_env.engine.rows import Array
from crib_env.errors import InputError, whole_number


class Memory:
    """An array for each episode id. `start` is that of a new episode, or a size for zeros."""

    def __init__(self, start: Any) -> None:
        if isinstance(start, Integral):
            start = np.zeros(whole_number("memory", start, 1), np.float32)
        self._start = np.array(start)
        self._kept: dict[int, Array] = {}

    def recall(self, episode_ids: Array) -> Array:
        """[n, ...]: a fresh array."""
        return np.stack([self._kept.get(each, self._start) for each in episode_ids.tolist()])

    def keep(self, episode_ids: Array, memory: Array) -> None:
        if memory.shape != (shape := (len(episode_ids), *self._start.shape)):
            raise InputError(f"A memory must keep its shape, {shape}, not become {memory.shape}.")
        self._kept.update(zip(episode_ids.tolist(), map(np.copy, memory), strict=True))

    def forget(self, episode_ids: Iterable[int] | None) -> None:
        for each in list(self._kept) if episode_ids is None else episode_ids:
            self._kept.pop(int(each), None)
