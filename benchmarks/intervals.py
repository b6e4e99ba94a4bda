"""How often the 95% intervals of short matches cover the figures of a far longer one."""

import numpy as np

from crib_agents import evaluate

PLAYERS = ("heuristic", "greedy"), ("greedy", "random")
REPEATS, GAMES, LONG = 400, 200, 2_000_000
SHORT, SHORT_REPEATS = (10, 20, 40), 2_000


def coverage(intervals: list[list[float]], truth: float) -> str:
    return f"{np.mean([low <= truth <= high for low, high in intervals]):.1%}"


def main() -> None:
    for a, b in PLAYERS:
        truth = evaluate(a, b, LONG, seed=SHORT_REPEATS)
        print(truth)
        results = [evaluate(a, b, GAMES, seed, adjust=True) for seed in range(REPEATS)]
        plain = coverage([each.intervals["win_rate"] for each in results], truth.win_rate)
        adjusted = coverage([each.adjusted_interval or [] for each in results], truth.win_rate)
        mean = np.mean([each.adjusted_win_rate or 0 for each in results])
        print(f"{REPEATS} matches of {GAMES} games: plain {plain}, adjusted {adjusted}")
        print(f"their mean adjusted win rate: {mean:.2%}")
        for games in SHORT:
            results = [evaluate(a, b, games, seed) for seed in range(SHORT_REPEATS)]
            margin = coverage(
                [each.intervals["mean_margin"] for each in results], truth.mean_margin
            )
            print(f"{SHORT_REPEATS:,} matches of {games} games: margin {margin}")


if __name__ == "__main__":
    main()
