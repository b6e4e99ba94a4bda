"""A player with its files, for a worker that shares no disk with the caller."""

from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from crib_agents.players import MOVE_TIME
from crib_agents.players.address import Address
from crib_agents.players.base import Player
from crib_agents.players.external.command import CommandPlayer
from crib_agents.players.formats.onnx_file import weight_files
from crib_agents.players.names import player_at
from crib_env.errors import InputError


@dataclass(frozen=True)
class Bundle:
    name: str
    address: Address
    files: tuple[tuple[int, str, bytes], ...]  # A word's place, its file's name, and the content.
    move_time: float

    @classmethod
    def of(cls, player: Player) -> "Bundle":
        if player.address is None:
            raise InputError(f"{player.name} is an object. Only a named player can travel.")
        named = player.address.files().items()
        paths = [(place, each) for place, path in named for each in (*weight_files(path), path)]
        files = tuple((place, path.name, path.read_bytes()) for place, path in paths)
        move_time = player.move_time if isinstance(player, CommandPlayer) else MOVE_TIME
        return cls(player.name, player.address, files, move_time)

    def open(self) -> Player:
        folder, words = Path(_unpacked(self.files).name), list(self.address.words)
        for place, name, _ in self.files:
            words[place] = str(folder / str(place) / name)
        # The sender loaded it, and so had the consent for any code in it.
        address = replace(self.address, words=tuple(words), consent="given")
        return player_at(address, self.name, self.move_time)


@cache
def _unpacked(files: tuple[tuple[int, str, bytes], ...]) -> TemporaryDirectory[str]:
    """The folder lasts as long as the process."""
    folder = TemporaryDirectory(prefix="crib-env-")
    for place, name, content in files:
        path = Path(folder.name, str(place), name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        path.chmod(0o700)
    return folder
