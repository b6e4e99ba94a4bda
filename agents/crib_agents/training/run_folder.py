"""A run is a folder that explains itself."""

import json
import os
import time
from itertools import count
from pathlib import Path
from typing import Any

from crib_agents.players.formats.model_file import MODEL_NAME, Model
from crib_agents.players.shipped import SHIPPED
from crib_agents.players.spelling import split_label
from crib_agents.support.files import Busy, locked, read_text, versions, write_json, write_whole
from crib_agents.training.config import Config
from crib_agents.training.config_file import dump_config
from crib_env.errors import InputError, check_version

VERSION = 1
CONFIG_NAME, RESULT_NAME = "config.yaml", "result.json"
_ABOUT_NAME = "run.json"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.checkpoint = path / "checkpoints" / "last.pt"
        self._result = path / RESULT_NAME

    @classmethod
    def create(cls, out: Path | None, name: str, config: Config, command: str) -> "RunFolder":
        """Claim `out`, or a new folder in `runs/`. What exists is never overwritten."""
        path = first = out or Path("runs") / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
        for attempt in count(2):
            if _claim(path, config):
                break
            if out:
                raise InputError(
                    f"{out} is not empty, and is never overwritten. Choose another --out, "
                    "or go on with a run by --resume."
                )
            path = first.with_name(f"{first.name}-{attempt}")
        packages = versions("torch", "stable-baselines3", "sb3-contrib")
        about = {"command": command, "versions": packages, "champion": SHIPPED["champion"].name}
        _write_json(path / _ABOUT_NAME, about)
        return cls(path)

    def player(self, name: str) -> str:
        """A player's name, in which `champion` is the version that it was when the run began."""
        player = split_label(name)[1]
        place = player.removesuffix(":sample")
        if place.strip().lower() != "champion":
            return name
        try:
            about = dict(json.loads(read_text(self.path / _ABOUT_NAME, 1 << 20)))
        except (ValueError, TypeError):  # It has not begun, or the file is damaged.
            return name
        version = about.get("champion", "champion-v1")  # The only one, if the key is absent.
        return f"{name.removesuffix(player)}{version}{player.removeprefix(place)}"

    def save_model(self, model: Model) -> None:
        write_whole(self.path / MODEL_NAME, model.to_bytes())

    def keep_model(self, model: Model, steps: int) -> None:
        write_whole(self.checkpoint.with_name(f"step-{steps:011}.safetensors"), model.to_bytes())

    def save_result(self, result: dict[str, Any]) -> dict[str, Any]:
        return _write_json(self._result, result)

    def load_result(self) -> dict[str, Any] | None:
        """A run is finished once it has a result."""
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


def _claim(path: Path, config: Config) -> bool:
    """Of two runs that start together, only one can. A kill leaves a run, or room for one."""

    def is_free() -> bool:
        leftovers = {".lock", f".{CONFIG_NAME}.draft"}
        return not path.exists() or (path.is_dir() and set(os.listdir(path)) <= leftovers)

    if not is_free():
        return False
    try:
        with locked(path):
            if free := is_free():
                write_whole(path / CONFIG_NAME, dump_config(config))
    except Busy:
        return False
    return free


def _write_json(path: Path, content: dict[str, Any]) -> dict[str, Any]:
    stamped = {"version": VERSION, **content}
    write_json(path, stamped)
    return stamped
