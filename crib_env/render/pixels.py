"""A view as an image. Suits are drawn as shapes, so no system font is needed."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from crib_env.engine.rows import Array
from crib_env.render.text import opponent_holds, status
from crib_env.view import View, in_pegging_game

WIDTH, HEIGHT = 640, 480

_FELT, _WOOD, _HOLE, _CHALK = "#1d5c3f", "#c99b5f", "#6b4a24", "#f4f1e8"
_YOU, _OPPONENT, _RED, _BLACK, _BACK = "#1447c9", "#c4161c", "#c4161c", "#16161a", "#30477d"
_CARD_WIDTH, _CARD_HEIGHT, _CARD_STEP = 48, 68, 54


def render_pixels(view: View) -> Array:
    """Return a picture of the view, uint8[480, 640, 3]."""
    image = Image.new("RGB", (WIDTH, HEIGHT), _FELT)
    pen = ImageDraw.Draw(image)
    if in_pegging_game(view):
        pen.text((20, 60), f"You {view.my_score}, opponent {view.opp_score}", _CHALK, _font(18))
    else:
        _board(pen, view)
        _row(pen, 518, 170, "Starter", [view.starter])
    _row(pen, 20, 170, "Opponent", [None] * opponent_holds(view))
    played = [card for _, card in view.history]
    earlier = len(played) - len(view.pile)
    _row(pen, 20, 270, "Played", played[:earlier])
    gap = 24 if earlier else 0
    _row(pen, 20 + _CARD_STEP * earlier + gap, 270, f"Count {view.count}", view.pile)
    _row(pen, 20, 370, "You", view.hand)
    _row(pen, 518, 370, "Your discards", view.discards)
    pen.text((20, 452), status(view), _CHALK, _font(16))
    return np.array(image)


@cache
def _font(size: int) -> Any:
    return ImageFont.load_default(size)


def _hole(number: int, track: int) -> tuple[float, float]:
    """Return a hole's pixel. There are two streets of 60, with hole 0 before and 121 after."""
    street = int(number > 60)
    along = number - 1 - 60 * street
    return 46 + 8.2 * along + 5 * (along // 5), 56 + 46 * street + 15 * track


def _board(pen: ImageDraw.ImageDraw, view: View) -> None:
    pen.rounded_rectangle((16, 12, WIDTH - 16, 138), 10, _WOOD)
    for line in view.rules.skunk_lines:
        if line > 1:
            x, y = _hole(line, 0)
            pen.line((x - 6, y - 7, x - 6, y + 22), _BLACK, 2)
    sides = (("You", view.my_score, _YOU), ("Opponent", view.opp_score, _OPPONENT))
    for track, (name, score, colour) in enumerate(sides):
        pen.text((32 + 110 * track, 20), f"{name} {score}", colour, _font(18))
        for number in range(1, view.target + 1):
            _dot(pen, *_hole(number, track), 2, _HOLE)
        _dot(pen, *_hole(score, track), 6, colour)
    pen.text((WIDTH - 32, 22), f"Game to {view.target}", _BLACK, _font(15), anchor="ra")


def _row(pen: ImageDraw.ImageDraw, x: int, y: int, label: str, cards: Sequence[str | None]) -> None:
    """Draw a labelled row of cards. None is face down."""
    if cards:
        pen.text((x, y - 20), label, _CHALK, _font(14))
    for place, card in enumerate(cards):
        left = x + _CARD_STEP * place
        box = (left, y, left + _CARD_WIDTH, y + _CARD_HEIGHT)
        pen.rounded_rectangle(box, 5, "white" if card else _BACK, _CHALK, 2)
        if card:
            colour = _RED if card[1] in "DH" else _BLACK
            pen.text((left + 6, y + 3), card[0].replace("T", "10"), colour, _font(20))
            _suit(pen, left + 28, y + 46, card[1], colour)


def _suit(pen: ImageDraw.ImageDraw, x: int, y: int, suit: str, colour: str) -> None:
    if suit == "D":
        pen.polygon([(x, y - 13), (x + 10, y), (x, y + 13), (x - 10, y)], colour)
        return
    lobes = y - 5 if suit == "H" else y + 2
    _dot(pen, x - 6, lobes, 6, colour)
    _dot(pen, x + 6, lobes, 6, colour)
    if suit == "H":
        pen.polygon([(x - 11, y - 2), (x + 11, y - 2), (x, y + 12)], colour)
        return
    if suit == "S":
        pen.polygon([(x - 11, y - 1), (x + 11, y - 1), (x, y - 14)], colour)
    else:
        _dot(pen, x, y - 8, 6, colour)
    pen.polygon([(x, y - 1), (x + 4, y + 14), (x - 4, y + 14)], colour)


def _dot(pen: ImageDraw.ImageDraw, x: float, y: float, radius: float, colour: str) -> None:
    x, y = round(x), round(y)
    pen.ellipse((x - radius, y - radius, x + radius, y + radius), colour)
