"""A run is a folder that explains itself."""

import io
import json
import pickle
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout

from crib_agents.files import check_version, read_text, versions, write_whole
from crib_agents.players.model_file import MODEL_NAME, Model
from crib_agents.training.config import Config
from crib_agents.training.config_file import dump_config
from crib_env.errors import InputError

VERSION = 1
CONFIG_NAME = "config.yaml"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._checkpoint = path / "checkpoints" / "last.pt"
        self._result = path / "result.json"

    @classmethod
    def create(cls, out: Path | None, name: str, config: Config, command: str) -> "RunFolder":
        """Claim `out`, or a new folder in `runs/`. What exists is never overwritten."""
        path = first = out or Path("runs") / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
        for attempt in count(2):
            if _claim(path):
                break
            if out:
                raise InputError(
                    f"{out} is not empty, and is never overwritten. Choose another --out, "
                    "or go on with a run by --resume."
                )
            path = first.with_name(f"{first.name}-{attempt}")
        write_whole(path / CONFIG_NAME, dump_config(config))
        packages = versions("torch", "stable-baselines3", "sb3-contrib")
        _write_json(path / "run.json", {"command": command, "versions": packages})
        return cls(path)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The system frees the lock when its process ends, however it ends."""
        lock = FileLock(self.path / ".lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise InputError(f"Another process is training {self.path}.") from None
        try:
            yield
        finally:
            lock.release()

    def save_checkpoint(self, state: dict[str, Any]) -> None:
        buffer = io.BytesIO()
        torch.save({"version": VERSION, **state}, buffer)
        self._checkpoint.parent.mkdir(exist_ok=True)
        write_whole(self._checkpoint, buffer.getvalue())

    def load_checkpoint(self) -> dict[str, Any] | None:
        if not self._checkpoint.exists():
            return None
        try:
            state = dict(torch.load(self._checkpoint, map_location="cpu", weights_only=True))
        except (pickle.UnpicklingError, RuntimeError, EOFError, OSError, TypeError, ValueError):
            raise InputError(
                f"{self._checkpoint} is damaged, or is not a checkpoint. "
                "Remove it to train this run again from the start."
            ) from None
        check_version(self._checkpoint, state.get("version"), VERSION)
        return state

    def save_model(self, model: Model) -> None:
        write_whole(self.path / MODEL_NAME, model.to_bytes())

    def keep_model(self, model: Model, steps: int) -> None:
        write_whole(self._checkpoint.with_name(f"step-{steps:011}.safetensors"), model.to_bytes())

    def save_result(self, result: dict[str, Any]) -> dict[str, Any]:
        return _write_json(self._result, result)

    def load_result(self) -> dict[str, Any] | None:
        """A run is finished once it has a result."""
        if not self._result.exists():
            return None
        try:
            result = dict(json.loads(read_text(self._result, 1 << 20)))
        except (json.JSONDecodeError, TypeError):
            raise InputError(f"{self._result} is damaged. Remove it, and resume again.") from None
        check_version(self._result, result.get("version"), VERSION)
        return result


def _claim(path: Path) -> bool:
    """Making `checkpoints` is the claim: of two runs that start together, only one can."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        if any(path.iterdir()):
            return False
        (path / "checkpoints").mkdir()
    except FileExistsError:
        return False
    except OSError as error:
        raise InputError(f"Cannot make the folder {path}: {error.strerror}.") from None
    return True


def _write_json(path: Path, content: dict[str, Any]) -> dict[str, Any]:
    stamped = {"version": VERSION, **content}
    write_whole(path, json.dumps(stamped, indent=2) + "\n")
    return stamped
