"""Who played each card, when a person gives only the cards in order."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from crib_env.cards import parse_cards, pips_of
from crib_env.engine.play import next_seat
from crib_env.engine.rows import NONE
from crib_env.errors import InputError, listed

GO, UNKNOWN = "go", "?"
_NO_GO_UP_TO = 21  # Any card fits such a count.


class Side(NamedTuple):
    """A seat's four cards, and how a message speaks of it."""

    kept: tuple[str, ...]  # A card may be a bare rank, or UNKNOWN.
    who: str
    whose: str


class Said(NamedTuple):
    """A card or GO, with the seat that played it if that was given."""

    word: str
    seat: int | None = None


class Laid(NamedTuple):
    seat: int
    card: str


class ImpossiblePlay(InputError):
    def __init__(self, cause: str, place: int) -> None:
        super().__init__(cause)
        self.place = place  # Among the words of the play, from 0.


@dataclass(frozen=True)
class Order:
    """One way that the play may have gone, up to a turn."""

    hands: tuple[tuple[str, ...], ...]  # By seat, the cards still held.
    turn: int  # NONE after the last card.
    history: tuple[Laid, ...] = ()
    in_pile: int = 0  # How many of the last cards make the count.
    gos: tuple[
        tuple[int, int], ...
    ] = ()  # Each seat whose unknown cards did not fit, and the count.

    @property
    def count(self) -> int:
        return sum(pips_of(card) for _, card in self.history[len(self.history) - self.in_pile :])

    @property
    def seats(self) -> tuple[int, ...]:
        return tuple(seat for seat, _ in self.history)

    def playable(self, seat: int) -> list[str]:
        known = (card for card in self.hands[seat] if card != UNKNOWN)
        return [card for card in known if self.count + pips_of(card) <= 31]

    def gos_of(self, seat: int) -> list[int]:
        return [count for stuck, count in self.gos if stuck == seat]

    def may_play(self, seat: int) -> bool:
        unknown = UNKNOWN in self.hands[seat] and self.count < min(self.gos_of(seat), default=31)
        return unknown or bool(self.playable(seat))

    def kept(self, seat: int) -> tuple[str, ...]:
        return (*self.hands[seat], *(card for by, card in self.history if by == seat))


def possible_orders(sides: Sequence[Side], leader: int, play: Sequence[Said]) -> list[Order]:
    """Return each way that the rules allow the play to have gone. The first puts the gos latest."""
    orders = [Order(tuple(side.kept for side in sides), leader)]
    named = {said.word for said in play}
    for place, said in enumerate(play):
        cards = len(orders[0].history)
        if said.word == GO:
            is_second = place > 0 and play[place - 1].word == GO
            following = [order for order in orders if _allows_go(order, is_second)]
            if not following:
                raise ImpossiblePlay(_why_no_go(orders, sides), place)
        else:
            laid = [after for order in orders if (after := _lay(order, said, sides, named))]
            if not laid:
                cause = f"for card {cards + 1} of the play, {_why_not(orders, said, sides)}."
                raise ImpossiblePlay(cause, place)
            following = [order for after in laid for order in _next_turns(after)]
        orders = following
    return orders


def in_one_deck(orders: list[Order], aside: Sequence[str]) -> list[Order]:
    """Return the orders that need no card twice and no fifth of a rank, with the cards `aside`."""
    possible, refusals = [], []
    for order in orders:
        cards = (*order.kept(0), *order.kept(1), *aside)
        try:
            parse_cards([card for card in cards if card != UNKNOWN], need_suits=False)
            possible.append(order)
        except InputError as refusal:
            refusals.append(refusal)
    if not possible:
        raise refusals[0]
    return possible


def _allows_go(order: Order, is_second: bool) -> bool:
    """One go says that the other seat cannot follow the last card, and two that neither can."""
    if not order.history:
        return False
    return not order.in_pile or (not is_second and order.turn == order.history[-1].seat)


def _lay(order: Order, said: Said, sides: Sequence[Side], named: set[str]) -> Order | None:
    """Return the order after the seat on turn plays the card, or None if it cannot."""
    seat, card = order.turn, said.word
    if seat == NONE or said.seat not in (None, seat) or order.count + pips_of(card) > 31:
        return None
    if len(card) == 2 and card in sides[1 - seat].kept:
        return None
    hands = [list(hand) for hand in order.hands]
    if held := _held_as(card, hands[seat], named):
        hands[seat].remove(held)
        card = max(card, held, key=len)
    elif UNKNOWN in hands[seat] and not _go_denied_by(order, card):
        hands[seat].remove(UNKNOWN)
    else:
        return None
    history = (*order.history, Laid(seat, card))
    return Order(tuple(map(tuple, hands)), seat, history, order.in_pile + 1, order.gos)


def _held_as(card: str, hand: list[str], named: set[str]) -> str | None:
    """Return the card of the hand that `card` names, when either may lack its suit."""
    if card in hand:
        return card
    if len(card) == 2:
        return card[0] if card[0] in hand else None
    return next((held for held in hand if held[0] == card and held not in named), None)


def _go_denied_by(order: Order, card: str) -> int | None:
    return next((count for count in order.gos_of(order.turn) if count + pips_of(card) <= 31), None)


def _next_turns(after: Order) -> Iterator[Order]:
    """Yield whose turn it may be after a card: first if an unknown card fits, and then if not."""
    last, order = after.turn, after
    for in_pile in (after.in_pile, 0):
        order = replace(order, in_pile=in_pile)
        while (seat := next_seat(last, order.may_play(1 - last), order.may_play(last))) != NONE:
            yield replace(order, turn=seat)
            if order.playable(seat) or order.count <= _NO_GO_UP_TO:
                return
            order = replace(order, gos=(*order.gos, (seat, order.count)))
    yield replace(order, turn=NONE)


def _moment(order: Order, sides: Sequence[Side]) -> str:
    return f"it was {sides[order.turn].whose} turn, at a count of {order.count}"


def _why_not(orders: list[Order], said: Said, sides: Sequence[Side]) -> str:
    card = said.word
    # Where the card does not fit, a seat with unknown cards may have said go.
    order = next(
        (
            order
            for order in orders
            if order.turn == NONE or order.playable(order.turn) or order.count + pips_of(card) <= 31
        ),
        orders[-1],
    )
    if order.turn == NONE:
        return "there were no cards left"
    moment, side, other = _moment(order, sides), sides[order.turn], sides[1 - order.turn]
    if said.seat not in (None, order.turn):
        return f"{moment}, not {other.whose}"
    if playable := order.playable(order.turn):
        return f"{moment}, and {side.who} could play {listed(dict.fromkeys(playable))}, not {card}"
    if count := _go_denied_by(order, card):
        return f"{moment}, but {side.who} said go at {count}, so {side.who} held no {card}"
    return f"{moment}, but {card} is {other.whose} card"


def _why_no_go(orders: list[Order], sides: Sequence[Side]) -> str:
    order = orders[-1]
    if not order.history:
        return "nobody says go before the first card."
    playable = listed(dict.fromkeys(order.playable(order.turn) or ["any card"]))
    return (
        f'"go" cannot follow card {len(order.history)} of the play: {_moment(order, sides)}, '
        f"and {sides[order.turn].who} could play {playable}."
    )
