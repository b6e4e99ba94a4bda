"""Changes to a config. Each is a word such as `ppo.entropy=0.05`, typed or made from a mapping."""

from collections.abc import Iterator, Mapping, Sequence
from os import PathLike, fspath
from typing import Any

import numpy as np

from crib_agents.support.user_code.naming import check_same_as_file, code_name_of
from crib_agents.training.config.plain_yaml import dump_yaml, is_plain_text, parse_yaml
from crib_agents.training.config.schema import ALGORITHMS, Config, weighted
from crib_env.errors import InputError
from crib_env.rules import Rules

Overrides = Mapping[str, Any] | Sequence[str] | None
_SECTIONS = ("rules", "learner", *ALGORITHMS)


def as_words(overrides: Overrides) -> list[str]:
    if isinstance(overrides, Mapping):
        return [as_word(key, value) for key, value in dotted(overrides)]
    words = [overrides] if isinstance(overrides, str) else overrides or []
    if not (isinstance(words, Sequence) and all(isinstance(word, str) for word in words)):
        raise InputError(f'Settings are a mapping such as {{"seed": 1}}, not {overrides!r}.')
    return list(words)


def dotted(settings: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    """Yield each setting by its whole name, so that one in a section leaves the others alone."""
    for key, value in settings.items():
        section = value.as_dict() if isinstance(value, Rules) else value
        if key in _SECTIONS and isinstance(section, Mapping):
            yield from ((f"{key}.{name}", each) for name, each in section.items())
        else:
            yield key, value


def as_word(key: str, value: Any) -> str:
    plain = _plain(key, value)
    return f"{key}={plain if is_plain_text(plain) else dump_yaml(plain, one_line=True)}"


def _plain(key: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {_plain(key, name): _plain(key, each) for name, each in value.items()}
    if isinstance(value, list | tuple | range):
        return [_plain(key, each) for each in value]
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, PathLike):
        return fspath(value)
    if name := code_name_of(value):
        check_same_as_file(value, name)
        return name
    if not isinstance(value, str | int | float | None):
        raise InputError(
            f"{key} cannot be a {type(value).__name__}, since a run's settings are stored as text. "
            "Save data to a file and give its path. Define a class or a function at the top of a "
            "file. For any other object, name it as py:file.py:name."
        )
    return value


def apply_word(settings: dict[str, Any], word: str) -> tuple[str, ...]:
    """Change `settings`, and return the place of the change."""
    key, equals, text = word.partition("=")
    if not (key and equals):
        raise InputError(f'A setting is written key=value, like seed=1, not "{word}".')
    *sections, name = place = key.strip().split(".", 1)
    for section in sections:
        if section == "opponents":  # One is changed, and the others stay.
            algorithm = ALGORITHMS.get(str(settings.get("algorithm")).lower())
            usual = algorithm.config if algorithm else Config
            mix = settings.get(section, dict(usual.model_fields[section].default))
            settings[section] = weighted(mix)
        if not isinstance(settings.get(section), dict):
            settings[section] = {}
        settings = settings[section]
    try:
        settings[name] = parse_yaml(text)
    except InputError as error:
        raise InputError(f"In {word}, {error}") from None
    return tuple(place)
