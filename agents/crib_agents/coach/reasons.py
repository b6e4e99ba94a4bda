"""Why a move is good or bad, in sentences made from a hint's rows. Cards are written like 5H."""

from collections import Counter
from collections.abc import Iterator

from crib_agents.coach.analysis import cards_of, items_on, points_of
from crib_agents.coach.commentary import Json, in_points, item_name, scored_for
from crib_agents.coach.hint_text import shown_figure
from crib_env.cards import DECK, pips_of
from crib_env.errors import listed
from crib_env.scoring import Item, rank_items, score_hand
from crib_env.view import View

_TIMES = dict(enumerate(("two", "three", "four", "five", "six"), 2))
_PLACES = {"hand": "in the hand", "crib": "on the crib", "pegging": "in the play"}
_PLACES |= {"now": "now", "later": "later in the play"}
_NEAR = 6  # Within this many points, the play alone may end the game.


def move_reasons(view: View, row: Json) -> list[str]:
    """What the move keeps and gives, or what it scores and risks."""
    return list(_of_play(view, row) if "play" in row else _of_discard(view, row))


def comparison(row: Json, best: Json) -> str:
    """Where a move gains and loses beside the best one."""
    gaps = {name: round(row["parts"][name] - best["parts"][name], 1) for name in row["parts"]}
    changes = [
        f"{'gains' if gap > 0 else 'loses'} {abs(gap):.1f} {_PLACES[name]}"
        for name, gap in gaps.items()
        if gap and name != "net"
    ]
    points = listed(changes, "and") if changes else "makes the same points"
    return (
        f"{doing(row)} in place of {_named(best)} {points}: "
        f"{_outlook(row)}, against {shown_figure(best)}."
    )


def doing(row: Json) -> str:
    return f"{'Playing' if 'play' in row else 'Throwing'} {_named(row)}"


def board_reasons(view: View, rows: list[Json]) -> list[str]:
    """What the score asks for, where that is not simply the most points."""
    mine, theirs = view.target - view.my_score, view.target - view.opp_score
    best, richest, sentences = rows[0], max(rows, key=lambda row: row["parts"]["net"]), []
    if min(mine, theirs) <= _NEAR or (view.phase == "discard" and mine <= best["hand_max"]):
        first = "they count" if view.dealer else "you count"
        sentences.append(f"You need {mine} and they need {theirs}, and {first} first in the show.")
    if view.phase == "discard" and mine <= best["hand_max"]:
        starters = (card for card in DECK if card not in view.hand)
        enough = sum(score_hand(best["keep"], card).total >= mine for card in starters)
        sentences.append(f"This hand alone counts {mine} or more with {enough} of the 46 starters.")
    extra = round(richest["parts"]["net"] - best["parts"]["net"], 1)
    if extra > 0.1 and richest["grade"] != "best":
        sentences.append(
            f"At {view.my_score}–{view.opp_score} the board matters more than points: "
            f"{_named(richest)} would net {extra:.1f} more, but with {_outlook(richest)}."
        )
    return sentences


def _named(row: Json) -> str:
    return " ".join(cards_of(row))


def _outlook(row: Json) -> str:
    return f"{shown_figure(row)} {'match points' if 'match_points' in row else 'to win'}"


def _of_discard(view: View, row: Json) -> Iterator[str]:
    keep, items = row["keep"], tuple(rank_items(row["keep"]))
    if len({card[1:] for card in keep}) == 1 and len(keep[0]) == 2:
        items += (Item("flush", tuple(keep), 4),)
    held = f"{in_points(points_of(items))} ({_gathered(items)})" if items else "no points yet"
    yield (
        f"Keeping {' '.join(keep)} holds {held}. With the starter it averages "
        f"{row['parts']['hand']:.1f}, and can reach {row['hand_max']}."
    )
    crib = f"{'your' if view.dealer else 'their'} crib averages {abs(row['parts']['crib']):.1f}"
    given = tuple(rank_items(row["discard"]))
    made = f", which make {item_name(given[0])}," if given else " in it,"
    yield f"With {_named(row)}{made} {crib}."


def _gathered(items: tuple[Item, ...]) -> str:
    """Like "two fifteens and a run of 3"."""
    names = []
    for name, times in Counter(map(item_name, items)).items():
        kind, *size = name.removeprefix("a ").partition(" of ")
        many = f"{_TIMES[times]} {kind}s" if times > 1 else f"a {kind}"
        names.append(many + "".join(size))
    return listed(names, "and")


def _of_play(view: View, row: Json) -> Iterator[str]:
    card, replies = row["play"], row["replies"]
    items, count = items_on(view.pile, card), view.count + pips_of(card)
    if view.my_score + points_of(items) >= view.target:
        yield f"{card} scores {scored_for(items)}, and wins the game."
        return
    yield f"{card} {f'scores {scored_for(items)}, and ' if items else ''}makes the count {count}."
    if not replies:
        yield "They have no card that makes a combination in reply."
        return
    threats = [
        f"{_ranks(reply['ranks'])} scores {reply['scores']} ({_likely(reply['chance'])})"
        for reply in replies
    ]
    yield f"In reply, {'; '.join(threats)}."
    if len(replies) > 1:
        yield f"It is {_likely(row['reply_chance'])} that they hold one of these."
    yield from _comeback(view, row)


def _comeback(view: View, row: Json) -> Iterator[str]:
    """For the likeliest scoring reply that can be answered, whichever of its ranks it is."""
    pile = (*view.pile, row["play"])
    for reply in row["replies"]:
        if view.opp_score + reply["points"] >= view.target:
            continue
        answers = []
        for card in set(view.hand) - {row["play"]}:
            first, *others = (items_on((*pile, rank), card) for rank in reply["ranks"])
            if first and all(each and scored_for(each) == scored_for(first) for each in others):
                answers.append((points_of(first), card, scored_for(first)))
        if answers:
            _, card, scores = max(answers)
            yield f"After {_ranks(reply['ranks'])}, your {card} scores {scores}."
            return


def _ranks(ranks: str) -> str:
    """Like "an 8", or "a 10, J, Q or K"."""
    return (
        f"{'an' if ranks[0] in 'A8' else 'a'} {listed(rank.replace('T', '10') for rank in ranks)}"
    )


def _likely(chance: float) -> str:
    return "under 1% likely" if chance < 0.005 else f"{chance:.0%} likely"
