"""PPO's self-play in the pegging game at three entropy bonuses, against exact exploitability.

It draws the curves in the docs. The same command goes on where it was stopped.
"""

import argparse
from pathlib import Path

from crib_agents import sweep
from crib_agents.reports.plots import sweep_curves
from crib_agents.support.files import write_whole

# A validation on the full deck asks the policy some 45 million questions.
DECKS = {"456T": {}, "all": {"steps": 1_000_000, "round_steps": 32_768, "validations": 2}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("decks", nargs="*", default=list(DECKS))
    parser.add_argument("--out", type=Path, default=Path("runs/entropy"))
    parser.add_argument("--workers", type=int)
    asked = parser.parse_args()
    for ranks in asked.decks:
        grid = {"ranks": ranks, "ppo.entropy": [0.01, 0.05, 0.2], **DECKS[ranks]}
        done = sweep("pegging", grid, seeds=3, out=asked.out / ranks, workers=asked.workers)
        picture = Path(__file__).parents[1] / "docs" / f"entropy-{ranks}.svg"
        write_whole(picture, sweep_curves(done.ranking, "exploitability"))
        print(done)


if __name__ == "__main__":
    main()
