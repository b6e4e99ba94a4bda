"""YAML as people mean it: `1e-3` is a number, `010` is ten, and a repeated key is a mistake."""

import re
import sys
from typing import Any

import yaml

from crib_env.errors import InputError

MAX_DEPTH = 8

_WORDS = {"": None, "~": None, "null": None}
_WORDS_BY_TRUTH = {True: ("true", "yes", "on"), False: ("false", "no", "off")}
_CONSTANTS = _WORDS | {word: truth for truth, words in _WORDS_BY_TRUTH.items() for word in words}
_DIGITS = r"[0-9]{1,400}(_[0-9]{1,40}){0,20}"
_WHOLE = re.compile(rf"[-+]?{_DIGITS}")
_NUMBER = re.compile(rf"[-+]?({_DIGITS}(\.({_DIGITS})?)?|\.{_DIGITS})([eE][-+]?[0-9]+)?")
# Text that is pasted from a page has these, and nobody can see them.
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f\u3000]")
_ZERO_WIDTH = re.compile("[\u200b\u2060\ufeff]")
_INDENT = re.compile(r"([ \t]*)[^\s#]")


def parse_yaml(text: str) -> Any:
    text = _ODD_SPACE.sub(" ", _ZERO_WIDTH.sub("", text))
    _check_indents(text)
    text = text.expandtabs(4)
    try:
        _check_shape(text)
        node = yaml.compose(text, yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"line {line} is not valid YAML: {error.problem}.") from None
    except yaml.YAMLError as error:
        raise InputError(f"this is not YAML: {str(error).splitlines()[0]}.") from None
    return None if node is None else _value(node)


def is_plain_text(value: object) -> bool:
    """Whether it is text that reads back as itself with no quotes round it."""
    try:
        return isinstance(value, str) and parse_yaml(value) == value
    except InputError:
        return False


def dump_yaml(content: Any) -> str:
    """Text that `parse_yaml` reads back as `content`."""
    return yaml.dump(content, Dumper=_Dumper, sort_keys=False, allow_unicode=True)


def dump_yaml_line(content: Any) -> str:
    """The same on one line, as a value is typed."""
    options: Any = {"default_flow_style": True, "width": sys.maxsize, "allow_unicode": True}
    return str(yaml.dump([content], Dumper=_Dumper, sort_keys=False, **options)).strip()[1:-1]


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = None if text.isprintable() and is_plain_text(text) else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def _check_indents(text: str) -> None:
    """Refuse a section whose lines align only if a tab has some width other than four."""
    spaced, tabbed = set[int](), list[tuple[int, int]]()
    for number, line in enumerate(text.splitlines(), 1):
        if not (found := _INDENT.match(line)):
            continue
        if not (indent := found[1]):
            spaced, tabbed = set(), []
        elif "\t" in indent:
            tabbed.append((number, len(indent.expandtabs(4))))
        else:
            spaced.add(len(indent))
        if spaced and tabbed and not spaced & {width for _, width in tabbed}:
            raise InputError(
                f"line {tabbed[0][0]} is indented with a tab, and others in its section with "
                "spaces. Use spaces for all."
            )


def _check_shape(text: str) -> None:
    """Aliases and deep nesting can make a small file cost any amount of time and memory."""
    depth = 0
    for event in yaml.parse(text, yaml.BaseLoader):
        if isinstance(event, yaml.AliasEvent):
            raise InputError(f"the alias *{event.anchor} is not supported: write the value out.")
        depth += isinstance(event, yaml.CollectionStartEvent)
        depth -= isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_DEPTH:
            raise InputError(f"values may be nested at most {MAX_DEPTH} deep.")


def _value(node: yaml.Node) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_value(item) for item in node.value]
    if isinstance(node, yaml.ScalarNode):
        return node.value if node.style else _scalar(node.value)
    mapping = {}
    for key, value in node.value:
        line = key.start_mark.line + 1
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(f"the key on line {line} must be a name.")
        if key.value in mapping:
            raise InputError(f'the key "{key.value}" is repeated on line {line}.')
        mapping[key.value] = _value(value)
    return mapping


def _scalar(text: str) -> Any:
    if _WHOLE.fullmatch(text):
        return int(text)
    if _NUMBER.fullmatch(text):
        return float(text)
    return _CONSTANTS.get(text.lower(), text)
