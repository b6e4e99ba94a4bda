"""Imitation of champion-v2 followed by PPO, against `quick`, given the same processor time.

The time of the imitator includes collecting its games. Each pair then plays the same new deals.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from crib_agents import collect, compare, evaluate, train
from manual import Row, Table, parse, wins

IMITATION = Table(
    "results.md",
    "imitation",
    [
        "Seed",
        "Time",
        "`quick`'s time",
        "Against `heuristic`",
        "`quick` against `heuristic`",
        "The gap, in points",
        "Against `quick`",
    ],
)
GAMES, STEPS, LEARNING_RATE, MATCH = 3_000, 500_000, 4e-4, 20_000
BRIEF = {"validations": 1, "validation_games": 4, "evaluation_games": 4}


def row(seed: int) -> Row:
    with TemporaryDirectory() as name:
        folder, settings = Path(name), BRIEF | {"seed": seed}
        train("smoke", BRIEF | {"steps": 1}, out=folder / "warm")
        began = time.process_time()
        quick = train("quick", settings, out=folder / "quick")
        between = time.process_time()
        collect("champion-v2", "champion-v2", GAMES, seed=seed, workers=1).save(folder / "data.npz")
        ppo = {"imitate": folder / "data.npz", "learning_rate": LEARNING_RATE}
        imitator = train("quick", settings | {"steps": STEPS, "ppo": ppo}, out=folder / "both")
        seconds = time.process_time() - between, between - began
        found = compare(imitator, quick, "heuristic", MATCH, seed=1, adjust=False)
        players = imitator.player.named("imitator"), quick.player.named("quick")
        return [
            str(seed),
            *(f"{each:.0f} s" for each in seconds),
            *(f"{match.to_dict()['win_rate']:.2%}" for match in found.matches.values()),
            f"{100 * found.difference:.2f} ± {100 * found.plus_minus:.2f}",
            wins(evaluate(*players, MATCH, 1, adjust=False)),
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="*", default=[0, 1, 2])
    asked = parse(parser)
    evaluate("champion-v2", "heuristic", 4, adjust=False)  # So that neither pays for compiling.
    IMITATION.publish(map(row, asked.seeds), asked.write)


if __name__ == "__main__":
    main()
