"""Results as rows, for spreadsheets and data frames."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from crib_agents.arena.block import Block, Conditions
from crib_agents.arena.statistics import RATES
from crib_agents.arena.wording import MARGINS
from crib_agents.support.files import whole_text
from crib_agents.support.outputs import Kind

Row = dict[str, Any]


def _is_games_sheet(path: Path) -> bool:
    with path.open("rb") as file:
        first = file.readline(1 << 16)
    try:
        columns = ",".join(json.loads(first))
    except (ValueError, TypeError):
        columns = first.decode(errors="replace").strip()
    # A column more or less is the user's own work.
    return columns.removesuffix(",winner,skunks") == "a,b,number,first_dealer,a_score,b_score"


GAMES_SHEET = Kind("a sheet of games", _is_games_sheet)


@contextmanager
def sheet(path: Path) -> Iterator[Callable[[Iterable[Row]], None]]:
    """Gives a function that adds rows: as CSV, or as JSON lines if the name ends in `.jsonl`."""
    with whole_text(path) as file:
        writer, started = csv.writer(file), False

        def add(rows: Iterable[Row]) -> None:
            nonlocal started
            for row in rows:
                if path.suffix == ".jsonl":
                    file.write(json.dumps(row) + "\n")
                    continue
                if not started:
                    writer.writerow(map(_as_text, row))
                    started = True
                writer.writerow(map(_as_text, row.values()))

        yield add


def write_sheet(path: Path, rows: Iterable[Row]) -> None:
    with sheet(path) as add:
        add(rows)


def _as_text(cell: object) -> object:
    """A spreadsheet would run a name like =1+1 as a formula. A quote before it stops that."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell


def game_rows(a: str, b: str, block: Block, conditions: Conditions) -> Iterator[Row]:
    for number, pair in zip(block.numbers, block.scores.tolist(), strict=True):
        for first_dealer, scores in zip("ab", pair, strict=True):
            row: Row = {
                "a": a,
                "b": b,
                "number": number,
                "first_dealer": first_dealer,
                "a_score": scores[0],
                "b_score": scores[1],
            }
            if not conditions.ranks:  # A pegging game has no winner.
                row["winner"] = "ab"[scores[1] > scores[0]]
                row["skunks"] = conditions.rules.skunks(min(scores))
            yield row


def match_row(match: dict[str, Any]) -> Row:
    row = {key: match[key] for key in ("a", "b", "games")}
    scored = ["net_match_points"] * ("net_match_points" in match)
    for name in MARGINS if "ranks" in match else (*RATES, "mean_margin", *scored):
        low, high = match["intervals"][name]
        row |= {name: match[name], f"{name}_low": low, f"{name}_high": high}
    return row


def gap_row(gap: dict[str, Any]) -> Row:
    low, high = gap["elo_interval"]
    return {"a": gap["a"], "b": gap["b"], "elo": gap["elo"], "elo_low": low, "elo_high": high}


def standing_rows(result: dict[str, Any]) -> Iterator[Row]:
    for standing in result["standings"]:
        low, high = standing["elo_interval"]
        yield {
            "name": standing["name"],
            "elo": standing["elo"],
            "elo_low": low,
            "elo_high": high,
            **{key: standing[key] for key in ("games", "win_rate", "skunk_rate", "skunked_rate")},
            **{f"{scoring}_points": won for scoring, won in standing["match_points"].items()},
        }
