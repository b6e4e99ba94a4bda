"""Pickles that keep views of arrays, and that name nothing but data and the user's own classes.

Reading a pickle calls whatever it names. So a reader here finds only the names on a list, and a
writer refuses any other.
"""

import copyreg
import hashlib
import importlib
import io
import pickle
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from types import BuiltinFunctionType, CellType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.lib.array_utils import byte_bounds

from crib_agents.players.bundle import Bundle
from crib_agents.support.user_code.sources import is_installed
from crib_agents.support.user_code.watching import WATCHER

_BUILTINS = "bool bytearray bytes complex dict float frozenset int list range set slice str tuple"
_NAMES = {
    *(f"builtins.{name}" for name in _BUILTINS.split()),
    *(f"collections.{name}" for name in ("Counter", "OrderedDict", "defaultdict", "deque")),
    *("array._array_reconstructor", "array.array", "datetime.datetime", "datetime.timedelta"),
    *("fractions.Fraction", "functools.partial", "random.Random", "types.SimpleNamespace"),
    *("numpy._core.multiarray._reconstruct", "numpy._core.multiarray.scalar", "numpy.dtype"),
    *("numpy.ndarray", "torch.Size", "torch._C.Generator", "torch.device"),
    "gymnasium.vector.vector_env.AutoresetMode",
    *(f"{__name__}.{name}" for name in ("AttributeName", "_blank", "_dtype", "_lock", "_method")),
    *(
        f"{__name__}.{name}"
        for name in (
            "_bare_module",
            "_cell",
            "_function",
            "_nothing",
            "_storage",
            "_tensor",
            "_view",
        )
    ),
}
_CLASSES_IN = "numpy.random.", "pathlib", "torch.nn.modules.", "torch.optim."
_FUNCTIONS_IN = "numpy.random.", "torch.nn.functional"
# These are made without their __init__, since an environment's can start a program. Stored
# checkpoints name these modules, and this one, so a move of any of them needs a migration.
_BLANKS_IN = (
    *("crib_env.", "crib_agents.envs.", "crib_agents.training.vec_env", "gymnasium.spaces."),
    *("crib_agents.players.baselines", "crib_agents.players.policy.model", "torch.distributions."),
    *("crib_agents.players.model_file", "crib_agents.players.network"),
    *("crib_agents.training.learners.task", "torch.nn.utils."),
)
_PROTOCOL = 4


class Unsavable(Exception):
    """A failure to save. Its arguments are the path of an attribute, and the reason."""


class AttributeName(str):
    """The name of an attribute of a dict, which is not to be taken for one of its keys."""


class _Storage(NamedTuple):
    """The memory of some tensors, which is pickled once."""

    content: torch.UntypedStorage


class Writer(pickle.Pickler):
    """A pickler that refuses whatever a `Reader` would not load.

    `paths` has, by id, the objects that a resumed run makes by itself. They go by their paths.
    Among them, the tensors `in_place` keep their memory, so that new views of it can be made.
    """

    def __init__(
        self, paths: Mapping[int, str], in_place: list[torch.Tensor], device: torch.device
    ) -> None:
        super().__init__(buffer := io.BytesIO(), _PROTOCOL)
        self._buffer, self._paths, self._device, self._path = buffer, paths, device, ""
        self._storages: dict[int, Any] = {
            each.untyped_storage()._cdata: each for each in reversed(in_place)
        }
        # Where each block of memory lies, and the path to it if it is new.
        self._blocks = [(*_bounds(each.untyped_storage()), "") for each in in_place]

    def write(self, path: str, entry: tuple[Any, ...]) -> None:
        self._path = path
        if isinstance(entry[0], np.ndarray):
            self._blocks.append((*byte_bounds(entry[0]), ""))
        try:
            self.dump(entry)
        except (pickle.PicklingError, TypeError, AttributeError, RuntimeError, ValueError) as error:
            raise Unsavable(path, str(error).rstrip(".")) from None

    def finish(self) -> bytes:
        blocks = sorted(each for each in set(self._blocks) if each[0] < each[1])
        for (_, end, path), (start, _, other) in pairwise(blocks):
            if start < end and (path or other):
                raise Unsavable(path or other, "an array and a tensor share its memory")
        return self._buffer.getvalue()

    def persistent_id(self, thing: Any) -> Any:
        if path := self._paths.get(id(thing)):
            return path
        # The number stands for the device of whichever run reads the pickle.
        return 0 if isinstance(thing, torch.device) and self._is_runs(thing) else None

    def reducer_override(self, thing: Any) -> Any:
        kind = type(thing)
        if (
            kind is FunctionType
            and {id(thing.__code__), id(thing.__globals__)} <= self._paths.keys()
        ):
            parts = thing.__defaults__, thing.__kwdefaults__, thing.__closure__
            return _function, (thing.__code__, thing.__globals__, *parts)
        if kind is CellType:
            return _cell, (), (None, {"cell_contents": thing.cell_contents})
        if isinstance(thing, torch.nn.Module) and hasattr(thing, "parametrizations"):
            return _bare_module, (kind,), vars(thing)  # torch refuses to pickle these.
        if isinstance(thing, type | FunctionType | BuiltinFunctionType):
            if not _is_allowed(getattr(thing, "__module__", None) or "", thing.__qualname__, thing):
                raise Unsavable(self._path, f"it holds {_described(thing)}")
            return NotImplemented
        if isinstance(thing, torch.Tensor):
            return self._reduce_tensor(thing)
        if kind is _Storage:
            content = torch.empty(0, dtype=torch.uint8, device=thing.content.device)
            device = self._device if self._is_runs(content.device) else torch.device("cpu")
            return _storage, (content.set_(thing.content).cpu().numpy().tobytes(), device)
        if kind is np.ndarray:
            return self._reduce_array(thing)
        if kind is torch.dtype:
            return _dtype, (str(thing).removeprefix("torch."),)
        if kind is MethodType and (
            is_users(thing.__func__) or isinstance(thing.__self__, torch.nn.Module)
        ):
            return _method, (thing.__self__, thing.__name__)
        if kind is Bundle:  # Only a match copies a player, and a bundle may name a program.
            return _nothing, ()
        if kind is type(threading.RLock()):
            return _lock, ()
        if kind.__module__.startswith(_BLANKS_IN):
            maker, arguments, *rest = thing.__reduce_ex__(_PROTOCOL)
            if maker is vars(copyreg)["__newobj__"]:
                return _blank, (kind.__module__, kind.__name__, *arguments[1:]), *rest
        return NotImplemented

    def _reduce_tensor(self, tensor: torch.Tensor) -> Any:
        if tensor.layout != torch.strided or type(tensor) not in (torch.Tensor, torch.nn.Parameter):
            raise Unsavable(self._path, f"it holds a {type(tensor).__name__} of {tensor.layout}")
        storage = tensor.untyped_storage()
        if storage._cdata not in self._storages:
            self._storages[storage._cdata] = _Storage(storage)
            self._blocks.append((*_bounds(storage), self._path))
        layout = tensor.dtype, tensor.storage_offset(), tuple(tensor.shape), tensor.stride()
        gradient, is_parameter = (
            tensor.grad if tensor.is_leaf else None,
            type(tensor) is not torch.Tensor,
        )
        learns = tensor.requires_grad and tensor.is_leaf
        return _tensor, (self._storages[storage._cdata], *layout, is_parameter, learns, gradient)

    def _reduce_array(self, array: np.ndarray) -> Any:
        owner = owner_of(array)
        if owner is array or not array.size:
            self._blocks.append((*byte_bounds(array), self._path))
            return NotImplemented
        if array.dtype.hasobject or not (owner.flags.c_contiguous or owner.flags.f_contiguous):
            raise Unsavable(self._path, "it is a view of a kind that cannot be made again")
        offset = array.ctypes.data - owner.ctypes.data
        return _view, (owner, array.dtype, offset, array.shape, array.strides)

    def _is_runs(self, device: torch.device) -> bool:
        return device.type == self._device.type


class Reader(pickle.Unpickler):
    """An unpickler that yields what a `Writer` was given, in order.

    `made` has the objects that go by their paths.
    """

    def __init__(self, content: bytes, made: Mapping[str, Any], device: torch.device) -> None:
        super().__init__(buffer := io.BytesIO(content))
        self._buffer, self._size, self._made, self._device = buffer, len(content), made, device

    def __iter__(self) -> Iterator[Any]:
        while self._buffer.tell() < self._size:
            try:
                yield self.load()
            except (pickle.UnpicklingError, EOFError, TypeError, AttributeError) as error:
                raise ValueError(f"its attributes cannot be read: {error}") from None

    def persistent_load(self, path: Any) -> Any:
        if path != 0 and path not in self._made:
            raise ValueError(f"{path} is no longer made as it was")
        return self._made[path] if path else self._device

    def find_class(self, module: str, name: str) -> Any:
        is_listed = f"{module}.{name}" in _NAMES or module.startswith(_CLASSES_IN + _FUNCTIONS_IN)
        found = super().find_class(module, name) if is_listed and "." not in name else None
        if getattr(found, "__module__", None) != module or not _is_allowed(module, name, found):
            raise ValueError(f"it holds {module}.{name}, which is not data")
        return found


def is_users(thing: Any) -> bool:
    """Whether a module, a class or a function is from a file of the user's."""
    if isinstance(thing, FunctionType):
        names = thing.__globals__
    else:
        module = (
            thing
            if isinstance(thing, ModuleType)
            else sys.modules.get(getattr(thing, "__module__", ""))
        )
        names = getattr(module, "__dict__", {})
    file, builtins = names.get("__file__"), names.get("__builtins__")
    return (isinstance(builtins, dict) and WATCHER in builtins) or bool(
        file and not is_installed(file)
    )


def owner_of(array: np.ndarray) -> np.ndarray:
    """Return the array whose memory this one is a view of; or itself."""
    owner, base = array, array.base
    while base is not None:
        owner, base = base if isinstance(base, np.ndarray) else owner, getattr(base, "base", None)
    return owner


def pickle_digest(thing: object) -> str | None:
    """Return a hash that changes when an object does, or None if it cannot be pickled."""
    with suppress(Exception):  # Pickling raises whatever an object's own methods do.
        return hashlib.sha256(pickle.dumps(thing, _PROTOCOL)).hexdigest()
    return None


def _is_allowed(module: str, name: str, thing: object) -> bool:
    packages = _CLASSES_IN if isinstance(thing, type) else _FUNCTIONS_IN
    return f"{module}.{name}" in _NAMES or (module.startswith(packages) and "." not in name)


def _described(thing: Any) -> str:
    if not isinstance(thing, type):
        return f"the function {thing.__qualname__}"
    return f"an object of the class {thing.__qualname__}"


def _bounds(storage: torch.UntypedStorage) -> tuple[int, int]:
    return (
        (storage.data_ptr(), storage.data_ptr() + storage.nbytes())
        if storage.device.type == "cpu"
        else (0, 0)
    )


def _storage(content: bytes, device: torch.device) -> torch.Tensor:
    return torch.tensor(np.frombuffer(content, np.uint8), device=device)


def _tensor(
    memory: torch.Tensor, dtype: torch.dtype, offset: int, shape: Any, stride: Any,
    is_parameter: bool, learns: bool, gradient: torch.Tensor | None,
) -> torch.Tensor:  # fmt: skip
    tensor = torch.empty(0, dtype=dtype, device=memory.device)
    tensor.set_(memory.untyped_storage(), offset, shape, stride)
    tensor = torch.nn.Parameter(tensor, learns) if is_parameter else tensor.requires_grad_(learns)
    tensor.grad = gradient
    return tensor


def _view(owner: np.ndarray, dtype: np.dtype, offset: int, shape: Any, strides: Any) -> np.ndarray:
    if dtype.hasobject:
        raise TypeError("a view holds objects")
    return np.ndarray(shape, dtype, owner.ravel("K").view(np.uint8), offset, strides)


def _dtype(name: str) -> torch.dtype:
    if not isinstance(found := vars(torch).get(name), torch.dtype):
        raise TypeError(f"{name} is no dtype")
    return found


def _method(thing: object, name: str) -> MethodType:
    found = getattr(thing, name)
    if not (
        isinstance(found, MethodType)
        and (is_users(found.__func__) or isinstance(thing, torch.nn.Module))
    ):
        raise TypeError(f"{name} is no method of the user's")
    return found


def _function(
    code: CodeType, names: dict[str, Any], defaults: Any, keywords: Any, cells: Any
) -> FunctionType:
    """Make a function again. A pickle cannot make code, so `code` is from the user's files."""
    function = FunctionType(code, names, None, defaults, cells)
    function.__kwdefaults__ = keywords
    return function


def _cell() -> CellType:
    return CellType()


def _bare_module(kind: type[torch.nn.Module]) -> torch.nn.Module:
    return torch.nn.Module.__new__(kind)


def _nothing() -> None:
    return None


def _lock() -> Any:
    return threading.RLock()


def _blank(module: str, name: str, *arguments: Any) -> Any:
    kind = getattr(importlib.import_module(module), name) if module.startswith(_BLANKS_IN) else None
    if not (isinstance(kind, type) and kind.__module__ == module):
        raise TypeError(f"{module}.{name} is not data")
    return kind.__new__(kind, *arguments)
