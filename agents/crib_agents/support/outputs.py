"""The one guard on every path that a user gives for an output."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from crib_agents.support.files import check_writable, clear_drafts, is_stream
from crib_env.errors import InputError

Place = str | PathLike[str]

# By each kind of folder: the files of which any shows it to be one, and the names that are its own.
_FOLDERS = {
    "run": (
        ("run.json", "checkpoints/last.pt"),
        "config.yaml run.json inputs.json result.json report.html model.safetensors exploit.json "
        "exact-response.safetensors checkpoints code tensorboard",
    ),
    "tournament": (
        ("games.sqlite",),
        "games.sqlite result.json standings.csv gaps.csv matches.csv games.csv games.jsonl",
    ),
    "sweep": (("sweep.json",), "sweep.json sweep.html"),
}


@dataclass(frozen=True)
class Kind:
    """A kind of output. One that `is_one` knows by its content may replace another of its kind."""

    name: str
    is_one: Callable[[Path], bool] = lambda path: False
    is_costly: bool = False  # If so, one is replaced only when the user says to.


def check_output(
    place: Place,
    kind: Kind,
    *,
    inputs: Iterable[Place] = (),
    beside: Iterable[Place | None] = (),
    overwrite: bool = False,
    part_of: str | None = None,
) -> Path:
    """Return `place` as a path, if writing a `kind` there would work and would lose nothing.

    Call it before long work, so that no result is lost to a bad path. `inputs` are the files that
    the work reads, and `beside` its other outputs. `part_of` is the kind of folder, if any, among
    whose own files it is.
    """
    path = Path(place).expanduser()
    if not is_stream(path):
        real = _real(path)
        if any(real == _real(other) for other in beside if other):
            raise InputError(f"Two outputs are both {path}. Give each a file of its own.")
        if any(real == _real(each) for each in inputs):
            raise _refusal(path, "is an input of this command")
        for owner, folder in _owners(real):
            if owner != part_of:
                raise _refusal(path, f"belongs to the {owner} {folder.name}")
        if real.exists() and real.stat().st_size:
            _check_replaceable(path, kind, overwrite)
        clear_drafts(real.parent)
    check_writable(path)
    return path


def _check_replaceable(path: Path, kind: Kind, overwrite: bool) -> None:
    try:
        is_one = kind.is_one(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    if not is_one:
        is_known = kind.is_one is not Kind.is_one
        raise _refusal(path, f"is not {kind.name} of crib-env's" if is_known else "exists")
    if kind.is_costly and not overwrite:
        raise InputError(
            f"{path} is {kind.name} already. Choose another name, or replace it by --overwrite "
            "(in Python, overwrite=True)."
        )


def _owners(path: Path) -> Iterable[tuple[str, Path]]:
    """Yield each run, tournament or sweep that has this file as its own, or will have."""
    for folder in path.parents:
        name = path.relative_to(folder).parts[0].lower()
        for owner, (marks, names) in _FOLDERS.items():
            if name in names.split() and any(os.path.exists(folder / mark) for mark in marks):
                yield owner, folder


def _real(place: Place) -> Path:
    return Path(os.path.realpath(os.path.expanduser(place)))


def _refusal(path: Path, why: str) -> InputError:
    return InputError(f"{path} {why}, and is never overwritten. Choose another name.")
