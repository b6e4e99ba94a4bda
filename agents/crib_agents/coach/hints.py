"""The coach's hint: every legal move with its values, from the asker's own view."""

from dataclasses import asdict
from typing import Any

from crib_agents.players.shipped import shipped_player
from crib_agents.players.value.advice import what_is_kept
from crib_env.game import Game
from crib_env.record import apply_move
from crib_env.view import View


def hint(view: View, bare: tuple[str, ...] = ()) -> list[dict[str, Any]]:
    """Best first. The cards in `bare` have made-up suits, and are told by their ranks alone."""

    def told(cards: tuple[str, ...]) -> list[str]:
        return [card[0] if card in bare else card for card in cards]

    rows = []
    for option in shipped_player("champion").advise(view):
        row: dict[str, Any] = {"play": option.cards[0]}
        if view.phase == "discard":
            kept = what_is_kept(view.hand, option.cards, bare)
            row = asdict(kept) | {"keep": told(kept.keep), "discard": told(option.cards)}
        rows.append(row | {"points": option.points, "win_chance": option.win_chance})
    return rows


def warm_up() -> None:
    """Load the compiled code that a game needs, so that no move waits for it."""
    game, coach = Game(seed=0, scores=(105, 108)), shipped_player("champion")
    while game.phase != "over":
        best = hint(view := game.view(game.turn))[0]
        apply_move(game, " ".join(best["discard"]) if view.phase == "discard" else coach.play(view))


def hint_table(rows: list[dict[str, Any]]) -> tuple[list[str], list[list[str]]]:
    """A hint as headers and rows of text."""
    discarding = "discard" in rows[0]
    headers = ["keep", "discard", "hand", "least", "most", "crib"] if discarding else ["play"]
    return [*headers, "net points", "win"], [
        [*_move(row), f"{row['points']:+.2f}", f"{row['win_chance']:.1%}"] for row in rows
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
        f"{row['crib_mean']:.2f}",
    ]
