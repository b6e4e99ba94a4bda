"""A position outside a game, such as a puzzle: what the page lays out, and how an answer does."""

from typing import NamedTuple

from crib_agents.coach.analysis import verdict
from crib_agents.coach.commentary import Json, item_name
from crib_agents.coach.grades import ERRORS
from crib_agents.coach.to_json import position_json, verdict_json
from crib_env.cards import pips_of
from crib_env.errors import IllegalMove
from crib_env.scoring import score_hand
from crib_env.view import View


class Position(NamedTuple):
    view: View
    bare: tuple[str, ...] = ()  # The cards whose suits were made up, and are not to be shown.
    showing: tuple[str, ...] = ()  # Under muggins, the cards that are to be counted.

    def for_page(self) -> Json:
        view, laid = self.view, position_json(self.view)
        for key in ("hand", "legal", "discards", "pile"):
            laid[key] = list(map(self._as_given, laid[key]))
        for play in laid["played"]:
            play["card"] = self._as_given(play["card"])
        return laid | {
            "starter": view.starter and self._as_given(view.starter),
            "showing": list(map(self._as_given, self.showing)),
            "counting": self._counting,
            "gos": _their_gos(view) if view.phase == "peg" else [],
        }

    def judge(self, move: str) -> Json:
        """Grade an answer. `right` says whether it solves a puzzle."""
        if not self.showing:
            found = verdict(self.view, move)
            return verdict_json(found) | {"right": found.made.grade not in ERRORS}
        if not (claim := move.strip()).isdecimal():
            raise IllegalMove(f'A claim is a number of points, like 8, not "{move}".')
        cards, starter = self.showing, str(self.view.starter)
        counted = score_hand(cards, starter, crib=self._counting == "crib")
        items = [item._asdict() | {"name": item_name(item)} for item in counted.items]
        is_right = int(claim) == counted.total
        return {"claim": int(claim), "points": counted.total, "items": items, "right": is_right}

    @property
    def _counting(self) -> str:
        return "hand" if self.showing in ((), self.view.kept) else "crib"

    def _as_given(self, card: str) -> str:
        return card[0] if card in self.bare else card


def _their_gos(view: View) -> list[Json]:
    """List each count at which the opponent said go, and whether that count is still `open`."""
    gos, count, held, has_said = list[Json](), 0, 4, False
    for place, (mine, card) in enumerate(view.history, 1):
        count, held = count + pips_of(card), held - (not mine)
        if place < len(view.history):
            mine_again, following = view.history[place]
            ends = count + pips_of(following) > 31
        else:
            mine_again, ends = True, not view.pile
        if mine and held and count < 31 and (mine_again or ends) and not has_said:
            gos.append({"count": count, "open": place > len(view.history) - len(view.pile)})
            has_said = True
        if ends:
            count, has_said = 0, False
    return gos
