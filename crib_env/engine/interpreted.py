"""Kernels as plain Python, under NUMBA_DISABLE_JIT=1, for debuggers and coverage.

numba widens a small integer as it reads it, and NumPy does not: there `1 << card` overflows.
So kernels are given arrays and rows that do as numba does.
"""

from collections.abc import Callable, Iterator
from functools import wraps
from types import FunctionType
from typing import Any

import numpy as np

_WITHIN: dict[Callable[..., Any], Callable[..., Any]] = {}  # Each kernel, as kernels call it.


def interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    def within(*arguments: Any) -> Any:
        known = function.__globals__
        seen = {name: _widened(known[name]) for name in function.__code__.co_names if name in known}
        return FunctionType(function.__code__, known | seen)(*map(_widened, arguments))

    @wraps(function)
    def from_python(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            return _each(_plain, within(*arguments))

    _WITHIN[from_python] = within
    return from_python


class _WideNumPy:
    """`np`, as a kernel sees it."""

    def __getattr__(self, name: str) -> Any:
        found = getattr(np, name)
        if name in ("array", "empty", "full", "ones", "zeros"):
            return lambda *arguments: _widened(found(*arguments))
        return _widened(found)


class _Unsigned:
    """`np.uint64`, but a negative number wraps round."""

    dtype = np.dtype(np.uint64)

    def __call__(self, number: int) -> np.uint64:
        return np.uint64(int(number) % 2**64)


class _WideArray(np.ndarray):
    def __getitem__(self, key: Any) -> Any:
        return _widened(super().__getitem__(key))

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key, _stored(value, self.dtype))

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))


class _WideRow:
    def __init__(self, row: np.void) -> None:
        vars(self)["row"] = row

    def __getattr__(self, name: str) -> Any:
        return _widened(self.row[name])

    def __setattr__(self, name: str, value: Any) -> None:
        self.row[name] = _stored(value, self.row.dtype[name])


def _widened(value: Any) -> Any:
    if value is np:
        return _WideNumPy()
    if value is np.uint64:
        return _Unsigned()
    if isinstance(value, FunctionType):
        return _WITHIN.get(value, value)
    if isinstance(value, np.ndarray):
        return value.view(_WideArray)
    if isinstance(value, np.void):
        return _WideRow(value)
    if isinstance(value, np.integer | np.bool) and not isinstance(value, np.uint64):
        return value.item()
    return _each(_widened, value) if isinstance(value, tuple) else value


def _plain(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, np.ndarray) else value


def _each(change: Callable[[Any], Any], value: Any) -> Any:
    """Change a value, or each one of a tuple."""
    if not isinstance(value, tuple):
        return change(value)
    return getattr(value, "_make", tuple)(map(change, value))


def _stored(value: Any, dtype: np.dtype) -> Any:
    """Return a value as numba would store it in `dtype`: too large a number wraps round."""
    if isinstance(value, _WideRow):
        return value.row
    return np.asarray(value).astype(dtype) if dtype.kind in "iu" else value
