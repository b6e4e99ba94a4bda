"""Files: read with limits, written whole or not at all, and stamped with versions."""

import codecs
import json
import os
import platform
import secrets
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import BinaryIO

from crib_env.errors import InputError
from crib_env.version import __version__

_IN_USE = 5, 32  # Windows' errors "access denied" and "sharing violation".
_PAUSES = 0.05, 0.1, 0.25, 0.5, 1, 2  # Seconds.


class Busy(InputError):
    """Another process holds the folder."""


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Replace `path` in one step, so that a kill or a full disk leaves the old file as it was.

    A stream, such as a pipe or /dev/stdout, cannot be replaced, and is written to as it is.
    """
    with _writing(path):
        if (stream := _stream(path)) is not None:
            with open(os.dup(stream) if isinstance(stream, int) else stream, "wb") as file:
                yield file
            return
        real = Path(os.path.realpath(path))  # A link stays, and its file is replaced.
        with _draft(real) as draft:
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            _replace(draft, real)


def _replace(draft: Path, path: Path) -> None:
    """Move `draft` over `path`, trying again for a few seconds if either is in use.

    Windows refuses while anyone has either file open, as a reader or a virus scanner may.
    """
    for pause in _PAUSES:
        try:
            return os.replace(draft, path)
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
        time.sleep(pause)
    raise InputError(f"Cannot write {path}: another program has it open, or it is read-only.")


def check_writable(path: Path) -> None:
    with _writing(path):
        if (stream := _stream(path)) is None:
            with _draft(Path(os.path.realpath(path))):
                pass
        elif isinstance(stream, int):
            os.write(stream, b"")


def is_stream(path: Path) -> bool:
    """Whether a path is a pipe, a device or a file that the shell opened. None is ever replaced."""
    try:
        return _stream(path) is not None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def clear_drafts(folder: Path) -> None:
    """Remove the drafts that a kill has left. One that is being written is held, and stays."""
    for draft in folder.glob(f".*.{'[0-9a-f]' * 12}.draft"):
        with suppress(OSError), _held(draft):
            draft.unlink()


@contextmanager
def _held(draft: Path) -> Iterator[None]:
    """Lock a draft, or raise `BlockingIOError` if another holds it.

    Windows needs no lock, since it removes no open file.
    """
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(draft, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise
        except OSError:  # Some network disks have no locks.
            pass
        yield
    finally:
        os.close(descriptor)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    make_folder(path.parent)
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """Make an empty file beside `path`. Each writer has its own, so two at once never mix."""
    draft = path.with_name(f".{path.name[:40]}.{secrets.token_hex(6)}.draft")
    draft.touch(exist_ok=False)
    try:
        with _held(draft):
            yield draft
    finally:
        with suppress(OSError):
            draft.unlink()


def _stream(path: Path) -> int | Path | None:
    """Return the stream to write to, or None if `path` is a plain file or is not there yet.

    A file that the shell opened, as in `/dev/stdout >> log`, is reached by its descriptor:
    opened anew, it would be written from its start.
    """
    try:
        found = path.stat()
    except FileNotFoundError:
        return None
    if stat.S_ISDIR(found.st_mode):
        raise InputError(f"Cannot write {path}: it is a folder.")
    named = [int(path.name)] if path.name.isdecimal() and path.parent.name == "fd" else []
    for descriptor in (*named, 1, 2):
        with suppress(OSError):  # It is closed.
            if os.path.samestat(found, os.fstat(descriptor)):
                return descriptor
    return None if stat.S_ISREG(found.st_mode) else path


@contextmanager
def whole_text(path: Path) -> Iterator[codecs.StreamWriter]:
    with whole_file(path) as file:
        yield codecs.getwriter("utf-8")(file, "replace")


def write_whole(path: Path, content: bytes | str) -> None:
    with whole_file(path) as file:
        file.write(content.encode(errors="replace") if isinstance(content, str) else content)


def write_json(path: Path, content: object) -> None:
    write_whole(path, json.dumps(content, indent=2) + "\n")


def make_folder(path: Path) -> None:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {path}: {error.strerror}.") from None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Lock a folder, or raise `Busy`. The lock is freed when its process ends, however it ends."""
    from filelock import FileLock, Timeout  # It imports asyncio, which is slow.

    make_folder(folder)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=0)
    except Timeout:
        raise Busy(f"Another process is working in {folder}.") from None
    except OSError as error:
        raise InputError(f"Cannot write in {folder}: {error.strerror}.") from None
    try:
        clear_drafts(folder)
        yield
    finally:
        lock.release()


@cache
def versions(*more: str) -> dict[str, str]:
    """Return the versions of Python and of the packages that a result depends on."""
    ours = {"python": platform.python_version(), "crib-env": __version__}
    return ours | {name: version(name) for name in ("numpy", "numba", *more)}
