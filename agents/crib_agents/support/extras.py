"""One line for a user who has not installed an extra."""

from importlib.util import find_spec

from crib_env.errors import InputError

_MODULES = {
    "train": ("torch", "sb3_contrib", "tensorboard"),
    "cluster": ("distributed",),
    "onnx": ("onnxruntime", "onnx", "onnxscript"),
}


class MissingExtra(InputError, ImportError):
    """An `ImportError` for programs, and a plain message on the command line."""


def need_extra(extra: str, *only: str) -> None:
    for module in only or _MODULES[extra]:
        if find_spec(module) is None:
            raise MissingExtra(
                f'This needs {module}: run pip install ".[{extra}]" in the crib-env folder.'
            )
