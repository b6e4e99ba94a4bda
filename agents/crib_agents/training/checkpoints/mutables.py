"""Looking into each kind of object that a learner may keep, and filling it again in place.

An object may have parts, which are its attributes or its keys, and items, which are its elements.
"""

import array
import hashlib
import random
from collections import deque
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from enum import Enum
from functools import partial
from io import BytesIO, IOBase, StringIO
from pathlib import PurePath
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np
import torch
from pydantic import BaseModel
from torch.nn.parameter import is_lazy

from crib_agents.training.checkpoints.pickling import (
    AttributeName,
    is_users,
    owner_of,
    pickle_digest,
)

_ATOMS = (
    *(type(None), int, float, complex, str, bytes, range, slice, Enum, PurePath),
    *(np.generic, np.dtype, torch.dtype, torch.device),
)
_SEQUENCES = list, deque, set, bytearray, array.array
_TORCHS = torch.nn.Module, torch.optim.Optimizer, torch.optim.lr_scheduler.LRScheduler
_OPEN_PACKAGES = (
    *("crib_env.", "crib_agents.envs.", "crib_agents.training.vec_env", "gymnasium."),
    *("argparse", "stable_baselines3.common.buffers", "stable_baselines3.common.running"),
    *("stable_baselines3.common.vec_env.", "torch.distributions.", "torch.nn."),
)
# By its class, the methods that give and take the state of a source of random numbers.
_GENERATORS: dict[type, tuple[str, str]] = {
    np.random.BitGenerator: ("__getstate__", "__setstate__"),
    np.random.RandomState: ("__getstate__", "__setstate__"),
    random.Random: ("getstate", "setstate"),
    torch.Generator: ("get_state", "set_state"),
}


def is_atom(thing: object) -> bool:
    """Whether an object never changes, and holds nothing that does."""
    return isinstance(thing, _ATOMS)


def transient_in(holder: Any) -> set[str]:
    """Return the names that a class or a module lists as not to be saved."""
    names = vars(holder).get("transient", ())
    return (
        {names}
        if isinstance(names, str)
        else set(names)
        if isinstance(names, Collection)
        else set()
    )


def parts_of(thing: Any) -> dict[Any, Any] | None:
    """Return an object's attributes or keys, or None if it has none to look into."""
    if isinstance(thing, dict):
        return dict(thing) | {
            AttributeName(name): part for name, part in _attributes(thing).items()
        }
    if isinstance(thing, CellType):
        with suppress(ValueError):  # It is empty.
            return {"cell_contents": thing.cell_contents}
        return {}
    if isinstance(thing, ModuleType | type | FunctionType):
        hidden = "__", "_abc_"
        left_out = transient_in(thing)
        parts = {
            name: part
            for name, part in vars(thing).items()
            if not name.startswith(hidden) and name not in left_out
        }
        is_frozen = isinstance(thing, type) and issubclass(thing, BaseModel | Enum)
        return parts if is_users(thing) and not is_frozen else None
    kind = type(thing)
    is_open = isinstance(thing, (*_TORCHS, SimpleNamespace)) or kind.__module__.startswith(
        _OPEN_PACKAGES
    )
    return _attributes(thing) if (is_open or is_users(kind)) and not _state_methods(thing) else None


def held_by(thing: Any) -> Iterator[tuple[str, Any]]:
    """Yield all that an object holds, each with a label that is the same in another process."""
    for place, (key, part) in enumerate((parts_of(thing) or {}).items()):
        yield label_of(thing, key, place), part
        if not isinstance(key, str | int | tuple):
            yield f"<key {place}>", key
    if isinstance(thing, list | deque | tuple) or (
        isinstance(thing, np.ndarray) and thing.dtype == object
    ):
        elements = thing.flat if isinstance(thing, np.ndarray) else thing
        yield from ((f"[{at}]", each) for at, each in enumerate(elements) if not is_atom(each))
    if isinstance(thing, np.ndarray) and owner_of(thing) is not thing:
        yield ".base", owner_of(thing)
    elif isinstance(thing, torch.Tensor) and thing._base is not None:
        yield ".base", thing._base
    elif isinstance(thing, np.random.Generator):
        yield ".bit_generator", thing.bit_generator
    elif isinstance(thing, MethodType):
        yield ".__self__", thing.__self__
    elif isinstance(thing, classmethod | staticmethod):
        yield ".__func__", thing.__func__
    elif isinstance(thing, partial):
        yield from {".func": thing.func, ".args": thing.args, ".keywords": thing.keywords}.items()
    elif isinstance(thing, FunctionType) and is_users(thing):
        names = "__closure__", "__code__", "__defaults__", "__kwdefaults__"
        yield from ((f".{name}", getattr(thing, name)) for name in names)
    elif isinstance(thing, CodeType):  # Functions that are made later have these as their code.
        inner = (each for each in thing.co_consts if isinstance(each, CodeType))
        yield from ((f"<function {at}>", each) for at, each in enumerate(inner))
    elif isinstance(thing, type) and is_users(thing):  # Such as `__init__`, which is no part.
        yield from (
            (f".{name}", each)
            for name, each in vars(thing).items()
            if isinstance(each, FunctionType)
        )
    elif isinstance(thing, property):
        yield ".fget", thing.fget
    if (
        parts_of(thing) is not None
        and not isinstance(thing, type)
        and type(thing).__module__ != "builtins"
    ):
        # torch makes classes on the fly, which have no name to go by.
        yield ".__class__", type(thing)


def label_of(thing: Any, key: Any, place: int = 0) -> str:
    if not isinstance(thing, dict) or isinstance(key, AttributeName):
        return f".{key}"
    return f"[{key!r}]" if isinstance(key, str) else f"[entry {place}]"


def mark(thing: Any) -> Any:
    """Return what shows later whether an object's items have changed, or None if it has none."""
    if isinstance(thing, _SEQUENCES):
        return list(thing)
    if isinstance(thing, np.ndarray):
        # A view has its owner's items, and a file that is mapped to be read has none of its own.
        return _digest(thing) if owner_of(thing) is thing and thing.flags.writeable else ""
    if isinstance(thing, torch.Tensor) and thing.layout == torch.strided and not is_lazy(thing):
        # Holding the memory keeps its address from being used again.
        return thing.detach(), _digest(_bytes_of(thing))
    if methods := _state_methods(thing):
        return pickle_digest(getattr(thing, methods[0])()) or ""
    return None


def is_in_place(tensor: torch.Tensor, marked: Any) -> bool:
    """Whether a tensor still lies in the memory that it was made with."""
    return (
        marked is not None
        and (tensor.is_meta or tensor.is_set_to(marked[0]))
        and tensor.dtype == marked[0].dtype
    )


def items_of(thing: Any, marked: Any) -> tuple[str | None, Any, bool]:
    """Return a key of `FILLERS` or None, the items, and whether they are as they were."""
    if isinstance(thing, _SEQUENCES):
        same = len(thing) == len(marked) and all(a is b for a, b in zip(thing, marked, strict=True))
        has_figures = any(isinstance(each, int | float | np.number) for each in marked)
        return None if same and not has_figures else "elements", list(thing), same
    if isinstance(thing, np.ndarray):
        return (
            ("array", np.array(thing), _digest(thing) == marked) if marked else (None, None, True)
        )
    if isinstance(thing, torch.Tensor):
        stays, gradient = is_in_place(thing, marked), thing.grad if thing.is_leaf else None
        same = stays and gradient is None and _digest(_bytes_of(thing)) == marked[1]
        values = thing.detach().clone() if stays else thing.detach()
        return "tensor", (values, stays, gradient, thing.requires_grad, list(marked[0].shape)), same
    state = getattr(thing, _state_methods(thing)[0])()
    return "state", state, pickle_digest(state) == marked


def set_parts(thing: Any, parts: dict[Any, Any]) -> None:
    for key, part in parts.items():
        if isinstance(thing, dict) and not isinstance(key, AttributeName):
            thing[key] = part
        elif isinstance(thing, type):
            setattr(thing, key, part)
        else:  # Past any __setattr__, such as a frozen dataclass's or a torch module's.
            object.__setattr__(thing, str(key), part)


def remove_parts(thing: Any, keys: list[Any]) -> None:
    for key in keys:
        with suppress(KeyError, AttributeError):
            if isinstance(thing, dict) and not isinstance(key, AttributeName):
                del thing[key]
            else:
                (delattr if isinstance(thing, type) else object.__delattr__)(thing, key)


def order_keys(thing: dict[Any, Any], keys: list[Any]) -> None:
    for key in filter(thing.__contains__, keys):
        thing[key] = thing.pop(key)


def fill_elements(thing: Any, elements: list[Any]) -> None:
    if isinstance(thing, array.array):
        thing[:] = array.array(thing.typecode, elements)
        return
    thing.clear()
    (thing.update if isinstance(thing, set) else thing.extend)(elements)


def fill_array(thing: np.ndarray, values: np.ndarray) -> None:
    if (thing.shape, thing.dtype) != (values.shape, values.dtype):
        raise ValueError(
            f"an array was {values.dtype}{values.shape}, and is {thing.dtype}{thing.shape}"
        )
    thing[...] = values


def fill_tensor(thing: torch.Tensor, content: tuple[Any, ...]) -> None:
    values, stays, gradient, requires_grad, first_shape = content
    if list(thing.shape) != first_shape:
        raise ValueError(f"a tensor had the shape {first_shape}, and has {list(thing.shape)}")
    if not stays:
        thing.data = values.to(thing.device)
    elif 0 not in thing.stride():  # An expanded tensor has the values of its base.
        thing.data.copy_(values)
    if thing.is_leaf:
        thing.requires_grad_(requires_grad).grad = (
            None if gradient is None else gradient.to(thing.device)
        )


def fill_state(thing: Any, state: Any) -> None:
    getattr(thing, _state_methods(thing)[1])(state)


# By its name in a checkpoint, what puts each kind of content back.
FILLERS: dict[str, Callable[[Any, Any], None]] = {
    "set": set_parts,
    "remove": remove_parts,
    "order": order_keys,
    "elements": fill_elements,
    "array": fill_array,
    "tensor": fill_tensor,
    "state": fill_state,
}


def _state_methods(thing: Any) -> tuple[str, ...]:
    """Return the names of the methods that get and set an object's state, if it is saved so."""
    for kind, methods in _GENERATORS.items():
        if isinstance(thing, kind) and not isinstance(thing, random.SystemRandom):
            return methods
    if isinstance(thing, IOBase) and not thing.closed and thing.readable() and thing.seekable():
        return () if isinstance(thing, BytesIO | StringIO) else ("tell", "seek")
    if isinstance(thing, torch.jit.ScriptModule):
        return "state_dict", "load_state_dict"
    # torch's own leave out plain attributes, such as a count of steps on a module.
    has_own = hasattr(type(thing), "state_dict") and hasattr(type(thing), "load_state_dict")
    return ("state_dict", "load_state_dict") if has_own and not isinstance(thing, _TORCHS) else ()


def _attributes(thing: Any) -> dict[str, Any]:
    slots = (name for kind in type(thing).__mro__ for name in vars(kind).get("__slots__", ()))
    filled = {
        name: getattr(thing, name) for name in slots if name[:2] != "__" and hasattr(thing, name)
    }
    return dict(getattr(thing, "__dict__", {})) | filled


def _bytes_of(tensor: torch.Tensor) -> np.ndarray:
    if tensor.is_meta:
        return np.zeros(0)
    return tensor.detach().cpu().reshape(-1).contiguous().view(torch.uint8).numpy()


def _digest(values: np.ndarray) -> str:
    return hashlib.sha256(values.tobytes()).hexdigest()
