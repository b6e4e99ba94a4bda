"""A model is one safetensors file: weights, and a JSON description. Loading runs no code."""

import hashlib
import json
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from crib_agents.support.outputs import Kind, Place, check_output
from crib_env.engine.rows import Array
from crib_env.errors import InputError, check_version

_VERSION_1 = json.loads(files(__package__).joinpath("model_version_1.json").read_bytes())
VERSION = 3
MODEL_NAME = "model.safetensors"
MAX_HEADER = 1 << 20
MODEL = Kind("a model")

# One key, because safetensors writes several in any order, and equal models should be equal files.
KEY = "crib-env"


def migrate_architecture(architecture: dict[str, Any], version: int) -> dict[str, Any]:
    """Return a model's architecture as the newest format writes it."""
    if version == 1:
        return dict(_VERSION_1.get(str(architecture.get("kind")), {}) | architecture)
    return architecture


@dataclass(frozen=True)
class Model:
    """`architecture` says how to play the weights; `origin`, how they were made."""

    architecture: dict[str, Any]
    weights: dict[str, Array]
    origin: dict[str, Any] = field(default_factory=dict)

    def to_bytes(self) -> bytes:
        weights = {name: np.asarray(array, order="C") for name, array in self.weights.items()}
        about = {"version": VERSION, "architecture": self.architecture, "origin": self.origin}
        about["checksum"] = _checksum(weights)
        content = bytes(safetensors.numpy.save(weights, {KEY: json.dumps(about)}))
        if int.from_bytes(content[:8], "little") > MAX_HEADER:
            raise InputError("A model's code and settings may be at most 1 MB in all.")
        return content


def check_model_output(place: Place, kind: Kind = MODEL) -> Path:
    """Return the path, if a model can be written there and then be known for one."""
    if Path(place).suffix.lower() == ".onnx":
        raise InputError(f"{place} would be taken for an ONNX file. End it in .safetensors.")
    return check_output(place, kind)


def read_model(path: Path) -> tuple[Model, str]:
    """Return the model in a file, and the file's SHA-256."""
    try:
        with path.open("rb") as file:
            about = _description(file.read(8 + MAX_HEADER), path)
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        weights = safetensors.numpy.load(content)
    except (safetensors.SafetensorError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged: {error}.") from None
    # A user's own network may count in integers and mask with infinities, and a table is integers.
    is_plain = about["architecture"].get("kind") not in ("learner", "strategy", "blueprint")
    for name, array in weights.items() if is_plain else ():
        if array.dtype != np.float32 or not np.isfinite(array).all():
            raise InputError(f"{path} is damaged: {name} is not all finite float32 numbers.")
    if about["version"] > 1 and about.get("checksum") != _checksum(weights):
        raise InputError(f"{path} is damaged: its weights do not match their checksum.")
    architecture = migrate_architecture(about["architecture"], about["version"])
    return Model(architecture, weights, about["origin"]), hashlib.sha256(content).hexdigest()


def _checksum(weights: dict[str, Array]) -> str:
    digest = hashlib.sha256()
    for name in sorted(weights):
        digest.update(name.encode() + weights[name].tobytes())
    return digest.hexdigest()


def _description(start: bytes, path: Path) -> dict[str, Any]:
    if start.startswith(b"PK\x03\x04"):
        raise InputError(
            f"{path} is a zip archive, as torch and Stable-Baselines3 save, not a crib-env model. "
            "Convert a MaskablePPO with crib import, or wrap your network in a Policy."
        )
    length = int.from_bytes(start[:8], "little")
    try:
        metadata = json.loads(start[8 : 8 + length]).get("__metadata__") or {}
        about = json.loads(metadata[KEY]) if KEY in metadata else None
    except (ValueError, AttributeError, TypeError, RecursionError):
        raise InputError(
            f"{path} is damaged or is not a model: it has no safetensors header of up to 1 MB."
        ) from None
    if not isinstance(about, dict):
        raise InputError(f"{path} is a safetensors file, but not a crib-env model.")
    check_version(path, about.get("version"), VERSION)
    if not all(isinstance(about.get(part), dict) for part in ("architecture", "origin")):
        raise InputError(f"{path} is damaged: its architecture or origin is missing.")
    return about
