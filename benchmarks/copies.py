"""What a named bot's copies prevent: a gain from remembering the other game of a pair.

`Honest` plays as `heuristic` does. `Remembering` does too, until it finds its opponent's cards
among the hands that it has been dealt itself. It then plays the card that nets most against them.
"""

import argparse
from collections import defaultdict

from crib_agents import compare, evaluate, load_player, tournament
from crib_env import View
from crib_env.cards import pips_of
from manual import Row, Table, parse, signed, wins

COPIES = Table("results.md", "copies", ["Bot", "Given as", "Wins"])
GAPS = Table("results.md", "copies-gaps", ["Command", "The remembering bot less the honest one"])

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


def named(games: int, workers: int) -> tuple[list[Row], list[Row]]:
    """Return the rows of both tables for the two bots, each given by its name."""
    honest, remembering = f"honest=py:{__file__}:Honest", f"remembering=py:{__file__}:Remembering"
    matches: list[Row] = [
        [title, "A `py:` name", wins(evaluate(bot, "heuristic", games, 1, workers=workers))]
        for title, bot in (("Honest", honest), ("Remembering", remembering))
    ]
    both = compare(remembering, honest, games=games, seed=1, workers=workers)
    gap = tournament([remembering, honest], games, 1, workers=workers).gap("remembering", "honest")
    return matches, [
        ["`crib compare`", f"{signed(100 * both.difference, 2)}% ± {100 * both.plus_minus:.2f}"],
        ["`crib tournament`", f"{signed(gap.value, 1)} ± {gap.plus_minus:.1f} Elo"],
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=int, nargs="?", default=2_000)
    asked = parse(parser)
    as_it_is = wins(evaluate(Remembering(), "heuristic", asked.games, 1))
    one, two = (named(asked.games, workers) for workers in (1, 2))
    if one != two:
        raise SystemExit(f"One worker gives {one}, but two give {two}.")
    matches, gaps = one
    matches.append(["Remembering", "An object, which is used as it is", as_it_is])
    COPIES.publish(matches, asked.write)
    GAPS.publish(gaps, asked.write)


if __name__ == "__main__":
    main()
