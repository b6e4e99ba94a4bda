"""Configs as YAML 1.2, in which `1e-3` is a number, `010` is ten, and no key is repeated."""

import io
import re
import sys
from typing import Any

from ruamel.yaml import YAML, events
from ruamel.yaml.constructor import DuplicateKeyError
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from crib_env.errors import InputError

MAX_DEPTH = 8

# Text that is pasted from a page has odd spaces, which nobody can see.
_PLAIN_SPACES = str.maketrans(
    dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " ")
    | dict.fromkeys([0x200B, 0x2060, 0xFEFF], "")
)


def parse_yaml(text: str) -> Any:
    spaced = text.translate(_PLAIN_SPACES).expandtabs(4)
    try:
        _check_shape(spaced)
        return _as_settings(_yaml().load(spaced))
    except InputError:
        raise
    except MarkedYAMLError as error:
        raise InputError(_explain(error, text)) from None
    except (YAMLError, ValueError, TypeError, KeyError, AssertionError) as error:
        raise InputError(f"this is not YAML: {str(error).strip().splitlines()[0]}.") from None


def dump_yaml(content: Any, *, one_line: bool = False) -> str:
    """Return text that `parse_yaml` reads back as `content`."""
    yaml, text = _yaml(), io.StringIO()
    yaml.default_flow_style, yaml.width = one_line, sys.maxsize
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.representer.ignore_aliases = lambda _: True
    # Only an escape keeps an unseen character from being taken for a space. `repr` shows any.
    yaml.allow_unicode = "\\" not in repr(content)
    yaml.dump([content] if one_line else content, text)
    return text.getvalue().strip()[1:-1] if one_line else text.getvalue()


def is_plain_text(value: object) -> bool:
    """Tell whether a value is text that reads back as itself with no quotes round it."""
    try:
        return isinstance(value, str) and parse_yaml(value) == value
    except InputError:
        return False


def _yaml() -> YAML:
    return YAML(typ="safe", pure=True)


def _check_shape(text: str) -> None:
    """Refuse aliases and deep nesting, with which a small file can cost any time and memory."""
    depth = 0
    for event in _yaml().parse(text):
        if isinstance(event, events.AliasEvent):
            raise InputError(f"the alias *{event.anchor} is not supported: write the value out.")
        depth += isinstance(event, events.CollectionStartEvent)
        depth -= isinstance(event, events.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise InputError(f"values may be nested at most {MAX_DEPTH} deep.")


def _as_settings(value: Any) -> Any:
    """Make text of keys and of dates, since a run may be named 7 or 2026-01-31."""
    if isinstance(value, dict):
        return {str(key): _as_settings(each) for key, each in value.items()}
    if isinstance(value, list):
        return list(map(_as_settings, value))
    return value if isinstance(value, int | float | None) else str(value)


def _explain(error: MarkedYAMLError, text: str) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    if isinstance(error, DuplicateKeyError):
        key = str(error.problem).removeprefix("found duplicate key ").partition(" with value")[0]
        return f"the key {key} is repeated on line {line}."
    tabbed = re.search(r"^ *\t", text, re.MULTILINE)
    if tabbed and re.search(r"^ +\S", text, re.MULTILINE):
        number = text.count("\n", 0, tabbed.start()) + 1
        return f"line {number} is indented with a tab, and others with spaces. Use spaces for all."
    return f"line {line} is not valid YAML: {error.problem}."
