"""Points for the show and the play, itemised and spoken as players do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from crib_env.cards import RANKS, Cards, listed_cards, parse_cards, pips_of, rank_of
from crib_env.errors import InputError

_UNITS = "zero one two three four five six seven eight nine"
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_NUMBERS = [*_UNITS.split(), *_TEENS.split(), "twenty"]
_NUMBERS += [f"twenty-{unit}" for unit in _NUMBERS[1:10]]

_OF_A_KIND = {2: "a pair", 6: "a pair royal", 12: "a double pair royal"}
_COMPOUND_RUNS = {
    8: "a double run",
    10: "a double run of four",
    15: "a triple run",
    16: "a double-double run",
}


class Item(NamedTuple):
    """One scoring combination: a fifteen, pair, run, flush, nobs or thirty-one."""

    kind: str
    cards: tuple[str, ...]
    points: int


@dataclass(frozen=True)
class Score:
    """A counted hand. `suited` is false if a card came without its suit."""

    items: tuple[Item, ...]
    suited: bool = True

    @property
    def total(self) -> int:
        return sum(item.points for item in self.items)

    def __str__(self) -> str:
        phrases, total = [], 0
        for name, points in _named_parts(self.items):
            total += points
            phrases.append(f"{name}{'' if name == 'fifteen' else ' is'} {_NUMBERS[total]}")
        if len(phrases) > 1 and self.items[-1].kind != "fifteen":
            phrases[-1] = f"and {phrases[-1]}"
        return ", ".join(phrases) or "no score"


def score_hand(hand: Cards, starter: str, crib: bool = False) -> Score:
    """Count four cards with the starter. A card with no suit makes no flush and no nobs."""
    held = parse_cards(hand, need_suits=False)
    turned = parse_cards(starter, need_suits=False)
    if len(held) != 4:
        raise InputError(f"A hand has four cards besides the starter, not {listed_cards(held)}.")
    if len(turned) != 1:
        raise InputError(f"The starter is one card, not {listed_cards(turned)}.")
    five = parse_cards(held + turned, need_suits=False)
    items = (*rank_items(five), *_suit_items(held, turned[0], crib))
    return Score(items, suited=all(len(card) == 2 for card in five))


def rank_items(cards: Sequence[str]) -> Iterator[Item]:
    """Yield the fifteens, pairs and runs among any cards."""
    cards = sorted(cards, key=rank_of)
    pips = [pips_of(card) for card in cards]
    for size in range(2, len(cards) + 1):
        for group, values in zip(combinations(cards, size), combinations(pips, size), strict=True):
            if sum(values) == 15:
                yield Item("fifteen", group, 2)
    yield from (Item("pair", (a, b), 2) for a, b in combinations(cards, 2) if a[0] == b[0])
    for size in range(len(cards), 2, -1):
        if runs := [group for group in combinations(cards, size) if _is_run(group)]:
            yield from (Item("run", run, size) for run in runs)
            return


def _is_run(ordered: Sequence[str]) -> bool:
    return "".join([card[0] for card in ordered]) in RANKS


def _suit_items(hand: tuple[str, ...], starter: str, crib: bool) -> Iterator[Item]:
    suit = hand[0][1:]
    if suit and all(card[1:] == suit for card in hand):
        if starter[1:] == suit:
            yield Item("flush", (*hand, starter), 5)
        elif not crib:
            yield Item("flush", hand, 4)
    if starter[1:] and (nob := "J" + starter[1:]) in hand:
        yield Item("nobs", (nob,), 1)


def _named_parts(items: Sequence[Item]) -> Iterator[tuple[str, int]]:
    """Yield the items as they are called: pairs join their rank's other pairs, or their run."""
    yield from (("fifteen", 2) for item in items if item.kind == "fifteen")
    paired = [item.cards[0][0] for item in items if item.kind == "pair"]
    runs = [item for item in items if item.kind == "run"]
    if len(runs) > 1:
        points = sum(run.points for run in runs) + 2 * len(paired)
        yield _COMPOUND_RUNS[points], points
    else:
        yield from ((f"a run of {_NUMBERS[run.points]}", run.points) for run in runs)
        for rank in dict.fromkeys(paired):
            yield _OF_A_KIND[2 * paired.count(rank)], 2 * paired.count(rank)
    for item in items:
        if item.kind in ("flush", "nobs"):
            yield "a flush" if item.kind == "flush" else "one for his nob", item.points


def play_items(pile: Sequence[str]) -> tuple[Item, ...]:
    """Return what the last card of a count scores, the go aside."""
    pile, items = tuple(pile), []
    count = sum(map(pips_of, pile))
    if count in (15, 31):
        items.append(Item("fifteen" if count == 15 else "thirty-one", pile, 2))
    tails = [pile[start:] for start in range(len(pile) - 1)]
    if same := next((tail for tail in tails if len(set(map(rank_of, tail))) == 1), None):
        items.append(Item("pair", same, len(same) * (len(same) - 1)))
    if run := next((tail for tail in tails[:-1] if _is_run(sorted(tail, key=rank_of))), None):
        items.append(Item("run", run, len(run)))
    return tuple(items)


def call_play(pile: Sequence[str]) -> str:
    """Return what a player says on laying the last card of `pile`: "24", or "fifteen for 4"."""
    count = sum(map(pips_of, pile))
    points = sum(item.points for item in play_items(pile))
    said = "fifteen" if count == 15 else str(count)
    return f"{said} for {points}" if points else said
