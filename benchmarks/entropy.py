"""PPO's self-play in the pegging game at three entropy bonuses, against exact exploitability.

With --write, it also draws the curves in the manual. Runs are kept, so the same command goes on.
"""

import argparse
from pathlib import Path

from crib_agents import sweep
from crib_agents.reports.plots import sweep_curves
from crib_agents.support.files import write_whole
from manual import DOCS, Table, parse

ENTROPY = Table(
    "results.md",
    "entropy",
    ["Entropy bonus", "`456T`, after 500,000 steps", "The full deck, after 1,000,000 steps"],
)
BONUSES = [0.01, 0.05, 0.2]
# A validation on the full deck asks the policy some 45 million questions.
DECKS = {"456T": {}, "all": {"steps": 1_000_000, "round_steps": 32_768, "validations": 2}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("decks", nargs="*", default=list(DECKS))
    parser.add_argument("--out", type=Path, default=Path("runs/entropy"))
    parser.add_argument("--workers", type=int)
    asked = parse(parser)
    cells, pictures = {bonus: dict.fromkeys(DECKS, "-") for bonus in BONUSES}, {}
    for ranks in asked.decks:
        grid = {"ranks": ranks, "ppo.entropy": BONUSES, **DECKS[ranks]}
        done = sweep("pegging", grid, seeds=3, out=asked.out / ranks, workers=asked.workers)
        print(done)
        if done.result["failed"]:
            raise SystemExit("The table needs every run. The same command tries those again.")
        pictures[DOCS / f"entropy-{ranks}.svg"] = sweep_curves(done.ranking, "exploitability")
        for each in done.ranking:
            [bonus] = (one for one in BONUSES if f"ppo.entropy={one}" in each["settings"].split())
            cells[bonus][ranks] = f"{each['exploitability']:.3f} ± {each['plus_minus']:.3f}"
    ENTROPY.publish(([str(bonus), *cells[bonus].values()] for bonus in BONUSES), asked.write)
    if asked.write:
        for path, picture in pictures.items():
            write_whole(path, picture)


if __name__ == "__main__":
    main()
