"""A record as short text, which a player can read and edit."""

import json
import re
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike

from crib_env.errors import InputError
from crib_env.game import Game
from crib_env.record import Record
from crib_env.written.game import LineError, WrittenGame
from crib_env.written.reading import load_game, read_game
from crib_env.written.terms import VERSION

_SEATS = ("A", "B")


def write_record(record: Record) -> str:
    """Return the record as text."""
    header = {
        "cribbage record": VERSION,
        **{seat: _quoted(name) for seat, name in zip(_SEATS, record.names, strict=True)},
        "target": record.rules.target,
        "stinkhole": "yes" * record.rules.stinkhole,
        "scoring": record.rules.scoring,
        "first dealer": _SEATS[record.dealer],
        "cut for deal": "yes" * record.cut,
        "muggins": " ".join(_SEATS[seat] for seat in record.muggins),
        "scores": "{}-{}".format(*record.scores) if any(record.scores) else None,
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
    result = "It stops here" if game.winner is None else f"{_SEATS[game.winner]} wins"
    end = f"# {result}. A {game.scores[0]}, B {game.scores[1]}.\n"
    return "\n".join([*lines, end])


def _deals(record: Record, game: Game) -> list[dict[str, str]]:
    deals: list[dict[str, str]] = []
    hints: list[list[str]] = []
    for place, move in enumerate(record.replay(game)):
        seat, view = _SEATS[game.turn], game.view(game.turn)
        if game.phase == "discard" and not view.dealer:
            scores = f"A {game.scores[0]}, B {game.scores[1]}"
            deals.append({"deal": f"{len(deals) + 1}  # {scores}. {_SEATS[game.dealer]} deals."})
            hints.append([])
        if game.phase == "discard":
            deals[-1][f"{seat} keeps"] = " ".join(card for card in view.hand if card not in move)
            deals[-1][f"{seat} discards"] = move
        else:
            key = "play" if game.phase == "peg" else "claims"
            deals[-1]["starter"] = str(view.starter)
            deals[-1][key] = f"{deals[-1].get(key, '')} {move}".strip()
        if place in record.hinted and game.phase != "show":
            is_card = game.phase == "peg"
            hints[-1].append(f"card {len(view.history) + 1}" if is_card else f"{seat} discard")
    if starter := game.view(0).starter:
        deals[-1].setdefault("starter", starter)  # No card has been played on it.
    return [deal | {"hints": ", ".join(each)} for deal, each in zip(deals, hints, strict=True)]


def _quoted(name: str) -> str:
    plain = name == name.strip() and name.isprintable() and not {"#", '"'} & set(name)
    return name if plain and name and not re.search("[,;] ", name) else json.dumps(name)


def as_written(record: Record) -> WrittenGame:
    """Return a record as `read_game` gives it, which is how games are reviewed and compared."""
    return read_game(write_record(record))


def load_record(path: str | PathLike[str]) -> Record:
    """Read the game in a file, as `read_record` reads text."""
    game = load_game(path)
    try:
        return record_of(game)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def read_record(text: str) -> Record:
    """Read a game to replay it, which needs every card with its suit. `read_game` reads any game.

    Anything impossible is refused by its line number.
    """
    return record_of(read_game(text))


def record_of(game: WrittenGame) -> Record:
    """Return a written game for the engine, or refuse it if that would take made-up cards."""
    stack = []
    for deal in game.deals:
        seats = 1 - deal.dealer, deal.dealer
        cards = [card for seat in seats for card in (*deal.kept[seat], *deal.discards[seat])]
        cards.append(deal.starter or "")
        is_cut_short = len(deal.play) < 8 and deal is not game.deals[-1]
        if is_cut_short or any(len(card) < 2 for card in cards):
            raise LineError(
                deal.line,
                "this deal cannot be replayed without all its cards and their suits. "
                "read_game and load_game read such a game.",
            )
        stack.append(" ".join(cards))
    # The engine keeps the scores by the rules, so it cannot follow pegs that were moved.
    moved = [
        each for each in game.happenings[game.turns[0].events :] if each.event.kind == "scores"
    ]
    if moved:
        raise InputError(
            f"The scores written after deal {moved[0].deal} do not follow from the cards, so the "
            "game cannot be replayed. read_game and load_game read such a game."
        )
    return replace(game.terms, stack=tuple(stack), moves=game.moves, hinted=game.hinted)
