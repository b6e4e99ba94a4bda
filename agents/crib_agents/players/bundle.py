"""All that a named player is made of, read once. Every copy of the player is made from it."""

from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from crib_agents.players.address import Address
from crib_agents.support.sources import Sources
from crib_agents.support.user_code import Code


@dataclass(frozen=True, eq=False)
class Bundle:
    """Reading one runs no code. It can be pickled, and later edits to its files do not touch it."""

    name: str
    address: Address
    move_time: float
    identity: str  # A hash of the files in its name. It stays when they move.
    model: Any = None  # A `Model` or an `OnnxModel`.
    sha256: str | None = None
    codes: dict[str, Code] = field(default_factory=dict)
    sources: Sources = field(default_factory=Sources)  # What any copy has read.
    files: tuple[tuple[int, str, bytes], ...] = ()  # A word's place, its file's name and content.

    def __deepcopy__(self, _: object) -> "Bundle":
        return self  # Or each copy of an environment would have its own copy of a model.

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
        return replace(self, files=tuple((at, path.name, path.read_bytes()) for at, path in named))

    def words(self) -> tuple[str, ...]:
        """Return the words of its address, with the paths of any files that came with it."""
        words = list(self.address.words)
        for place, name, _ in self.files:
            words[place] = str(Path(_unpacked(self.files).name, str(place), name))
        return tuple(words)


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
