"""Who played each card, when a person gives only the cards in order."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from crib_env.cards import pips_of
from crib_env.engine.play import next_seat
from crib_env.engine.rows import NONE
from crib_env.errors import InputError, listed
from crib_env.view import Play

_NO_GO_UP_TO = 21  # Any card fits such a count.


@dataclass(frozen=True)
class Reading:
    """One way that the play may have gone, up to a turn. A card may be a bare rank."""

    hand: tuple[str, ...]
    my_turn: bool
    history: tuple[Play, ...] = ()
    in_pile: int = 0  # How many of the last cards make the count.
    their_gos: tuple[int, ...] = ()  # The counts at which they said go.

    @property
    def count(self) -> int:
        return sum(pips_of(card) for _, card in self.history[len(self.history) - self.in_pile :])

    @property
    def playable(self) -> list[str]:
        return [card for card in self.hand if self.count + pips_of(card) <= 31]


def read_play(kept: tuple[str, ...], played: tuple[str, ...], dealer: bool) -> list[Reading]:
    """Return each reading that leaves the asker to play. The first puts their gos latest."""
    turns = [Reading(kept, my_turn=not dealer)]
    for place, card in enumerate(played, 1):
        laid = [after for turn in turns if (after := _lay(turn, card, kept, played))]
        if not laid:
            why = _why_not(turns, card)
            raise InputError(f"This position is impossible: for card {place} of the play, {why}.")
        turns = [turn for after in laid for turn in _next_turns(after)]
    if mine := [turn for turn in turns if turn.my_turn]:
        return mine
    if not turns or not turns[0].hand:
        raise InputError("There is nothing to advise: you have played all four of your cards.")
    raise InputError(
        f"This position is impossible to advise on: it is the opponent's turn, at a count of "
        f"{turns[0].count}. " + ("Give their card too." if played else "Pone leads.")
    )


def _lay(
    turn: Reading, card: str, kept: tuple[str, ...], played: tuple[str, ...]
) -> Reading | None:
    """Return the reading after the seat on turn plays `card`, or None if it cannot."""
    hand = list(turn.hand)
    if turn.count + pips_of(card) > 31:
        return None
    if turn.my_turn:
        if not (held := _held_as(card, turn.hand, played)):
            return None
        hand.remove(held)
        card = max(card, held, key=len)
    elif (len(card) == 2 and card in kept) or _go_denied_by(turn, card):
        return None
    history = (*turn.history, Play(turn.my_turn, card))
    return replace(turn, hand=tuple(hand), history=history, in_pile=turn.in_pile + 1)


def _held_as(card: str, hand: tuple[str, ...], played: tuple[str, ...]) -> str | None:
    """Return the card of the hand that `card` names, when either may lack its suit."""
    if card in hand:
        return card
    if len(card) == 2:
        return card[0] if card[0] in hand else None
    return next((held for held in hand if held[0] == card and held not in played), None)


def _go_denied_by(turn: Reading, card: str) -> int | None:
    return next((count for count in turn.their_gos if count + pips_of(card) <= 31), None)


def _next_turns(after: Reading) -> Iterator[Reading]:
    """Yield whose turn it may be after a card: first if the opponent can play, and then if not."""
    they_hold = sum(not mine for mine, _ in after.history) < 4
    last, gos = int(after.my_turn), after.their_gos  # Seat 1 is the asker.
    for in_pile in (after.in_pile, 0):
        turn = replace(after, in_pile=in_pile)
        while True:
            can_play = they_hold and turn.count < min(gos, default=31), bool(turn.playable)
            if (seat := next_seat(last, can_play[1 - last], can_play[last])) == NONE:
                break
            yield replace(turn, my_turn=seat == 1, their_gos=gos)
            if seat == 1 or turn.count <= _NO_GO_UP_TO:
                return
            gos = (*gos, turn.count)


def _why_not(turns: list[Reading], card: str) -> str:
    # Where the card does not fit, the opponent may have said go.
    turn = next((turn for turn in turns if turn.my_turn or turn.count + pips_of(card) <= 31), None)
    if turn is None:
        return "there were no cards left"
    whose = "your" if turn.my_turn else "the opponent's"
    moment = f"it was {whose} turn, at a count of {turn.count}"
    if turn.my_turn:
        return f"{moment}, and you could play {listed(dict.fromkeys(turn.playable))}, not {card}"
    if count := _go_denied_by(turn, card):
        return f"{moment}, but they said go at {count}, so they held no {card}"
    return f"{moment}, but {card} is your card"
