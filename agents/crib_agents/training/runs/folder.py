"""A run is a folder that explains itself."""

import json
import logging
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from crib_agents.arena.export import write_sheet
from crib_agents.players.loading import versioned
from crib_agents.players.model_file import MODEL_NAME, Model, read_model
from crib_agents.players.shipped import SHIPPED, shipped_player
from crib_agents.support.files import Busy, clear_drafts, locked, versions, write_json, write_whole
from crib_agents.support.user_code.naming import Code, CodeReader
from crib_agents.support.user_code.sources import text_digest
from crib_agents.training.config.inputs import RECORD_NAME
from crib_agents.training.config.loading import FindCode, dump_config, load_config
from crib_agents.training.config.overrides import dotted
from crib_agents.training.config.schema import Config
from crib_env.errors import InputError, check_version
from crib_env.text_file import read_text

VERSION = 1
CONFIG_NAME, RESULT_NAME = "config.yaml", "result.json"
_ABOUT_NAME = "run.json"
_FIRST_FILES = {
    ".lock",
    CONFIG_NAME,
    _ABOUT_NAME,
    RECORD_NAME,
    "checkpoints",
    "code",
    "tensorboard",
}


def changes_between(before: dict[str, Any], after: dict[str, Any]) -> list[str]:
    """Say how two models' origins differ. What an older release did not record is passed over."""
    old, new = (dict(dotted(origin.get("config", {}))) for origin in (before, after))
    changes = [
        f"{key} has changed from {json.dumps(value)} to {json.dumps(new[key])}"
        for key, value in old.items()
        if new.get(key, value) != value
    ]
    for name, digest in before.get("inputs", {}).items():
        if after["inputs"].get(name, digest) != digest:
            changes.append(f"the content of {name} has changed")
    return changes


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config_file, self.code = path / CONFIG_NAME, path / "code"
        self.checkpoint = path / "checkpoints" / "last.pt"
        self._result = path / RESULT_NAME

    @classmethod
    def create(
        cls, out: Path | None, name: str, config: Config, command: str, champion: str | None = None
    ) -> "RunFolder":
        """Claim `out`, or a new folder in `runs/`. What exists is never overwritten."""
        path = first = out or Path("runs") / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
        for attempt in count(2):
            if _claim(path, config, again=out is not None):
                break
            if out:
                raise InputError(f"{out} {_why_taken(out)}")
            path = first.with_name(f"{first.name}-{attempt}")
        packages = versions("torch", "stable-baselines3", "sb3-contrib")
        about = {
            "command": command,
            "versions": packages,
            "champion": versioned("champion", champion),
            "config": text_digest(dump_config(config)),
        }
        _write_json(path / _ABOUT_NAME, about)
        return cls(path)

    @classmethod
    def existing(cls, path: Path) -> "RunFolder":
        if not path.exists():
            raise InputError(f"There is no run {path}.")
        if not (path / CONFIG_NAME).is_file():
            raise InputError(f"{path} is not a run: it has no {CONFIG_NAME}.")
        return cls(path)

    def config(self, words: Sequence[str] = (), find_code: FindCode | None = None) -> Config:
        config = load_config(self.config_file, words, find_code or CodeReader(self.code))
        settings = config.model_dump()
        upgraded = self._upgraded(settings)
        return config if upgraded == settings else config.model_validate(upgraded)

    def _upgraded(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Convert the settings that release 0.2 stored in a run."""
        upgraded = dict(settings)
        if "rules" in settings:  # It left out a scoring of None.
            upgraded["rules"] = {"scoring": None, **settings["rules"]}
        start = settings.get("value", {}).get("start")
        if start and versioned(start) != start and self.champion() == "champion-v3":
            # That champion has no networks, so the run began from the one before.
            upgraded["value"] = settings["value"] | {"start": "champion-v2"}
        return upgraded

    def has_begun(self) -> bool:
        """Tell whether it holds anything that was learned."""
        learned = self.path / MODEL_NAME, self._result, self.checkpoint
        return any(map(Path.exists, learned)) or any(self.checkpoint.parent.glob("step-*"))

    def is_free_for(self, config: Config) -> bool:
        """Tell whether it is empty, or was left by a run that failed before its first round."""
        names = {each.name for each in self.path.iterdir() if not each.name.endswith(".draft")}
        if names <= {".lock"}:
            return True
        if self.has_begun() or not {CONFIG_NAME} <= names <= _FIRST_FILES:
            return False
        written = text_digest(self.config_file.read_text(encoding="utf-8", errors="replace"))
        return written in (self._about().get("config"), text_digest(dump_config(config)))

    def changes(self) -> list[dict[str, Any]]:
        """Return how its settings and inputs changed each time that it was resumed."""
        return list(self._about().get("changes", []))

    def player(self, name: str) -> str:
        """Return a player's name, with the version that `champion` was when the run began."""
        return versioned(name, self.champion())

    def champion(self) -> str | None:
        """Return the version that `champion` means in this run, if anything in its folder tells."""
        if about := self._about():
            return str(about.get("champion", "champion-v1"))  # The only one, if the key is absent.
        with suppress(InputError):  # run.json is lost, but a model has its opponents' hashes.
            inputs = read_model(self.path / MODEL_NAME)[0].origin.get("inputs", {})
            digests = [digest for name, digest in inputs.items() if versioned(name) != name]
            for folder in SHIPPED.values():
                if any(shipped_player(folder.name).sha256 in digest for digest in digests):
                    return folder.name
        return None

    def _about(self) -> dict[str, Any]:
        try:
            return dict(json.loads(read_text(self.path / _ABOUT_NAME, 1 << 20)))
        except (ValueError, TypeError):  # It has not begun, or the file is damaged.
            return {}

    def note_changes(self, origin: dict[str, Any], changed: list[str]) -> None:
        """Tell and record how a run's settings and inputs differ from those of its last model."""
        if not (self.path / MODEL_NAME).exists():
            return
        with suppress(InputError):  # A damaged model is replaced from the checkpoint.
            before = read_model(self.path / MODEL_NAME)[0].origin
            before["config"] = self._upgraded(before.get("config", {}))
            changes = changes_between(before, origin)
            changes += (f"the content of {name} has changed" for name in changed)
            changes = list(dict.fromkeys(changes))
            for change in changes:
                logging.getLogger("crib_env").warning("Since %s was saved, %s.", self.path, change)
            about = self._about() or {"champion": self.player("champion")}
            known = about.get("changes", [])
            fresh = [{"steps": origin["steps"], "change": change} for change in changes]
            if fresh := [each for each in fresh if each not in known]:
                _write_json(self.path / _ABOUT_NAME, about | {"changes": known + fresh})

    def keep_code(self, codes: Iterable[Code]) -> None:
        """Copy the user's files, so that the run goes on if it is moved away from them."""
        texts = defaultdict(set)
        for code in codes:
            if code.text is not None:
                texts[code.path.name].add(code.text)
            for name, text in code.modules().items():
                texts[name].add(text)
        for name, (text, *others) in texts.items():
            if not others:  # Two files of one name would be mistaken for each other.
                write_whole(self.code / name, text)

    def remove_drafts(self) -> None:
        """Remove the unfinished files that a kill has left."""
        for folder in (self.path, self.checkpoint.parent, self.code):
            clear_drafts(folder)

    def extend(self, config: Config) -> None:
        """Make it unfinished, with these settings. Its result so far is kept beside its model."""
        if result := self.load_result():
            write_json(self._step_file(result["steps"], ".json"), result)
        write_whole(self.config_file, dump_config(config))
        self._result.unlink(missing_ok=True)

    def save_model(self, model: Model) -> None:
        write_whole(self.path / MODEL_NAME, model.to_bytes())

    def save_metrics(self, rounds: list[dict[str, float]]) -> None:
        """Write a row for each round. A figure that a round lacks is an empty cell."""
        blank = dict.fromkeys(["steps", *(name for each in rounds for name in each)], "")
        write_sheet(self.path / "metrics.csv", (blank | each for each in rounds))

    def keep_model(self, model: Model, steps: int) -> None:
        write_whole(self._step_file(steps, ".safetensors"), model.to_bytes())

    def _step_file(self, steps: int, suffix: str) -> Path:
        return self.checkpoint.with_name(f"step-{steps:011}{suffix}")

    def save_result(self, result: dict[str, Any]) -> dict[str, Any]:
        return _write_json(self._result, result)

    def load_result(self) -> dict[str, Any] | None:
        """Return the run's result, or None if it is not finished."""
        if not self._result.exists():
            return None
        try:
            result = dict(json.loads(read_text(self._result, 1 << 20)))
        except (json.JSONDecodeError, TypeError):
            result = {"version": VERSION}
        check_version(self._result, result.get("version"), VERSION)
        if not result.keys() >= {"steps", "seconds", "trained_against", "evaluation", "curve"}:
            raise InputError(f"{self._result} is damaged. Remove it, and resume again.")
        return result


def _claim(path: Path, config: Config, again: bool) -> bool:
    """Write the config if the folder is free. With `again`, a run that never began makes room."""

    def is_free() -> bool:
        if not path.is_dir():
            return not path.exists()
        return RunFolder(path).is_free_for(config) and (again or not (path / CONFIG_NAME).exists())

    if not is_free():
        return False
    try:
        with locked(path):
            if free := is_free():
                write_whole(path / CONFIG_NAME, dump_config(config))
    except Busy:
        return False
    return free


def _why_taken(out: Path) -> str:
    if (out / CONFIG_NAME).exists():
        return "is a run, and is never overwritten. Choose another --out, or go on by --resume."
    run = next((folder for folder in out.parents if (folder / _ABOUT_NAME).exists()), None)
    what = f"is part of the run {run}" if run else "is a file" if out.is_file() else "is not empty"
    return f"{what}, and is never overwritten. Choose another --out."


def _write_json(path: Path, content: dict[str, Any]) -> dict[str, Any]:
    stamped = {"version": VERSION, **content}
    write_json(path, stamped)
    return stamped
