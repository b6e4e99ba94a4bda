"""The table of every shipped player and config. What it has trained or played, it keeps."""

import argparse
import json
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np

from crib_agents import evaluate, load_player
from crib_agents.players.base import Player
from crib_agents.players.baselines import BASELINES
from crib_agents.players.shipped import SHIPPED
from crib_agents.training.config.loading import shipped_configs
from crib_env.engine.rows import Array


def crib(*words: object) -> Any:
    command = [sys.executable, "-m", "crib_agents", *map(str, words), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def saved(run: Path, name: str, verb: list[str], *settings: object) -> Any:
    """The file `name` of a run, which is first made or finished if need be."""
    if not (run / name).exists():
        crib(*verb, *(["--resume", run] if run.exists() else [*settings, "--out", run]))
    return json.loads((run / name).read_text(encoding="utf-8"))


class Timed(Player):
    """Keeps the mean time of a move, in the batches of a match."""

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/ladder"))
    parser.add_argument("--games", type=int, default=2_000, help="in each match")
    asked = parser.parse_args()
    champions = sorted({folder.name for folder in SHIPPED.values()})
    players = {name: name for name in (*BASELINES, *champions)}
    seconds = {name: saved(SHIPPED[name], "result.json", [])["seconds"] for name in champions}
    for name in sorted(
        shipped_configs().keys() - {"champion", "champion-v3", "exploit", "pegging"}
    ):
        players[name] = str(asked.out / name)
        seconds[name] = saved(asked.out / name, "result.json", ["train"], name)["seconds"]
    entrants = [f"{name}={player}" for name, player in players.items()]
    result = crib("tournament", *entrants, "--games", asked.games, "--out", asked.out / "matches")
    print("| Player | Elo | Wins | Skunks | Training | A move |")
    print("|---|---|---|---|---|---|")
    for row in result["standings"]:
        name, error = row["name"], row["elo_interval"][1] - row["elo"]
        trained = f"{seconds[name] / 60:.1f} min" if name in seconds else "-"
        print(
            f"| `{name}` | {row['elo']:+.0f} ± {error:.0f} | {row['win_rate']:.1%} "
            f"| {row['skunk_rate']:.1%} | {trained} "
            f"| {Timed(players[name]).microseconds():.2f} µs |",
            flush=True,
        )


if __name__ == "__main__":
    main()
