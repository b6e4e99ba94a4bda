"""What the luck adjustment saves and costs, on one core: adjustment.py A B GAMES [SEED]"""

import sys
import time
from contextlib import closing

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


def main() -> None:
    if len(sys.argv) not in (4, 5):
        sys.exit(__doc__)
    players = load_player(sys.argv[1]), load_player(sys.argv[2])
    games, seed = int(sys.argv[3]), int((sys.argv[4:] or ["1"])[0])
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
    print(f"{games:,} games; A won {rates.mean():.2%}")
    print(f"saves {whole:.2f} times the games of pairs (bootstrap interval {low:.2f}–{high:.2f})")
    print(f"ms a game: {costs[0]:.2f} plain, {costs[1]:.2f} adjusted")
    print(f"saves {whole * costs[0] / costs[1]:.2f} times the time")
    fixed = rates.var() / (rates - luck[:, :2].sum(axis=1)).var()
    print(f"{' and '.join(LUCK_KINDS[:2])} alone, with weights of 1, save {fixed:.2f}")
    for column, kind in enumerate(LUCK_KINDS):
        mean, error = luck[:, column].mean(), 1.96 * luck[:, column].std() / len(luck) ** 0.5
        without = saving(rates, np.delete(luck, column, axis=1))
        print(f"{kind}: mean {mean:+.4f} ± {error:.4f}; without it, saves {without:.2f}")

    # Short matches are drawn from these pairs, among which the luck is made to have mean zero.
    luck, draws = luck - luck.mean(axis=0), rng.integers(len(rates), size=(DRAWS, SHORT))
    share = np.mean([covers(scores[i], luck[i], rates.mean()) for i in draws])
    print(
        f"adjusted intervals of {DRAWS:,} resampled matches of {2 * SHORT} games cover {share:.1%}"
    )


if __name__ == "__main__":
    main()
