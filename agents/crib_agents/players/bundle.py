"""A named player before it is made: the address that its name gives, and what was read there."""

import os
import shutil
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from crib_agents.support.user_code.naming import Code
from crib_agents.support.user_code.sources import Sources, digest_of, text_digest

# For the code in a model: a file has none, a run folder has what was given earlier, by training
# with that code on this machine, and a name with `py:` has it given now.
Consent = Literal["none", "earlier", "given"]

_WITH_FILES = "model", "py", "cmd"
_SCRIPTS = ".jar", ".jl", ".js", ".lua", ".mjs", ".php", ".pl", ".py", ".r", ".rb", ".sh", ".ts"


@dataclass(frozen=True)
class Address:
    """Where a player is found, as its name gives it.

    By `kind`, `words` is a baseline's or a level's name; a model's file, and "sample" or nothing; a
    `py` source, a name and any text; or a `cmd` and its arguments.
    """

    kind: str
    words: tuple[str, ...]
    consent: Consent = "none"
    parts: tuple[str, ...] = ()  # The names in a `mix`, whose words are weights, or in `phases`.

    def files(self) -> dict[int, Path]:
        """Return the words that name files of the player's own, by their place."""
        paths = dict(enumerate(map(Path, self.words))) if self.kind in _WITH_FILES else {}
        if self.kind == "cmd" and not _is_own_program(self.words[0]):
            del paths[0]
        elif self.kind != "cmd":
            paths.pop(1, None)
        if self.kind == "py" and not self.words[0].endswith(".py"):
            paths[0] = Path(f"{self.words[0]}.py")
        return {place: path for place, path in paths.items() if os.path.isfile(path)}

    def argument_files(self) -> dict[int, Path]:
        """Return those of `files` that the player opens itself, by the paths that it is given."""
        first = {"cmd": 0, "py": 2}.get(self.kind, len(self.words))
        return {place: path for place, path in self.files().items() if place >= first}

    def scripts(self) -> list[Path]:
        """Return the files of a command that are code. Another file may be one that it writes."""
        files = self.files().items()
        named = [path for place, path in files if place == 0 or path.suffix.lower() in _SCRIPTS]
        return named + self._modules()

    def _modules(self) -> list[Path]:
        """Return the files in this folder of a module that a command runs by `python -m`."""
        names = (name for flag, name in pairwise(self.words) if self.kind == "cmd" and flag == "-m")
        places = [Path(*name.split(".")) for name in names if name.replace(".", "_").isidentifier()]
        found = (path for each in places for path in (Path(f"{each}.py"), *each.glob("**/*.py")))
        return sorted(filter(Path.is_file, found))

    def identity(self, first: str | None = None) -> str:
        """Return a hash that stays when the player's files move, and changes when they are edited.

        `first` is the SHA-256 of the model or the Python file, as it was read.
        """
        words, files = [first or self.words[0], *self.words[1:]], self.argument_files()
        if self.kind == "cmd" and 0 not in files and (found := shutil.which(words[0])):
            files[0] = Path(found)
        for place, path in files.items():
            words[place] = digest_of(os.path.abspath(path))
        words += (digest_of(os.path.abspath(path)) for path in self._modules())
        return text_digest((self.kind, words))


def _is_own_program(word: str) -> bool:
    """Whether a program is the user's, like ./bot, and not the machine's, like an interpreter."""
    return bool(os.path.dirname(word)) and not os.path.isabs(word) and not os.path.islink(word)


@dataclass(frozen=True, eq=False)
class Bundle:
    """All that was read of a named player, from which it can be made in any process.

    Reading one runs no code. It can be pickled, and later edits to its files do not touch it.
    """

    name: str
    address: Address
    move_time: float
    identity: str  # A hash of the files in its name. It stays when they move.
    model: Any = None  # A `Model` or an `OnnxModel`.
    sha256: str | None = None
    codes: dict[str, Code] = field(default_factory=dict)
    sources: Sources = field(default_factory=Sources)  # What any copy has read.
    parts: tuple["Bundle", ...] = ()  # Of a player that is made of others.
    files: tuple[tuple[int, str, bytes], ...] = ()  # A word's place, its file's name and content.

    def __deepcopy__(self, _: object) -> "Bundle":
        return self  # Or each copy of an environment would have its own copy of a model.

    def leaves(self) -> list["Bundle"]:
        """Return the bundles that have no parts: itself, or those that it is made of."""
        return [leaf for part in self.parts for leaf in part.leaves()] or [self]

    @property
    def runs_code(self) -> bool:
        """Whether it runs a user's code, which may remember what it has seen."""
        return bool(self.codes) or self.address.kind == "cmd"

    @property
    def is_outside_bot(self) -> bool:
        """Whether it runs code because its name begins with `py:` or `cmd:`."""
        return self.runs_code and (self.address.kind != "model" or self.address.consent == "given")

    def with_files(self) -> "Bundle":
        """Return it with the files among its words, for a worker that shares no disk."""
        named = self.address.argument_files().items()
        files = tuple((at, path.name, path.read_bytes()) for at, path in named)
        return replace(self, files=files, parts=tuple(part.with_files() for part in self.parts))

    def words(self) -> tuple[str, ...]:
        """Return the words of its address, with the paths of any files that came with it."""
        words = list(self.address.words)
        for place, name, _ in self.files:
            words[place] = str(Path(_unpacked(self.files).name, str(place), name))
        return tuple(words)


@cache
def _unpacked(files: tuple[tuple[int, str, bytes], ...]) -> TemporaryDirectory[str]:
    """Write the files into a folder that lasts as long as the process."""
    folder = TemporaryDirectory(prefix="crib-env-")
    for place, name, content in files:
        path = Path(folder.name, str(place), name)
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content)
        path.chmod(0o700)
    return folder
