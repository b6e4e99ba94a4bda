"""How numba is made to compile less. This file and `cache` use its private parts.

Left alone, numba optimises every function, makes machine code for it and wraps it for Python and
for C, though most of ours are only ever inlined into another. Here that is done only for the
functions that Python calls, which halves the time of a first start.
"""

# mypy: allow-untyped-calls

import gc
from collections.abc import Callable
from typing import Any

from numba.core import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.registry import CPUDispatcher

_NARROW = types.int8, types.int16, types.int32, types.uint8, types.uint16, types.uint32


class Kernel(CPUDispatcher):
    """A function as Python calls it. Compiled code that names it gets its `_Callee` instead."""

    def __init__(self, function: Callable[..., Any], _locals: Any, options: dict[str, Any]) -> None:
        self._callee = _Callee(function, {}, options | {"no_cpython_wrapper": True}, _Unfinished)
        super().__init__(function, {}, options)
        self.typingctx._remove_global(self)
        self.typingctx.insert_global(self, self._numba_type_)

    @property
    def _numba_type_(self) -> Any:
        return types.Dispatcher(self._callee)

    def compile(self, sig: Any) -> Any:
        # Compiling makes millions of objects that stay alive, and the collector would walk them.
        collecting = gc.isenabled()
        gc.disable()
        try:
            return super().compile(sig)
        finally:
            if collecting:
                gc.enable()


class _Callee(CPUDispatcher):
    def compile(self, sig: Any) -> Any:
        return super().compile(tuple(map(_general, sig)))

    def add_overload(self, cres: Any) -> None:
        """Register a compiled version. With no machine code, its description is its entry point."""
        self.targetctx.insert_user_function(cres.fndesc, cres.fndesc, [cres.library])
        self.overloads[tuple(cres.signature.args)] = cres._replace(entry_point=cres.fndesc)


def _general(kind: Any) -> Any:
    """Widen an argument's type, or each constant and width of integer would compile anew."""
    kind = types.unliteral(kind)
    return types.int64 if kind in _NARROW else kind


class _Unfinished(Compiler):
    """A compiler that stops at LLVM's IR, which is optimised once, within the calling kernel."""

    def compile_extra(self, func: Any) -> Any:
        self.state.flags.no_compile = True
        self.state.library = _Library(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)


class _Library(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
