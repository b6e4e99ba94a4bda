"""One line for a user who has not installed the `train` extra."""

from importlib.util import find_spec

from crib_env.errors import InputError


class MissingExtra(InputError, ImportError):
    """An `ImportError` for programs, and a plain message on the command line."""


def need_train_extra() -> None:
    for module in ("torch", "sb3_contrib", "tensorboard", "filelock"):
        if find_spec(module) is None:
            raise MissingExtra(
                f'Training needs {module}: run pip install ".[train]" in the crib-env folder.'
            )
