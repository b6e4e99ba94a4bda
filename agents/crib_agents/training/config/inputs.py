"""What a config names outside itself: players, code and data; and a run's record of them."""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from io import BufferedReader, BytesIO
from pathlib import Path
from typing import NoReturn

from pydantic import BaseModel, ValidationError

from crib_agents.players.base import Player
from crib_agents.players.bundle import Bundle
from crib_agents.players.identity import evidence
from crib_agents.players.loading import load_player, open_bundle
from crib_agents.support.files import write_json
from crib_agents.support.user_code.naming import Code, CodeReader, fingerprint_of
from crib_agents.support.user_code.program import Program
from crib_agents.support.user_code.sources import MISSING, Sources, digest_of
from crib_agents.training.config.schema import Config
from crib_env.errors import InputError, check_version

VERSION = 1
RECORD_NAME = "inputs.json"


class DamagedRecord(InputError):
    """A run's record of its inputs cannot be read."""


class InputRecord(BaseModel):
    """A run's record of its inputs.

    Paths are from the run's folder, so that a project can be moved or copied whole.
    """

    version: int = VERSION
    named: dict[str, str]  # By each name in the config, its digest.
    fingerprints: dict[str, str] = {}  # By the name of the user's code.
    code_read: dict[str, str] = {}  # The digests of what the config's own code has read.
    opponents_read: dict[str, str] = {}
    written: list[str] = []
    unseen: str | None = None  # Why these may not be all, if they may not.
    folder: str = "."  # Where the run was begun.
    observation: str | None = None  # The digest of what an own observation gives.

    @classmethod
    def load(cls, run: Path) -> "InputRecord | None":
        """Return the record in a run's folder, or None if it has none."""
        if not (path := run / RECORD_NAME).exists():
            return None
        try:
            record = cls.model_validate_json(path.read_bytes())
        except (OSError, ValidationError):
            raise DamagedRecord(
                f"{path} is damaged, so nothing shows that the run's inputs are as they were. "
                "If you know that they are, remove it and resume again."
            ) from None
        check_version(path, record.version, VERSION)
        return record

    def save(self, run: Path) -> None:
        write_json(run / RECORD_NAME, self.model_dump())

    def read(self) -> dict[str, str]:
        return self.code_read | self.opponents_read

    def code_sources(self, run: Path) -> Sources:
        """Return what the code had read, without whatever has changed since."""
        places = {absolute(name, run): digest for name, digest in self.code_read.items()}
        same = {place: digest for place, digest in places.items() if digest_of(place) == digest}
        return Sources(same, {absolute(name, run) for name in self.written}, unseen=self.unseen)

    def differences(self, now: "InputRecord", run: Path) -> dict[str, bool]:
        """Return each input that is not as it was, and whether it is still there.

        `now` has what is known before training. What was read later is looked up on the disk.
        """
        before = self.named | self.fingerprints
        differ = [
            name
            for name, digest in (now.named | now.fingerprints).items()
            if before.get(name) != digest
        ]
        found, old, new = dict.fromkeys(differ, True), _by_name(self.read()), _by_name(now.read())
        for name, digest in now.read().items():
            if (os.path.basename(name), digest) not in old and name not in self.written:
                found[shown(name, run)] = True
        for name, digest in self.read().items():
            if (os.path.basename(name), digest) not in new:
                present = digest_of(absolute(name, run))
                if present != digest or self.folder != now.folder:
                    found.setdefault(shown(name, run), present not in (digest, MISSING))
        return found


def read_from(sources: Sources, run: Path) -> dict[str, str]:
    """Return the digests by their paths from a run. A file that was read two ways has none."""
    digests = sources.digests | dict.fromkeys(sources.changed_in_use(), "changed in use")
    return dict(zip(relative(digests, run), digests.values(), strict=True))


def relative(places: Iterable[str], run: Path) -> list[str]:
    """Return each place as a path from `run`. A variable or a file on another drive stays as is."""
    return [
        Path(os.path.relpath(place, run)).as_posix() if Path(place).anchor == run.anchor else place
        for place in places
    ]


def absolute(name: str, run: Path) -> str:
    return name if name.startswith("$") else os.path.abspath(run / name)


def shown(name: str, run: Path) -> str:
    """Return a place as the user would write it, from the current folder."""
    return relative([absolute(name, run)], Path.cwd())[0]


def _by_name(read: dict[str, str]) -> set[tuple[str, str]]:
    return {(os.path.basename(name), digest) for name, digest in read.items()}


@dataclass
class Inputs:
    """The players, code and files that a config names.

    Each is found by its name when it is first asked for, unless it is given here.
    """

    players: dict[str, Player | Bundle] = field(default_factory=dict)
    codes: dict[str, Code] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)
    find_player: Callable[[str], Player] = load_player
    find_code: Callable[[str], Code] = field(default_factory=CodeReader)
    folder: Path = field(default_factory=Path.cwd)  # The caller's, which its names start from.

    @classmethod
    def only(cls, codes: Mapping[str, Code]) -> "Inputs":
        """Return inputs that are these `codes` and look for nothing more.

        They are for loading a model, whose settings may name anything.
        """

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
        """Return, by each name in the config, text that changes when that input does."""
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
        """Return all that the config names, packed for another process.

        If `remote`, that process is on another machine.
        """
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
