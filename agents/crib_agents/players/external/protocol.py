"""The bot protocol: one JSON request a line, one reply a line, in order."""

import json
from collections.abc import Iterator
from dataclasses import replace
from io import BufferedIOBase
from typing import Annotated, Any, Literal, TextIO
from zlib import crc32

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError

from crib_agents.players.base import Player
from crib_env.cards import CARD_NUMBER, card_set, cards_in, parse_cards, pips_of
from crib_env.checks import check_on_move
from crib_env.errors import InputError
from crib_env.moves import cards_moved
from crib_env.rules import FULL_BOARD
from crib_env.view import Play, View, pack_views

MAX_LINE = 1 << 16


def _one_card(text: str) -> str:
    cards = (text,) if text in CARD_NUMBER else parse_cards(text)
    if len(cards) != 1:
        raise InputError(f'"{text}" is not one card.')
    return cards[0]


Card = Annotated[str, AfterValidator(_one_card)]


class _Played(BaseModel):
    mine: bool
    card: Card


class _Request(BaseModel):
    model_config = ConfigDict(strict=True)

    phase: Literal["discard", "peg"]
    hand: tuple[Card, ...]
    legal: tuple[Card, ...] | None = None
    kept: tuple[Card, ...] = ()
    discards: tuple[Card, ...] = ()
    starter: Card | None = None
    pile: tuple[Card, ...] = ()
    count: int = 0
    history: tuple[_Played, ...] = ()
    dealer: bool
    my_score: int
    opp_score: int
    target: int = FULL_BOARD
    stinkhole: bool = False
    scoring: str | None = None
    seed: int | None = None
    episode_id: int = 0


def read_request(line: bytes) -> View:
    """Read the view in a request. A `seed` that is left out is a hash of the line."""
    if len(line) > MAX_LINE:
        raise InputError(f"A line may be at most {MAX_LINE:,} bytes.")
    try:
        request = _Request.model_validate_json(line.removeprefix(b"\xef\xbb\xbf"))
    except ValidationError as errors:
        error = errors.errors()[0]
        where = "".join(f"{part}: " for part in error["loc"][:1])
        raise InputError(where + error["msg"].removeprefix("Value error, ")) from None
    fits = tuple(card for card in request.hand if request.count + pips_of(card) <= 31)
    fields: dict[str, Any] = vars(request) | {
        "legal": fits if request.legal is None else request.legal,
        "history": tuple(Play(play.mine, play.card) for play in request.history),
        "seed": crc32(line) if request.seed is None else request.seed,
    }
    view = View(**fields)
    check_on_move(view)
    return replace(view, hand=cards_in(card_set(view.hand)))


def serve(player: Player, requests: BufferedIOBase, replies: TextIO) -> None:
    """Answer until the input ends. Requests that arrive together are played as one batch."""
    number = 0
    for lines in arriving_lines(requests):
        views = []
        try:
            for line in lines:
                number += 1
                if line.strip():
                    views.append(read_request(line))
                if (
                    not player.threadsafe and player.slow
                ):  # A user's object, which may be on a clock.
                    alone, views = views, []
                    _reply(player, alone, replies)
        except InputError as error:
            raise InputError(f"Request on line {number}: {error}") from None
        finally:
            _reply(player, views, replies)


def _reply(player: Player, views: list[View], replies: TextIO) -> None:
    for view, move in zip(views, player.moves(pack_views(views)) if views else (), strict=True):
        cards = cards_moved(view, move)
        reply = {"discard": cards} if view.phase == "discard" else {"play": cards[0]}
        replies.write(json.dumps(reply) + "\n")
    replies.flush()


def arriving_lines(stream: BufferedIOBase) -> Iterator[list[bytes]]:
    """Yield the whole lines that each read brings. One past `MAX_LINE` comes unfinished."""
    rest = b""
    while chunk := stream.read1(1 << 20):
        *lines, rest = (rest + chunk).split(b"\n")
        if len(rest) > MAX_LINE:
            lines, rest = [*lines, rest], b""
        yield lines
    if rest:
        yield [rest]
