"""The coach's hint: every legal move with its values, from the asker's own view."""

from collections import defaultdict
from dataclasses import asdict, dataclass

import numpy as np

from crib_agents.coach.commentary import Json, scored_for
from crib_agents.coach.grades import graded_moves
from crib_agents.players.advice import OpponentHand, Option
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


def what_is_kept(
    hand: tuple[str, ...], thrown: tuple[str, ...], bare: tuple[str, ...] = ()
) -> Keep:
    """The cards in `bare` have made-up suits, which count for no flush and no nobs."""
    keep = tuple(card for card in hand if card not in thrown)
    kept, unsuited = card_set(keep), card_set(bare)
    starters = np.array([number for number, card in enumerate(DECK) if card not in hand])
    if kept & unsuited:
        nobs = (kept & ~unsuited) >> (4 * JACK + starters % 4) & 1
        shows = RANK_POINTS[ranks_number(kept), starters // 4] + nobs
    else:
        shows = np.array([show_points(kept, starter, False) for starter in starters])
    crib = _mean_crib(card_set(thrown), FULL_DECK ^ card_set(hand), not bare)
    return Keep(keep, float(shows.mean()), int(shows.min()), int(shows.max()), crib)


def real_crib(
    hand: tuple[str, ...], thrown: tuple[str, ...], readiness: Array, suited: bool = True
) -> float:
    """The crib's mean, if the opponent throws by `readiness`, a row of `Habits.throws`."""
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


def hint(view: View, bare: tuple[str, ...] = ()) -> list[Json]:
    """Best first. The cards in `bare` have made-up suits, and are told by their ranks alone."""
    moves = graded_moves(view)
    hands = coach().opponent_hands(view) if view.phase == "peg" else []
    rows = []
    for move in moves:
        option = move.option
        if view.phase == "discard":
            row = _discard_row(view, option, bare)
        else:
            row = _play_row(view, option, hands)
        row |= {key: x for key, x in asdict(option).items() if key != "cards" and x is not None}
        rows.append(row | {"cost": move.cost, "grade": move.grade})
    return rows


def cards_of(row: Json) -> list[str]:
    """The move of one of a hint's rows."""
    return [row["play"]] if "play" in row else list(row["discard"])


def distinct(rows: list[Json]) -> list[Json]:
    """Without suits, several discards read alike. The first stands for them all."""
    moves = [sorted(cards_of(row)) for row in rows]
    return [row for place, row in enumerate(rows) if moves.index(moves[place]) == place]


def _discard_row(view: View, option: Option, bare: tuple[str, ...]) -> Json:
    def told(cards: tuple[str, ...]) -> list[str]:
        return [card[0] if card in bare else card for card in cards]

    kept = what_is_kept(view.hand, option.cards, bare)
    crib = real_crib(view.hand, option.cards, coach().habits.throws[int(not view.dealer)], not bare)
    parts = {"hand": kept.hand_mean, "crib": crib if view.dealer else -crib}
    return asdict(kept) | {
        "keep": told(kept.keep),
        "discard": told(option.cards),
        "crib_real": crib,
        "parts": _adding_up(parts, "pegging", option.points),
    }


def _play_row(view: View, option: Option, hands: list[OpponentHand]) -> Json:
    [card] = option.cards
    replies = scoring_replies(view, card, hands)
    now = min(points_of(items_on(view.pile, card)), view.target - view.my_score)
    return {
        "play": card,
        "replies": list(map(asdict, replies)),
        "reply_chance": chance_of("".join(reply.ranks for reply in replies), hands),
        "parts": _adding_up({"now": now}, "later", option.points),
    }


def _adding_up(parts: dict[str, float], rest: str, net: float) -> dict[str, float]:
    """To one decimal. The last part takes up the rounding, so that they add up as shown."""
    shown = {name: round(points, 1) for name, points in parts.items()}
    shown |= {rest: round(round(net, 1) - sum(shown.values()), 1), "net": round(net, 1)}
    return {name: points + 0.0 for name, points in shown.items()}  # Never -0.0.


def opponent_reading(view: View) -> Json:
    """In the play: the chance that the opponent holds each rank, and its likeliest hands."""
    hands = coach().opponent_hands(view)
    return {
        "ranks": {
            rank: sum(hand.probability for hand in hands if rank in hand.ranks) for rank in RANKS
        },
        "hands": [asdict(hand) for hand in hands[:_LIKELIEST] if hand.ranks],
    }


def warm_up() -> None:
    """Load the compiled code that a game needs, so that no move waits for it."""
    game = Game(seed=0, scores=(105, 108))
    while game.phase != "over":
        best = hint(view := game.view(game.turn))[0]
        apply_move(
            game, " ".join(best["discard"]) if view.phase == "discard" else coach().play(view)
        )
