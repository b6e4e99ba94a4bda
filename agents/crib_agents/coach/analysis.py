"""The coach's analysis: every legal move with its values, from the asker's own view."""

from collections import defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from crib_agents.coach.grades import Graded, graded_moves
from crib_agents.players.advice import OpponentHand
from crib_agents.players.blueprint.crib import (
    COUNTS,
    THROWS,
    add_crib,
    crib_by_ranks,
    their_throws,
)
from crib_agents.players.shipped import coach
from crib_env.cards import DECK, JACK, RANKS, card_set, pips_of
from crib_env.engine.kernel import kernel
from crib_env.engine.points import ranks_number, show_points, suit_points
from crib_env.engine.rows import Array
from crib_env.engine.sets import FULL_DECK, of_rank, of_suit, size, without_lowest
from crib_env.engine.tables import RANK_POINTS
from crib_env.game import Game
from crib_env.moves import cards_moved, discard_move, play_move
from crib_env.record import apply_move
from crib_env.scoring import Item, play_items
from crib_env.view import View

_LIKELIEST = 5


@dataclass(frozen=True)
class Keep:
    """What a discard leaves, over the 46 unseen cards. The crib's other two are taken at random."""

    keep: tuple[str, ...]
    hand_mean: float
    hand_min: int
    hand_max: int
    crib_mean: float
    counts: tuple[int, ...] = field(repr=False)  # The hand's, with each starter.

    def starters(self, points: int) -> int:
        """Return with how many starters the hand counts this many points or more."""
        return sum(count >= points for count in self.counts)


def what_is_kept(
    hand: tuple[str, ...], thrown: tuple[str, ...], bare: tuple[str, ...] = ()
) -> Keep:
    """Count a discard's hand and crib. The made-up suits of `bare` make no flush or nobs."""
    keep = tuple(card for card in hand if card not in thrown)
    kept, unsuited = card_set(keep), card_set(bare)
    starters = np.array([number for number, card in enumerate(DECK) if card not in hand])
    if kept & unsuited:
        nobs = (kept & ~unsuited) >> (4 * JACK + starters % 4) & 1
        shows = RANK_POINTS[ranks_number(kept), starters // 4] + nobs
    else:
        shows = np.array([show_points(kept, starter, False) for starter in starters])
    crib = _mean_crib(card_set(thrown), FULL_DECK ^ card_set(hand), not bare)
    counts = tuple(shows.tolist())
    return Keep(keep, float(shows.mean()), min(counts), max(counts), crib, counts)


def real_crib(
    hand: tuple[str, ...], thrown: tuple[str, ...], readiness: Array, suited: bool = True
) -> float:
    """Return the crib's mean if the opponent throws by `readiness`, a row of `Habits.throws`."""
    two, unseen = card_set(thrown), FULL_DECK ^ card_set(hand)
    throws, by_ranks, spread = np.empty(THROWS), np.empty(COUNTS), np.zeros(COUNTS)
    for starter in (number for number, card in enumerate(DECK) if card not in hand):
        their_throws(unseen ^ 1 << starter, readiness, throws)
        crib_by_ranks(two, starter // 4, throws, by_ranks)
        if suited:
            add_crib(two, starter, unseen ^ 1 << starter, by_ranks, spread)
        else:
            spread += by_ranks
    return float(np.average(np.arange(COUNTS), weights=spread))


@kernel
def _mean_crib(thrown: int, unseen: int, suited: bool) -> float:
    total, firsts = 0, unseen
    while firsts:
        seconds = without_lowest(firsts)
        while seconds:
            crib = thrown | firsts & -firsts | seconds & -seconds
            row, starters = ranks_number(crib), unseen & ~crib
            for rank in range(13):
                total += size(of_rank(starters, rank)) * RANK_POINTS[row, rank]
            for suit in range(4 * suited):
                total += size(of_suit(starters, suit)) * suit_points(crib, suit, True)
            seconds = without_lowest(seconds)
        firsts = without_lowest(firsts)
    return total / (46 * 45 // 2 * 44)


@dataclass(frozen=True)
class Reply:
    """Ranks with which the opponent would score alike, and the chance that they hold one."""

    ranks: str
    items: tuple[Item, ...]  # What the first of them scores.
    chance: float


@dataclass(frozen=True)
class Advice(Graded):
    """A graded move, and what its net points are made of."""

    cards: tuple[str, ...]  # A card whose suit was made up is its rank alone.
    parts: dict[str, float]  # To one decimal, so that they add up to the last, which is "net".


@dataclass(frozen=True)
class DiscardAdvice(Advice):
    kept: Keep
    crib_real: float  # The crib's mean, if the opponent throws as the champion does.


@dataclass(frozen=True)
class PlayAdvice(Advice):
    replies: list[Reply]  # The likeliest first.
    reply_chance: float  # That the opponent holds any of them.


@dataclass(frozen=True)
class Hint:
    """Every legal move in a position, best first."""

    view: View
    moves: list[Advice]
    bare: tuple[str, ...] = ()  # The cards whose suits were left out, and had to be made up.

    def distinct(self) -> list[Advice]:
        """Return the first of each set of moves that read alike without their made-up suits."""
        firsts = {tuple(sorted(move.cards)): move for move in reversed(self.moves)}
        return [move for move in self.moves if move in firsts.values()]


@dataclass(frozen=True)
class Verdict:
    """A move that was made, beside all that could have been."""

    hint: Hint
    made: Advice


@dataclass(frozen=True)
class Holding:
    """What the opponent may still hold in the play."""

    ranks: dict[str, float]  # The chance of each rank.
    hands: list[OpponentHand]  # The likeliest. There is none if they have no card left.


def hint(view: View, bare: tuple[str, ...] = ()) -> Hint:
    moves = graded_moves(view)
    if view.phase == "discard":
        return Hint(view, [_discard_advice(view, move, bare) for move in moves], bare)
    hands = coach().opponent_hands(view)
    return Hint(view, [_play_advice(view, move, bare, hands) for move in moves], bare)


def verdict(view: View, move: str) -> Verdict:
    """Judge a move, however it was typed. An illegal one is refused with the reason."""
    read = discard_move if view.phase == "discard" else play_move
    cards = set(cards_moved(view, read(view, move)))
    found = hint(view)
    return Verdict(found, next(each for each in found.moves if set(each.cards) == cards))


def opponent_holding(view: View) -> Holding:
    hands = coach().opponent_hands(view)
    ranks = {rank: _chance_of(rank, hands) for rank in RANKS}
    return Holding(ranks, [hand for hand in hands[:_LIKELIEST] if hand.ranks])


def items_on(pile: tuple[str, ...], card: str) -> tuple[Item, ...]:
    """Return what a card would score on the pile. One that does not fit scores nothing."""
    return play_items((*pile, card)) if sum(map(pips_of, (*pile, card))) <= 31 else ()


def points_of(items: tuple[Item, ...]) -> int:
    return sum(item.points for item in items)


def _discard_advice(view: View, move: Graded, bare: tuple[str, ...]) -> DiscardAdvice:
    thrown, readiness = move.option.cards, coach().habits.throws[int(not view.dealer)]
    kept = what_is_kept(view.hand, thrown, bare)
    crib = real_crib(view.hand, thrown, readiness, not bare)
    parts = {"hand": kept.hand_mean, "crib": crib if view.dealer else -crib}
    return DiscardAdvice(
        **vars(move),
        cards=_as_typed(thrown, bare),
        parts=_adding_up(parts, "pegging", move.option.points),
        kept=replace(kept, keep=_as_typed(kept.keep, bare)),
        crib_real=crib,
    )


def _play_advice(
    view: View, move: Graded, bare: tuple[str, ...], hands: list[OpponentHand]
) -> PlayAdvice:
    [card], need = move.option.cards, view.target - view.my_score
    now = min(points_of(items_on(view.pile, card)), need)
    replies = _scoring_replies((*view.pile, card), hands) if now < need else []
    return PlayAdvice(
        **vars(move),
        cards=_as_typed((card,), bare),
        parts=_adding_up({"now": now}, "later", move.option.points),
        replies=replies,
        reply_chance=_chance_of("".join(reply.ranks for reply in replies), hands),
    )


def _scoring_replies(pile: tuple[str, ...], hands: list[OpponentHand]) -> list[Reply]:
    alike = defaultdict[object, str](str)
    for rank in RANKS:
        if (items := items_on(pile, rank)) and _chance_of(rank, hands):
            alike[tuple((item.kind, item.points) for item in items)] += rank
    replies = (
        Reply(ranks, items_on(pile, ranks[0]), _chance_of(ranks, hands)) for ranks in alike.values()
    )
    return sorted(replies, key=lambda reply: -reply.chance)


def _chance_of(ranks: str, hands: list[OpponentHand]) -> float:
    wanted = set(ranks)
    return min(sum(hand.probability for hand in hands if not wanted.isdisjoint(hand.ranks)), 1.0)


def _as_typed(cards: tuple[str, ...], bare: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(card[0] if card in bare else card for card in cards)


def _adding_up(parts: dict[str, float], rest: str, net: float) -> dict[str, float]:
    """Round the parts to one decimal, and add the part `rest`, which makes them up to `net`."""
    shown = {name: round(points, 1) for name, points in parts.items()}
    shown |= {rest: round(round(net, 1) - sum(shown.values()), 1), "net": round(net, 1)}
    return {name: points + 0.0 for name, points in shown.items()}  # Never -0.0.


def warm_up() -> None:
    """Load the compiled code that a game needs, so that no move waits for it."""
    game = Game(seed=0, scores=(105, 108))
    while game.phase != "over":
        best = hint(view := game.view(game.turn)).moves[0]
        apply_move(game, " ".join(best.cards) if view.phase == "discard" else coach().play(view))
