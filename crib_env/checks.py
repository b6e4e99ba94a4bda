"""Views and moves from outside are checked here, because compiled code trusts what it is given."""

import operator
from typing import Any

from crib_env.cards import (
    CARD_NUMBER,
    RANKS,
    Cards,
    listed_cards,
    parse_cards,
    pips_of,
)
from crib_env.engine.rows import ACTIONS, DISCARD_SLOTS, PLAY_CARD, PLAY_RANK
from crib_env.errors import IllegalMove, InputError, listed, whole_number
from crib_env.view import View

_DISCARD_ACTION = {(a, b): action for action, (a, b) in enumerate(DISCARD_SLOTS.tolist())}
_WAITS_FOR = {
    "discard": "two cards must be discarded first",
    "peg": "the play has begun, and a card must be played",
    "show": "the show is waiting for a claim",
    "over": "the game is over",
}


def check_phase(phase: str, wanted: str, attempt: str) -> None:
    if phase != wanted:
        raise IllegalMove(f"Cannot {attempt}: {_WAITS_FOR[phase]}.")


def discard_move(view: View, cards: Cards) -> int:
    """The engine's move for discarding these cards."""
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


def play_move(view: View, card: str) -> int:
    """The engine's move for playing this card. A bare rank means the lowest suit held."""
    cards = parse_cards(card, need_suits=False)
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


def _held(view: View, card: str, attempt: str) -> list[str]:
    if held := [mine for mine in view.hand if mine.startswith(card)]:
        return held
    raise IllegalMove(f"Cannot {attempt}: {card} is not in your hand, {' '.join(view.hand)}.")


def action_number(action: Any) -> int:
    try:
        return min(max(operator.index(action), -(2**63)), 2**63 - 1)  # It must fit an int64.
    except TypeError:
        raise IllegalMove(f"An action is a whole number from 0 to 27, not {action!r}.") from None


def why_illegal(view: View, action: int) -> str:
    """The reason that an action is refused."""
    if not 0 <= action < ACTIONS:
        return f"There is no action {action}: 0-14 discard, and 15-27 play a rank."
    try:
        if action < PLAY_RANK:
            check_phase(view.phase, "discard", "discard")
        play_move(view, RANKS[action - PLAY_RANK])
    except IllegalMove as refusal:
        return f"Action {action} is illegal. {refusal}"
    raise AssertionError(f"action {action} is legal")


def check_view(view: View) -> None:
    """Refuse a view that no game could show during a discard or the play."""
    if view.phase not in ("discard", "peg"):
        raise InputError(f'A move needs the phase "discard" or "peg", not "{view.phase}".')
    for score in (view.my_score, view.opp_score):
        whole_number("A score", score, 0, view.rules.target - 1)
    mine = [card for by_me, card in view.history if by_me]
    theirs = [card for by_me, card in view.history if not by_me]
    known = [*view.hand, *view.discards, *mine, *theirs, *filter(None, [view.starter])]
    _need(set(known) <= CARD_NUMBER.keys(), 'cards are written like "5H" and "TD"')
    _need(len(set(known)) == len(known), "no card can be in two places")
    if view.phase == "discard":
        _need(not (view.history or view.starter), "the starter and the play follow the discards")
    if view.phase == "discard" and not view.discards:
        _need(len(view.hand) == 6 and not view.kept, "a discard is made from six cards")
    else:
        _need(len(view.discards) == 2 and len(view.kept) == 4, "four are kept and two discarded")
        _need(sorted(view.kept) == sorted([*view.hand, *mine]), "kept is the hand and your plays")
    _need(view.phase == "discard" or view.starter is not None, "the play needs a starter")
    _check_turns(view, 4 - len(theirs))


def _check_turns(view: View, they_hold: int) -> None:
    played = tuple(card for _, card in view.history)
    _need(they_hold >= 0, "the opponent has four cards to play")
    _need(played[len(played) - len(view.pile) :] == tuple(view.pile), "the pile ends the history")
    _need(view.count == sum(map(pips_of, view.pile)) <= 31, "the count is the pile's, up to 31")
    if view.legal:
        fits = {card for card in view.hand if view.count + pips_of(card) <= 31}
        _need(set(view.legal) == fits, "legal is the cards that keep the count within 31")
        _need(view.phase == "peg" or len(view.hand) == 6, "a seat discards once")
    elif view.phase == "peg":
        _need(they_hold > 0 and view.count < 31, "someone must be able to play")
    else:
        _need(view.dealer != bool(view.discards), "pone discards first")


def _need(holds: bool, rule: str) -> None:
    if not holds:
        raise InputError(f"This position is impossible: {rule}.")
