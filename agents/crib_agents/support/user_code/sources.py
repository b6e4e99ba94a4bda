"""What a user's code has read. Saved work is reused only while all of it is unchanged."""

import hashlib
import os
import site
import sys
import sysconfig
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from threading import Lock

MISSING = "missing"  # The digest of what is not there.
_LOCK = Lock()


@dataclass
class Sources:
    """What some code has read and written, by place.

    A place is the absolute path of a file or of a listed folder, or `$NAME` for a variable.
    """

    digests: dict[str, str] = field(default_factory=dict)  # By place, as it was first read.
    written: set[str] = field(default_factory=set)
    reread: set[str] = field(default_factory=set)  # Files that differed at a later reading.
    unseen: str | None = None  # How the code may have read more than this, if it may.

    def add(self, place: str, digest: str) -> None:
        first = self.digests.setdefault(place, digest)
        if first != digest and MISSING not in (first, digest) and os.path.isfile(place):
            self.reread.add(place)

    def may_miss(self, reason: str) -> None:
        self.unseen = self.unseen or reason

    def update(self, other: "Sources") -> None:
        """Add what another copy of the code has read."""
        with _LOCK:
            self.written |= other.written
            self.reread |= other.reread
            self.unseen = self.unseen or other.unseen
            for place, digest in other.digests.copy().items():
                self.add(place, digest)

    def copy(self) -> "Sources":
        with _LOCK:
            return Sources(self.digests.copy(), set(self.written), set(self.reread), self.unseen)

    def changed(self) -> list[str]:
        """Return the places that are no longer as they were read."""
        return [place for place, old in self.digests.items() if digest_of(place) != old]

    def changed_in_use(self) -> list[str]:
        """Return the files that someone else changed between two readings."""
        return sorted(self.reread - self.written)


def digest_of(place: str) -> str:
    """Return the SHA-256 of a file, of the names in a folder, or of a variable's value."""
    if place.startswith("$"):
        return text_digest(os.environ[place[1:]]) if place[1:] in os.environ else MISSING
    with suppress(OSError, ValueError):
        if os.path.isdir(place):
            return text_digest(sorted(set(os.listdir(place)) - {"__pycache__"}))
        if os.path.isfile(place):
            with open(place, "rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return MISSING


def text_digest(content: object) -> str:
    return hashlib.sha256(ascii(content).encode()).hexdigest()


@lru_cache(4096)
def is_installed(path: str) -> bool:
    """Whether a path belongs to Python, to an installed package or to crib-env, not to the user."""
    real = Path(os.path.realpath(path))
    in_packages = not {"site-packages", "dist-packages"}.isdisjoint(real.parts)
    return in_packages or any(map(real.is_relative_to, _libraries()))


@cache
def _libraries() -> list[str]:
    ours = (sys.modules[name].__path__[0] for name in ("crib_env", "crib_agents"))
    standard = (sysconfig.get_path(name) for name in ("stdlib", "platstdlib"))
    extensions = os.path.join(sys.base_prefix, "DLLs")
    folders = *ours, *standard, extensions, site.getusersitepackages()
    return [os.path.realpath(folder) for folder in folders]
