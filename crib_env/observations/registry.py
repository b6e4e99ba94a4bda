"""The built-in observations, each frozen under its name and version."""

from collections.abc import Iterable

from crib_env.checks import checked_rows
from crib_env.engine.rows import Array
from crib_env.errors import InputError, check_version, listed
from crib_env.observations import version_1
from crib_env.observations.choices import CHOICES
from crib_env.observations.observation import Observation
from crib_env.view import View

_BUILT_IN = version_1.CARDS, version_1.FEATURES, CHOICES
OBSERVATIONS = {(each.name, each.version): each for each in _BUILT_IN}
NAMES = tuple(dict.fromkeys(name for name, _ in OBSERVATIONS))


def find_observation(observation: object, version: object = 1) -> Observation:
    """Return an observation. A bare name means version 1, since programs rely on its width."""
    if isinstance(observation, Observation):
        return observation
    if not isinstance(observation, str) or observation not in NAMES:
        choices = listed([*map(repr, NAMES), "an Observation"])
        raise InputError(f"observation must be {choices}, not {observation!r}.")
    versions = {
        number: each for (name, number), each in OBSERVATIONS.items() if name == observation
    }
    return versions[check_version(f'The observation "{observation}"', version, max(versions))]


def encode(views: Iterable[View], observation: str | Observation = "cards") -> tuple[Array, Array]:
    """Return what an environment shows: observations, float32[n, size], and masks, int8[n, 28]."""
    return find_observation(observation).observe(checked_rows(views))
