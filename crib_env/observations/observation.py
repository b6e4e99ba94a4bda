"""A way to turn views into vectors."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from crib_env.checks import checked_numbers
from crib_env.engine.rows import Array
from crib_env.errors import InputError, whole_number
from crib_env.observations.masks import action_masks
from crib_env.view import Views


@dataclass(frozen=True, eq=False)
class Observation:
    """A named way to turn views into vectors.

    `fn(views)` gives float32[n, size]. It also meets views off turn, and of ended games.

    `low` and `high` bound the entries, each as one number or as one for each entry. `version` tells
    built-in observations of one name apart. A model holds the code of any other.
    """

    name: str
    size: int
    fn: Callable[[Views], Any]
    _: KW_ONLY
    version: int = 1
    low: Any = -np.inf
    high: Any = np.inf

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name:
            raise InputError(f"An observation's name must be text, not {self.name!r}.")
        for name in ("size", "version"):
            number = whole_number(f"An observation's {name}", getattr(self, name), 1)
            object.__setattr__(self, name, number)
        if not callable(self.fn):
            raise InputError(f"An observation needs a function of views, not {self.fn!r}.")
        try:
            low, high = self.bounds()
        except (ValueError, TypeError):
            raise InputError(f"low and high must each be one number, or {self.size}.") from None
        if not (low <= high).all():
            raise InputError("An observation's low must be numbers that are at most its high.")

    def bounds(self) -> tuple[Array, Array]:
        """Return the least and the most of each entry, each float32[size]."""
        return np.full(self.size, self.low, np.float32), np.full(self.size, self.high, np.float32)

    def observe(self, rows: Array) -> tuple[Array, Array]:
        """Return fresh observations, float32[n, size], and masks, int8[n, 28], for VIEW[n]."""
        masks, shape = action_masks(rows), (len(rows), self.size)
        if not len(rows):
            return np.zeros(shape, np.float32), masks
        source = f'The observation "{self.name}"'
        return checked_numbers(source, self.fn(Views(rows)), shape, np.float32), masks

    def __repr__(self) -> str:
        return f"<Observation {self.name}, version {self.version}, size {self.size}>"
