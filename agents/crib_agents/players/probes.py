"""Fixed positions, on which to see whether two things that should be the same are so."""

import hashlib
import random
import sys
from contextlib import nullcontext
from functools import cache

import numpy as np

from crib_agents.players.baselines import Baseline
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.chance import stream_keys
from crib_env.engine.rows import OVER, VIEW, Array
from crib_env.observations.observation import Observation
from crib_env.rules import Rules


@cache
def probe_views(ranks: str | None = None) -> Array:
    """Return a view for every move of a few games, or with `ranks` of pegging games, VIEW[n]."""
    size, player, views = 32 if ranks else 2, Baseline("greedy"), []
    batch = Batch(size, Rules(), ranks=ranks)
    batch.start(np.arange(size), stream_keys(0, "search"), np.arange(size), Opening())
    while len(index := np.flatnonzero(batch.games["phase"] != OVER)):
        views.append(batch.views(index))
        batch.move(index, player.moves(views[-1]))
    return np.concatenate(views, dtype=VIEW)


def probe_vectors(observation: Observation, ranks: str | None = None) -> Array:
    """Return the observation of each of `probe_views`, float32[n, size], with any noise seeded."""
    views, states = probe_views(ranks).copy(), (random.getstate(), np.random.get_state())
    torch = sys.modules.get("torch")  # An observation that uses it has imported it.
    try:
        with torch.random.fork_rng([]) if torch else nullcontext():
            random.seed(0)
            np.random.seed(0)
            if torch:
                torch.default_generator.manual_seed(0)
            return observation.observe(views)[0]
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


def observation_sums(observation: Observation, ranks: str | None = None) -> list[float]:
    """Return a weighted sum for each probe. Unlike a hash, it allows for a machine's rounding."""
    weights = 1 + np.arange(observation.size) * 0.618034 % 1
    return [float(f"{total:.6g}") for total in probe_vectors(observation, ranks) @ weights]


def observation_digest(observation: Observation, ranks: str | None = None) -> str | None:
    """Return a hash of what an observation gives, or None if that varies from call to call."""
    first, second = (probe_vectors(observation, ranks).round(3) + 0.0 for _ in range(2))
    return hashlib.sha256(first.tobytes()).hexdigest() if np.array_equal(first, second) else None
