"""Results as files for other tools: rows for spreadsheets, and the records of games."""

import csv
import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Self

from crib_agents.arena.play import Block, Conditions
from crib_agents.arena.stats.intervals import RATES
from crib_agents.arena.text import MARGINS
from crib_agents.players.base import Player
from crib_agents.players.identity import files_read
from crib_agents.players.loading import lasting_name
from crib_agents.support.files import whole_text, write_whole
from crib_agents.support.outputs import Kind, check_output
from crib_env.errors import InputError
from crib_env.record import Record
from crib_env.record_text import write_record

Row = dict[str, Any]
_RECORD = Kind("a record")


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
    """Give a function that adds rows: as CSV, or as JSON lines if the name ends in `.jsonl`."""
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
    """Put a quote before a name like =1+1, which a spreadsheet would run as a formula."""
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
    scored = ["net_match_points"] if "net_match_points" in match["intervals"] else []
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


class GameFiles:
    """The sheet and the records that a match writes as it goes.

    A bad path is refused at the start. A later failure, such as a full disk, ends the writing of
    that file alone and is kept in `errors`, so that the match's result is not lost with it.
    """

    def __init__(
        self,
        players: tuple[Player, Player],
        conditions: Conditions,
        csv: str | PathLike[str] | None,
        records: str | PathLike[str] | None,
    ) -> None:
        self.errors: list[str] = []
        self._names, self._conditions = (players[0].name, players[1].name), conditions
        self._lasting = lasting_name(players[0]), lasting_name(players[1])  # A record has no hash.
        self._writers: list[Callable[[Block], None]] = []
        self._sheet = ExitStack()
        if records:
            self._folder = check_output(Path(records, "game-.txt"), _RECORD, beside=[csv]).parent
            if any(self._folder.glob("game-*.txt")):
                raise InputError(f"{records} holds records already. Choose another folder.")
            self._writers.append(self._write_records)
        if csv:
            inputs = [file for player in players for file in files_read(player)]
            path = check_output(csv, GAMES_SHEET, inputs=inputs)
            self._add_rows = self._sheet.enter_context(sheet(path))
            self._writers.append(self._write_rows)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: Any) -> None:
        try:
            self._sheet.__exit__(*error)
        except InputError as failure:
            self.errors.append(str(failure))

    def add(self, block: Block) -> None:
        for write in list(self._writers):
            try:
                write(block)
            except InputError as failure:
                self.errors.append(str(failure))
                self._writers.remove(write)

    def _write_rows(self, block: Block) -> None:
        try:
            self._add_rows(game_rows(*self._names, block, self._conditions))
        except OSError:
            with self._sheet:  # Closing it drops the draft, and names the file in the error.
                raise

    def _write_records(self, block: Block) -> None:
        rules, seed = self._conditions.rules, self._conditions.seed
        for row, choices in enumerate(block.moves or ()):
            number, dealer = block.numbers[row // 2], row % 2
            record = Record(
                names=self._lasting,
                rules=rules,
                dealer=dealer,
                seed=seed,
                number=number,
                scores=self._conditions.first_scores(dealer),
            )
            path = self._folder / f"game-{number:06}-{'ab'[dealer]}.txt"
            write_whole(path, write_record(record.with_choices(choices)))
