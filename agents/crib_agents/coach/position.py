"""A position as a person types it, made into a view."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from crib_agents.coach.order_of_play import Reading, read_play
from crib_env.cards import SUITS, Cards, card_set, cards_in, listed_cards, parse_cards
from crib_env.checks import check_on_move
from crib_env.errors import InputError, listed
from crib_env.game import Game
from crib_env.rules import FULL_BOARD, Rules
from crib_env.view import Play, View

_SCORE = r"\s*(\*?)(\d{1,9})(\*?)"
_SCORES = re.compile(rf"{_SCORE}\s*(?:[-\u2010-\u2015\u2212:,/ ]|to){_SCORE}\s*", re.IGNORECASE)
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
    suits = _Suits(typed)
    view = _before_play(suits.give(typed), dealer, scores, rules)
    check_on_move(view)
    return view, tuple(suits.made_up)


def play_position(
    kept: Cards,
    discards: Cards,
    starter: str,
    played: Cards,
    dealer: bool,
    scores: tuple[int, int],
    rules: Rules,
) -> TypedPosition:
    """Read a play from both players' cards in order. Suits and `discards` may be left out."""
    four, thrown, turned, laid = (
        parse_cards(cards, need_suits=False) for cards in (kept, discards, starter, played)
    )
    if len(four) != 4:
        raise InputError(f"In the play, give the four cards you kept, not {listed_cards(four)}.")
    if len(turned) != 1:
        raise InputError(f"The starter is one card, not {listed_cards(turned)}.")
    if len(thrown) not in (0, 2):
        raise InputError(f"Give both of your discards or neither, not {listed_cards(thrown)}.")
    reading, *others = _in_one_deck(read_play(four, laid, dealer), (*thrown, *turned))
    known = [*reading.hand, *(card for _, card in reading.history), *thrown, *turned]
    assumed = []
    if any(len(card) == 1 for card in known):
        assumed.append("Where suits are left out, you are taken to have no flush and no nobs.")
    if not thrown:
        seen = Counter(card[0] for card in known)
        thrown = tuple(sorted(_USUAL_THROWS, key=seen.__getitem__)[:2])
        assumed.append(f"Your discards are taken to be {listed(thrown, 'and')}.")
    if reading.their_gos:
        counts = listed(map(str, reading.their_gos), "and")
        assumed.append(f"The opponent is taken to have said go at {counts}.")
    if any(_mine(other) != _mine(reading) for other in others):
        assumed.append(
            f"You are taken to hold {' '.join(reading.hand)} now. Suits would settle it."
        )
    suits = _Suits(known)
    view = _in_play(reading, thrown, turned[0], suits, _before_play((), dealer, scores, rules))
    Game.from_view(view)  # Refuses gos that no unseen cards could have made.
    return TypedPosition(view, tuple(suits.made_up), tuple(assumed))


def _mine(reading: Reading) -> list[bool]:
    return [mine for mine, _ in reading.history]


def _in_one_deck(readings: list[Reading], aside: tuple[str, ...]) -> list[Reading]:
    """Return the readings that need no card twice and no fifth of a rank."""
    possible, refusals = [], []
    for reading in readings:
        try:
            cards = (*reading.hand, *(card for _, card in reading.history), *aside)
            parse_cards(cards, need_suits=False)
            possible.append(reading)
        except InputError as refusal:
            refusals.append(refusal)
    if not possible:
        raise refusals[0]
    return possible


class _Suits:
    """Makes up the suits that were left out, so that they add no flush and no nobs."""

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


def _in_play(
    reading: Reading, thrown: tuple[str, ...], starter: str, suits: _Suits, view: View
) -> View:
    own = [*reading.hand, *(card for mine, card in reading.history if mine)]
    jacks = [card for card in (*own, *thrown) if card[0] == "J"]
    [starter] = suits.give([starter], (starter + jack[1:] for jack in jacks))
    kept, thrown = (suits.give(cards, [f"J{starter[1]}"]) for cards in (own, thrown))
    hand = cards_in(card_set(kept[: len(reading.hand)]))
    theirs = suits.give(card for mine, card in reading.history if not mine)
    by_side = {True: iter(kept[len(hand) :]), False: iter(theirs)}
    history = tuple(Play(mine, next(by_side[mine])) for mine, _ in reading.history)
    fitting = {card[0] for card in reading.playable}
    return replace(
        view,
        phase="peg",
        hand=hand,
        legal=tuple(card for card in hand if card[0] in fitting),
        kept=cards_in(card_set(kept)),
        discards=cards_in(card_set(thrown)),
        starter=starter,
        pile=tuple(card for _, card in history[len(history) - reading.in_pile :]),
        count=reading.count,
        history=history,
    )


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
