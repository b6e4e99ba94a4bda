"""The random numbers of a run, which belong to the whole process."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

from crib_env.engine.kernel import allocating_kernel


@allocating_kernel
def seed_compiled_code(seed: int) -> None:
    """Seed numba's own generators, which a user's compiled functions may draw from."""
    np.random.seed(seed)
    random.seed(seed)


@contextmanager
def own_torch_state() -> Iterator[None]:
    """Give the caller back its threads and its random numbers, which training sets."""
    threads, states = torch.get_num_threads(), (random.getstate(), np.random.get_state())
    try:
        with torch.random.fork_rng([]):
            yield
    finally:
        torch.set_num_threads(threads)
        torch.set_flush_denormal(False)
        random.setstate(states[0])
        np.random.set_state(states[1])
