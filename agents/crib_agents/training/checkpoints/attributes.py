"""Saving all that a user's code keeps: on its learner, on its classes and in its modules.

When a learner has been made, every mutable object that it can reach is noted under its path, such
as `self.replay[0]`. A resumed run makes the same objects again, and they are filled in place. So
whatever shares them, such as a second name, a view or a closure, goes on sharing them. Objects that
were made later are pickled. Whatever cannot be saved stops the run, by name.
"""

import logging
import numbers
import re
import sys
import threading
import weakref
from collections import deque
from collections.abc import Iterable, Iterator, MutableMapping, MutableSequence
from dataclasses import dataclass
from functools import partial
from io import IOBase
from types import CodeType, ModuleType
from typing import Any

import numpy as np
import torch
from torch.nn.parameter import is_lazy

from crib_agents.players.base import Player
from crib_agents.support.user_code.program import Program
from crib_agents.support.user_code.sources import text_digest
from crib_agents.training.checkpoints import mutables
from crib_agents.training.checkpoints.pickling import (
    Reader,
    Unsavable,
    Writer,
    is_users,
    pickle_digest,
)
from crib_env.errors import InputError
from crib_env.observations.observation import Observation
from crib_env.observations.registry import OBSERVATIONS

_LOCKS = type(threading.Lock()), type(threading.RLock())
# These hold nothing that a round learns, so the ones that a resumed run makes will do.
_STATELESS = logging.Logger, re.Pattern, weakref.ref, Player, Observation, *_LOCKS


@dataclass
class _Made:
    """An object that was there before the first round."""

    path: str
    thing: Any
    in_module: bool  # If so, it is saved only if it changes, so an edit to a constant counts.
    parts: dict[Any, Any] | None = None  # Its attributes and keys, as they were.
    items: Any = None  # What `mutables.mark` gave for its elements.
    digest: str | None = None  # For an object that cannot be looked into, if it can be pickled.
    is_closed: bool = False


class Attributes:
    """The saver of all that a learner can reach, except its attributes `skipped`.

    Make it as soon as the learner is made. Unless `is_whole`, the learner saves its own attributes.
    """

    def __init__(
        self, learner: Any, programs: Iterable[Program], skipped: set[str], is_whole: bool
    ) -> None:
        self._learner, self._skipped, self._is_whole = learner, skipped, is_whole
        self._programs = list(programs)
        self._by_id: dict[int, _Made] = {}
        self._by_path: dict[str, Any] = {}
        self._modules: list[tuple[int, str]] = []  # Each one's program, and its name there.
        self._roots: list[str] = []  # What each module's paths begin with.
        self._lazy: list[str] = []  # Paths of torch modules that do not know their shapes yet.
        self.saves = 0
        task = learner.task
        for path, thing in {"self": learner, "task": task, **vars(task)}.items():
            if not mutables.is_atom(thing):
                self._note(path, thing, False)
        for name, given in (*task.inputs.players.items(), *OBSERVATIONS.items()):
            self._note(str(name), given, False)
        for place, program in enumerate(self._programs):
            program.on_run = partial(self._add, place)
            for name, module in list(program.modules.items()):
                self._add(place, name, module)
        for kind in filter(is_users, type(learner).__mro__):
            self._walk(kind.__name__, kind, True)
        self._first = self._own_parts()
        for name, value in self._first.items() if is_whole else ():
            self._walk(f"self.{name}", value, False)
        for name in skipped & vars(learner).keys():
            if not mutables.is_atom(value := vars(learner)[name]):
                self._note(f"self.{name}", value, False)
        texts = [(code.text, code.program.texts) for code in task.inputs.codes.values()]
        self._stamp = text_digest((repr(task.settings), texts))

    def save(self, with_learner: bool) -> dict[str, Any] | None:
        """Return the state as tensors and plain containers, or None if there is nothing to save."""
        self.saves += 1
        if self._lazy and with_learner:
            raise self._stop(Unsavable(self._lazy[0], "it is lazy, and was not called in __init__"))
        paths = {number: made.path for number, made in self._by_id.items()}
        tensors = [made.thing for made in self._by_id.values() if self._is_in_place(made)]
        writer = Writer(paths, tensors, self._learner.task.device)
        for made in list(self._by_id.values()):
            if with_learner or made.in_module:
                self._write(writer, made)
        if with_learner and self._is_whole:
            self._write_parts(writer, _Made("self", self._learner, False, self._first))
        try:
            content = writer.finish()
        except Unsavable as reason:
            raise self._stop(reason) from None
        if not content:
            return None
        pickled = torch.frombuffer(bytearray(content), dtype=torch.uint8)
        return {"pickles": pickled, "modules": list(self._modules), "stamp": self._stamp}

    def restore(self, saved: dict[str, Any]) -> None:
        """Put back what `save` gave. Raise `ValueError` if the code no longer makes the same."""
        for place, name in saved["modules"]:  # It may have been imported in a later round.
            if place < len(self._programs) and ":" not in name:
                self._programs[place].run_module(name)
        reader = Reader(
            saved["pickles"].numpy().tobytes(), self._by_path, self._learner.task.device
        )
        for thing, how, content, was_constant in reader:
            # After an edit, what never changed is as the new code or the new settings make it.
            if not (was_constant and saved["stamp"] != self._stamp):
                mutables.FILLERS[how](thing, content)

    def _own_parts(self) -> dict[str, Any]:
        return {
            name: part for name, part in vars(self._learner).items() if name not in self._skipped
        }

    def _add(self, program: int, name: str, module: ModuleType) -> None:
        self._modules.append((program, name))
        self._roots.append(root := name.partition(":")[0].removesuffix(".py"))
        self._note(f"{root}.__dict__", vars(module), True)  # For functions that are made later.
        self._walk(root, module, True, is_root=True)

    def _note(self, path: str, thing: Any, in_module: bool) -> _Made:
        while self._by_path.setdefault(path, thing) is not thing:  # Two files may share a name.
            path += "'"
        return self._by_id.setdefault(id(thing), _Made(path, thing, in_module))

    def _walk(self, path: str, root: Any, in_module: bool, is_root: bool = False) -> None:
        waiting = deque([(path, root)])
        while waiting:
            path, thing = waiting.popleft()
            is_module = isinstance(thing, ModuleType)
            if mutables.is_atom(thing) or (is_module and is_users(thing) and not is_root):
                continue
            is_new, made, is_root = (
                id(thing) not in self._by_id,
                self._note(path, thing, in_module),
                False,
            )
            if not is_new or _is_stateless(thing):
                continue
            if isinstance(thing, torch.nn.Module) and any(map(is_lazy, thing.parameters(False))):
                self._lazy.append(made.path)
                continue
            made.parts, made.items = mutables.parts_of(thing), mutables.mark(thing)
            held = list(mutables.held_by(thing))
            waiting.extend((made.path + label, each) for label, each in held)
            is_open = held or made.parts is not None or made.items is not None
            if not (
                is_open
                or is_module
                or callable(thing)
                or hasattr(thing, "__get__")
                or isinstance(thing, tuple | frozenset | CodeType)
            ):
                made.is_closed, made.digest = True, pickle_digest(thing)

    def _is_in_place(self, made: _Made) -> bool:
        return isinstance(made.thing, torch.Tensor) and mutables.is_in_place(made.thing, made.items)

    def _write(self, writer: Writer, made: _Made) -> None:
        if made.is_closed:
            self._check_unchanged(made)
        if made.parts is not None:
            self._write_parts(writer, made)
        if made.items is not None:
            try:
                how, content, is_constant = mutables.items_of(made.thing, made.items)
            except OSError:  # Python does not tell its place in a text file that is looped over.
                raise self._stop(
                    Unsavable(made.path, "its place in its file is not known")
                ) from None
            if how and not (is_constant and made.in_module):
                self._dump(writer, made.path, (made.thing, how, content, is_constant))

    def _write_parts(self, writer: Writer, made: _Made) -> None:
        first, thing = made.parts or {}, made.thing
        now = self._own_parts() if thing is self._learner else mutables.parts_of(thing) or {}
        constant = {key for key in now if key in first and now[key] is first[key]}
        changed = {key: part for key, part in now.items() if key not in constant}
        if gone := [key for key in first if key not in now]:
            self._dump(writer, made.path, (thing, "remove", gone, False))
        for each in [changed] if len(changed) > 100 else ({key: changed[key]} for key in changed):
            label = mutables.label_of(thing, next(iter(each))) if len(each) == 1 else ""
            self._dump(writer, made.path + label, (thing, "set", each, False))
        # A number may have been drawn with no seed. Text and devices are of this place and run.
        figures = {key: now[key] for key in now if key in constant and _is_figure(now[key])}
        if figures and not made.in_module:
            self._dump(writer, made.path, (thing, "set", figures, True))
        if isinstance(thing, dict) and list(map(id, now)) != list(map(id, first)):
            self._dump(writer, made.path, (thing, "order", list(thing), False))

    def _check_unchanged(self, made: _Made) -> None:
        kind = type(made.thing).__name__
        if made.digest is not None:
            if made.digest != pickle_digest(made.thing):
                raise self._stop(Unsavable(made.path, f"its {kind} changes, and has no state_dict"))
        elif (
            not made.in_module
            or isinstance(made.thing, Iterator | MutableMapping | MutableSequence)
            or hasattr(made.thing, "_numba_type_")
        ):
            raise self._stop(Unsavable(made.path, f"it holds a {kind}"))

    def _dump(self, writer: Writer, path: str, entry: tuple[Any, str, Any, bool]) -> None:
        try:
            writer.write(path, entry)
        except Unsavable as reason:
            raise self._stop(reason) from None

    def _stop(self, reason: Unsavable) -> InputError:
        path, why = reason.args
        root = next((each for each in reversed(self._roots) if path.startswith(f"{each}.")), "self")
        name = re.split(r"\W", path.removeprefix(f"{root}."))[0]
        where = "in the class" if root == "self" else f"at the top of the module {root}"
        path = re.sub(r"^self\b", type(self._learner).__name__, path)
        return InputError(
            f"A checkpoint cannot hold {path}: {why}. If no later round needs it, write "
            f'transient = ["{name}"] {where}. Otherwise give it a state_dict and a '
            "load_state_dict, and make it before the first round."
        )


def _is_stateless(thing: object) -> bool:
    if isinstance(thing, IOBase):  # A log has no state, and a file that is read has its place.
        return thing.closed or not thing.readable() or thing in (sys.stdin, sys.__stdin__)
    return isinstance(thing, _STATELESS) and not is_users(type(thing))


def _is_figure(part: object) -> bool:
    return isinstance(part, numbers.Number | np.generic) and not isinstance(part, bool | str)
