"""The score card of every shipped player and config, as the table in the docs.

Runs and cards are kept in a folder, so the same command goes on where it was stopped.
"""

import argparse
import json
from pathlib import Path
from typing import Any

from crib_agents import benchmark, train
from crib_agents.players.levels import LEVELS
from crib_agents.support.files import write_json
from crib_agents.training.config.loading import shipped_configs

PLAYERS = "champion-v3", "champion-v2", "champion-v1", *LEVELS, "heuristic", "greedy", "random"
# Two make champions, `exploit` needs a player to beat, and `pegging` has no discards.
CONFIGS = sorted(shipped_configs().keys() - {"champion", "champion-v3", "exploit", "pegging"})


def card_of(name: str, folder: Path, workers: int | None) -> Any:
    if not (saved := folder / f"{name}.json").exists():
        player: object = name
        if name in CONFIGS:
            run, brief = folder / name, {"validations": 1, "evaluation_games": 4}
            player = train(resume=run) if run.exists() else train(name, brief, out=run)
        write_json(saved, benchmark(player, workers=workers).to_dict())
    return json.loads(saved.read_bytes())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*PLAYERS, *CONFIGS])
    parser.add_argument("--out", type=Path, default=Path("runs/cards"))
    parser.add_argument("--workers", type=int)
    asked = parser.parse_args()
    print("| Player | `greedy` | `heuristic` | `champion-v2` | Exploitability |")
    print("|---|---|---|---|---|")
    for name in asked.names:
        card = card_of(name, asked.out, asked.workers)
        rates = [
            f"{each['win_rate']:.1%} ± {100 * each['plus_minus']:.1f}"
            for each in card["matches"].values()
        ]
        found = card["exploitability"]
        bound = f"{found['realised']:.3f} ± {found['realised_plus_minus']:.3f}"
        print(f"| `{name}` | {' | '.join(rates)} | {bound} |", flush=True)


if __name__ == "__main__":
    main()
