"""The user's code in a model: how it is stored, and when it may run.

A file from a stranger may hold anything. So its code runs only where the user has named it: now,
by `py:` before the model, or before, by training with it.
"""

import json
import logging
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from crib_agents.players.bundle import Consent
from crib_agents.support.files import write_json
from crib_agents.support.machine import data_folder
from crib_agents.support.user_code.naming import Code, code_digest
from crib_agents.support.user_code.program import Program
from crib_agents.support.user_code.sources import Sources, text_digest
from crib_env.errors import InputError

# Our own, which builds the layers round a user's network.
PPO_LEARNER = "py:crib_agents.training:PPOLearner"

_MOST_TEXT = 800_000  # Bytes of JSON. Past it, modules are checked as data is, and not stored.
_trusted_now: dict[str, dict[str, str]] = {}  # For a process whose data folder cannot be written.


class StoredCode(BaseModel):
    """The keys of a model's architecture that hold its code."""

    model_config = ConfigDict(strict=True)

    code: dict[str, str | None] = {}  # By `py:` name, the text of a named file.
    modules: list[dict[str, str]] = []  # For each program, its `texts`.
    programs: dict[str, int] = {}  # By `py:` name, its place in `modules`.
    data: dict[str, list[str]] = {}  # By a file's name, the digests of those that were read.

    # What an own observation gave on the probes, and the ranks of those if they are of pegging.
    observation_sums: list[float] = []
    probe_ranks: str | None = None

    @classmethod
    def of(cls, codes: Iterable[Code]) -> "StoredCode":
        named = {code.name: code for code in codes}
        needs: dict[Program, dict[str, str]] = {}
        places = {}
        for name, code in named.items():
            if (modules := code.modules()) or code.text is not None:
                needs.setdefault(code.program, {}).update(modules)
                places[name] = list(needs).index(code.program)
        stored = cls(
            code={name: code.text for name, code in named.items()},
            modules=[dict(sorted(texts.items())) for texts in needs.values()],
            programs=places,
        )
        held = {code.path.name for code in named.values()}
        if len(json.dumps(stored.model_dump())) > _MOST_TEXT:
            stored.modules = [{} for _ in needs]
        held |= {os.path.basename(file) for texts in stored.modules for file in texts}
        stored.data = _data_read((program.sources for program in needs), held)
        return stored

    @classmethod
    def read(cls, architecture: Mapping[str, Any]) -> "StoredCode":
        try:
            stored = cls.model_validate(dict(architecture))
        except ValidationError:
            raise InputError("its code is damaged") from None
        if not set(stored.programs.values()) <= set(range(len(stored.modules))):
            raise InputError("its code is damaged")
        return stored

    def texts(self, name: str) -> dict[str, str]:
        """Return the modules that are stored with the code of this name."""
        return self.modules[self.programs[name]] if name in self.programs else {}

    def only(self, name: str) -> "StoredCode":
        """Return what the code of one name needs."""
        if name not in self.code:
            return StoredCode()
        own = {
            "code": {name: self.code[name]},
            "modules": [self.texts(name)],
            "programs": {name: 0},
        }
        return self.model_copy(update=own)

    def open(self, homes: Mapping[str, Path]) -> dict[str, Code]:
        """Return the code by name, not yet run. `homes` has the folder of each name's data."""
        sources, programs, codes = Sources(), dict[object, Program](), {}
        for name, text in self.code.items():
            home = homes.get(name, Path.cwd())
            if (key := (self.programs.get(name), home)) not in programs:
                programs[key] = Program(home, sources, self.texts(name), self.data)
            codes[name] = Code(name, text, programs[key])
        return codes


def _data_read(sources: Iterable[Sources], held: set[str]) -> dict[str, list[str]]:
    """Return the digests of the data files that were read, by the files' names.

    The name alone counts, since a model may be played from another folder or machine.
    """
    data: dict[str, set[str]] = {}
    for each in sources:
        for place, digest in each.digests.items():
            is_file = not (place.startswith("$") or os.path.isdir(place))
            if is_file and place not in each.written and os.path.basename(place) not in held:
                data.setdefault(os.path.basename(place), set()).add(digest)
    return {name: sorted(data[name]) for name in sorted(data)}


def trust(codes: Iterable[Code], run: Path) -> None:
    """Note that the user has named this code for a run, and where its file is."""
    for code in codes:
        for digest in _digests(code.name, code.text, code.program.texts):
            known = _homes(digest)
            if (homes := known | {str(run.resolve()): str(code.path)}) == known:
                continue
            _trusted_now[str(_note(digest))] = homes
            try:
                write_json(_note(digest), homes)
            except InputError as error:
                logging.getLogger("crib_env").warning("%s Name this run as py:%s.", error, run)


def admitted_code(architecture: dict[str, Any], consent: Consent, path: Path) -> dict[str, Code]:
    """Return by name the code in the model at `path`, if it may run."""
    stored, homes = StoredCode.read(architecture), {}
    for name, text in stored.code.items():
        if (name, text, stored.texts(name)) == (PPO_LEARNER, None, {}):
            continue
        trained = [_homes(digest) for digest in _digests(name, text, stored.texts(name))]
        if consent != "given" and not (consent == "earlier" and all(trained)):
            raise InputError(
                f"it holds and needs the code {name}, and a model runs no code "
                f"unless you name it. If you trust it, write py:{path}"
            )
        # Beside the user's own file is the data that it reads.
        own = [file for run, file in trained[0].items() if path.resolve().is_relative_to(run)]
        if file := (own or list(trained[0].values()) or [""])[-1]:
            homes[name] = Path(file).parent
    return stored.open(homes)


def _digests(name: str, text: str | None, modules: Mapping[str, str]) -> list[str]:
    """Return a digest of the named code and one of each module.

    Each module is trusted by itself, since a run may come to import more.
    """
    return [code_digest(name, text), *(text_digest((each,)) for each in modules.items())]


def _homes(digest: str) -> dict[str, str]:
    """Return where the code's file was, by each run that was trained with it here."""
    try:
        return dict(json.loads(_note(digest).read_bytes()))
    except (OSError, ValueError, TypeError):
        return _trusted_now.get(str(_note(digest)), {})


def _note(digest: str) -> Path:
    return data_folder() / "trusted" / digest
