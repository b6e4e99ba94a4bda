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

from crib_agents.players.loading import model_player
from crib_agents.players.model_file import Model, check_model_output
from crib_agents.players.policy.model import policy_model
from crib_agents.players.policy.observation import load_observation
from crib_agents.players.probes import observation_sums
from crib_agents.players.stored_code import StoredCode
from crib_agents.support.files import write_whole
from crib_agents.support.user_code.naming import is_code_name, read_code
from crib_env.engine.rows import Array
from crib_env.errors import InputError
from crib_env.observations.decoding import is_genuine
from crib_env.observations.observation import Observation
from crib_env.observations.registry import OBSERVATIONS

MAX_PART = 1 << 28
_LAYER = re.compile(r"(mlp_extractor\.(policy|value)_net\.\d+|action_net|value_net)\.(weight|bias)")
_ACTIVATIONS = {
    "<class 'torch.nn.modules.activation.ReLU'>": "relu",
    "<class 'torch.nn.modules.activation.Tanh'>": "tanh",
}
_PLAIN_POLICIES = ("sb3_contrib.common.maskable.policies", "stable_baselines3.common.policies")


class _Unnamed(InputError):
    """The file does not show what the policy read."""


def import_model(path: Path, observation: str | None = None) -> Model:
    """Return the policy in a Stable-Baselines3 zip file as a model.

    `observation` names what the policy read. It is needed if the file does not show that.
    """
    (data, state), codes = _read(path), {}
    if is_code_name(observation):
        codes[observation] = read_code(observation)
    named = None if observation is None else load_observation(observation, codes.__getitem__)
    try:
        model = _convert(data, state, named)
        if codes:
            assert named
            sums = {"observation_sums": observation_sums(named)}
            model.architecture.update(StoredCode.of(codes.values()).model_dump() | sums)
        model_player(model, code=codes)  # Checks that the layers fit.
    except _Unnamed as reason:
        raise InputError(
            f"Cannot convert {path}: {reason}. What did it read? Say so by --observation, as "
            "cards, features or py:file.py:name. If a wrapper such as VecNormalize changed that, "
            "give an observation that does the same."
        ) from None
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


def _convert(
    data: dict[str, Any], state: dict[str, torch.Tensor], named: Observation | None
) -> Model:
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
    observation = _observation(data, weights["policy.0.weight"].shape[1], named)
    return policy_model(weights, observation, activation)


def _observation(data: dict[str, Any], size: int, named: Observation | None) -> Observation:
    """Return the observation that the policy read, checked against the file.

    The file names no wrappers, but it may hold the last observations that the policy saw.
    """
    if named and named.size != size:
        raise InputError(f"it reads {size} numbers, and {named.name} has {named.size}")
    if named and named not in OBSERVATIONS.values():
        return named
    fitting = named or next((each for each in OBSERVATIONS.values() if each.size == size), None)
    if fitting is None:
        raise _Unnamed(f"it reads {size} numbers, as no built-in observation gives")
    if (seen := _last_observations(data, size)) is None:
        if named is None:
            raise _Unnamed("it holds none of the observations that it saw")
    elif not (is_genuine(fitting, seen) and (named or _has_bounds(data, fitting))):
        raise _Unnamed(
            f"the observations that it saw are not {fitting.name}. They are another kind, or were "
            "changed by a wrapper such as NormalizeObservation"
        )
    return fitting


def _has_bounds(data: dict[str, Any], observation: Observation) -> bool:
    """Whether the stored observation space has this observation's bounds.

    The last observations may all be of one phase, and another may differ only in the other.
    """
    space = base64.b64decode(data["observation_space"][":serialized:"])
    return all(bound.tobytes() in space for bound in observation.bounds())


def _last_observations(data: dict[str, Any], size: int) -> Array | None:
    """Return the last observations that the policy saw, float32[n, size], or None.

    A model that was loaded and saved again has none.
    """
    if not data.get("_last_obs"):
        return None
    steps = [
        part
        for _, part, _ in pickletools.genops(base64.b64decode(data["_last_obs"][":serialized:"]))
    ]
    content = max((part for part in steps if isinstance(part, bytes | bytearray)), key=len)
    kind = np.float64 if "f8" in steps else np.float32
    return np.frombuffer(content, kind).astype(np.float32).reshape(-1, size)


def convert(
    archive: Path, out: Path | None = None, observation: str | None = None
) -> tuple[Path, Model]:
    """Write the model of a zip file; by default beside it. Returns where, and the model."""
    zipped = Path(f"{archive}.zip")  # `save("model")` adds the suffix.
    archive = zipped if zipped.is_file() and not archive.is_file() else archive
    # `save` adds no suffix to a name like lr0.001, and its last part must stay.
    stem = archive.stem if archive.suffix.lower() == ".zip" else archive.name
    model, out = import_model(archive, observation), out or archive.with_name(f"{stem}.safetensors")
    write_whole(out := check_model_output(out), model.to_bytes())
    return out, model
