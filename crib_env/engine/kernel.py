"""The decorator for all compiled code."""

import hashlib
import logging
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile

Function = TypeVar("Function", bound=Callable[..., Any])

_GAME = Path(__file__).parent.parent
_TABLE_SOURCES = ("cards.py", "rules.py", "scoring.py")


def kernel(function: Function) -> Function:
    """Compile `function`, serial and without the GIL, and cache it wherever that is possible.

    It may not make or return an array. That spares it numba's atomic reference counts, which
    cost more than the work of a small function. It is inlined, which speeds a match by a tenth.
    """
    return _compile(function, _nrt=False, forceinline=True)


def allocating_kernel(function: Function) -> Function:
    """A kernel that may make and return arrays."""
    return _compile(function, _nrt=True)


def _compile(function: Function, **options: Any) -> Function:
    compiled: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # No folder can be written, so compile on every start.
        compiled._cache = _Cache(function)
    return cast(Function, compiled)


class _Cache(FunctionCache):
    """numba stamps a cache with the function's own file, and so misses an edit to a callee."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)  # type: ignore[no-untyped-call]
        package = sys.modules[function.__module__.partition(".")[0]]
        folders = {_GAME, *map(Path, getattr(package, "__path__", ()))}
        stamp = [_digest(folder) for folder in sorted(folders)]
        stamp.append(self._impl.locator.get_source_stamp())
        self._cache_file = IndexDataCacheFile(self._cache_path, self._impl.filename_base, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        found = super().load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        if found is None:
            _tell_of_compiling()
        return found


@cache
def _tell_of_compiling() -> None:
    logging.getLogger("crib_env").info("Compiling. This takes up to a minute, the first time only.")


@cache
def _digest(package: Path) -> str:
    """A hash of each file that has kernels, or that their tables and constants come from."""
    digest = hashlib.sha256()
    for path in sorted(package.rglob("*.py")):
        source = path.read_bytes()
        if (
            b"engine.kernel import" in source
            or path.parent.name == "engine"
            or path.name in _TABLE_SOURCES
        ):
            digest.update(source)
    return digest.hexdigest()
