"""What the opponent can score on a card, and how likely it is to hold such a reply."""

from collections import defaultdict
from dataclasses import dataclass

from crib_agents.coach.commentary import scored_for
from crib_agents.players.advice import OpponentHand
from crib_env.cards import RANKS, pips_of
from crib_env.scoring import Item, play_items
from crib_env.view import View


@dataclass(frozen=True)
class Reply:
    """`ranks` all score alike. `chance` is that the opponent holds at least one of them."""

    ranks: str
    scores: str
    points: int
    chance: float


def items_on(pile: tuple[str, ...], card: str) -> tuple[Item, ...]:
    """What a card would score on the pile. One that does not fit scores nothing."""
    return play_items((*pile, card)) if sum(map(pips_of, (*pile, card))) <= 31 else ()


def points_of(items: tuple[Item, ...]) -> int:
    return sum(item.points for item in items)


def chance_of(ranks: str, hands: list[OpponentHand]) -> float:
    wanted = set(ranks)
    return min(sum(hand.probability for hand in hands if not wanted.isdisjoint(hand.ranks)), 1.0)


def scoring_replies(view: View, card: str, hands: list[OpponentHand]) -> list[Reply]:
    """The likeliest first. `hands` is what the opponent may hold."""
    if view.my_score + points_of(items_on(view.pile, card)) >= view.target:
        return []
    alike = defaultdict[tuple[str, int], str](str)
    for rank in RANKS:
        if (items := items_on((*view.pile, card), rank)) and chance_of(rank, hands):
            alike[scored_for(items), points_of(items)] += rank
    replies = (Reply(ranks, *score, chance_of(ranks, hands)) for score, ranks in alike.items())
    return sorted(replies, key=lambda reply: -reply.chance)
