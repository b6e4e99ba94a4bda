"""Compiled code on disk, in files that are named for all that went into them.

numba's own cache misses an edit to a callee or a constant. It also writes an index before the code
that the index names, so a compile that is cut off can leave it naming old code.
"""

# mypy: allow-untyped-calls

import hashlib
import logging
import pickle
import re
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime.nrt import rtsys

_IMPORT = re.compile(rb"^from (crib_\w+)([\w.]*) import (.*)", re.MULTILINE)


class KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = _stamp(Path(function.__code__.co_filename))
        self._cache_file = _Files(self._cache_path, function, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # numba would first import all that it can compile, which takes half a second of each
        # process. Machine code that is ready needs only the runtime.
        rtsys.initialize(target_context)
        found = self._load_overload(sig, target_context)
        if found is None:
            target_context.refresh()
            _tell_of_compiling()
        return found


class _Files(IndexDataCacheFile):
    """One whole file for each signature, and no index."""

    def __init__(self, folder: str, function: Callable[..., Any], stamp: str) -> None:
        module = Path(function.__code__.co_filename).stem
        self._cache_path = folder
        self._name = f"{module}.{function.__name__}.{sys.implementation.cache_tag}"
        self._stamped = f"{self._name}.{stamp}"

    def load(self, key: Any) -> Any:
        """None if the file is missing or damaged, so that it is compiled again."""
        with suppress(OSError):
            content = Path(self._cache_path, self._file(key)).read_bytes()
            # Damaged machine code would load, and then crash or give wrong answers.
            if content[:4] == _checksum(content[4:]) and content[4:]:
                return pickle.loads(content[4:])

    def save(self, key: Any, data: Any) -> None:
        with suppress(OSError):  # On a full disk it is compiled again at the next start.
            for path in Path(self._cache_path).glob(f"{self._name}.*.nbc"):
                if not path.name.startswith(self._stamped):
                    path.unlink(missing_ok=True)
            content = self._dump(data)
            with self._open_for_write(str(Path(self._cache_path, self._file(key)))) as file:
                file.write(_checksum(content) + content)

    def _file(self, key: Any) -> str:
        return f"{self._stamped}.{_hash(repr(key).encode())}.nbc"


@cache
def _tell_of_compiling() -> None:
    logging.getLogger("crib_env").info("Compiling. This takes some seconds, the first time only.")


def sources_of(path: Path) -> set[Path]:
    """Return a file, and each of ours that it imports, however indirectly."""
    found, waiting = set(), {path}
    while waiting:
        found |= waiting
        waiting = {imported for each in waiting for imported in _read(each)[1]} - found
    return found


@cache
def _stamp(path: Path) -> str:
    digests = sorted(_read(source)[0] for source in sources_of(path))
    return _hash(repr((digests, numba.__version__, np.__version__)).encode())


@cache
def _read(path: Path) -> tuple[str, list[Path]]:
    """Return a file's hash, and the files that it imports. Parsing it would slow every start."""
    source, imported = path.read_bytes(), []
    for package, rest, names in _IMPORT.findall(source):
        if top := sys.modules.get(package.decode()):
            module = Path(top.__path__[0], *rest.decode().split("."))
            inner = (module / f"{name.decode()}.py" for name in re.findall(rb"\w+", names))
            imported += [module.with_suffix(".py"), module / "__init__.py", *inner]
    return _hash(source), [each for each in imported if each.is_file()]


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
