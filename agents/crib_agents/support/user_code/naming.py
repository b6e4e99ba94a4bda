"""Users' own Python, named as `py:module:name` or `py:file.py:name`."""

import os
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, TypeGuard

from crib_agents.support.user_code.program import Program
from crib_agents.support.user_code.script_values import check_values, plain_values
from crib_agents.support.user_code.sources import Sources, is_installed, text_digest
from crib_env.errors import InputError, did_you_mean

_NAME = re.compile(r"py:(.+?\.py|\w[\w.]*):(\w+)(?::(.*))?", re.DOTALL)


@dataclass(frozen=True)
class Code:
    """A named object with all its text, so that it can be stored and sent.

    `text` is that of a named file. A named module is among the `texts` of the program instead,
    with the user's other modules, unless it is a library's.
    """

    name: str
    text: str | None
    program: Program = field(compare=False)

    @property
    def path(self) -> Path:
        """Where a named file is, or would be, on this machine."""
        return self.program.home / Path(split_code_name(self.name)[0]).name

    def digest(self) -> str:
        """Return a hash of the named file alone. It stays when the file moves."""
        return code_digest(self.name, self.text)

    def modules(self) -> dict[str, str]:
        """Return the text of each of the user's modules that it needs, by its file's name."""
        return self.program.modules_for(self.text, split_code_name(self.name)[0])

    def load(self) -> Any:
        """Return the object. This runs the code, once for each program."""
        source, thing, *_ = split_code_name(self.name)
        try:
            if self.text is None:
                module = self.program.run_module(source)
            else:
                module = self.program.run_file(self.path, self.text)
        except ModuleNotFoundError as error:
            if self.text is None:
                raise InputError(f"Cannot import {source}: {error}.") from None
            raise InputError(
                f"{self.path} imports {error.name}, which is not installed or beside it."
            ) from None
        finally:
            self.program.watcher.check()
        if not hasattr(module, thing):
            raise InputError(f'{source} has no "{thing}".{did_you_mean(thing, dir(module))}')
        return getattr(module, thing)


class CodeReader:
    """A reader of code by its name. Names in one folder share a program, and so its modules.

    If a named file or module is gone, the folder `copies` may have it.
    """

    def __init__(self, copies: Path | None = None) -> None:
        self.sources, self._copies = Sources(), copies
        self._programs: dict[Path, Program] = {}
        self._texts: dict[Path, str] = {}

    def __call__(self, name: str) -> Code:
        """Return the code of that name, not yet run."""
        source, thing, *more = split_code_name(name)
        if more:
            raise InputError(f'Nothing may follow "{thing}" in {name}.')
        if source == "__main__":
            raise InputError(
                f"{name} is in no file that could be stored or run again. Put it in a file, and "
                "name it as py:file.py:name. A player may be passed as an object instead."
            )
        if not source.endswith(".py"):
            here = self._program(Path.cwd())
            if not here.read_module(source) and self._copies and self._copies.is_dir():
                copied = self._program(self._copies.resolve())
                return Code(name, None, copied if copied.read_module(source) else here)
            return Code(name, None, here)
        path = Path(source)
        if self._copies and not path.is_file() and (self._copies / path.name).is_file():
            path = self._copies / path.name
        program = self._program(path.resolve().parent)
        if (real := path.resolve()) not in self._texts:
            self._texts[real] = program.read_file(path)
        return Code(name, self._texts[real], program)

    def _program(self, home: Path) -> Program:
        if home not in self._programs:
            self._programs[home] = Program(home, self.sources)
        return self._programs[home]


def read_code(name: str) -> Code:
    """Return the code of that name as it is now, in a program of its own."""
    return CodeReader()(name)


def fresh_code(codes: Mapping[str, Code]) -> dict[str, Code]:
    """Return the same code, with none of its modules run yet."""
    programs = {code.program: code.program.fresh() for code in codes.values()}
    return {name: replace(code, program=programs[code.program]) for name, code in codes.items()}


def code_digest(name: str, text: str | None) -> str:
    source, thing, *_ = split_code_name(name)
    return text_digest((text or source, thing))


def is_code_name(name: object) -> TypeGuard[str]:
    return isinstance(name, str) and name.startswith("py:")


def split_code_name(name: str) -> tuple[str, ...]:
    """Return the module or file, the object's name, and any text after them."""
    if not (parts := _NAME.fullmatch(name)):
        raise InputError(f'Write Python code as py:module:name or py:file.py:name, not "{name}".')
    source, *rest = (part for part in parts.groups() if part is not None)
    if source == "__main__":
        source = _file_of(source) or source
    return os.path.expanduser(source), *rest


def code_name_of(thing: Any) -> str | None:
    """Return the `py:` name of a class or a function, if it is at the top of a file."""
    name, home = getattr(thing, "__name__", ""), getattr(thing, "__module__", "")
    if not (callable(thing) and (file := _file_of(home))):
        return None
    if vars(module := sys.modules[home]).get(name) is not thing:
        return None
    if module.__spec__ and (module.__package__ or is_installed(file)):
        return f"py:{module.__spec__.name}:{name}"
    path = Path(file).resolve()
    shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
    return f"py:{shown}:{name}"


def check_same_as_file(thing: Any, name: str) -> None:
    """Refuse a class or a function whose module the caller has changed since it was run."""
    code, held = read_code(name), sys.modules[thing.__module__]
    callers = plain_values(held)
    code.load()
    for module in code.program.modules.values():
        if os.path.realpath(str(module.__file__)) == os.path.realpath(str(held.__file__)):
            check_values(callers, module)


def fingerprint_of(thing: object) -> str | None:
    """Return the text by which an object vouches for what it reads, if it has any."""
    given = getattr(thing, "fingerprint", None)
    given = given() if callable(given) else given
    return None if given is None else str(given)


def _file_of(module: str) -> str | None:
    file = getattr(sys.modules.get(module), "__file__", None)
    return file if isinstance(file, str) and file.endswith(".py") and os.path.isfile(file) else None
