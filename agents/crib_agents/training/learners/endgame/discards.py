"""The discards of a batch of the endgame learner's deals: the one made, and others beside it."""

from typing import NamedTuple

import numpy as np

from crib_agents.players.blueprint.discard import EVERY_DISCARD
from crib_agents.players.endgame.discard import discard_chances, discard_inputs, views_at
from crib_agents.players.endgame.pegging import pegging_places
from crib_agents.players.sparse_network import Layers
from crib_agents.training.learners.endgame.deals import Table, try_discards
from crib_env.engine.rows import Array

_SPREADS = 0.02, 0.3  # A discard that is worse by between these is tried 1/e as often.


class Discards(NamedTuple):
    """The learner's m hands in some deals, pone's first, each with k tries."""

    tries: Array  # int64[m, k]: the first is the one made
    inputs: Array  # float32[m, k + 1, DISCARD_SIZE]: the last has no cards
    shortfalls: Array  # int64[m, k]
    places: Array  # int64[m, k]: in the table of pegging
    chances: Array  # float32[m, k]: that each try led to
    best: Array  # float64[m]: the stated chance for the one made


def make_discards(
    deals: Array, layers: Layers, pegging: Array, table: Table, tries: int, rng: np.random.Generator
) -> Discards:
    """Write the learner's best discards in DEAL[n], and play so many `tries` of each hand out."""
    made = []
    for role in range(2):
        rows = np.flatnonzero(deals["learns"][:, role])
        views = views_at(deals["needs"][rows], role == 1, deals["stinkhole"][rows])
        views["hand"] = deals["six"][rows, role]
        stated = discard_chances(views, layers, pegging, EVERY_DISCARD)
        actions = _tries(stated, tries, rng)
        deals["action"][rows, role] = actions[:, 0]
        made.append((rows, views, actions, stated.max(axis=1)))
    parts = []
    for role, (rows, views, actions, best) in enumerate(made):
        shortfalls, chances = try_discards(deals[rows], role, actions, table)
        inputs, places = discard_inputs(views, actions), pegging_places(views, actions, shortfalls)
        parts.append(Discards(actions, inputs, shortfalls, places, chances, best))
    return Discards(*map(np.concatenate, zip(*parts, strict=True)))


def _tries(chances: Array, tries: int, rng: np.random.Generator) -> Array:
    """Return int64[n, tries]: the best discard, and others that are drawn by their chances."""
    spreads = np.exp(rng.uniform(np.log(_SPREADS[0]), np.log(_SPREADS[1]), (len(chances), 1)))
    noisy = chances + spreads * rng.gumbel(size=chances.shape)
    noisy[np.arange(len(chances)), chances.argmax(axis=1)] = np.inf
    return np.ascontiguousarray(np.argsort(-noisy, axis=1)[:, :tries])
