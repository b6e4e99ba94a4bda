"""Noticing a setting that the caller's script has changed in a module.

A user's code is run anew from its file, so that what is stored is what ran. A script's
`config.RATE = 0.1` would then be ignored without a word.
"""

import os
import sys
from types import ModuleType

import psutil

from crib_agents.support.user_code.watching import WATCHER
from crib_env.errors import InputError

Values = dict[str, object]


def plain_values(module: ModuleType) -> Values:
    """Return the numbers and texts in a module and on its classes, by their dotted names."""
    found = dict(vars(module))
    for name, kind in vars(module).items():
        if isinstance(kind, type) and kind.__module__ == module.__name__:
            found |= {f"{name}.{key}": value for key, value in vars(kind).items()}
    return {
        name: value
        for name, value in found.items()
        if isinstance(value, int | float | str | None) and "__" not in name and _is_builtin(value)
    }


def callers_values(name: str, path: str) -> Values:
    """Return the values in the caller's own copy of a module, if it has imported this file.

    A file that was saved since the caller began may simply be newer than that copy.
    """
    module = sys.modules.get(name)
    if module is None or getattr(module, "__file__", None) != path or not is_callers(module):
        return {}
    return plain_values(module) if os.path.getmtime(path) < psutil.Process().create_time() else {}


def is_callers(module: ModuleType) -> bool:
    """Whether a module was imported by Python itself, and not by a `Program`."""
    builtins = vars(module).get("__builtins__")
    return not (isinstance(builtins, dict) and WATCHER in builtins)


def check_values(callers: Values, module: ModuleType) -> None:
    """Refuse a module that was just run, if the caller's copy has other values."""
    for name, value in plain_values(module).items():
        if repr(callers.get(name, value)) != repr(value):
            raise InputError(
                f"Your script has {name} = {callers[name]!r}, but {module.__file__} is run anew "
                f"and gives {value!r}. Change the file, or pass the value as a learner's setting "
                "or after a bot's name. A player may also be passed as an object."
            )


def _is_builtin(value: object) -> bool:
    """Whether a value has a type of Python's or NumPy's own.

    An enum's members are numbers too, but could not be sent to another process.
    """
    return type(value).__module__ in ("builtins", "numpy")
