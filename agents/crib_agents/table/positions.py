"""A position outside a game, such as a puzzle: what the page lays out, and how an answer does."""

from typing import NamedTuple

from crib_agents.coach.analysis import verdict
from crib_agents.coach.commentary import Json, item_name
from crib_agents.coach.grades import ERRORS
from crib_agents.coach.position import read_play
from crib_agents.coach.review import verdict_on
from crib_agents.coach.suits import with_suits
from crib_agents.coach.to_json import position_json, verdict_json
from crib_env.errors import IllegalMove
from crib_env.scoring import score_hand
from crib_env.view import View
from crib_env.written.game import Turn


class Position(NamedTuple):
    view: View
    bare: tuple[str, ...] = ()  # The cards whose suits were made up, and are not to be shown.
    turn: Turn | None = None  # If it is from a game.

    @classmethod
    def of(cls, turn: Turn) -> "Position":
        if turn.showing:  # A count needs no coach, and so no suits.
            return cls(turn.view, turn=turn)
        return cls(*with_suits(turn.view, turn.suit_points), turn)

    @property
    def showing(self) -> tuple[str, ...]:
        """Under muggins, the cards that are to be counted."""
        return self.turn.showing if self.turn else ()

    def for_page(self) -> Json:
        view, laid = self.view, position_json(self.view)
        for key in ("hand", "legal", "discards", "pile"):
            laid[key] = list(map(self._as_given, laid[key]))
        for play in laid["played"]:
            play["card"] = self._as_given(play["card"])
        return laid | {
            "starter": view.starter and self._as_given(view.starter),
            "showing": self.showing,
            "counting": self._counting,
            "gos": _their_gos(view) if view.phase == "peg" else [],
        }

    def judge(self, move: str) -> Json:
        """Grade an answer. `right` says whether it solves a puzzle."""
        if not (self.turn and self.showing):
            as_written = self.turn if self.bare else None
            found = verdict_on(as_written, move) if as_written else verdict(self.view, move)
            return verdict_json(found) | {"right": found.made.grade not in ERRORS}
        if not (claim := move.strip()).isdecimal():
            raise IllegalMove(f'A claim is a number of points, like 8, not "{move}".')
        cards, starter = self.showing, str(self.view.starter)
        counted = score_hand(cards, starter, crib=self._counting == "crib")
        items = [item._asdict() | {"name": item_name(item)} for item in counted.items]
        points = self.turn.due
        return {
            "claim": int(claim),
            "points": points,
            "items": items,
            "right": int(claim) == points,
        }

    @property
    def _counting(self) -> str:
        return "hand" if sorted(self.showing) in ([], sorted(self.view.kept)) else "crib"

    def _as_given(self, card: str) -> str:
        return card[0] if card in self.bare else card


def _their_gos(view: View) -> list[Json]:
    """List each count at which the opponent said go, and whether that count is still `open`."""
    order = read_play(view.kept, [card for _, card in view.history], view.dealer)[0]
    # If one plays twice running, the opponent could not, or has no card left.
    is_open = bool(view.pile) and view.history[-1].mine and bool(order.hands[1])
    counts = order.gos_of(1)
    return [
        {"count": count, "open": is_open and place == len(counts)}
        for place, count in enumerate(counts, 1)
    ]
