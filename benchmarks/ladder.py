"""A tournament of the baselines, the champions and the configs.

Runs and games are kept, so the same command goes on where it was stopped.
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from crib_agents import Player, evaluate, load_player, tournament
from crib_env.engine.rows import Array
from manual import Row, Table, parse, signed
from trained import CONFIGS, trained

LADDER = Table("results.md", "ladder", ["Player", "Elo", "Wins", "Skunks", "Training", "A move"])
BUILT_IN = "random", "greedy", "heuristic", "champion-v1", "champion-v2", "champion-v3"


class Timed(Player):
    """A player that keeps the mean processor time of its moves, in the batches of a match."""

    def __init__(self, name: str) -> None:
        self.name, self._player, self._calls = name, load_player(name), list[tuple[float, int]]()

    def moves(self, views: Array) -> Array:
        began = time.process_time()
        moves = self._player.moves(views)
        self._calls.append((time.process_time() - began, len(views)))
        return moves

    def microseconds(self) -> float:
        for games in (20, 400):  # The first loads compiled code.
            self._calls.clear()
            evaluate(self, "heuristic", games, workers=1, adjust=False)
        seconds, moves = np.sum(self._calls, axis=0)
        return float(1e6 * seconds / moves)


def rows(games: int, out: Path) -> Iterator[Row]:
    runs = {name: trained(name) for name in CONFIGS}
    players = {name: name for name in BUILT_IN} | {name: str(runs[name].path) for name in runs}
    for each in tournament(players, games, out=out).standings:
        run = runs.get(each.name)
        yield [
            f"`{each.name}`",
            f"{signed(each.elo, 0)} ± {each.elo_interval[1] - each.elo:.0f}",
            f"{each.win_rate:.1%}",
            f"{each.skunk_rate:.1%}",
            f"{run.cost.processor_seconds / 60:.1f} min" if run else "-",
            f"{Timed(players[each.name]).microseconds():.2f} µs",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/ladder"), help="for the games")
    parser.add_argument("--games", type=int, default=2_000, help="in each match")
    asked = parse(parser)
    LADDER.publish(rows(asked.games, asked.out), asked.write)


if __name__ == "__main__":
    main()
