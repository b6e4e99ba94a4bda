"""The coach's hint: every legal move with its values, from the asker's own view."""

from dataclasses import asdict
from typing import Any

from crib_agents.coach.kept import real_crib, what_is_kept
from crib_agents.players.shipped import coach
from crib_env.cards import RANKS
from crib_env.game import Game
from crib_env.record import apply_move
from crib_env.view import View

_LIKELIEST = 5


def hint(view: View, bare: tuple[str, ...] = ()) -> list[dict[str, Any]]:
    """Best first. The cards in `bare` have made-up suits, and are told by their ranks alone."""

    def told(cards: tuple[str, ...]) -> list[str]:
        return [card[0] if card in bare else card for card in cards]

    rows, throws = [], coach().habits.throws[int(not view.dealer)]
    for option in coach().advise(view):
        row: dict[str, Any] = {"play": option.cards[0]}
        if view.phase == "discard":
            kept = what_is_kept(view.hand, option.cards, bare)
            row = asdict(kept) | {"keep": told(kept.keep), "discard": told(option.cards)}
            row["crib_real"] = real_crib(view.hand, option.cards, throws, not bare)
        figures = asdict(option).items()
        rows.append(row | {key: x for key, x in figures if key != "cards" and x is not None})
    return rows


def opponent_reading(view: View) -> dict[str, Any]:
    """In the play: the chance that the opponent holds each rank, and its likeliest hands."""
    hands = coach().opponent_hands(view)
    return {
        "ranks": {
            rank: sum(hand.probability for hand in hands if rank in hand.ranks) for rank in RANKS
        },
        "hands": [asdict(hand) for hand in hands[:_LIKELIEST] if hand.ranks],
    }


def reading_lines(reading: dict[str, Any]) -> list[str]:
    """An opponent's reading as text."""
    if not reading["hands"]:
        return ["The opponent has no cards left."]
    ranks = sorted(reading["ranks"].items(), key=lambda pair: -pair[1])[:_LIKELIEST]
    held = ", ".join(f"{rank} ({chance:.0%})" for rank, chance in ranks if chance)
    lines = [f"The opponent most likely holds: {held}."]
    if len(reading["hands"][0]["ranks"]) > 1:
        hands = (
            f"{' '.join(each['ranks'])} ({each['probability']:.1%})" for each in reading["hands"]
        )
        lines.append(f"Its likeliest hands: {', '.join(hands)}.")
    return lines


def warm_up() -> None:
    """Load the compiled code that a game needs, so that no move waits for it."""
    game = Game(seed=0, scores=(105, 108))
    while game.phase != "over":
        best = hint(view := game.view(game.turn))[0]
        apply_move(
            game, " ".join(best["discard"]) if view.phase == "discard" else coach().play(view)
        )


def hint_table(rows: list[dict[str, Any]]) -> tuple[list[str], list[list[str]]]:
    """A hint as headers and rows of text."""
    discarding = "discard" in rows[0]
    headers = ["keep", "discard", "hand", "least", "most", "crib"] if discarding else ["play"]
    columns = [("net points", "points", "+.2f"), ("win", "win_chance", ".1%")]
    columns += [("match points", "match_points", "+.3f")] * ("match_points" in rows[0])
    columns += [("played", "frequency", ".0%")] * (not discarding)
    return [*headers, *(header for header, _, _ in columns)], [
        [*_move(row), *(format(row[key], style) for _, key, style in columns)] for row in rows
    ]


def _move(row: dict[str, Any]) -> list[str]:
    if "play" in row:
        return [row["play"]]
    return [
        " ".join(row["keep"]),
        " ".join(row["discard"]),
        f"{row['hand_mean']:.2f}",
        str(row["hand_min"]),
        str(row["hand_max"]),
        f"{row['crib_real']:.2f}",
    ]
