"""What a named bot's copies prevent: python benchmarks/copies.py [GAMES]

`Honest` plays as `heuristic` does. `Remembering` does too, until it finds its opponent's cards
among the hands that it has been dealt itself. It then plays the card that nets most against them.
"""

import sys
from collections import defaultdict

from crib_agents import compare, evaluate, load_player, tournament
from crib_env import View
from crib_env.cards import pips_of

# The four cards that were kept, by all that both seats know of a deal as its play begins.
KEPT: dict[object, set[tuple[str, ...]]] = defaultdict(set)
# By episode, the starter and the bot's role in each deal so far.
DEALS: dict[int, list[tuple[str | None, bool]]] = defaultdict(list)


class Honest:
    def __init__(self) -> None:
        self.heuristic = load_player("heuristic")

    def discard(self, view: View) -> tuple[str, ...]:
        return self.heuristic.discard(view)

    def play(self, view: View) -> str:
        return self.heuristic.play(view)


class Remembering(Honest):
    def play(self, view: View) -> str:
        deals = DEALS[view.episode_id]
        if deals[-1:] != [(view.starter, view.dealer)]:
            deals.append((view.starter, view.dealer))
        starters = [starter for starter, _ in deals]
        # Both games of a pair turn the same starters, and in each deal the bot has the other role.
        KEPT[(*starters, view.dealer)].add(view.kept)
        theirs = KEPT[(*starters, not view.dealer)]
        if len(starters) < 3 or len(theirs) != 1:
            return super().play(view)
        held = {*next(iter(theirs))} - {card for _, card in view.history}
        return max(view.legal, key=lambda card: _net((*view.pile, card), held))


def _net(pile: tuple[str, ...], held: set[str]) -> int:
    """Return what the last card of a pile pegs, less the best reply."""
    count = sum(map(pips_of, pile))
    replies = (_pegs((*pile, card)) for card in held if count + pips_of(card) <= 31)
    return _pegs(pile) - max(replies, default=-1)


def _pegs(pile: tuple[str, ...]) -> int:
    ranks = ["A23456789TJQK".index(card[0]) for card in reversed(pile)]
    alike = next((n for n, rank in enumerate(ranks) if rank != ranks[0]), len(ranks))
    tails = (ranks[:n] for n in range(3, len(ranks) + 1))
    runs = [len(each) for each in tails if len({*each}) == len(each) == max(each) - min(each) + 1]
    return 2 * (sum(map(pips_of, pile)) in (15, 31)) + alike * (alike - 1) + max(runs, default=0)


def main(games: int) -> None:
    honest, remembering = f"honest=py:{__file__}:Honest", f"remembering=py:{__file__}:Remembering"
    print(f"As an object, with no copies: {evaluate(Remembering(), 'heuristic', games, 1)}")
    for workers in (1, 2):
        print(f"With {workers} of --workers:")
        for bot in (honest, remembering):
            print(f"  eval: {evaluate(bot, 'heuristic', games, 1, workers=workers)}")
        both = compare(remembering, honest, games=games, seed=1, workers=workers)
        print(f"  compare: a difference of {both.difference:+.2%} ± {both.plus_minus:.2%}")
        gap = tournament([remembering, honest], games, 1, workers=workers).gap(
            "remembering", "honest"
        )
        print(f"  tournament: a gap of {gap.value:+.1f} ± {gap.plus_minus:.1f} Elo")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 2_000)
