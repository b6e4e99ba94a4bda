"""Which observation a player reads: a built-in one, or the user's own by its `py:` name."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from crib_agents.players.probes import observation_sums
from crib_agents.players.stored_code import StoredCode
from crib_agents.support.user_code.naming import Code, is_code_name, read_code
from crib_agents.support.user_code.sources import MISSING
from crib_env.checks import checked_rows
from crib_env.errors import InputError, listed
from crib_env.game import Game
from crib_env.observations.observation import Observation
from crib_env.observations.registry import OBSERVATIONS, find_observation
from crib_env.view import Views


def load_observation(observation: Any, find_code: Callable[[str], Code] = read_code) -> Observation:
    """Return the observation that a name means.

    A `py:` name is that of an `Observation`, or of its function. The result takes that name.
    """
    if not is_code_name(observation):
        return find_observation(observation)
    found = find_code(observation).load()
    if isinstance(found, Observation):
        return replace(found, name=observation)
    if not callable(found) or isinstance(found, type):
        raise InputError(f"{observation} must be an Observation, or a function of views.")
    shape = np.shape(found(Views(checked_rows([Game(seed=0).view(0)]))))
    if len(shape) != 2:
        raise InputError(f"{observation} must give a row for each view, not shape {shape} for one.")
    return Observation(observation, shape[1], found)


def stamp(observation: Observation) -> dict[str, Any]:
    """Return what a model's architecture says of its observation."""
    return {"observation": observation.name, "observation_version": observation.version}


def stamped_observation(architecture: Mapping[str, Any], code: Mapping[str, Code]) -> Observation:
    """Return the observation that a model names. `code` is what the model holds, and may run."""
    name = architecture.get("observation")
    if isinstance(name, str) and name in code:
        observation = load_observation(name, code.__getitem__)
        observation = replace(observation, fn=partial(_checked, observation.fn, code[name]))
        _check_sums(observation, StoredCode.read(architecture))
        return observation
    return find_observation(name, architecture.get("observation_version"))


def _check_sums(observation: Observation, stored: StoredCode) -> None:
    """Refuse an observation that gives other numbers on the probes than it did in training.

    This finds a change however it came about: by a variable, a library or a file not seen.
    """
    if not (then := stored.observation_sums):
        return
    now, rounding = observation_sums(observation, stored.probe_ranks), 1e-4 * np.abs(then).mean()
    if len(now) != len(then) or not np.allclose(now, then, 1e-4, rounding):
        files = [name for name, digests in stored.data.items() if digests != [MISSING]]
        raise InputError(
            f"{observation.name} gives other numbers than it did in training. It has changed a "
            "value that it keeps, drawn one with no seed, or read something that is not as it was"
            + (f". In training it read {listed(files, 'and')}" if files else "")
        )


def _checked(fn: Callable[[Views], Any], code: Code, views: Views) -> Any:
    vectors = fn(views)
    code.program.watcher.check()
    return vectors


def observation_of_size(size: object) -> Observation:
    """Return the built-in observation of this size, for a network that names none."""
    by_size = {each.size: each for each in OBSERVATIONS.values()}
    if not isinstance(size, int) or size not in by_size:
        raise InputError(f"it reads {size} numbers, and an observation has {listed(by_size)}")
    return by_size[size]
