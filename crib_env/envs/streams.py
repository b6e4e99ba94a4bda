"""Which game each place of a batch is dealt next."""

from collections.abc import Mapping, Sequence

import numpy as np

from crib_env.engine.batch import Batch, Opening
from crib_env.engine.chance import stream_keys
from crib_env.engine.rows import Array
from crib_env.envs.options import ResetOptions
from crib_env.errors import InputError

Seed = int | Sequence[int | None] | Array | None

# Place i is dealt the games i, i + STRIDE and so on, whatever the size of the batch.
STRIDE = 1 << 32


def picked_by_reset_mask(options: ResetOptions, size: int) -> tuple[ResetOptions, Array | None]:
    """Split the option `reset_mask` off, as the index of the games that it picks."""
    if not (isinstance(options, Mapping) and "reset_mask" in options):
        return options, None
    others = dict(options)
    mask = np.asarray(others.pop("reset_mask"))
    if mask.shape != (size,) or mask.dtype != bool:
        raise InputError(f"reset_mask must be a bool array of shape ({size},).")
    return others, np.flatnonzero(mask)


class Streams:
    """The streams of deals: for each place in a batch, the keys and the next game's number."""

    def __init__(self, size: int) -> None:
        self.keys = np.zeros((size, 2), np.uint64)
        self.numbers = np.arange(size)
        self._seeded = self._listed = False

    def seed(self, seed: Seed, index: Array) -> None:
        """Start anew at the places of `index`, int64[n]. With no seed, a stream goes on.

        A list has a seed for each place, which then gets the games of a batch of one.
        """
        if not self._seeded:
            self.keys[:] = stream_keys(None, "training")
        if isinstance(seed, Sequence | np.ndarray):
            if np.asarray(seed, object).shape != self.numbers.shape:
                raise InputError(f"Give one seed, or a list of {len(self.numbers)}, not {seed!r}.")
            places = [place for place in index.tolist() if seed[place] is not None]
            keys = [stream_keys(seed[place], "training") for place in places]
            self.keys[places], self.numbers[places] = np.reshape(keys, (-1, 2)), 0
            self._listed = True
        elif seed is not None:
            self.keys[index], self.numbers[index] = stream_keys(seed, "training"), index
        self._seeded = True

    def take(self, index: Array) -> "Streams":
        """Return copies of the streams at these places."""
        copies = Streams(0)
        copies.keys, copies.numbers = self.keys.take(index, axis=0), self.numbers[index]
        copies._seeded = copies._listed = True
        return copies

    def deal(self, batch: Batch, index: Array, opening: Opening) -> None:
        """Begin the next game at each place of `index`, int64[n]."""
        numbers = self.numbers[index]
        batch.start(index, self.keys.take(index, axis=0), numbers, opening)
        self.numbers[index] = numbers + STRIDE
        self.set_apart(batch, index)

    def set_apart(self, batch: Batch, index: Array) -> None:
        """Give the games just dealt at `index`, which may be a mask, ids of their own.

        A list may repeat a seed, and copies share a stream, but no two episodes may share an id.
        """
        if self._listed:
            apart = 2 * (np.arange(len(self.numbers)) - self.numbers % STRIDE)
            batch.games["id"][index] ^= apart[index].astype(np.uint64)
