"""Which observation a player reads: a built-in one, or the user's own by its `py:` name."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from crib_agents.support.user_code import Code, is_code_name, read_code
from crib_env.checks import checked_rows
from crib_env.errors import InputError, listed
from crib_env.game import Game
from crib_env.observations.observation import Observation
from crib_env.observations.registry import OBSERVATIONS, find_observation
from crib_env.view import Views


def load_observation(observation: Any, find_code: Callable[[str], Code] = read_code) -> Observation:
    """A `py:` name is that of an `Observation`, or of its function. It becomes the name of both."""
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
    """What a model's architecture says of its observation."""
    return {"observation": observation.name, "observation_version": observation.version}


def stamped_observation(architecture: Mapping[str, Any], code: Mapping[str, Code]) -> Observation:
    """`code` is what the model holds, and may run."""
    name = architecture.get("observation")
    if isinstance(name, str) and name in code:
        observation = load_observation(name, code.__getitem__)
        return replace(observation, fn=partial(_checked, observation.fn, code[name]))
    return find_observation(name, architecture.get("observation_version"))


def _checked(fn: Callable[[Views], Any], code: Code, views: Views) -> Any:
    vectors = fn(views)
    code.program.watcher.check()
    return vectors


def observation_of_size(size: object) -> Observation:
    """For a network from elsewhere, which names none."""
    by_size = {each.size: each for each in OBSERVATIONS.values()}
    if not isinstance(size, int) or size not in by_size:
        raise InputError(f"it reads {size} numbers, and an observation has {listed(by_size)}")
    return by_size[size]
