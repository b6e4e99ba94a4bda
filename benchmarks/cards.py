"""The score cards of the champions, the baselines and the configs.

Runs and cards are kept, so the same command goes on where it was stopped.
"""

import argparse
import json
from pathlib import Path

from crib_agents import benchmark
from crib_agents.support.files import write_json
from manual import Row, Table, parse
from trained import CONFIGS, trained

CARDS = Table(
    "results.md", "cards", ["Player", "`greedy`", "`heuristic`", "`champion-v2`", "Exploitability"]
)
PLAYERS = (
    "champion-v4",
    "champion-v3",
    "champion-v2",
    "champion-v1",
    "zero-v1",
    "heuristic",
    "greedy",
    "random",
)


def row(name: str, folder: Path, workers: int | None) -> Row:
    if not (saved := folder / f"{name}.json").exists():
        player = trained(name).path if name in CONFIGS else name
        write_json(saved, benchmark(player, workers=workers).to_dict())
    card = json.loads(saved.read_bytes())
    matches, found = card["matches"].values(), card["exploitability"]
    return [
        f"`{name}`",
        *(f"{each['win_rate']:.1%} ± {100 * each['plus_minus']:.1f}" for each in matches),
        f"{found['realised']:.3f} ± {found['realised_plus_minus']:.3f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*PLAYERS, *CONFIGS])
    parser.add_argument("--out", type=Path, default=Path("runs/cards"), help="for the cards")
    parser.add_argument("--workers", type=int)
    asked = parse(parser)
    CARDS.publish((row(name, asked.out, asked.workers) for name in asked.names), asked.write)


if __name__ == "__main__":
    main()
