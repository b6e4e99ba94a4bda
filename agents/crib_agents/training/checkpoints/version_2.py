"""Reading a learner's attributes from a checkpoint of version 2: each is a kind and content."""

from collections import defaultdict, deque
from copy import deepcopy
from typing import Any

import numpy as np
import torch

_SEQUENCES: dict[str, Any] = {"list": list, "tuple": tuple, "set": set}


def restore_attributes(owner: object, state: dict[str, Any], network: torch.nn.Module) -> None:
    """Set the attributes of `owner` from a checkpoint's `state`.

    A module that `__init__` did not make, such as a past self, starts as a copy of `network`.
    """
    # A subclass's own keys are not such pairs.
    pairs = {
        name: each for name, each in state.items() if isinstance(each, tuple) and len(each) == 2
    }
    for name, saved in pairs.items():
        try:
            setattr(owner, name, _restore(getattr(owner, name, None), saved, network))
        except (RuntimeError, KeyError, ValueError) as error:
            raise ValueError(f"{name} must be made in __init__, as it was: {error}") from None


def _restore(made: Any, saved: tuple[str, Any], network: Any) -> Any:
    """Return a saved value. Networks and tensors that `__init__` has `made` are filled in place."""
    kind, content = saved
    if isinstance(content, torch.device):  # The run may have moved to another.
        return made or content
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
