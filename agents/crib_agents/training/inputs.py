"""What a config names outside itself: players, code and data."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import NoReturn

from crib_agents.players.base import Player
from crib_agents.players.bundle import Bundle
from crib_agents.players.names import load_player
from crib_agents.support.user_code import Code, read_code
from crib_agents.training.config import Config
from crib_env.errors import InputError


@dataclass
class Inputs:
    """Each is found by its name when it is first asked for, unless it is given here."""

    players: dict[str, Player | Bundle] = field(default_factory=dict)
    codes: dict[str, Code] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    find_player: Callable[[str], Player] = load_player
    find_code: Callable[[str], Code] = read_code

    @classmethod
    def only(cls, codes: Mapping[str, Code]) -> "Inputs":
        """For loading a model, whose settings may name anything: nothing more is looked for."""

        def refuse(name: str) -> NoReturn:
            raise InputError(f"it needs {name}, which it does not hold")

        return cls(codes=dict(codes), find_player=refuse, find_code=refuse)

    def player(self, name: str) -> Player:
        found = self.players.get(name) or self.find_player(name)
        self.players[name] = player = found.open() if isinstance(found, Bundle) else found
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

    def digests(self, config: Config) -> dict[str, str]:
        """By name, text that changes when the input does."""
        digests = {name: self.code(name).digest() for name in config.code()}
        for name in config.players():
            player = self.player(name)
            identity = player.address.identity() if player.address else ""
            digests[name] = identity + (player.sha256 or "") + (player.fingerprint() or "")
        for name in config.files():
            with self.open(name) as file:
                digests[name] = hashlib.file_digest(file, "sha256").hexdigest()
        return digests

    def packed(self, config: Config, remote: bool) -> "Inputs":
        """All that the config names, for another process; if `remote`, for another machine."""
        packed = Inputs({name: Bundle.of(self.player(name)) for name in config.players()})
        for name in config.code():
            packed.codes[name] = replace(self.code(name), path=None) if remote else self.code(name)
        for name in config.files():
            with self.open(name) as file:
                packed.files |= {name: file.read()} if remote else {}
        return packed

    def close(self) -> None:
        for player in self.players.values():
            if isinstance(player, Player):
                player.close()
