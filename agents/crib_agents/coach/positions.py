"""A position as a person types it, made into a view."""

from collections import Counter
from dataclasses import replace

from crib_env.cards import SUITS, Cards, card_set, cards_in, listed_cards, parse_cards, pips_of
from crib_env.checks import check_on_move
from crib_env.errors import InputError
from crib_env.game import Game
from crib_env.rules import Rules
from crib_env.view import Play, View


def discard_view(
    hand: Cards, dealer: bool, scores: tuple[int, int], rules: Rules
) -> tuple[View, tuple[str, ...]]:
    """The view, and those of its cards whose suits were left out and had to be made up."""
    typed = parse_cards(hand, need_suits=False)
    if len(typed) != 6:
        raise InputError(f"A discard is made from six cards, not {listed_cards(typed)}.")
    cards, bare = [card for card in typed if len(card) == 2], []
    for rank in (card for card in typed if len(card) == 1):
        taken = Counter(card[1] for card in cards)  # The rarest suit, so that no flush appears.
        bare.append(rank + min((s for s in SUITS if rank + s not in cards), key=taken.__getitem__))
        cards.append(bare[-1])
    view = _before_play(tuple(cards), dealer, scores, rules)
    check_on_move(view)
    return view, tuple(bare)


def play_view(
    kept: Cards,
    discards: Cards,
    starter: str,
    played: Cards,
    dealer: bool,
    scores: tuple[int, int],
    rules: Rules,
) -> View:
    """`played` is both players' cards so far, in order."""
    four, turned = parse_cards(kept), parse_cards(starter)
    if len(four) != 4:
        raise InputError(f"In the play, give the four cards you kept, not {listed_cards(four)}.")
    if len(turned) != 1:
        raise InputError(f"The starter is one card, not {listed_cards(turned)}.")
    history = tuple(Play(card in four, card) for card in parse_cards(played))
    view, pile = _before_play(four, dealer, scores, rules), list[str]()
    hand = tuple(card for card in view.hand if Play(True, card) not in history)
    for _, card in history:
        pile = [*pile, card] if _fits(pile, card) else [card]
    if not any(_fits(pile, card) for card in hand):
        pile = []  # To be on move with no card that fits is to lead the next count.
    if not hand or (not history and dealer) or (history and history[0].mine == dealer):
        raise InputError("It is not your turn: pone leads, and you need a card to play.")
    view = replace(
        view,
        phase="peg",
        hand=hand,
        legal=tuple(card for card in hand if _fits(pile, card)),
        kept=view.hand,
        discards=cards_in(card_set(parse_cards(discards))),
        starter=turned[0],
        pile=tuple(pile),
        count=sum(map(pips_of, pile)),
        history=history,
    )
    Game.from_view(view)  # Refuses a history that no hand could have played.
    return view


def _fits(pile: list[str], card: str) -> bool:
    return sum(map(pips_of, [*pile, card])) <= 31


def _before_play(
    cards: tuple[str, ...], dealer: bool, scores: tuple[int, int], rules: Rules
) -> View:
    hand = cards_in(card_set(cards))
    return View(
        phase="discard",
        hand=hand,
        legal=hand,
        dealer=dealer,
        my_score=scores[0],
        opp_score=scores[1],
        target=rules.target,
        stinkhole=rules.stinkhole,
        scoring=rules.scoring,
    )
