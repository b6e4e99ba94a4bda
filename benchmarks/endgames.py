"""The champion's stated chances in last-card endgames, against a plain enumeration.

In each, the player has two ranks to choose from, the opponent has at most one card left, and a seat
is within 15 points of the end. The enumeration tries every card that the opponent may hold and
every pair that it may have thrown. It shares nothing with the search but the board after the deal.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import combinations, count, islice
from typing import Any

import numpy as np

from crib_agents import load_player
from crib_agents.players.blueprint.board import WIN
from crib_agents.players.blueprint.crib import throw_number
from crib_agents.players.shipped import blueprint_player
from crib_env import Game, View, score_hand
from crib_env.cards import CARD_NUMBER, DECK, RANKS, card_set
from crib_env.engine.points import is_flush, ranks_number, show_points
from crib_env.scoring import play_items


@cache
def board(mine: int, theirs: int, dealer: bool) -> float:
    """The chance to win before a deal, by the board that the search of champion-v3 has."""
    pones = blueprint_player("champion-v3").payoffs(False).before_deal[..., WIN]
    return float(1 - pones[121 - theirs, 121 - mine] if dealer else pones[121 - mine, 121 - theirs])


def endgames() -> Iterator[tuple[View, View]]:
    """The mover's view and the opponent's, from games of champion-v2: v3 has not chosen them."""
    player = load_player("champion-v2")
    for seed in count():
        game = Game(seed=seed, scores=np.random.default_rng(seed).integers(95, 118, 2).tolist())
        while game.phase != "over":
            view = game.view(game.turn)
            is_last = len(view.hand) == len({card[0] for card in view.legal}) == 2
            if is_last and len(view.history) >= 5 and max(game.scores) >= 106:
                yield view, game.view(1 - game.turn)
            game.step(int(player.act([view])[0]))


def pips(cards: list[str]) -> int:
    return sum(min(RANKS.index(card[0]) + 1, 10) for card in cards)


def needs_after_play(view: View, first: str, theirs: list[str]) -> list[int]:
    """Own and the opponent's, once the cards are played out or a seat has won."""
    hands = [[first, *(card for card in view.hand if card != first)], list(theirs)]
    needs, pile, last = [121 - view.my_score, 121 - view.opp_score], list(view.pile), 1
    while min(needs) > 0 and (pile or any(hands)):
        able = [
            seat for seat in (1 - last, last) if hands[seat] and pips(pile + hands[seat][:1]) <= 31
        ]
        if able:
            last = able[0]
            pile.append(hands[last].pop(0))
            needs[last] -= sum(item.points for item in play_items(pile))
        else:
            needs[last] -= pips(pile) < 31
            pile = []
    return needs


def chance_after_show(
    view: View, needs: list[int], hands: list[int], cribs: dict[int, float]
) -> float:
    dealer, needs = int(not view.dealer), list(needs)
    for seat in (1 - dealer, dealer):
        needs[seat] -= hands[seat] * (min(needs) > 0)
    if min(needs) <= 0:
        return float(needs[0] <= 0)
    total = 0.0
    for points, weight in cribs.items():
        scores = [min(121 - needs[seat] + points * (seat == dealer), 121) for seat in (0, 1)]
        total += weight * board(*scores, not view.dealer)
    return total / sum(cribs.values())


def likely_cards(view: View, shown: list[str], unseen: list[str]) -> dict[tuple[str, ...], float]:
    """What the opponent may hold. A rank's chance is shared among its suits, a flush first."""
    if len(shown) == 4:
        return {(): 1}
    held: dict[tuple[str, ...], float] = {}
    habits, need = blueprint_player("champion-v3").habits, 121 - max(view.my_score, view.opp_score)
    keeps = habits.keeps[int(not view.dealer)] + habits.keep_floors[need]
    for hand in blueprint_player("champion-v3").opponent_hands(view):
        fours = {card: card_set([*shown, card]) for card in unseen if card[0] in hand.ranks}
        rates = {
            card: keeps[int(is_flush(four)), ranks_number(four)] for card, four in fours.items()
        }
        held |= {(card,): hand.probability * rates[card] / sum(rates.values()) for card in rates}
    return held


def enumerate_chances(view: View, evenly: bool) -> dict[str, float]:
    """By card. Unless `evenly`, ranks held and thrown are as likely as the champion takes them."""
    shown, starter = [card for mine, card in view.history if not mine], str(view.starter)
    unseen = [card for card in DECK if card not in (*view.kept, *view.discards, *shown, starter)]
    held = likely_cards(view, shown, unseen)
    readiness = blueprint_player("champion-v3").habits.throws[int(not view.dealer)]
    throws = [
        (
            pair,
            show_points(card_set(pair + view.discards), CARD_NUMBER[starter], True),
            1 if evenly else readiness[throw_number(card_set(pair))],
        )
        for pair in combinations(unseen, 2)
    ]
    sums, total = dict.fromkeys(view.legal, 0.0), 0.0
    for theirs, likelihood in held.items():
        cribs, weight = defaultdict[int, float](float), 1 if evenly else likelihood
        for pair, points, rate in throws:
            cribs[points] += rate * (not theirs or theirs[0] not in pair)
        hands = [score_hand(four, starter).total for four in (view.kept, [*shown, *theirs])]
        for card in sums:
            needs = needs_after_play(view, card, list(theirs))
            sums[card] += weight * chance_after_show(view, needs, hands, cribs)
        total += weight
    return {card: each / total for card, each in sums.items()}


def face_up_chances(view: View, theirs: View) -> dict[str, float]:
    """By card, with what the opponent really holds and really threw."""
    starter = str(view.starter)
    hands = [score_hand(each.kept, starter).total for each in (view, theirs)]
    crib = show_points(card_set(view.discards + theirs.discards), CARD_NUMBER[starter], True)
    needs = {card: needs_after_play(view, card, list(theirs.hand)) for card in view.legal}
    return {card: chance_after_show(view, needs[card], hands, {crib: 1}) for card in needs}


def interval(values: np.ndarray) -> str:
    """Return the mean and its 95% interval, with as many places as suit the size of the mean."""
    mean, half = values.mean(), 1.96 * values.std(ddof=1) / len(values) ** 0.5
    places = 1 if mean >= 1 else 2 if mean >= 0.05 else 3
    return f"{mean:.{places}f} ± {half:.{places}f}"


def errors(name: str, views: list[View], truths: list[dict[str, float]]) -> np.ndarray:
    """float64[n, 2], in points: how far its stated chance is off, and what its play gives up."""
    player: Any = load_player(name)
    rows = []
    for view, truth in zip(views, truths, strict=True):
        options = player.advise(view)
        played = sum(option.frequency * truth[option.cards[0]] for option in options)
        off = abs(options[0].win_chance - truth[options[0].cards[0]])
        rows.append((off, max(truth.values()) - played))
    return np.multiply(100, rows)


def main() -> None:
    from manual import Row, Table, parse  # The tests load this file without its neighbours.

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=3_000)
    asked, rows = parse(parser), list[Row]()
    positions = list(islice(endgames(), asked.positions))
    views, squares = [view for view, _ in positions], []
    real = [face_up_chances(*position) for position in positions]
    for evenly, how in ((False, "by how they are kept and played"), (True, "evenly")):
        truths = [enumerate_chances(view, evenly) for view in views]
        for name in ("champion-v3", "champion-v2"):
            rows.append([f"`{name}`", how, *map(interval, errors(name, views, truths).T)])
        pairs = zip(truths, real, strict=True)
        squares.append(np.array([np.mean([(x[at] - y[at]) ** 2 for at in x]) for x, y in pairs]))
    weighted, even = squares
    Table(
        "champion.md",
        "endgames",
        [
            "Player",
            "The unseen cards are weighted",
            "Its stated chance is off by",
            "Its card gives up",
        ],
    ).publish(rows, asked.write)
    beliefs = {"The first weighting": weighted, "What even weights add": even - weighted}
    Table("champion.md", "beliefs", ["Against the real cards", "Squared error"]).publish(
        ([name, interval(each)] for name, each in beliefs.items()), asked.write
    )


if __name__ == "__main__":
    main()
