"""Seeing what a user's code reads, by Python's audit events.

An event is charged to the innermost frame of a user's code. Compiled libraries and other programs
read files with no event, so code that uses them is marked as not wholly seen.
"""

import ast
import os
import re
import sys
import threading
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any
from urllib.parse import unquote, urlsplit

from crib_agents.support.machine import data_folder
from crib_agents.support.user_code.sources import MISSING, Sources, digest_of, is_installed
from crib_env.errors import InputError

WATCHER = "__crib_watcher__"  # Its name among the builtins of a user's module.

# These open a user's files through Python, or not at all.
SEEN_PACKAGES = sys.stdlib_module_names | {
    *("crib_agents", "crib_env", "einops", "gymnasium", "matplotlib", "numba", "numpy"),
    *("open_spiel", "pettingzoo", "pydantic", "pyspiel", "rich", "sb3_contrib", "scipy"),
    *("stable_baselines3", "tensorboard", "torch", "tqdm", "typing_extensions", "yaml"),
}
# These look at the disk with no event, or in a thread that has no frame of the user's.
_UNSEEN = re.compile(
    r"\b(?:(?:jit|export)\.load|from_file|CDLL|exists|is_?file|is_?dir|get[mc]time|getsize|l?stat"
    r"|readlink|Thread|(?:Thread|Process)?Pool(?:Executor)?|Process)(?=[(),])"
    r"|(?<!__file__\))\.resolve(?=\()|realpath(?=\((?!__file__))"
)
# A variable's name is the group, if it is written out. Setting one is no reading.
_VARIABLE = re.compile(
    r"""(?:environ\.(?:get|setdefault)\(|getenv\(|environ\[(?![^]]*\]\s*=[^=]))"""
    r"""\s*(?:["'](\w+)["'])?"""
    r"""|["'](\w+)["'] (?:not )?in (?:os\.)?environ"""
)

_READS = {"open", "os.listdir", "os.scandir", "sqlite3.connect"}
_CALLS_OUT = {"subprocess.Popen", "os.system", "os.posix_spawn", "os.spawn", "socket.connect"}
_EVENTS = frozenset({*_READS, *_CALLS_OUT, "os.rename"})
_SYSTEM = "/dev/", "/etc/", "/proc/", "/sys/", "/usr/lib", "/usr/share/"
_hook = threading.local()


class Watcher:
    """A watcher of one program, which notes in `sources` what its code reads.

    For the code of a stored model, `trained_with` has the digests of the files that were read in
    training, by their names. Reading another content under such a name is refused.
    """

    def __init__(self, sources: Sources, trained_with: dict[str, list[str]]) -> None:
        self.sources, self._trained_with = sources, trained_with
        self._noted: dict[str, tuple[int, int] | None] = {}  # By place, its time and size then.
        self._refusal: InputError | None = None
        _listen()

    def read(self, place: str) -> None:
        if place in self.sources.written:
            return
        stamp = _stamp(place)
        if place in self._noted and self._noted[place] == stamp:
            return  # A bot may open one file at every move.
        digest = digest_of(place)
        if digest not in self._trained_with.get(os.path.basename(place), [digest]):
            how = "is missing" if digest == MISSING else "has changed"
            self._refusal = InputError(f"{place} {how}, and the model was trained with it")
            raise self._refusal
        self._noted[place] = stamp
        self.sources.add(place, digest)

    def check(self) -> None:
        """Raise a refusal again, in case the user's code caught it and went on."""
        if self._refusal:
            raise self._refusal

    def imported(self, package: str) -> None:
        if package not in SEEN_PACKAGES:
            self.sources.may_miss(f"it imports {package}, which may read files unseen")

    def ran(self, text: str, folder: Path) -> None:
        """Note what the text of a module shows, and no event does."""
        for variable in map("".join, _VARIABLE.findall(text)):
            if variable:
                self.sources.add(f"${variable}", digest_of(f"${variable}"))
            else:
                self.sources.may_miss("it reads a variable whose name it computes")
        if call := _UNSEEN.search(text):
            self.sources.may_miss(f"it uses {call[0].lstrip('.')}, which may look at files unseen")
        # A file that is read unseen is most often named in the text.
        for name in _file_names(text) if self.sources.unseen else ():
            places = os.path.abspath(name), str(folder / name), str(folder / f"{name}.py")
            for place in filter(os.path.isfile, places):
                self.read(place)


def _stamp(place: str) -> tuple[int, int] | None:
    try:
        found = os.stat(place)
    except (OSError, ValueError):
        return None
    return found.st_mtime_ns, found.st_size


def _file_names(text: str) -> Iterator[str]:
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield os.path.expanduser(node.value.replace("\0", ""))


@cache
def _listen() -> None:
    """Add the audit hook, once. It cannot be removed, so it waits until a user's code is met."""
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or getattr(_hook, "busy", False):
        return
    _hook.busy = True  # Taking a digest opens the file too.
    try:
        frame: FrameType | None = sys._getframe().f_back
        between = set[str]()
        while frame and WATCHER not in frame.f_builtins:
            between.add(str(frame.f_globals.get("__name__")))
            frame = frame.f_back
        if frame and between.isdisjoint(
            ("linecache", __name__, "crib_agents.support.user_code.program")
        ):
            _charge(frame.f_builtins[WATCHER], event, arguments, between)
    finally:
        _hook.busy = False


def _charge(watcher: Watcher, event: str, arguments: tuple[Any, ...], between: set[str]) -> None:
    """Tell a watcher of an audit event.

    `between` names the modules that lie between the user's code and the event.
    """
    importing = not between.isdisjoint(("importlib._bootstrap", "_frozen_importlib"))
    if event in _CALLS_OUT:
        # A library may ask the system about itself, which is no input of the user's.
        packages = {name.partition(".")[0] for name in between} - sys.stdlib_module_names
        if not importing and packages <= {"crib_agents"}:
            watcher.sources.may_miss("it uses another program")
        return
    path = arguments[1 if event == "os.rename" else 0] or "."
    if not isinstance(path, str | bytes | os.PathLike):
        return
    if event == "sqlite3.connect" and os.fsdecode(path).startswith("file:"):
        path = unquote(urlsplit(os.fsdecode(path)).path)
    place = os.path.abspath(os.fsdecode(path))
    if event == "os.rename" or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_CREAT)):
        watcher.sources.written.add(place)
        return
    if importing and "__pycache__" in place and place.endswith(".pyc"):
        compiled = Path(place)
        place = str(compiled.parents[1] / f"{compiled.name.partition('.')[0]}.py")
    if (importing and not place.endswith(".py")) or not _is_users(place):
        return
    watcher.read(place)


def _is_users(place: str) -> bool:
    ours = "__pycache__" in place or place.endswith((".nbc", ".nbi"))
    ours = ours or Path(place).parent == data_folder() / "trusted"
    return not (ours or place.startswith(_SYSTEM) or is_installed(place))
