"""Configs as YAML 1.2, in which `1e-3` is a number, `010` is ten, and no key is repeated."""

import io
import re
import sys
from typing import Any

from ruamel.yaml import YAML, events, nodes
from ruamel.yaml.error import MarkedYAMLError, YAMLError

from crib_env.errors import InputError

MAX_DEPTH = 8

_LONGEST_NUMBER = 400  # Characters.
_NOT_TEXT = ":int", ":float", ":bool", ":null"  # How the tags of the other values end.
# Text that is pasted from a page has odd spaces, which nobody can see.
_PLAIN_SPACES = str.maketrans(
    dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " ")
    | dict.fromkeys([0x200B, 0x2060, 0xFEFF], "")
)


def parse_yaml(text: str) -> Any:
    spaced, yaml = text.translate(_PLAIN_SPACES).expandtabs(4), _yaml()
    try:
        _check_shape(spaced)
        node = yaml.compose(spaced)
        return None if node is None else _value(node, yaml)
    except InputError:
        raise
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"line {line} is not valid YAML: {error.problem}.{_tabs(text)}") from None
    except (YAMLError, ValueError, OverflowError, AssertionError) as error:
        raise InputError(f"this is not YAML: {str(error).strip().splitlines()[0]}.") from None


def dump_yaml(content: Any, *, one_line: bool = False) -> str:
    """Return text that `parse_yaml` reads back as `content`."""
    yaml, text = _yaml(), io.StringIO()
    yaml.default_flow_style, yaml.width = one_line, sys.maxsize
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.representer.ignore_aliases = lambda _: True
    # Only an escape keeps an unseen character from being taken for a space. `repr` shows any.
    yaml.allow_unicode = "\\" not in repr(content)
    yaml.dump({"_": content} if one_line else content, text)
    return text.getvalue().strip()[len("{_: ") : -1] if one_line else text.getvalue()


def is_plain_text(value: object) -> bool:
    """Tell whether a value is text that reads back as itself with no quotes round it."""
    try:
        return isinstance(value, str) and parse_yaml(value) == value
    except InputError:
        return False


def _yaml() -> YAML:
    return YAML(typ="safe", pure=True)


def _check_shape(text: str) -> None:
    """Refuse what no config needs. Aliases and deep nesting could cost any time and memory."""
    depth = 0
    for event in _yaml().parse(text):
        if isinstance(event, events.AliasEvent):
            raise InputError(f"the alias *{event.anchor} is not supported: write the value out.")
        if getattr(event, "tag", None):
            raise InputError(f"line {event.start_mark.line + 1} has a tag, like !!int. Remove it.")
        if getattr(event, "version", None) not in (None, (1, 2)):
            raise InputError("a config is YAML 1.2. Remove the line that begins with %YAML.")
        depth += isinstance(event, events.CollectionStartEvent)
        depth -= isinstance(event, events.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise InputError(f"values may be nested at most {MAX_DEPTH} deep.")


def _value(node: nodes.Node, yaml: YAML) -> Any:
    """Keep keys and dates as they were written, since a run may be named 007 or 2026-01-31."""
    if isinstance(node, nodes.SequenceNode):
        return [_value(item, yaml) for item in node.value]
    if isinstance(node, nodes.ScalarNode):
        is_text = not str(node.tag).endswith(_NOT_TEXT) or len(node.value) > _LONGEST_NUMBER
        return node.value if is_text else yaml.constructor.construct_object(node)
    mapping = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, nodes.ScalarNode):
            raise InputError(f"the key on line {line} must be a name.")
        if key.value in mapping:
            raise InputError(f'the key "{key.value}" is repeated on line {line}.')
        mapping[key.value] = _value(value, yaml)
    return mapping


def _tabs(text: str) -> str:
    """Return a sentence on a file that is indented both ways, which may be its trouble."""
    tabbed = re.search(r"^ *\t", text, re.MULTILINE)
    if not (tabbed and re.search(r"^ +\S", text, re.MULTILINE)):
        return ""
    line = text.count("\n", 0, tabbed.start()) + 1
    return f" Also, line {line} is indented with a tab, and others with spaces."
