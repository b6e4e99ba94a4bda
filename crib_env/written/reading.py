"""Reading a game from text or from a file, and telling how each line was read."""

import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

from crib_env.errors import InputError
from crib_env.text_file import decode_text, read_bytes
from crib_env.written.deals import OF_A_DEAL
from crib_env.written.game import Line, LineError, WrittenGame, at_line
from crib_env.written.lines import Entry, Place, read_line
from crib_env.written.plain_text import without_comment
from crib_env.written.play import read_play
from crib_env.written.scores import read_board
from crib_env.written.sides import CARD_KINDS, ROLES, Sides, label_of
from crib_env.written.whole_game import follow_game

MAX_SIZE = 1_000_000  # In bytes.
_MOST_ENTRIES = 1000  # A long game with a line for each card has 300.
_A_WORD = re.compile(r"[^\W_]")
_OF_A_SIDE = (*CARD_KINDS, "hand count", "pegged", "side")


@dataclass(frozen=True)
class Reading:
    """How a text was read. It has a `game`, or else a `refusal`."""

    lines: tuple[Line, ...]
    game: WrittenGame | None = None
    refusal: str | None = None


def load_game(path: str | PathLike[str]) -> WrittenGame:
    """Read the game in a file, as any common editor saves it."""
    content = read_bytes(Path(path), MAX_SIZE)
    try:
        return read_game(content)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_game(text: str | bytes) -> WrittenGame:
    """Read a game as people write one. What is ambiguous or impossible is refused by its line."""
    reading = read_lines(text)
    if reading.game is None:
        raise InputError(reading.refusal)
    return reading.game


def read_lines(text: str | bytes) -> Reading:
    """Read as much of a text as can be read, even if it is half typed."""
    if not isinstance(text, str | bytes):
        raise InputError(f"A record is text, not {text!r:.60}. For a file, use load_record.")
    try:
        entries, refusals = _entries(_numbered_lines(text))
    except InputError as refusal:
        return Reading((), refusal=str(refusal))
    sides, game = Sides(entries), None
    said = defaultdict[int, list[tuple[str, str]]](list)
    for entry in entries:
        try:
            with at_line(entry.line):
                said[entry.line].append((entry.kind, _meaning(entry, sides)))
        except LineError as refusal:
            refusals.append(refusal)
    if not refusals:
        try:
            game = follow_game(entries, sides)
        except LineError as refusal:
            refusals.append(refusal)
    lines = {
        number: Line(number, parts[0][0].removeprefix("more "), " ".join(s for _, s in parts))
        for number, parts in said.items()
        if parts
    }
    for each in refusals:
        line = lines.get(each.line, Line(each.line, "unread", ""))
        lines[each.line] = line._replace(problem=each.cause[:1].upper() + each.cause[1:])
    in_order = tuple(sorted(lines.values()))
    if game is None:
        return Reading(in_order, refusal=str(min(refusals, key=lambda each: each.line)))
    return Reading(in_order, replace(game, lines=in_order))


def _numbered_lines(text: str | bytes) -> list[tuple[int, str]]:
    """Return the lines that say something, with their numbers."""
    content = text[: MAX_SIZE + 1]
    if len(content.encode(errors="replace") if isinstance(content, str) else content) > MAX_SIZE:
        raise InputError("A record may be at most 1 MB.")
    text = decode_text(text) if isinstance(text, bytes) else text.encode(errors="replace").decode()
    lines = []
    for number, line in enumerate(re.split(r"\r{0,2}\n|[\r\u2028]", text.lstrip("\ufeff")), 1):
        # A line with no letter or digit is a rule, or the fence around a pasted block.
        if _A_WORD.search(line) and _A_WORD.search(without_comment(line)):
            lines.append((number, line))
    if not lines:
        raise InputError("The record is empty.")
    return lines


def _entries(lines: list[tuple[int, str]]) -> tuple[list[Entry], list[LineError]]:
    entries, refusals, holder = list[Entry](), list[LineError](), ""
    place: Place = "top"
    for number, text in lines:
        if len(entries) + len(refusals) >= _MOST_ENTRIES:
            raise LineError(number, "the record is too long for a game. Give one game.")
        try:
            with at_line(number):
                found = read_line(number, text, place)
        except LineError as refusal:
            refusals.append(refusal)
            continue
        for entry in found:
            if entry.kind == "note" and _is_a_name(name := entry.value.rstrip(":"), entries):
                entry = Entry(number, "side", side=name)
            if entry.kind in _OF_A_SIDE and not entry.side:
                # It goes on from the cards before it, or else it is the writer's own.
                entry = replace(entry, side=holder or "Me")
            entries.append(entry)
            if not entry.kind.startswith("as "):
                holder = entry.side if entry.kind in _OF_A_SIDE else ""
            place = _place_after(entry, place)
    return entries, refusals


def _is_a_name(text: str, above: list[Entry]) -> bool:
    """Tell whether a line is only a side's name, as a heading over that side's cards."""
    given = [entry for entry in above if entry.kind in ("a", "b", "players")]
    return label_of(text) in map(label_of, Sides(given).names)


def _place_after(entry: Entry, place: Place) -> Place:
    if entry.kind in ("play", "more play") or (place, entry.kind) == ("play", "note"):
        return "play"
    if entry.kind in ("deal", *OF_A_DEAL) or place == "play":
        return "deal"
    return "header" if (place, entry.kind) == ("top", "cribbage record") else place


def _meaning(entry: Entry, sides: Sides) -> str:
    """Say in a sentence what an entry was taken to be."""
    name, cards = entry.side, " ".join(entry.cards)
    if name and label_of(name) not in (*ROLES, "the"):
        name = sides.names[sides.seat(name)]
    score = entry.call.text if entry.call else ""
    match entry.kind:
        case "note":
            return "A note, which is no part of the game."
        case "deal":
            return f"Deal {entry.value} begins." if entry.value else "A deal begins."
        case "a" | "b":
            return f"Side {entry.kind.upper()} is {entry.value}."
        case "keeps" | "discards" | "dealt":
            verb = {"keeps": "Kept by", "discards": "Discarded by", "dealt": "Dealt to"}
            return f"{verb[entry.kind]} {name}: {cards}."
        case "hand count":
            return f"The hand of {name} is counted as {score}."
        case "pegged":
            return f"Pegged by {name} in the play: {score}."
        case "crib count" | "heels":
            return f"{'Heels' if entry.kind == 'heels' else 'The crib'} is counted as {score}."
        case "play" | "more play":
            played = _play_as_read(entry, sides)
            return f"The play: {played}." if played else "The play begins."
        case "scores" | "scores after the play" | "result" | "winner":
            with suppress(InputError):  # It is refused in its deal, where the roles are known.
                board = read_board(entry, sides)
                if scores := board.scores:
                    return f"Scores: {sides.names[0]} {scores[0]}, {sides.names[1]} {scores[1]}."
                return f"The winner: {sides.names[board.winner or 0]}."
    return f"{entry.kind.capitalize()}: {name or cards or entry.value}."


def _play_as_read(entry: Entry, sides: Sides) -> str:
    try:
        words = read_play([entry], sides)
    except InputError:
        return entry.value  # It may make sense after the lines above it.
    return ", ".join(
        f"{each.word} ({each.call.text})" if each.call else each.word for each in words
    )
