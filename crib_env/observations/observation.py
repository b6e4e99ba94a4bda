"""A way to turn views into vectors."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from crib_env.engine.rows import Array
from crib_env.errors import InputError, whole_number
from crib_env.observations.masks import action_masks
from crib_env.view import Views


@dataclass(frozen=True, eq=False)
class Observation:
    """`fn(views)` gives float32[n, size]. It also meets views off turn, and of ended games.

    `low` and `high` bound the entries, each as one number or as one for each entry.
    A model is stamped with the `version`, so raise it whenever `fn` changes.
    """

    name: str
    size: int
    fn: Callable[[Views], Any]
    _: KW_ONLY
    version: int = 1
    low: Any = -np.inf
    high: Any = np.inf

    def __post_init__(self) -> None:
        for name in ("size", "version"):
            number = whole_number(f"An observation's {name}", getattr(self, name), 1)
            object.__setattr__(self, name, number)
        if not callable(self.fn):
            raise InputError(f"An observation needs a function of views, not {self.fn!r}.")

    def bounds(self) -> tuple[Array, Array]:
        """The least and the most of each entry: two of float32[size]."""
        return np.full(self.size, self.low, np.float32), np.full(self.size, self.high, np.float32)

    def observe(self, rows: Array) -> tuple[Array, Array]:
        """For VIEW[n], fresh observations, float32[n, size], and action masks, int8[n, 28]."""
        masks, shape = action_masks(rows), (len(rows), self.size)
        if not len(rows):
            return np.zeros(shape, np.float32), masks
        vectors = np.array(self.fn(Views(rows)), np.float32)
        if vectors.shape != shape:
            raise InputError(
                f'The observation "{self.name}" must give a row of {self.size} numbers for each '
                f"view, shape {shape}, not shape {vectors.shape}."
            )
        if not np.isfinite(vectors).all():
            raise InputError(f'The observation "{self.name}" gave a number that is not finite.')
        return vectors, masks

    def __repr__(self) -> str:
        return f"<Observation {self.name}, version {self.version}, size {self.size}>"
