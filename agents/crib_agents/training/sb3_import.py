"""A MaskablePPO's zip file as a model. Its pickled parts are never loaded."""

import base64
import hashlib
import io
import json
import pickle
import pickletools
import re
import zipfile
import zlib
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from crib_agents.players.formats.model_file import Model
from crib_agents.players.names import model_player
from crib_agents.players.observing import observation_of_size
from crib_agents.players.policy_model import policy_model
from crib_agents.support.files import write_whole
from crib_env.errors import InputError
from crib_env.observations.observation import Observation
from crib_env.observations.version_1 import BOARD

MAX_PART = 1 << 28
_LAYER = re.compile(r"(mlp_extractor\.(policy|value)_net\.\d+|action_net|value_net)\.(weight|bias)")
_ACTIVATIONS = {
    "<class 'torch.nn.modules.activation.ReLU'>": "relu",
    "<class 'torch.nn.modules.activation.Tanh'>": "tanh",
}
_PLAIN_POLICIES = ("sb3_contrib.common.maskable.policies", "stable_baselines3.common.policies")


def import_model(path: Path) -> Model:
    data, state = _read(path)
    try:
        model = _convert(data, state)
        model_player(model)  # Checks that the layers fit.
    except InputError as reason:
        raise InputError(
            f"Cannot convert {path}: {reason}. Wrap the network in a crib_agents.Policy, "
            "and name it as py:file.py:name."
        ) from None
    except (KeyError, TypeError, AttributeError, IndexError, ValueError):
        raise InputError(f"{path} is not a MaskablePPO as Stable-Baselines3 saves it.") from None
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    origin = {"imported": path.name, "sha256": digest, "steps": data.get("num_timesteps")}
    return replace(model, origin=origin)


def _read(path: Path) -> tuple[Any, Any]:
    try:
        with zipfile.ZipFile(path) as archive:
            if max(archive.getinfo(name).file_size for name in ("data", "policy.pth")) > MAX_PART:
                raise InputError(f"{path} is too large: a part may be {MAX_PART:,} bytes.")
            data, weights = archive.read("data"), io.BytesIO(archive.read("policy.pth"))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError):
        raise InputError(f"{path} is not a zip file as Stable-Baselines3 saves it.") from None
    try:
        return json.loads(data), torch.load(weights, map_location="cpu", weights_only=True)
    except (ValueError, RuntimeError, EOFError, pickle.UnpicklingError):
        raise InputError(f"{path} is damaged, or holds more than weights.") from None


def _convert(data: dict[str, Any], state: dict[str, torch.Tensor]) -> Model:
    options = data["policy_kwargs"]
    if data["policy_class"]["__module__"] not in _PLAIN_POLICIES:
        raise InputError("it has a policy class of its own")
    if "FlattenExtractor" not in options.get("features_extractor_class", "FlattenExtractor"):
        raise InputError("it has a features extractor of its own")
    if strange := [name for name in state if not _LAYER.fullmatch(name)]:
        raise InputError(f"it has parts beyond a plain MlpPolicy, such as {strange[0]}")
    activation = (
        _ACTIVATIONS.get(options["activation_fn"]) if "activation_fn" in options else "tanh"
    )
    if activation is None:
        raise InputError(f"its activation is {options['activation_fn']}, not ReLU or Tanh")
    hidden = sorted({int(name.split(".")[2]) for name in state if ".policy_net." in name})
    layers = [*(f"mlp_extractor.policy_net.{place}" for place in hidden), "action_net"]
    weights = {
        f"policy.{depth}.{kind}": state[f"{layer}.{kind}"].float().numpy()
        for depth, layer in enumerate(layers)
        for kind in ("weight", "bias")
    }
    if not all(tensor.isfinite().all() for tensor in state.values()):
        raise InputError("its weights are not all finite")
    observation = observation_of_size(weights["policy.0.weight"].shape[1])
    _check_unchanged(data, observation)
    return policy_model(weights, observation, activation)


def _check_unchanged(data: dict[str, Any], observation: Observation) -> None:
    """The file names no wrappers, but it holds the last observations that the policy saw."""
    if not data.get("_last_obs"):
        return
    steps = pickletools.genops(base64.b64decode(data["_last_obs"][":serialized:"]))
    content = max((part for _, part, _ in steps if isinstance(part, bytes | bytearray)), key=len)
    seen, (low, high) = (
        np.frombuffer(content, np.float32).reshape(-1, observation.size),
        observation.bounds(),
    )
    flags = seen[:, :BOARD]
    if not (
        ((low <= seen) & (seen <= high)).all() and np.isin(flags, (0, 1)).all() and flags.any()
    ):
        raise InputError(
            "it was trained on observations changed by a wrapper, such as NormalizeObservation "
            "or VecNormalize"
        )


def convert(archive: Path, out: Path | None = None) -> tuple[Path, Model]:
    """Write the model of a zip file; by default beside it. Returns where, and the model."""
    zipped = Path(f"{archive}.zip")  # `save("model")` adds the suffix.
    archive = zipped if zipped.is_file() and not archive.is_file() else archive
    model, out = import_model(archive), out or archive.with_suffix(".safetensors")
    if out.exists():
        raise InputError(f"{out} exists, and is never overwritten. Choose another --out.")
    write_whole(out, model.to_bytes())
    return out, model
