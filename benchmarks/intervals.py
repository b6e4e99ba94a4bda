"""How often the 95% intervals of short matches cover the rate of a far longer one."""

import numpy as np

from crib_agents import evaluate

PLAYERS = "heuristic", "greedy"
REPEATS, GAMES, LONG = 400, 200, 2_000_000


def main() -> None:
    truth = evaluate(*PLAYERS, LONG, seed=REPEATS).win_rate
    results = [evaluate(*PLAYERS, GAMES, seed, adjust=True) for seed in range(REPEATS)]
    low, high = np.array([each.intervals["win_rate"] for each in results]).T
    rates, errors = np.array([(r.adjusted_win_rate, r.adjusted_plus_minus) for r in results]).T
    print(f"{REPEATS} matches of {GAMES} games; {truth:.2%} in {LONG:,} others")
    print(f"plain: {np.mean((low <= truth) & (truth <= high)):.1%}")
    print(f"adjusted: {np.mean(abs(rates - truth) <= errors):.1%}")


if __name__ == "__main__":
    main()
