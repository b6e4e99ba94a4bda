"""An object's attributes as tensors and plain containers, which load without running code."""

import logging
from collections import defaultdict, deque
from collections.abc import Collection
from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np
import torch

# Each value is saved as a pair: its kind, and its content.
_SEQUENCES: dict[str, Any] = {"list": list, "tuple": tuple, "set": set}


def save_attributes(owner: object, skip: Collection[str]) -> dict[str, Any]:
    """All that has a `state_dict`, numbers, text, arrays, generators, and containers of these."""
    state: dict[str, Any] = {}
    for name, value in vars(owner).items():
        try:
            state |= {} if name in skip else {name: _save(value)}
        except TypeError as unknown:
            _warn(type(owner).__name__, name, str(unknown))
    return state


def restore_attributes(owner: object, state: dict[str, Any], network: torch.nn.Module) -> None:
    """A module that `__init__` did not make, such as a past self, starts as a copy of `network`."""
    for name, saved in state.items():
        try:
            setattr(owner, name, _restore(getattr(owner, name, None), saved, network))
        except (RuntimeError, KeyError, ValueError) as error:
            raise ValueError(f"{name} must be made in __init__, as it was: {error}") from None


@cache
def _warn(owner: str, name: str, kind: str) -> None:
    logging.getLogger("crib_env").warning(
        "Checkpoints leave out %s.%s, which holds a %s. If a resumed run needs it, give that a "
        "state_dict and a load_state_dict, or override state and restore.",
        *(owner, name, kind),
    )


def _save(value: Any) -> tuple[str, Any]:
    kind = type(value)
    if kind in (bool, int, float, str, bytes, type(None), torch.device):
        return "plain", value
    if hasattr(value, "state_dict"):
        return "state_dict", _save(dict(value.state_dict()))
    if isinstance(value, torch.Tensor):
        return "tensor", value.detach()
    if isinstance(value, np.ndarray | np.generic):
        return "array" if isinstance(value, np.ndarray) else "scalar", torch.tensor(value)
    if kind is np.random.Generator:
        return "generator", _save(value.bit_generator.state)
    if isinstance(value, dict):
        return "dict", [(_save(key), _save(each)) for key, each in value.items()]
    if kind is deque:
        return "deque", (value.maxlen, [*map(_save, value)])
    if kind in _SEQUENCES.values():
        return kind.__name__, [*map(_save, value)]
    raise TypeError(kind.__name__)


def _restore(made: Any, saved: tuple[str, Any], network: Any) -> Any:
    """`made` is what `__init__` left there. Networks and tensors are filled in place."""
    kind, content = saved
    if kind == "state_dict":
        made = deepcopy(network) if made is None else made
        made.load_state_dict(_restore(None, content, network))
        return made
    if kind == "tensor" and isinstance(made, torch.Tensor):
        made.data = content.to(made.device)  # An optimizer may hold it.
        return made
    if kind in ("array", "scalar"):
        return content.numpy() if kind == "array" else content.numpy()[()]
    if kind == "generator":
        made = made or np.random.default_rng()
        made.bit_generator.state = _restore(None, content, network)
        return made
    if kind == "dict":
        old = made if isinstance(made, dict) else {}
        keyed = ((_restore(None, key, network), each) for key, each in content)
        items = {key: _restore(old.get(key), each, network) for key, each in keyed}
        if isinstance(old, defaultdict):
            return defaultdict(old.default_factory, items)
        return type(old)(items)
    if kind == "deque":
        return deque(_restore_each(made, content[1], network), content[0])
    return (
        _SEQUENCES[kind](_restore_each(made, content, network)) if kind in _SEQUENCES else content
    )


def _restore_each(made: Any, content: list[Any], network: Any) -> list[Any]:
    old = dict(enumerate(made)) if isinstance(made, list | tuple | deque) else {}
    return [_restore(old.get(place), each, network) for place, each in enumerate(content)]
