"""How often the 95% intervals of short matches cover the figures of a far longer one."""

import argparse
from collections.abc import Iterator

import numpy as np

from crib_agents import evaluate
from manual import Row, Table, parse

INTERVALS = Table("results.md", "intervals", ["Interval", "Players", "Games", "It covers"])
PLAYERS = ("heuristic", "greedy"), ("greedy", "random")
REPEATS, GAMES, LONG = 400, 200, 2_000_000
SHORT, SHORT_REPEATS = (10, 20, 40), 2_000


def coverage(intervals: list[list[float]], truth: float) -> float:
    return float(np.mean([low <= truth <= high for low, high in intervals]))


def rows(notes: list[str]) -> Iterator[Row]:
    margins = []
    for a, b in PLAYERS:
        truth = evaluate(a, b, LONG, seed=SHORT_REPEATS)
        results = [evaluate(a, b, GAMES, seed, adjust=True) for seed in range(REPEATS)]
        plain = coverage([each.intervals["win_rate"] for each in results], truth.win_rate)
        adjusted = coverage([each.adjusted_interval or [] for each in results], truth.win_rate)
        mean = np.mean([each.adjusted_win_rate or 0 for each in results])
        notes += [f"{truth}.", f"  Plain intervals cover {plain:.1%}. Mean adjusted: {mean:.2%}."]
        yield ["The adjusted win rate", f"`{a}` against `{b}`", str(GAMES), f"{adjusted:.1%}"]
        for games in SHORT:
            results = [evaluate(a, b, games, seed) for seed in range(SHORT_REPEATS)]
            intervals = [each.intervals["mean_margin"] for each in results]
            margins.append(coverage(intervals, truth.mean_margin))
            notes.append(f"  In matches of {games} games, the margin's covers {margins[-1]:.1%}.")
    seen = f"{min(margins):.1%} to {max(margins):.1%}"
    yield ["The margin", "Each of those pairs", f"{min(SHORT)} to {max(SHORT)}", seen]


def main() -> None:
    asked, notes = parse(argparse.ArgumentParser(description=__doc__)), list[str]()
    INTERVALS.publish(rows(notes), asked.write)
    print("", *notes, sep="\n")


if __name__ == "__main__":
    main()
