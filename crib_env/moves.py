"""Between cards and the engine's numbers for moves, with the reason when a move is illegal."""

import operator
from typing import Any, Protocol

import numpy as np

from crib_env.cards import (
    CARD_NUMBER,
    DECK,
    RANKS,
    Cards,
    listed_cards,
    parse_cards,
    pips_of,
    rank_of,
)
from crib_env.engine.rows import ACTIONS, DISCARD_SLOTS, PLAY_CARD, PLAY_RANK, Array
from crib_env.errors import IllegalMove, check_choice, listed

_DISCARD_ACTION = {(a, b): action for action, (a, b) in enumerate(DISCARD_SLOTS.tolist())}
_ACTION_OF_MOVE = np.array([*range(ACTIONS), *(PLAY_RANK + rank_of(card) for card in DECK)])
_WAITS_FOR = {
    "discard": "two cards must be discarded first",
    "peg": "the play has begun, and a card must be played",
    "show": "the show is waiting for a claim",
    "over": "the game is over",
}


class Position(Protocol):
    """The part of a view that decides which moves are legal."""

    @property
    def phase(self) -> str: ...
    @property
    def hand(self) -> tuple[str, ...]: ...
    @property
    def legal(self) -> tuple[str, ...]: ...
    @property
    def count(self) -> int: ...


def check_turn(view: Position) -> None:
    if view.phase not in ("discard", "peg"):
        raise IllegalMove(f"There is no move to make: {_WAITS_FOR[view.phase]}.")
    if not view.legal:
        raise IllegalMove("There is no move to make: it is not this seat's turn.")


def check_phase(phase: str, wanted: str, attempt: str) -> None:
    if phase != wanted:
        check_choice("A view's phase", phase, _WAITS_FOR)
        raise IllegalMove(f"Cannot {attempt}: {_WAITS_FOR[phase]}.")


def discard_move(view: Position, cards: Cards) -> int:
    """Return the engine's move for discarding these cards."""
    thrown = parse_cards(cards, need_suits=False)
    attempt = f"discard {' '.join(thrown)}"
    check_phase(view.phase, "discard", attempt)
    if len(thrown) != 2:
        raise IllegalMove(f"A discard is two cards, not {listed_cards(thrown)}.")
    hand = sorted(view.hand, key=CARD_NUMBER.__getitem__)
    slots = {hand.index(held) for card in thrown for held in _held(view, card, attempt)}
    if len(slots) != 2:
        cause = "give the suits" if len(slots) > 2 else "you hold only one"
        raise IllegalMove(f"Cannot {attempt}: {cause}. Your hand is {' '.join(hand)}.")
    return _DISCARD_ACTION[min(slots), max(slots)]


def play_move(view: Position, typed: Cards) -> int:
    """Return the engine's move for playing this card. A bare rank means the lowest suit held."""
    cards = parse_cards(typed, need_suits=False)
    attempt = f"play {' '.join(cards)}"
    check_phase(view.phase, "peg", attempt)
    if len(cards) != 1:
        raise IllegalMove(f"A play is one card, not {listed_cards(cards)}.")
    card = min(_held(view, cards[0], attempt))
    if card not in view.legal:
        raise IllegalMove(
            f"Cannot play {card}: the count is {view.count}, and {view.count + pips_of(card)} "
            f"is past 31. You can play {listed(view.legal)}."
        )
    return PLAY_CARD + CARD_NUMBER[card]


def _held(view: Position, card: str, attempt: str) -> list[str]:
    if held := [mine for mine in view.hand if mine.startswith(card)]:
        return held
    raise IllegalMove(f"Cannot {attempt}: {card} is not in your hand, {' '.join(view.hand)}.")


def action_number(action: Any) -> int:
    try:
        return min(max(operator.index(action), -(2**63)), 2**63 - 1)  # It must fit an int64.
    except TypeError:
        raise IllegalMove(f"An action is a whole number from 0 to 27, not {action!r}.") from None


def why_illegal(view: Position, action: int) -> str:
    """Return the reason that an action is refused."""
    if not 0 <= action < ACTIONS:
        return f"There is no action {action}: 0-14 discard, and 15-27 play a rank."
    try:
        if action < PLAY_RANK:
            check_phase(view.phase, "discard", "discard")
        play_move(view, RANKS[action - PLAY_RANK])
    except IllegalMove as refusal:
        return f"Action {action} is illegal. {refusal}"
    raise AssertionError(f"action {action} is legal")


def cards_moved(view: Position, move: int) -> tuple[str, ...]:
    """Return the two cards that a legal move discards, or the one that it plays."""
    hand = sorted(view.hand, key=CARD_NUMBER.__getitem__)
    if move < PLAY_RANK:
        return tuple(hand[slot] for slot in DISCARD_SLOTS[move])
    if move < PLAY_CARD:
        return (next(card for card in hand if card[0] == RANKS[move - PLAY_RANK]),)
    return (DECK[move - PLAY_CARD],)


def as_actions(moves: Array) -> Array:
    """Return moves as actions, int64[n], which name a played card by its rank alone."""
    return _ACTION_OF_MOVE.take(moves)
