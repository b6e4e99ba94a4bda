"""Whether two records are of the same game, and where they first differ."""

from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from crib_env.written.game import DealCards, WrittenGame

# Of a deal's 13 cards. Two unrelated deals put so many in the same hands under once in 10**8.
_ENOUGH_ALIKE = 9


class Difference(NamedTuple):
    deal: int | None  # None for the terms of the game.
    what: str  # Such as "A's discards" or "card 3 of the play".
    original: str  # Either is "nothing" where its record has no such part.
    copy: str

    def __str__(self) -> str:
        where = f"In deal {self.deal}, the" if self.deal else "The"
        return (
            f"{where} record has {self.copy} for {self.what}, where the game had {self.original}."
        )


def same_game(original: WrittenGame, copy: WrittenGame) -> bool:
    """Tell whether two records share a seed, a hash, a salt, or most cards of any deal.

    The same cards, played from the other seat, are another game.
    """
    ours, theirs = original.terms, copy.terms
    marks = (ours.seed, theirs.seed), (ours.seal, theirs.seal), (ours.salt, theirs.salt)
    is_marked = any(mark not in (None, "") and mark == other for mark, other in marks)
    if is_marked and (ours.dealer, ours.number) == (theirs.dealer, theirs.number):
        return True
    copied = [_placed(deal) for deal in copy.deals]
    return any(
        len(cards & other) >= _ENOUGH_ALIKE
        for cards in map(_placed, original.deals)
        for other in copied
    )


def _placed(deal: DealCards) -> set[tuple[int | None, str]]:
    """Return each card that has a suit, with the seat that it was dealt to."""
    cards: set[tuple[int | None, str]] = {(None, deal.starter or "")}
    cards |= {(seat, card) for seat in (0, 1) for card in (*deal.kept[seat], *deal.discards[seat])}
    return {(seat, card) for seat, card in cards if len(card) == 2}


def first_difference(original: WrittenGame, copy: WrittenGame) -> Difference | None:
    """Return the first change to the terms, the cards or the moves.

    Names, comments and hints may differ, and the seed, the salt and the hash may be left out.
    """
    for deal, what, ours, theirs in _parts(original, copy):
        if ours != theirs:
            return Difference(deal, what, _shown(ours), _shown(theirs))
    return None


def _parts(
    original: WrittenGame, copy: WrittenGame
) -> Iterator[tuple[int | None, str, object, object]]:
    ours, theirs = original.terms, copy.terms
    for name in ("target", "stinkhole", "scoring"):
        yield None, f"the {name}", getattr(ours.rules, name), getattr(theirs.rules, name)
    yield None, "the first dealer", "AB"[ours.dealer], "AB"[theirs.dealer]
    yield None, "the first scores", ours.scores, theirs.scores
    counters = [tuple("AB"[seat] for seat in each.muggins) for each in (ours, theirs)]
    yield None, "muggins", counters[0], counters[1]
    for one, other in zip(original.deals, copy.deals, strict=False):
        for seat, letter in enumerate("AB"):
            yield one.number, f"{letter}'s discards", one.discards[seat], other.discards[seat]
            yield one.number, f"{letter}'s hand", one.kept[seat], other.kept[seat]
        yield one.number, "the starter", one.starter, other.starter
        for place, cards in enumerate(zip_longest(one.play, other.play), 1):
            yield one.number, f"card {place} of the play", *cards
        yield one.number, "the claims", one.claims, other.claims
    yield None, "the number of deals", len(original.deals), len(copy.deals)
    yield None, "the last scores", original.scores, copy.scores
    for name, what in (("seed", "the seed"), ("salt", "the salt"), ("seal", "the hash")):
        if getattr(theirs, name) not in (None, ""):
            yield None, what, getattr(ours, name), getattr(theirs, name)


def _shown(part: object) -> str:
    if isinstance(part, bool):
        return "yes" if part else "no"
    text = " ".join(map(str, part)) if isinstance(part, tuple) else str(part)
    return "nothing" if part is None or not text else text
