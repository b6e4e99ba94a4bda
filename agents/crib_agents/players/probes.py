"""Fixed positions, on which to see whether two things that should be the same are so."""

import hashlib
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
    """VIEW[n]: every move of a few games, or with `ranks` of some pegging games."""
    size, player, views = 32 if ranks else 2, Baseline("greedy"), []
    batch = Batch(size, Rules(), ranks=ranks)
    batch.start(np.arange(size), stream_keys(0, "search"), np.arange(size), Opening())
    while len(index := np.flatnonzero(batch.games["phase"] != OVER)):
        views.append(batch.views(index))
        batch.move(index, player.moves(views[-1]))
    return np.concatenate(views, dtype=VIEW)


def probe_vectors(observation: Observation, ranks: str | None = None) -> Array:
    """float32[n, size]: the observation of each of `probe_views`."""
    return observation.observe(probe_views(ranks).copy())[0]


def observation_digest(observation: Observation, ranks: str | None = None) -> str | None:
    """Return a hash of what an observation gives, or None if that varies from call to call."""
    first, second = (probe_vectors(observation, ranks).round(3) + 0.0 for _ in range(2))
    return hashlib.sha256(first.tobytes()).hexdigest() if np.array_equal(first, second) else None
