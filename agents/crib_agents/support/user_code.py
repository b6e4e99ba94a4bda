"""Users' own Python, named as `py:module:name` or `py:file.py:name`."""

import hashlib
import importlib
import linecache
import os
import re
import sys
from dataclasses import dataclass, field
from functools import cache
from importlib.util import decode_source
from pathlib import Path
from threading import get_ident
from types import ModuleType
from typing import Any, TypeGuard

from crib_env.errors import InputError, did_you_mean

_NAME = re.compile(r"py:(.+?\.py|\w[\w.]*):(\w+)(?::(.*))?", re.DOTALL)
_added: set[str] = set()  # The folders that are on `sys.path` for users' files.
_running: set[tuple[Path, int]] = set()  # With the thread that runs each.


@dataclass(frozen=True)
class Code:
    """A named object with the text of its file, so that it can be stored and sent.

    An installed module has no `text`. `path` is where the file was read, on this machine.
    """

    name: str
    text: str | None = None
    path: Path | None = field(default=None, compare=False)

    def digest(self) -> str:
        """It stays when the file moves, and changes when its text does."""
        source, thing, *_ = split_code_name(self.name)
        return hashlib.sha256(ascii((self.text or source, thing)).encode()).hexdigest()

    def load(self) -> Any:
        """The object. This runs the code, once for each text."""
        source, thing, *_ = split_code_name(self.name)
        if self.text is None:
            return _member(_import(source), source, thing)
        path = self.path or Path(Path(source).name).absolute()
        return _member(_run_once(self.text, path), source, thing)


def is_code_name(name: object) -> TypeGuard[str]:
    return isinstance(name, str) and name.startswith("py:")


def split_code_name(name: str) -> tuple[str, ...]:
    """The module or file, the object's name, and any text after them."""
    if not (parts := _NAME.fullmatch(name)):
        raise InputError(f'Write Python code as py:module:name or py:file.py:name, not "{name}".')
    source, *rest = (part for part in parts.groups() if part is not None)
    return os.path.expanduser(source), *rest


def read_code(name: str, copies: Path | None = None) -> Code:
    """The code of that name, not yet run. If its file is gone, the folder `copies` may have it."""
    source, thing, *more = split_code_name(name)
    if more:
        raise InputError(f'Nothing may follow "{thing}" in {name}.')
    if not source.endswith(".py"):
        return Code(name)
    path = Path(source)
    if copies and not path.is_file() and (copies / path.name).is_file():
        path = copies / path.name
    return Code(name, _read(path), path.resolve())


def load_object(source: str, thing: str) -> Any:
    """An object in a module, or in a file, which is run anew."""
    if not source.endswith(".py"):
        return _member(_import(source), source, thing)
    return _member(_run(_read(Path(source)), Path(source).resolve()), source, thing)


def _member(module: ModuleType, source: str, thing: str) -> Any:
    if not hasattr(module, thing):
        raise InputError(f'{source} has no "{thing}".{did_you_mean(thing, dir(module))}')
    return getattr(module, thing)


def _read(path: Path) -> str:
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        return decode_source(path.read_bytes())
    except (OSError, SyntaxError, UnicodeError) as error:
        raise InputError(f"Cannot read {path} as Python: {error}. Save it as UTF-8.") from None


def _import(name: str) -> ModuleType:
    # A console script, unlike `python -m`, does not look in the current folder.
    _search(Path.cwd())
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise InputError(f"Cannot import {name}: {error}.") from None


def _run(text: str, path: Path) -> ModuleType:
    # Two bots may both be in a `bot.py`, and neither may shadow a real module.
    name = f"_crib_user_{hashlib.sha256(ascii((path, text)).encode()).hexdigest()[:12]}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = file = str(path)
    # Tracebacks show this text, though the file may have changed.
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    if (running := (path, get_ident())) in _running:
        raise InputError(
            f"{path} is run to find what it defines, and then asks for itself. Put the rest of it "
            'under if __name__ == "__main__".'
        )
    _search(path.parent)
    _running.add(running)
    try:
        exec(compile(text, file, "exec"), vars(module))
    except ModuleNotFoundError as error:
        raise InputError(
            f"{path} imports {error.name}, which is not installed or beside it."
        ) from None
    finally:
        _running.remove(running)
    return module


_run_once = cache(_run)


def _search(folder: Path) -> None:
    """Let imports find the modules in `folder`, before those beside any other user's file."""
    others = _added - {str(folder)}
    for name in (each.stem for each in folder.glob("*.py")):
        if os.path.dirname(getattr(sys.modules.get(name), "__file__", None) or "") in others:
            del sys.modules[name]
    if str(folder) not in sys.path:
        _added.add(str(folder))
        sys.path.append(str(folder))
    sys.path.sort(key=others.__contains__)
