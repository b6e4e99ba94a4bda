"""One line for a user who has not installed an extra."""

from importlib.util import find_spec

from crib_env.errors import InputError

_MODULES = {"train": ("torch", "sb3_contrib", "tensorboard"), "cluster": ("distributed",)}


class MissingExtra(InputError, ImportError):
    """An `ImportError` for programs, and a plain message on the command line."""


def need_extra(extra: str) -> None:
    for module in _MODULES[extra]:
        if find_spec(module) is None:
            raise MissingExtra(
                f'This needs {module}: run pip install ".[{extra}]" in the crib-env folder.'
            )
