"""Which game each place of a batch is dealt next."""

from collections.abc import Sequence

import numpy as np

from crib_env.engine.batch import Batch, Opening
from crib_env.engine.chance import stream_keys
from crib_env.engine.rows import Array
from crib_env.errors import InputError

Seed = int | Sequence[int | None] | Array | None

# Place i is dealt the games i, i + _STRIDE and so on, whatever the size of the batch.
_STRIDE = 1 << 32


class Streams:
    """For each place, the keys of a stream and the number of its next game."""

    def __init__(self, size: int) -> None:
        self._keys = np.zeros((size, 2), np.uint64)
        self._numbers = np.arange(size)
        self._seeded = self._listed = False

    def seed(self, seed: Seed, index: Array) -> None:
        """Start anew at the places of `index`, int64[n]. With no seed, a stream goes on.

        A list has a seed for each place, which then gets the games of a batch of one.
        """
        if not self._seeded:
            self._keys[:] = stream_keys(None, "training")
        if isinstance(seed, Sequence | np.ndarray):
            if np.asarray(seed, object).shape != self._numbers.shape:
                raise InputError(f"Give one seed, or a list of {len(self._numbers)}, not {seed!r}.")
            places = [place for place in index.tolist() if seed[place] is not None]
            keys = [stream_keys(seed[place], "training") for place in places]
            self._keys[places], self._numbers[places] = np.reshape(keys, (-1, 2)), 0
            self._listed = True
        elif seed is not None:
            self._keys[index], self._numbers[index] = stream_keys(seed, "training"), index
        self._seeded = True

    def deal(self, batch: Batch, index: Array, opening: Opening) -> None:
        """Begin the next game at each place of `index`, int64[n]."""
        numbers = self._numbers[index]
        batch.start(index, self._keys.take(index, axis=0), numbers, opening)
        self._numbers[index] = numbers + _STRIDE
        if self._listed:  # A list may repeat a seed, but no two episodes may share an id.
            batch.games["id"][index] ^= (2 * (index - numbers % _STRIDE)).astype(np.uint64)
