"""Files: read with limits, written whole or not at all, and stamped with versions."""

import codecs
import os
import platform
from functools import cache
from importlib.metadata import version
from pathlib import Path

from crib_env.errors import InputError


def write_whole(path: Path, content: bytes | str) -> None:
    """Replace `path` in one step, so that a kill or a full disk leaves the old file as it was."""
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        draft.unlink(missing_ok=True)
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


def read_text(path: Path, limit: int) -> str:
    """A text file of at most `limit` bytes, as any common editor saves it."""
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > limit:
        raise InputError(f"{path} is too large: the limit is {limit:,} bytes.")
    wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        return content.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None


def check_version(what: object, found: object, newest: int) -> None:
    """Refuse a stored format that this release does not know."""
    if type(found) is not int or found < 1:
        raise InputError(f"{what} has no valid format version: found {found!r}.")
    if found > newest:
        raise InputError(
            f"{what} is in format version {found}, and this crib-env reads up to {newest}. "
            "Upgrade crib-env."
        )


@cache
def versions(*more: str) -> dict[str, str]:
    """The versions of Python and of the packages that a result depends on."""
    packages = ("crib-env", "numpy", "numba", *more)
    return {"python": platform.python_version()} | {name: version(name) for name in packages}
