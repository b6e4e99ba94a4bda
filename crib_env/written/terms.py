"""What holds for a whole written game: its rules, its seed and the format's version."""

import re
from collections.abc import Sequence
from dataclasses import replace

from crib_env.errors import InputError, check_version, whole_number
from crib_env.record import Record
from crib_env.rules import FULL_BOARD, Rules
from crib_env.written.game import at_line
from crib_env.written.lines import Entry
from crib_env.written.sides import Sides, split_names

VERSION = 3  # Version 2 never has hints or scores, and version 1 never has a scoring either.
TERMS = (
    *("cribbage record", "a", "b", "players", "target", "stinkhole", "scoring", "first dealer"),
    *("cut for deal", "muggins", "seed", "game number", "salt", "hash"),
)
_YES = ("yes", "true", "on", "y", "")
_NO = ("no", "false", "off", "n", "none")


def read_terms(entries: Sequence[Entry], sides: Sides) -> Record:
    """Return what holds for the whole game, but for its first dealer and scores."""
    terms, seen = Record(names=sides.names), set()
    for entry in (entry for entry in entries if entry.kind in TERMS):
        with at_line(entry.line):
            if entry.kind in seen:
                raise InputError(f'"{entry.kind}" is repeated. A record holds one game.')
            seen.add(entry.kind)
            terms = _with_term(terms, entry.kind, entry.value, sides)
    return terms


def _with_term(terms: Record, key: str, value: str, sides: Sides) -> Record:
    rules = terms.rules
    match key:
        case "cribbage record":
            check_version("The record", _number(value), VERSION)
        case "players" if len(split_names(value)) != 2:
            raise InputError('a game has two players, written like "players: Ann, Bob".')
        case "target":
            number = _number(re.sub(r"(?i) ?(?:points|pts|holes)?\.?$", "", value))
            target = whole_number(key, number, 1, FULL_BOARD)
            return replace(terms, rules=Rules(target, rules.stinkhole, rules.scoring))
        case "stinkhole":
            return replace(terms, rules=replace(rules, stinkhole=_is_yes(key, value)))
        case "scoring":
            return replace(terms, rules=replace(rules, scoring=value.lower()))
        case "cut for deal":
            # People also write the cards that were cut, or who won.
            return replace(terms, cut=value.lower() not in _NO)
        case "muggins" if value.lower() in (*_YES, "both"):
            return replace(terms, muggins=(0, 1))
        case "muggins" if value.lower() not in _NO:
            names = re.findall(sides.pattern(), value, re.I) or [value]
            return replace(terms, muggins=tuple(sorted(set(map(sides.seat, names)))))
        case "seed":
            return replace(terms, seed=whole_number(key, _number(value)))
        case "game number":
            return replace(terms, number=whole_number(key, _number(value), 0, 2**63 - 1))
        case "salt":
            return replace(terms, salt=value)
        case "hash":
            return replace(terms, seal=value.lower())
    return terms


def _number(text: str) -> int | str:
    return int(text) if re.fullmatch(r"\d(_?\d){0,99}", text) else text[:40]


def _is_yes(key: str, value: str) -> bool:
    if value.lower() not in (*_YES, *_NO):
        raise InputError(f'"{key}" must be no or yes.')
    return value.lower() in _YES
