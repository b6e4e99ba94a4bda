"""What the luck adjustment saves and costs, on one core."""

import argparse
import time
from contextlib import closing
from typing import NamedTuple

import numpy as np

from crib_agents import load_player
from crib_agents.arena.evaluate import Match, pairs_in
from crib_agents.arena.luck.adjustment import LUCK_KINDS
from crib_agents.arena.play import Block, Conditions
from crib_agents.arena.stats.control_variates import ControlVariates
from crib_agents.arena.stats.intervals import Tally
from crib_agents.parallel.executor import Executor
from crib_agents.players.base import Player
from crib_env import Rules
from crib_env.engine.rows import TOTALS_SHAPE, Array
from manual import Row, Table, parse

SAVINGS = Table(
    "results.md",
    "adjustment",
    ["Match", "Games", "Saving over pairs", "A plain game", "An adjusted game"],
)
CHECKS = Table("results.md", "adjustment-checks", ["In the first match", "Figure"])
MATCHES = (
    ("champion-v2", "champion-v1", 12_000),
    ("champion-v2", "heuristic", 16_000),
    ("greedy", "heuristic", 8_000),
)
SHORT = 100  # Pairs, in each of the short matches whose coverage is checked.
DRAWS = 2000


def play(players: tuple[Player, Player], games: int, seed: int, adjust: bool) -> list[Block]:
    match = Match(players, Conditions(seed, adjust=adjust))
    with closing(match.blocks(match.spans(range(pairs_in(games))), Executor(1))) as blocks:
        return list(blocks)


def saving(rates: Array, luck: Array) -> float:
    """How many times as many games plain pairs need for the same interval."""
    controls = ControlVariates()
    controls.add(rates, luck)
    return 1 / controls.fit()[1]


def covers(scores: Array, luck: Array, truth: float) -> bool:
    tally = Tally(Rules())
    tally.add(Block(range(len(scores)), scores, np.zeros((1, *TOTALS_SHAPE), np.int64), luck))
    adjusted = tally.adjusted()
    return adjusted is not None and adjusted.low <= truth <= adjusted.high


class Measured(NamedTuple):
    savings: Row
    checks: list[Row]


def milliseconds(cost: float) -> str:
    return f"{cost:.{0 if cost >= 10 else 1 if cost >= 1 else 2}f} ms"


def measure(a: str, b: str, games: int, seed: int) -> Measured:
    """Play one match, and print the figures of it that are too fine for the manual."""
    players = load_player(a), load_player(b)
    costs = []
    for count, adjust in ((max(games // 4, 4), False), (games, True)):
        play(players, 8, seed, adjust)  # So that compiling is not timed.
        start = time.process_time()
        blocks = play(players, count, seed, adjust)
        costs.append(1000 * (time.process_time() - start) / count)
    scores = np.concatenate([block.scores for block in blocks])
    rates = np.concatenate([block.wins() / 2 for block in blocks])
    luck = np.concatenate([block.luck for block in blocks if block.luck is not None])
    rng, whole = np.random.default_rng(0), saving(rates, luck)

    again = [saving(rates[i], luck[i]) for i in rng.integers(len(rates), size=(400, len(rates)))]
    low, high = np.quantile(again, [0.025, 0.975])
    print(f"{a} won {rates.mean():.2%} of {games:,} games against {b}")
    print(f"saves {whole * costs[0] / costs[1]:.2f} times the time")
    fixed = rates.var() / (rates - luck[:, :2].sum(axis=1)).var()
    print(f"{' and '.join(LUCK_KINDS[:2])} alone, with weights of 1, save {fixed:.2f}")
    without = {}
    for column, kind in enumerate(LUCK_KINDS):
        mean, error = luck[:, column].mean(), 1.96 * luck[:, column].std() / len(luck) ** 0.5
        without[kind] = saving(rates, np.delete(luck, column, axis=1))
        print(f"{kind}: mean {mean:+.4f} ± {error:.4f}; without it, saves {without[kind]:.2f}")

    # Short matches are drawn from these pairs, among which the luck is made to have mean zero.
    luck, draws = luck - luck.mean(axis=0), rng.integers(len(rates), size=(DRAWS, SHORT))
    share = np.mean([covers(scores[i], luck[i], rates.mean()) for i in draws])
    saved = f"{whole:.2f}× ({low:.2f}–{high:.2f})"
    return Measured(
        [f"`{a}` against `{b}`", f"{games:,}", saved, *map(milliseconds, costs)],
        [
            ["The saving without replays", f"{without['replays']:.2f}×"],
            [f"How often the adjusted interval of {2 * SHORT} games covers", f"{share:.1%}"],
        ],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--match", nargs=3, metavar=("A", "B", "GAMES"), help="play this alone")
    parser.add_argument("--seed", type=int, default=1)
    asked = parse(parser)
    matches = [asked.match] if asked.match else MATCHES
    measured = [measure(a, b, int(games), asked.seed) for a, b, games in matches]
    SAVINGS.publish((each.savings for each in measured), asked.write)
    CHECKS.publish(measured[0].checks, asked.write)


if __name__ == "__main__":
    main()
