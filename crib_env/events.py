"""The engine's log, told in players' words. Events are public: none holds a hidden card."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from crib_env.cards import DECK, cards_in
from crib_env.engine import rows
from crib_env.engine.chance import cut_for_deal
from crib_env.engine.rows import GameRow
from crib_env.rules import Rules
from crib_env.scoring import Item, call_play, play_items, score_hand


@dataclass(frozen=True)
class Event:
    """Something that both players saw. `points` are in full, even if they pass the target.

    `kind` is cut, deal, discard, starter, heels, play, go, last, hand, crib, muggins or win.
    """

    kind: str
    seat: int
    text: str
    cards: tuple[str, ...] = ()
    points: int = 0
    items: tuple[Item, ...] = ()

    def __str__(self) -> str:
        cards = f" {' '.join(self.cards)}" if self.cards else ""
        return f"seat {self.seat}{cards}: {self.text}"


def opening_events(game: GameRow, cut: bool) -> Iterator[Event]:
    for attempt in count() if cut else ():
        cards = [DECK[card] for card in cut_for_deal(np.uint64(game["deal_key"]), attempt)]
        yield from (Event("cut", seat, "cuts for deal", (cards[seat],)) for seat in (0, 1))
        if cards[0][0] != cards[1][0]:
            break
    yield Event("deal", int(game["dealer"]), "deals")


def move_events(before: GameRow, after: GameRow) -> Iterator[Event]:
    """Yield the events of one move. Cards come from `before`, as `after` may be a new deal."""
    seat = int(before["turn"])
    if before["phase"] == rows.DISCARD:
        yield Event("discard", seat, "discards")
        if after["starter"] != rows.NONE:
            yield Event("starter", seat, "turns the starter", (DECK[after["starter"]],))
    for entry in range(after["log_size"]):
        kind, seat, points = (int(after[f"log_{key}"][entry]) for key in ("kind", "seat", "points"))
        yield _logged(before, after, kind, seat, points)
    if after["winner"] != rows.NONE:
        winner = int(after["winner"])
        yield win_event(winner, int(after["scores"][winner]), int(after["scores"][1 - winner]))
    elif after["deal"] != before["deal"]:
        yield Event("deal", int(after["dealer"]), "deals")


def _logged(before: GameRow, after: GameRow, kind: int, seat: int, points: int) -> Event:
    if kind == rows.PLAYED:
        still_held = after["hand"][seat] if after["deal"] == before["deal"] else 0
        laid = cards_in(int(before["hand"][seat] ^ still_held))
        played = [DECK[card] for card in before["played"][: before["plays"]]]
        pile = (*played[len(played) - (int(before["pile"]).bit_length() + 3) // 4 :], *laid)
        return Event("play", seat, call_play(pile), laid, points, play_items(pile))
    if kind == rows.SAID_GO:
        return Event("go", seat, "go")
    if kind == rows.HEELS:
        return Event("heels", seat, bonus_text("two", "his heels", points), points=points)
    if kind == rows.LAST_CARD:
        reason = "last" if before["plays"] == 7 else "the go"
        return Event("last", seat, bonus_text("one", reason, points), points=points)
    if kind == rows.MUGGINS:
        return Event("muggins", seat, f"muggins for {points}", points=points)
    cards = cards_shown(before, kind)
    score = score_hand(cards, DECK[before["starter"]], crib=kind == rows.CRIB)
    text = str(score) if points == score.total else f"claims {points}, but the count is: {score}"
    return Event("crib" if kind == rows.CRIB else "hand", seat, text, cards, points, score.items)


def win_event(winner: int, won: int, lost: int) -> Event:
    skunk = ("", ", a skunk", ", a double skunk")[Rules(won).skunks(lost)]
    return Event("win", winner, f"wins {won} to {lost}{skunk}")


def bonus_text(number: str, reason: str, points: int) -> str:
    return f"{number} for {reason}" if points else f"nothing for {reason} in the stinkhole"


def cards_shown(game: GameRow, showing: int) -> tuple[str, ...]:
    """Return the four cards of one count of the show."""
    if showing == rows.CRIB:
        return cards_in(int(game["discards"][0] | game["discards"][1]))
    return cards_in(int(game["kept"][game["dealer"] ^ (showing == rows.PONE_HAND)]))
