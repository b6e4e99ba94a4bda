"""A user's files, run with modules of their own.

Python keeps one module of each name for a whole process, as it was when first imported. But two
models may hold two versions of `helper.py`, and a file may be edited between two runs. So a program
has its own `import`, which runs the user's modules from the texts that it holds.
"""

import ast
import builtins
import hashlib
import importlib
import linecache
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import copy
from functools import lru_cache, partial
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source, resolve_name, spec_from_file_location
from pathlib import Path
from threading import RLock
from types import ModuleType
from typing import Any

from crib_agents.support.user_code.script_values import (
    Values,
    callers_values,
    check_values,
    is_callers,
)
from crib_agents.support.user_code.sources import MISSING, Sources, is_installed, text_digest
from crib_agents.support.user_code.watching import SEEN_PACKAGES, WATCHER, Watcher
from crib_env.errors import InputError

_LOCK = RLock()
_added: set[str] = set()  # The folders that are on `sys.path` for users' files.
_running: set[Path] = set()


class Program:
    """The user's code in the folder `home`, and the user's own modules that it imports.

    `texts` has those modules, at any depth, by files' names such as `tools/cards.py`. A program
    with `trained_with` is a stored model's: see `Watcher`. A copy or a pickle has run nothing.
    """

    def __init__(
        self,
        home: Path,
        sources: Sources,
        texts: dict[str, str] | None = None,
        trained_with: dict[str, list[str]] | None = None,
    ) -> None:
        self.home = home if home.is_dir() else Path.cwd()
        self.sources, self.texts, self._trained_with = sources, dict(texts or {}), trained_with
        self._named: set[str] = set()  # These packages count as the user's, even if installed.
        self._origins: dict[str, str] = {}  # By a key of `texts`, where it was read.
        self._callers: dict[str, Values] = {}  # By such a key, what the caller's copy held then.
        self._dynamic: set[str] = set()  # Modules that were imported, and that no text names.
        self.watcher = Watcher(sources, trained_with or {})
        self.modules: dict[str, ModuleType] = {}  # Those that have run, by their names.
        self.on_run: Callable[[str, ModuleType], None] = lambda name, module: None
        # The user's code gets these in place of Python's, so that all its imports come here.
        self._stand_ins = {
            "builtins": _stand_in(builtins, {"__import__": self._import, WATCHER: self.watcher}),
            "importlib": _stand_in(importlib, {"import_module": self._import_module}),
        }
        self._installed = set(sys.stdlib_module_names | {"__main__"})
        importlib.invalidate_caches()

    def __reduce__(self) -> tuple[Any, ...]:
        kept = ("_named", "_origins", "_callers", "_dynamic")
        arguments = self.home, self.sources, self.texts, self._trained_with
        return type(self), arguments, {name: copy(vars(self)[name]) for name in kept}

    def fresh(self) -> "Program":
        """Return the same program with no module run yet. Both note what they read in one place."""
        return copy(self)

    def read_file(self, path: Path) -> str:
        """Return the text of a file that was named, and take in the modules that it imports."""
        text = self._read(path)
        self._take_imports(text, "")
        return text

    def read_module(self, name: str) -> bool:
        """Take in a module that was named. Returns whether it is the user's own."""
        self._named |= {name.partition(".")[0]} - SEEN_PACKAGES
        return self._file_of(name) is not None

    def modules_for(self, text: str | None, name: str) -> dict[str, str]:
        """Return the `texts` that a named file's `text` needs, or with None the module `name`."""
        needed, waiting = dict[str, str](), [name] if text is None else list(_imports(text, ""))
        waiting += sorted(self._dynamic)
        while waiting:
            module = waiting.pop()
            stem, parent = module.replace(".", "/"), module.rpartition(".")[0]
            for file, package in ((f"{stem}/__init__.py", module), (f"{stem}.py", parent)):
                if file in self.texts and file not in needed:
                    needed[file] = self.texts[file]
                    waiting += [parent, *_imports(needed[file], package)]
        return needed

    def run_file(self, path: Path, text: str) -> ModuleType:
        with _LOCK:
            key = f"{path.name}:{text_digest(text)[:12]}"
            if key not in self.modules or path in _running:
                self._run(key, None, path, text)
            return self.modules[key]

    def run_module(self, name: str) -> ModuleType:
        with _LOCK:
            if name in self.modules:
                return self.modules[name]
            parent, _, last = name.rpartition(".")
            package = self.run_module(parent) if parent else None
            if name in self.modules:  # Its package imported it.
                return self.modules[name]
            self._drop_if_shadowed(name)
            if (file := self._file_of(name)) is None:
                self.watcher.imported(name.partition(".")[0])
                _search(self.home)
                with self._importing(name):
                    return importlib.import_module(name)
            self._run(name, file, self._path_of(name, file), self.texts[file])
            if package:
                setattr(package, last, self.modules[name])
            return self.modules[name]

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        whole = resolve_name("." * level + name, globals["__package__"]) if level else name
        top = whole.partition(".")[0]
        if top not in self.modules and self._file_of(top) is None:
            with self._importing(top):
                module = builtins.__import__(whole, globals, locals, fromlist)
            if not isinstance(fromlist, list):  # Compiled code passes a list.
                self.watcher.imported(top)
            return self._stand_ins.get(getattr(module, "__name__", ""), module)
        module = self.run_module(whole)
        if globals is None:  # It is a call of `__import__`, and no statement.
            self._dynamic.add(whole)
        if isinstance(fromlist, list):  # Such as pickle, which then looks in `sys.modules`.
            return builtins.__import__(whole, globals, locals, fromlist)
        if not fromlist:
            return self.run_module(top)
        for part in getattr(module, "__all__", ()) if "*" in fromlist else fromlist:
            inner, may_be_module = f"{whole}.{part}", not hasattr(module, part)
            if may_be_module and (self._file_of(inner) or self._spec(inner)):
                setattr(module, part, self.run_module(inner))
                if "*" in fromlist:
                    self._dynamic.add(inner)
        return module

    def _import_module(self, name: str, package: str | None = None) -> ModuleType:
        self._dynamic.add(whole := resolve_name(name, package))
        return self.run_module(whole)

    @contextmanager
    def _importing(self, name: str) -> Iterator[None]:
        """Note a module as missing if its import fails.

        Code may do without a module, and would then play otherwise once the module is there.
        """
        try:
            yield
        except ModuleNotFoundError:
            stem = self.home / name.replace(".", "/")
            self.sources.add(f"{stem}.py", MISSING)
            self.sources.add(str(stem), MISSING)
            raise

    def _file_of(self, name: str) -> str | None:
        """Return a module's key in `texts`, once it is read; or None, if it is not the user's."""
        if name in self._installed:
            return None
        stem, (parent, _, _) = name.replace(".", "/"), name.rpartition(".")
        for file in (f"{stem}/__init__.py", f"{stem}.py"):
            if file in self.texts:
                return file
        if (parent and not self._file_of(parent)) or not (spec := self._spec(name)):
            return None
        place = spec.origin or next(iter(spec.submodule_search_locations or ()), "")
        if is_installed(place) and name.partition(".")[0] not in self._named:
            self._installed.add(name)
            return None
        if spec.origin and not spec.origin.endswith(".py"):
            self.sources.may_miss(f"it imports {name}, which is compiled")
            self.watcher.read(spec.origin)
            return None
        is_package = spec.submodule_search_locations is not None
        file = f"{stem}/__init__.py" if is_package else f"{stem}.py"
        self.texts[file] = text = self._read(Path(spec.origin)) if spec.origin else ""
        self._origins[file] = place
        if self._trained_with is None:
            self._callers[file] = callers_values(name, place)
        self._take_imports(text, name if is_package else parent)
        return file

    def _drop_if_shadowed(self, name: str) -> None:
        """Forget a module's text if its name now leads to another file.

        A module is read before any code runs, and the code may then put another on its path.
        """
        stem, spec = name.replace(".", "/"), self._spec(name)
        files = [
            file for file in self._origins if file == f"{stem}.py" or file.startswith(f"{stem}/")
        ]
        read = self._origins.get(f"{stem}.py") or self._origins.get(f"{stem}/__init__.py")
        if spec and spec.origin and read and read != spec.origin and os.path.exists(read):
            for file in files:
                del self.texts[file], self._origins[file]

    def _spec(self, name: str) -> ModuleSpec | None:
        """Find a module on this machine. No file of the user's hides an installed one."""
        parent, _, last = name.rpartition(".")
        if parent:
            package = self._spec(parent)
            return package and PathFinder.find_spec(last, package.submodule_search_locations or [])
        if found := PathFinder.find_spec(name, _path_for(self.home)):
            return found
        # An editable install has a finder of its own.
        finders = (each for each in sys.meta_path if each is not PathFinder)
        return next(filter(None, (each.find_spec(name, None) for each in finders)), None)

    def _path_of(self, name: str, file: str) -> Path:
        """Return where a module is on this machine, or would be, so that it finds its data."""
        spec = self._spec(name)
        if spec and spec.origin:
            return Path(spec.origin)
        folders = list(spec.submodule_search_locations or ()) if spec else []
        return Path(folders[0], "__init__.py") if folders else self.home / file

    def _read(self, path: Path) -> str:
        if not path.is_file():
            raise InputError(f"There is no file {path}.")
        try:
            content = path.read_bytes()
            text = decode_source(content)
        except (OSError, SyntaxError, UnicodeError) as error:
            raise InputError(f"Cannot read {path} as Python: {error}. Save it as UTF-8.") from None
        self.sources.add(os.path.abspath(path), hashlib.sha256(content).hexdigest())
        self.watcher.read(os.path.abspath(path))
        return text

    def _take_imports(self, text: str, package: str) -> None:
        """Read all that a text may import, even in a function that has not been called yet."""
        for name in _imports(text, package):
            with suppress(InputError):  # It is told if the import is ever made.
                self._file_of(name)

    def _run(self, name: str, file: str | None, path: Path, text: str) -> None:
        if file is None and path in _running:
            raise InputError(
                f"{path} is run to find what it defines, and then asks for itself. Put the rest of "
                'it under if __name__ == "__main__".'
            )
        _search(self.home)
        # Pickles name a module, so it keeps its own name where that takes nothing from anyone.
        held = sys.modules.get(name.partition(".")[0])
        is_free = held is None or not is_callers(held)
        keeps_name = file and is_free and self._trained_with is None
        public = name if keeps_name else f"_crib_user_{text_digest((path, text))[:12]}"
        module = self.modules[name] = ModuleType(public)
        module.__file__, module.__spec__ = str(path), spec_from_file_location(public, path)
        module.__package__ = name.rpartition(".")[0] if file else ""
        if file and file.endswith("/__init__.py"):
            module.__package__, module.__path__ = name, [str(path.parent)]
        vars(module)["__builtins__"] = vars(self._stand_ins["builtins"])
        # Tracebacks show this text, though the file may have changed.
        linecache.cache[str(path)] = len(text), None, text.splitlines(keepends=True), str(path)
        before, sys.modules[public] = sys.modules.get(public), module
        _running.add(path)
        try:
            exec(compile(text, path, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del self.modules[name], sys.modules[public]
            raise
        finally:
            _running.discard(path)
            if before and self._trained_with is not None:  # A run in training may need its own.
                sys.modules[public] = before
        self._take_imports(text, module.__package__)  # It may have added to `sys.path`.
        self.watcher.ran(text, path.parent)
        self.watcher.check()
        check_values(self._callers.get(file or "", {}), module)
        self.on_run(name, module)


@lru_cache(1024)
def _imports(text: str, package: str) -> list[str]:
    """Return the names that a text's imports may mean as modules."""
    names: list[str] = []
    with suppress(SyntaxError, ValueError, ImportError):  # Running it will tell.
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import):
                names += (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and (package or not node.level):
                module = resolve_name("." * node.level + (node.module or ""), package)
                names += [module, *(f"{module}.{alias.name}" for alias in node.names)]
    return names


def _stand_in(real: ModuleType, changes: dict[str, Any]) -> ModuleType:
    module = ModuleType(real.__name__)
    vars(module).update(vars(real), **changes, __getattr__=partial(getattr, real))
    return module


def callers_path() -> list[str]:
    """Return `sys.path` without the folders that were added for programs."""
    return [folder for folder in sys.path if folder not in _added]


def _path_for(home: Path) -> list[str]:
    """Return where a program looks for modules, in order.

    The folder of the caller's script comes last, or its `utils.py` would hide the program's own.
    """
    path = [each for each in sys.path if each == str(home) or each not in _added]
    if str(home) not in path:
        path.append(str(home))
    script = os.path.dirname(getattr(sys.modules.get("__main__"), "__file__", None) or "")
    for callers in {"", os.getcwd(), os.path.abspath(script)} & set(path):
        path.reverse()
        path.remove(callers)
        path = [*reversed(path), callers]
    return path


def _search(folder: Path) -> None:
    """Let libraries such as pickle find the modules in `folder`, before any other program's."""
    others = _added - {str(folder)}
    for name in (each.stem for each in folder.glob("*.py")):
        if os.path.dirname(getattr(sys.modules.get(name), "__file__", None) or "") in others:
            del sys.modules[name]
    if str(folder) not in sys.path:
        _added.add(str(folder))
        sys.path.append(str(folder))
    sys.path.sort(key=others.__contains__)
