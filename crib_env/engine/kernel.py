"""The decorators for all compiled code."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

from crib_env.engine.cache import KernelCache
from crib_env.engine.dispatchers import Kernel
from crib_env.engine.interpreted import interpreted

Function = TypeVar("Function", bound=Callable[..., Any])

INTERPRETED = bool(vars(numba.config)["DISABLE_JIT"])


def kernel(function: Function) -> Function:
    """Compile `function`, serial and without the GIL, and cache it wherever that is possible.

    It may not make or return an array. That spares it numba's atomic reference counts, which
    cost more than the work of a small function. It is inlined, which speeds a match by a tenth.
    """
    return _compile(function, _nrt=False, forceinline=True)


def large_kernel(function: Function) -> Function:
    """Compile a kernel that is called, not inlined, since each copy would be slow to compile."""
    return _compile(function, _nrt=False)


def allocating_kernel(function: Function) -> Function:
    """Compile a kernel that may make and return arrays."""
    return _compile(function, _nrt=True)


def _compile(function: Function, **options: Any) -> Function:
    if INTERPRETED:
        return cast(Function, interpreted(function))
    options |= {"nopython": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    compiled: Any = Kernel(function, {}, options)
    with suppress(RuntimeError):  # No folder can be written, so compile on every start.
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)
