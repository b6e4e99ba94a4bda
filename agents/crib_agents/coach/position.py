"""A position as a person types it, made into a view."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from crib_agents.coach.suits import with_suits
from crib_env.cards import Cards, listed_cards, parse_cards
from crib_env.checks import check_on_move
from crib_env.errors import InputError, listed
from crib_env.game import Game
from crib_env.order_of_play import (
    GO,
    UNKNOWN,
    ImpossiblePlay,
    Order,
    Said,
    Side,
    in_one_deck,
    possible_orders,
)
from crib_env.rules import FULL_BOARD, Rules
from crib_env.view import Play, View

_SCORE = r"\s*(\*?)(\d{1,9})(\*?)"
_SCORES = re.compile(rf"{_SCORE}\s*(?:[-\u2010-\u2015\u2212:,/ ]|to){_SCORE}\s*", re.IGNORECASE)
_ASKER, _OPPONENT = 0, 1
_USUAL_THROWS = "K8Q7T9J6"  # Low cards matter most in the play, so none is ruled out.


class TypedPosition(NamedTuple):
    view: View
    bare: tuple[str, ...]  # The cards whose suits were left out, and had to be made up.
    assumed: tuple[str, ...] = ()  # In the play: a sentence for each thing that was not given.


def read_position(
    hand: Cards,
    *,
    dealer: bool | None = None,
    scores: str = "0-0",
    starter: str | None = None,
    discards: Cards = "",
    played: Cards = "",
    rules: Rules = Rules(),
) -> TypedPosition:
    """Read a discard; or with a `starter`, a play. A star in `scores` may stand for `dealer`."""
    points, starred = parse_scores(scores)
    if dealer is None and starred is None:
        raise InputError(
            "Say whose crib it is, with one of --dealer and --pone, or with a star on the "
            'dealer\'s score, like --scores "95*-110".'
        )
    if None not in (dealer, starred) and dealer != starred:
        raise InputError(
            f'The star in "{scores}" makes {"you" if starred else "the opponent"} the dealer, '
            f"but you gave {'--dealer' if dealer else '--pone'}."
        )
    seat = bool(dealer or starred), points, rules
    if starter:
        return play_position(hand, discards, starter, played, *seat)
    if discards or played:
        raise InputError("Advice on the play needs the starter (--starter).")
    return TypedPosition(*discard_view(hand, *seat))


def advise_words(view: View) -> list[str]:
    """Return the arguments that give `crib advise` the position of a seat that is to move."""
    words = [" ".join(view.kept or view.hand), "--dealer" if view.dealer else "--pone"]
    words += ["--scores", f"{view.my_score}-{view.opp_score}"]
    if view.starter:
        words += ["--starter", view.starter, "--discards", " ".join(view.discards)]
    if view.history:
        words += ["--played", " ".join(card for _, card in view.history)]
    if view.target != FULL_BOARD:
        words += ["--target", str(view.target)]
    return [*words, "--stinkhole"] if view.stinkhole else words


def parse_scores(text: str) -> tuple[tuple[int, int], bool | None]:
    """Return one's own score and theirs; and if either has the star, whether one deals."""
    if not (found := _SCORES.fullmatch(unicodedata.normalize("NFKC", text))):
        raise InputError(f'Write the scores as yours, then theirs, like 98-104, not "{text}".')
    mine, theirs = bool(found[1] or found[3]), bool(found[4] or found[6])
    if mine and theirs:
        raise InputError(f'A star marks the dealer, so only one score in "{text}" may have one.')
    return (int(found[2]), int(found[5])), mine if mine or theirs else None


def discard_view(
    hand: Cards, dealer: bool, scores: tuple[int, int], rules: Rules
) -> tuple[View, tuple[str, ...]]:
    """Return the view of six cards, and those of them whose suits had to be made up."""
    typed = parse_cards(hand, need_suits=False)
    if len(typed) != 6:
        raise InputError(f"A discard is made from six cards, not {listed_cards(typed)}.")
    view, bare = with_suits(_before_play(typed, dealer, scores, rules))
    check_on_move(view)
    return view, bare


def play_position(
    kept: Cards,
    discards: Cards,
    starter: str,
    played: Cards,
    dealer: bool,
    scores: tuple[int, int],
    rules: Rules,
) -> TypedPosition:
    """Read a play from both players' cards in order. Suits, gos and `discards` may be left out."""
    four, thrown, turned = (
        parse_cards(cards, need_suits=False) for cards in (kept, discards, starter)
    )
    if len(four) != 4:
        raise InputError(f"In the play, give the four cards you kept, not {listed_cards(four)}.")
    if len(turned) != 1:
        raise InputError(f"The starter is one card, not {listed_cards(turned)}.")
    if len(thrown) not in (0, 2):
        raise InputError(f"Give both of your discards or neither, not {listed_cards(thrown)}.")
    play = _cards_and_gos(played)
    order, *others = in_one_deck(read_play(four, play, dealer), (*thrown, *turned))
    hand = order.hands[_ASKER]
    known = [*hand, *(card for _, card in order.history), *thrown, *turned]
    assumed = []
    if any(len(card) == 1 for card in known):
        assumed.append("Where suits are left out, you are taken to have no flush and no nobs.")
    if not thrown:
        seen = Counter(card[0] for card in known)
        thrown = tuple(sorted(_USUAL_THROWS, key=seen.__getitem__)[:2])
        assumed.append(f"Your discards are taken to be {listed(thrown, 'and')}.")
    if len(gos := order.gos_of(_OPPONENT)) > play.count(GO):
        assumed.append(f"The opponent is taken to have said go at {listed(gos, 'and')}.")
    if any(other.seats != order.seats for other in others) and GO not in play:
        assumed.append(f"You are taken to hold {' '.join(hand)} now. Suits would settle it.")
    history = tuple(Play(seat == _ASKER, card) for seat, card in order.history)
    typed = replace(
        _before_play(hand, dealer, scores, rules),
        phase="peg",
        legal=tuple(order.playable(_ASKER)),
        kept=order.kept(_ASKER),
        discards=thrown,
        starter=turned[0],
        pile=tuple(card for _, card in history[len(history) - order.in_pile :]),
        count=order.count,
        history=history,
    )
    view, bare = with_suits(typed)
    Game.from_view(view)  # Refuses gos that no unseen cards could have made.
    return TypedPosition(view, bare, tuple(assumed))


def _cards_and_gos(played: Cards) -> list[str]:
    text = played if isinstance(played, str) else " ".join(played)
    first, *others = re.split(r"(?i)[(\[]?\bgo\b[)\]]?", text)
    play = list(parse_cards(first, need_suits=False))
    for cards in others:
        play += [GO, *parse_cards(cards, need_suits=False)]
    return play


def read_play(kept: tuple[str, ...], play: Sequence[str], dealer: bool) -> list[Order]:
    """Return each order of play that leaves the asker to move. The first puts the gos latest."""
    sides = Side(kept, "you", "your"), Side((UNKNOWN,) * 4, "they", "the opponent's")
    try:
        orders = possible_orders(sides, _OPPONENT if dealer else _ASKER, list(map(Said, play)))
    except ImpossiblePlay as cause:
        raise InputError(f"This position is impossible: {cause}") from None
    if mine := [order for order in orders if order.turn == _ASKER]:
        return mine
    if not orders[0].hands[_ASKER]:
        raise InputError("There is nothing to advise: you have played all four of your cards.")
    raise InputError(
        f"This position is impossible to advise on: it is the opponent's turn, at a count of "
        f"{orders[0].count}. " + ("Give their card too." if play else "Pone leads.")
    )


def _before_play(
    hand: tuple[str, ...], dealer: bool, scores: tuple[int, int], rules: Rules
) -> View:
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
