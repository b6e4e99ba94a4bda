"""What a config names outside itself: players, code and data."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import NoReturn

from crib_agents.players.base import Player
from crib_agents.players.bundle import Bundle
from crib_agents.players.identity import evidence
from crib_agents.players.names import load_player, open_bundle
from crib_agents.support.program import Program
from crib_agents.support.sources import Sources
from crib_agents.support.user_code import Code, CodeReader, fingerprint_of
from crib_agents.training.config import Config
from crib_agents.training.input_record import InputRecord, read_from, relative
from crib_env.errors import InputError


@dataclass
class Inputs:
    """Each is found by its name when it is first asked for, unless it is given here."""

    players: dict[str, Player | Bundle] = field(default_factory=dict)
    codes: dict[str, Code] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    find_player: Callable[[str], Player] = load_player
    find_code: Callable[[str], Code] = field(default_factory=CodeReader)
    folder: Path = field(default_factory=Path.cwd)  # The caller's, which its names start from.

    @classmethod
    def only(cls, codes: Mapping[str, Code]) -> "Inputs":
        """For loading a model, whose settings may name anything: nothing more is looked for."""

        def refuse(name: str) -> NoReturn:
            raise InputError(f"it needs {name}, which it does not hold")

        return cls(codes=dict(codes), find_player=refuse, find_code=refuse)

    def player(self, name: str) -> Player:
        found = self.players.get(name) or self.find_player(name)
        self.players[name] = player = open_bundle(found) if isinstance(found, Bundle) else found
        return player

    def code(self, name: str) -> Code:
        if name not in self.codes:
            self.codes[name] = self.find_code(name)
        return self.codes[name]

    def open(self, name: str) -> BytesIO | BufferedReader:
        if name in self.files:
            return BytesIO(self.files[name])
        try:
            return Path(name).expanduser().open("rb")
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}.") from None

    def programs(self) -> list[Program]:
        return list(dict.fromkeys(code.program for code in self.codes.values()))

    def digests(self, config: Config) -> dict[str, str]:
        """By name, text that changes when the input does."""
        digests = {name: self.code(name).digest() for name in config.code()}
        for name in config.players():
            player = self.player(name)
            files = player.bundle.identity if player.bundle else ""
            digests[name] = files + (player.sha256 or "") + (player.fingerprint() or "")
        for name in config.files():
            with self.open(name) as file:
                digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
        return digests

    def fingerprints(self, names: Iterable[str]) -> dict[str, str]:
        """Return the fingerprint of each of these that has one. This runs their code."""
        found = {name: fingerprint_of(self.code(name).load()) for name in names}
        return {name: text for name, text in found.items() if text is not None}

    def record(
        self, config: Config, run: Path, named: dict[str, str], fingerprints: dict[str, str]
    ) -> InputRecord:
        """Return all that has been read so far, as the folder `run` is to keep it."""
        run, code = Path(os.path.abspath(self.folder / run)), Sources()
        for program in self.programs():
            code.update(program.sources)
        players = evidence(*map(self.player, config.players()))
        unseen = code.unseen and f"its code has no fingerprint, and {code.unseen}"
        return InputRecord(
            named=named,
            fingerprints=fingerprints,
            code_read=read_from(code, run),
            opponents_read=read_from(players, run),
            written=sorted(relative(code.written | players.written, run)),
            unseen=players.unseen or (None if fingerprints else unseen),
            folder=relative([str(self.folder)], run)[0],
        )

    def packed(self, config: Config, remote: bool) -> "Inputs":
        """All that the config names, for another process; if `remote`, for another machine."""
        packed = Inputs(codes={name: self.code(name) for name in config.code()})
        for name in config.players():
            bundle = self.player(name).bundle
            assert bundle
            packed.players[name] = bundle.with_files() if remote else bundle
        for name in config.files() if remote else ():
            with self.open(name) as file:
                packed.files[name] = file.read()
        return packed

    def close(self) -> None:
        for player in self.players.values():
            if isinstance(player, Player):
                player.close()
