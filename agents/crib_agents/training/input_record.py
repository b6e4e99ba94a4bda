"""A run's `inputs.json`: all that it has read, so that a change to any of it is noticed."""

import os
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel, ValidationError

from crib_agents.support.files import write_json
from crib_agents.support.sources import MISSING, Sources, digest_of
from crib_env.errors import check_version

VERSION = 1
RECORD_NAME = "inputs.json"


class InputRecord(BaseModel):
    """Paths are from the run's folder, so that a project can be moved or copied whole."""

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
        """Return None if the run has none, or if it is damaged."""
        try:
            record = cls.model_validate_json((run / RECORD_NAME).read_bytes())
        except (OSError, ValidationError):
            return None
        check_version(run / RECORD_NAME, record.version, VERSION)
        return record

    def save(self, run: Path) -> None:
        write_json(run / RECORD_NAME, self.model_dump())

    def read(self) -> dict[str, str]:
        return self.code_read | self.opponents_read

    def code_sources(self, run: Path) -> Sources:
        """Return what the code had read, as far as it is still so."""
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
    """A variable stays as it is, and so does a file on another drive."""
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
