"""Where a named player comes from: its kind, and the files that it is made of."""

import hashlib
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

# For the code in a model: a file has none, a run folder has what was given earlier, by training
# with that code on this machine, and a name with `py:` has it given now.
Consent = Literal["none", "earlier", "given"]


@dataclass(frozen=True)
class Address:
    """By `kind`, `words` is a baseline's or a level's name; a model's file, and "sample" or
    nothing; a `py` source, a name and any text; or a `cmd` and its arguments.
    """

    kind: str
    words: tuple[str, ...]
    consent: Consent = "none"

    def files(self) -> dict[int, Path]:
        """The words that name files of the player's own, by their place."""
        paths = {} if self.kind == "baseline" else dict(enumerate(map(Path, self.words)))
        if self.kind == "cmd" and not _is_own_program(self.words[0]):
            del paths[0]
        elif self.kind != "cmd":
            paths.pop(1, None)
        if self.kind == "py" and not self.words[0].endswith(".py"):
            paths[0] = Path(f"{self.words[0]}.py")
        return {place: path for place, path in paths.items() if os.path.isfile(path)}

    def identity(self) -> str:
        """A hash that stays when the player's files move, and changes when they do."""
        words, files = list(self.words), self.files()
        if self.kind in ("cmd", "py") and 0 not in files:
            locate = shutil.which if self.kind == "cmd" else _module_file
            files |= {0: Path(found)} if (found := locate(words[0])) else {}
        for place, path in files.items():
            with path.open("rb") as file:
                words[place] = hashlib.file_digest(file, "sha256").hexdigest()
        return hashlib.sha256(ascii((self.kind, words)).encode()).hexdigest()


def _is_own_program(word: str) -> bool:
    """Like ./bot, and unlike an interpreter, which belongs to its machine."""
    return bool(os.path.dirname(word)) and not os.path.isabs(word) and not os.path.islink(word)


def _module_file(name: str) -> str | None:
    path = getattr(sys.modules.get(name), "__file__", None)
    return path if path and os.path.isfile(path) else None
