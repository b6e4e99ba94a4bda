"""Imitation of champion-v2 followed by PPO, against `quick`, given the same processor time.

The time of the imitator includes collecting its games. Each pair then plays the same new deals.
"""

import argparse
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from crib_agents import collect, compare, evaluate, train

GAMES, STEPS, LEARNING_RATE = 3_000, 500_000, 4e-4
BRIEF = {"validations": 1, "validation_games": 4, "evaluation_games": 4}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="*", default=[0, 1, 2])
    evaluate("champion-v2", "heuristic", 4, adjust=False)  # So that neither pays for compiling.
    for seed in parser.parse_args().seeds:
        with TemporaryDirectory() as name:
            folder, settings = Path(name), BRIEF | {"seed": seed}
            train("smoke", BRIEF | {"steps": 1}, out=folder / "warm")
            began = time.process_time()
            quick = train("quick", settings, out=folder / "quick")
            between = time.process_time()
            collect("champion-v2", "champion-v2", GAMES, seed=seed, workers=1).save(
                folder / "data.npz"
            )
            ppo = {"imitate": folder / "data.npz", "learning_rate": LEARNING_RATE}
            imitator = train("quick", settings | {"steps": STEPS, "ppo": ppo}, out=folder / "both")
            seconds = time.process_time() - between, between - began
            found = compare(imitator, quick, "heuristic", 20_000, seed=1, adjust=False)
            rates = [match.to_dict()["win_rate"] for match in found.matches.values()]
            print(
                f"seed {seed}: {seconds[0]:.0f} s and {seconds[1]:.0f} s; against heuristic "
                f"{rates[0]:.2%} and {rates[1]:.2%}, a gap of {100 * found.difference:.2f} ± "
                f"{100 * found.plus_minus:.2f}; "
                + str(
                    evaluate(
                        imitator.player.named("it"),
                        quick.player.named("quick"),
                        20_000,
                        1,
                        adjust=False,
                    )
                ),
                flush=True,
            )


if __name__ == "__main__":
    main()
