"""Suits for cards that were given without them, since the coach needs whole cards."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from crib_env.cards import SUITS, card_set, cards_in
from crib_env.view import Play, View
from crib_env.written.scores import with_each_suit


def with_suits(view: View, suit_points: int = 0) -> tuple[View, tuple[str, ...]]:
    """Return the view with a suit for each bare rank, and the cards whose suits were made up.

    They make no flush and no nobs, unless the kept cards are known to have `suit_points`.
    """
    played = [card for _, card in view.history]
    suits = _Suits([*view.hand, *view.discards, *played, view.starter or ""])
    if view.phase == "discard":
        hand = cards_in(card_set(suits.give(view.hand)))
        return replace(view, hand=hand, legal=hand), tuple(suits.made_up)
    own = (*view.hand, *(card for mine, card in view.history if mine))
    starter = str(view.starter)
    if suit_points:
        *four, starter = suits.give_points(own, starter, suit_points)
        own = tuple(four)
    jacks = [card for card in (*own, *view.discards) if card[0] == "J"]
    [starter] = suits.give([starter], (starter + jack[1:] for jack in jacks))
    kept, thrown = (suits.give(cards, [f"J{starter[1]}"]) for cards in (own, view.discards))
    hand = cards_in(card_set(kept[: len(view.hand)]))
    theirs = suits.give(card for mine, card in view.history if not mine)
    by_side = {True: iter(kept[len(hand) :]), False: iter(theirs)}
    history = tuple(Play(mine, next(by_side[mine])) for mine, _ in view.history)
    fitting = {card[0] for card in view.legal}
    suited = replace(
        view,
        hand=hand,
        legal=tuple(card for card in hand if card[0] in fitting),
        kept=cards_in(card_set(kept)),
        discards=cards_in(card_set(thrown)),
        starter=starter,
        pile=tuple(card for _, card in history[len(history) - len(view.pile) :]),
        history=history,
    )
    return suited, tuple(suits.made_up)


class _Suits:
    """Makes up suits, and never the same card twice."""

    def __init__(self, typed: Iterable[str]) -> None:
        self._typed, self.made_up = set(typed), list[str]()

    def give(self, cards: Iterable[str], avoid: Iterable[str] = ()) -> tuple[str, ...]:
        """Give each bare rank the suit that is rarest among the cards, sparing those in `avoid`."""
        given, unwanted = list(cards), set(avoid)
        for place, rank in enumerate(given):
            if len(rank) == 1:
                taken = Counter(card[1:] for card in given)
                free = [rank + s for s in SUITS if rank + s not in {*self._typed, *self.made_up}]
                given[place] = min(free, key=lambda card: (card in unwanted, taken[card[1]]))
                self.made_up.append(given[place])
        return tuple(given)

    def give_points(self, kept: tuple[str, ...], starter: str, points: int) -> tuple[str, ...]:
        """Give a hand and the starter suits that make so many points, if any do."""
        typed = (*kept, starter)
        for five, made in with_each_suit(kept, starter):
            new = [card for card in five if card not in typed]
            if made == points and self._typed.isdisjoint(new):
                self.made_up += new
                return five
        return typed
