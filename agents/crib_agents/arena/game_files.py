"""The files that a match writes as it goes: a sheet of its games, and their records."""

from collections.abc import Callable
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import Any, Self

from crib_agents.arena.block import Block, Conditions
from crib_agents.arena.sheets import GAMES_SHEET, game_rows, sheet
from crib_agents.players.base import Player
from crib_agents.players.identity import files_read
from crib_agents.players.shipped import shipped_player
from crib_agents.players.spelling import versioned
from crib_agents.support.files import write_whole
from crib_agents.support.outputs import Kind, check_output
from crib_env.errors import InputError
from crib_env.record import Record
from crib_env.record_text import write_record

_RECORD = Kind("a record")


class GameFiles:
    """A bad path is refused at the start. A later failure, such as a full disk, ends the writing
    of that file alone and is kept in `errors`, so that the match's result is not lost with it.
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
        self._lasting = _lasting_name(players[0]), _lasting_name(players[1])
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
                names=self._lasting, rules=rules, dealer=dealer, seed=seed, number=number
            )
            path = self._folder / f"game-{number:06}-{'ab'[dealer]}.txt"
            write_whole(path, write_record(record.with_choices(choices)))


def _lasting_name(player: Player) -> str:
    """A record has no hash to tell which champion it was. Any player may have that label."""
    name = versioned(player.name)
    is_champion = name != player.name and player.sha256 == shipped_player("champion").sha256
    return name if is_champion else player.name
