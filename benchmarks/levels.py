"""The strength and the accuracy of each opponent at the table, against the champion.

With --write, the figures go into the manual, and into the package for the table to read.
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from crib_agents import evaluate
from crib_agents.coach.grades import Marks, find_move, graded_moves
from crib_agents.players.loading import versioned
from crib_agents.support.files import write_json
from crib_agents.table.opponents import LINE_UP, MEASURED
from crib_env.cards import parse_cards
from crib_env.record_text import load_record
from manual import Row, Table, parse

OPPONENTS = Table(
    "table.md",
    "opponents",
    ["At the table", "Name", "Wins, %", "Accuracy", "Inaccuracies", "Mistakes", "Blunders"],
)


def marks_of(path: Path) -> Marks:
    marks = Marks()
    for turn in load_record(path).turns():
        if turn.seat == 0:
            moves = graded_moves(turn.view)
            marks.add(turn.view, moves, find_move(moves, parse_cards(turn.move)))
    return marks


def measure(name: str, games: int, graded: int, seed: int) -> dict[str, Any]:
    match = evaluate(name, "champion", games, seed, workers=1)
    with TemporaryDirectory() as folder:
        evaluate(name, "champion", graded, seed, workers=1, adjust=False, records=folder)
        each = [marks_of(path) for path in sorted(Path(folder).iterdir())]
    # The two games of a pair share their cards, so the bootstrap draws pairs.
    pairs = [Marks.total(each[at : at + 2]) for at in range(0, len(each), 2)]
    sums = np.array([[sum(p.cost.values()), sum(p.at_stake.values())] for p in pairs])
    drawn = sums[np.random.default_rng(0).integers(len(sums), size=(2_000, len(sums)))].sum(axis=1)
    total, accuracies = Marks.total(each), np.maximum(100 - 100 * drawn[:, 0] / drawn[:, 1], 0)
    return {
        "win_rate": match.adjusted_win_rate,
        "win_interval": match.adjusted_interval,
        "accuracy": total.accuracy(),
        "accuracy_interval": np.percentile(accuracies, [2.5, 97.5]).tolist(),
        "grades_a_game": {grade: n / len(each) for grade, n in total.grades.items()},
        "points_per_deal": match.points_per_deal["a"],
    }


def row(name: str, figures: dict[str, Any]) -> Row:
    wins = (100 * rate for rate in (figures["win_rate"], *figures["win_interval"]))
    accuracy = figures["accuracy"]["overall"], *figures["accuracy_interval"]
    grades = figures["grades_a_game"]
    return [
        LINE_UP[name][0],
        f"`{name}`",
        *("{:.1f} ({:.1f} to {:.1f})".format(*each) for each in (wins, accuracy)),
        *(f"{grades[grade]:.2f}" for grade in ("inaccuracy", "mistake", "blunder")),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=700, help="for strength")
    parser.add_argument("--graded", type=int, default=60, help="games for accuracy")
    parser.add_argument("--seed", type=int, default=1)
    asked = parse(parser)
    players = {name: measure(name, asked.games, asked.graded, asked.seed) for name in LINE_UP}
    OPPONENTS.publish((row(*each) for each in players.items()), asked.write)
    if asked.write:
        terms = {"games": asked.games, "graded": asked.graded, "seed": asked.seed}
        figures = {"version": 1, "against": versioned("champion"), **terms, "players": players}
        write_json(MEASURED, figures)


if __name__ == "__main__":
    main()
