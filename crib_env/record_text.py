"""A record as short text, which a player can read and edit."""

import json
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from crib_env.cards import listed_cards, parse_cards
from crib_env.errors import InputError, check_version, did_you_mean, whole_number
from crib_env.game import Game
from crib_env.record import Record, apply_move
from crib_env.rules import FULL_BOARD, Rules
from crib_env.text_file import read_text

VERSION = 2  # Version 1 is the same, but never has a scoring.
MAX_SIZE = 1 << 16

_TITLE = "cribbage record"
_SEATS = ("A", "B")
_TERMS = ("target", "stinkhole", "scoring", "first dealer", "cut for deal", "muggins")
_HEADER = (_TITLE, "a", "b", *_TERMS, "seed", "game number", "salt", "hash")
_CARDS = {"a keeps": 4, "a discards": 2, "b keeps": 4, "b discards": 2, "starter": 1}
_DEAL = ("deal", *_CARDS, "play", "claims")


def write_record(record: Record) -> str:
    """Return the record of a finished game as text."""
    header = {
        _TITLE: VERSION,
        **{seat: _quoted(name) for seat, name in zip(_SEATS, record.names, strict=True)},
        "target": record.rules.target,
        "stinkhole": "yes" * record.rules.stinkhole,
        "scoring": record.rules.scoring,
        "first dealer": _SEATS[record.dealer],
        "cut for deal": "yes" * record.cut,
        "muggins": " ".join(_SEATS[seat] for seat in record.muggins),
        "seed": record.seed,
        "game number": record.number or None,
        "salt": record.salt,
        "hash": record.seal,
    }
    game = record.begin()
    parts: list[Mapping[str, object]] = [header, *_deals(record, game)]
    lines = (
        "".join(f"{key}: {value}\n" for key, value in part.items() if value not in (None, ""))
        for part in parts
    )
    end = f"# {_SEATS[game.winner or 0]} wins. A {game.scores[0]}, B {game.scores[1]}.\n"
    return "\n".join([*lines, end])


def _deals(record: Record, game: Game) -> list[dict[str, str]]:
    deals: list[dict[str, str]] = []
    for move in record.replay(game):
        seat, view = _SEATS[game.turn], game.view(game.turn)
        if game.phase != "discard":
            key = "play" if game.phase == "peg" else "claims"
            deals[-1]["starter"] = str(view.starter)
            deals[-1][key] = f"{deals[-1].get(key, '')} {move}".strip()
            continue
        if not view.dealer:
            scores = f"A {game.scores[0]}, B {game.scores[1]}"
            deals.append({"deal": f"{len(deals) + 1}  # {scores}. {_SEATS[game.dealer]} deals."})
        deals[-1][f"{seat} keeps"] = " ".join(card for card in view.hand if card not in move)
        deals[-1][f"{seat} discards"] = move
    deals[-1].setdefault("starter", str(game.view(0).starter))  # If heels ended the game.
    return deals


def _quoted(name: str) -> str:
    plain = name == name.strip() and name.isprintable() and not {"#", '"'} & set(name)
    return name if plain and name else json.dumps(name)


class _Line(NamedTuple):
    number: int
    value: str


_Section = dict[str, _Line]


def load_record(path: str | PathLike[str]) -> Record:
    """Read the finished game in a file, in UTF-8 or UTF-16."""
    text = read_text(Path(path), MAX_SIZE)
    try:
        return read_record(text)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_record(text: str) -> Record:
    """Read the finished game in `text`. Anything impossible is refused by its line number."""
    if not isinstance(text, str):
        raise InputError(f"read_record takes text, not {text!r:.60}. For a file, use load_record.")
    if len(text) > MAX_SIZE:
        raise InputError(f"A record may be at most {MAX_SIZE:,} characters.")
    header, *deals = _sections(text)
    record = _read_header(header)
    stack = [_stacked(deal, (record.dealer + place) % 2) for place, deal in enumerate(deals)]
    record = replace(record, stack=tuple(stack))
    game, moves = record.begin(), []
    for place, deal in enumerate(deals, 1):
        with _at(deal["deal"]):
            _need(deal["deal"].value in ("", str(place)), f"this should be deal {place}")
            _need(game.phase != "over", "the game is over before this deal")
        moves += _play_deal(game, deal)
    with _at(max((deals or [header])[-1].values())):
        scores = "A {}, B {}".format(*game.scores)
        _need(game.phase == "over", f"the record ends before the game does, at {scores}")
    return replace(record, moves=tuple(moves))


def _sections(text: str) -> list[_Section]:
    sections: list[_Section] = [{}]
    for number, whole in enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1):
        if not whole.partition("#")[0].strip():
            continue
        key, colon, value = whole.partition(":")
        key, line = " ".join(key.lower().split()), _Line(number, _value(value.strip()))
        with _at(line):
            _need(bool(sections[0]) or key == _TITLE, f'a record begins "{_TITLE}: 1"')
            _need(bool(colon), 'a line is written "key: value"')
            if key == _TITLE:
                check_version("The record", _number(line.value), VERSION)
            if key == "deal":
                sections.append({})
            known = _DEAL if len(sections) > 1 else _HEADER
            if key not in known:
                raise InputError(f'"{key[:40]}" does not belong here.{did_you_mean(key, known)}')
            _need(key not in sections[-1], f'"{key}" is repeated')
        sections[-1][key] = line
    _need(bool(sections[0]), "The record is empty")
    return sections


def _value(text: str) -> str:
    if text.startswith('"'):
        with suppress(ValueError):
            return str(json.JSONDecoder().raw_decode(text)[0]).encode(errors="replace").decode()
    return text.partition("#")[0].strip().encode(errors="replace").decode()


def _read_header(header: _Section) -> Record:
    def value(key: str, default: str = "") -> str:
        return header[key].value if key in header else default

    def number(key: str, low: int, high: int | None) -> int | None:
        if key not in header:
            return None
        with _at(header[key]):
            return whole_number(key, _number(value(key)), low, high)

    def choice(key: str, text: str, choices: tuple[str, ...]) -> int:
        with _at(header.get(key, header[_TITLE])):
            _need(text.lower() in choices, f'"{key}" must be {choices[0]} or {choices[1]}')
        return choices.index(text.lower()) % 2

    def yes(key: str) -> bool:
        return bool(choice(key, value(key, "no"), ("no", "yes", "false", "true")))

    rules = Rules(number("target", 1, FULL_BOARD) or FULL_BOARD, yes("stinkhole"))
    if "scoring" in header:
        with _at(header["scoring"]):
            rules = replace(rules, scoring=value("scoring").lower())
    counters = value("muggins").replace(",", " ").split()
    return Record(
        names=(value("a", "A"), value("b", "B")),
        rules=rules,
        dealer=choice("first dealer", value("first dealer"), ("a", "b")),
        cut=yes("cut for deal"),
        muggins=tuple(choice("muggins", seat, ("a", "b")) for seat in counters),
        seed=number("seed", 0, None),
        number=number("game number", 0, 2**63 - 1) or 0,
        salt=value("salt"),
        seal=value("hash").lower(),
    )


def _stacked(deal: _Section, dealer: int) -> str:
    seen: dict[str, tuple[str, ...]] = {}
    with _at(deal["deal"]):
        for key in _CARDS:
            _need(key in deal, f'this deal has no line for "{key}"')
    for key in sorted(_CARDS, key=deal.__getitem__):
        with _at(deal[key]):
            seen[key] = cards = parse_cards(deal[key].value)
            _need(
                len(cards) == _CARDS[key], f"{key} needs {_CARDS[key]}, not {listed_cards(cards)}"
            )
            parse_cards(sum(seen.values(), ()))
    order = [
        f"{'ab'[seat]} {part}" for seat in (1 - dealer, dealer) for part in ("keeps", "discards")
    ]
    return " ".join(card for key in (*order, "starter") for card in seen[key])


def _play_deal(game: Game, deal: _Section) -> list[str]:
    moves = []
    for _ in _SEATS:
        moves.append(" ".join(parse_cards(deal[f"{'ab'[game.turn]} discards"].value)))
        game.discard(moves[-1])
    for key, phase in (("play", "peg"), ("claims", "show")):
        line = deal.get(key, _Line(max(deal.values()).number, ""))
        with _at(line):
            made = (
                parse_cards(line.value) if key == "play" else line.value.replace(",", " ").split()
            )
            for move in made:
                _need(game.phase != "over", f"the game is over before {move}")
                _need(game.phase == phase, f"{move} is one too many")
                try:
                    apply_move(game, move)
                except InputError as refusal:
                    raise InputError(f"it is {_SEATS[game.turn]}'s turn. {refusal}") from None
            _need(game.phase != phase, f'"{key}" stops too soon: it is {_SEATS[game.turn]}\'s turn')
        moves += made
    return moves


def _number(text: str) -> int | str:
    return int(text) if re.fullmatch(r"\d(_?\d){0,99}", text) else text


def _need(holds: bool, complaint: str) -> None:
    if not holds:
        raise InputError(f"{complaint}.")


@contextmanager
def _at(line: _Line) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Line {line.number}: {error}") from None
