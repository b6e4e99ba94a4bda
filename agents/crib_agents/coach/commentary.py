"""A game's events as one seat sees them, with the reason for every point."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from crib_env.cards import pips_of
from crib_env.errors import listed
from crib_env.events import Event
from crib_env.game import Game
from crib_env.order_of_play import UNKNOWN
from crib_env.scoring import Item
from crib_env.written.card_lists import in_order
from crib_env.written.game import WrittenGame

Json = dict[str, Any]

_OF_A_KIND = {2: "a pair", 3: "three of a kind", 4: "four of a kind"}
_NAMES = {"fifteen": "fifteen", "thirty-one": "thirty-one", "nobs": "his nob"}


def item_name(item: Item) -> str:
    if item.kind == "pair":
        return _OF_A_KIND[len(item.cards)]
    return _NAMES.get(item.kind) or f"a {item.kind} of {len(item.cards)}"


def scored_for(items: tuple[Item, ...]) -> str:
    """Say what a card scores in the play, as in "fifteen for 2 and a pair for 2"."""
    return listed((f"{item_name(item)} for {item.points}" for item in items), "and")


def in_points(points: int) -> str:
    return f"{points} point{'' if points == 1 else 's'}"


def capitalised(text: str) -> str:
    """Raise the first letter alone, since `str.capitalize` would put cards in lower case."""
    return text[:1].upper() + text[1:]


class Commentary:
    """A game's `events`, told to `seat` as seat 0, with its own cards and what both have seen.

    An event's `reason` says what it scored and why, and `lit` is the cards that made the score.
    """

    def __init__(self, game: Game, seat: int) -> None:
        self._game, self._seat, self.events = game, seat, list[Json]()
        self._scores, self._teller = [0, 0], _Teller(seat)
        self.catch_up("")

    def catch_up(self, own_move: str) -> None:
        """Add the events of the last move. `own_move` is empty if it was the other seat's."""
        for event in self._game.events[len(self.events) :]:
            seat, target = event.seat, self._game.rules.target
            self._scores[seat] = min(self._scores[seat] + event.points, target)
            if event.kind == "deal":
                event = replace(event, cards=self._game.view(self._seat).hand)
            elif event.kind == "discard":
                event = replace(event, cards=tuple(own_move.split()))
            claim = int(own_move) if own_move.isdecimal() else None
            self.events.append(self._teller.tell(event, self._scores, claim))


def commentary_of(game: WrittenGame, seat: int) -> list[Json]:
    """Return all the events of a written game, as `Commentary` tells them to `seat`."""
    teller, deals, events = _Teller(seat), {deal.number: deal for deal in game.deals}, []
    for event, number, scores, claim in game.happenings:
        if event.kind == "deal":
            deal = deals[number]
            event = replace(event, cards=in_order((*deal.kept[seat], *deal.discards[seat])))
        elif event.kind == "discard" and event.seat == seat:
            event = replace(event, cards=deals[number].discards[seat])
        events.append(teller.tell(event, scores, claim))
    return events


class _Teller:
    """Follows the play, so as to explain each event."""

    def __init__(self, seat: int) -> None:
        self._seat, self._pile, self._played, self._starter = seat, list[str](), 0, ""

    def tell(self, event: Event, scores: Sequence[int], claim: int | None) -> Json:
        told: Json = vars(event) | {
            "seat": event.seat ^ self._seat,
            "items": [item._asdict() | {"name": item_name(item)} for item in event.items],
            "scores": [scores[self._seat], scores[1 - self._seat]],
        }
        if event.kind in ("hand", "crib") and event.seat == self._seat and claim is not None:
            told["claim"] = claim
        self._follow(event)
        told |= self._explain(event, told.get("claim"))
        if event.kind == "last" or self._count == 31:
            self._pile = []
        return told

    @property
    def _count(self) -> int:
        return sum(map(pips_of, self._pile))

    def _follow(self, event: Event) -> None:
        if event.kind == "starter":
            self._starter, self._played, self._pile = event.cards[0], 0, []
        elif event.kind == "play":
            self._pile += event.cards
            self._played += 1

    def _explain(self, event: Event, claim: int | None) -> Json:
        points, reason, lit = event.points, "", list[str]()
        if event.kind == "play":
            reason = capitalised(scored_for(event.items)) if points else ""
            lit = [card for card in self._pile if any(card in item.cards for item in event.items)]
            return {"reason": reason, "lit": lit, "count": self._count}
        if event.kind == "go":
            reason = f"Go: no card fits on {self._count}"
        elif event.kind in ("last", "heels") and not points:
            reason = capitalised(event.text)
        elif event.kind == "last":
            ended = "play" if self._played == 8 else "count"
            reason = f"{capitalised(event.text)}: 1 for ending the {ended}"
            lit = self._pile[-1:]
        elif event.kind == "heels":
            reason, lit = "Two for his heels: 2 for turning a jack", [self._starter]
        elif event.kind == "muggins":
            reason = f"Muggins: takes the {in_points(points)} missed"
        elif event.kind in ("hand", "crib"):
            reason = _count_of(event, claim)
        return {"reason": reason, "lit": lit}


def _count_of(event: Event, claim: int | None) -> str:
    if UNKNOWN in event.cards:
        return f"Not every card is known: it {event.text}"
    due = sum(item.points for item in event.items)
    if claim is not None and claim > due:
        return f"{in_points(due)}, so {claim} is too many"
    if event.points < due:
        return f"{in_points(due)}, but the claim was {event.points}"
    return in_points(due) if due else "No score"
