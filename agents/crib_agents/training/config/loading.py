"""Finding, reading and overriding configs."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError, create_model
from pydantic_core import ErrorDetails

from crib_agents.players.loading import versioned
from crib_agents.support.extras import need_extra
from crib_agents.support.user_code.naming import Code, is_code_name, read_code
from crib_agents.training.config.overrides import apply_word, as_words
from crib_agents.training.config.plain_yaml import dump_yaml, parse_yaml
from crib_agents.training.config.schema import ALGORITHMS, VERSION, Config, OwnConfig
from crib_env.errors import InputError, check_version, did_you_mean, listed
from crib_env.text_file import read_text

ConfigSource = str | PathLike[str] | Mapping[str, Any]
FindCode = Callable[[str], Code]
MAX_BYTES = 1 << 16

# What Stable-Baselines3, CleanRL and common usage call our settings.
_OTHER_NAMES = {
    "lr": "learning_rate",
    "ent_coef": "entropy",
    "entropy_coef": "entropy",
    "clip_coef": "clip_range",
    "lambda": "gae_lambda",
    "discount": "gamma",
    "n_epochs": "epochs",
    "update_epochs": "epochs",
    "n_envs": "envs",
    "num_envs": "envs",
    "num_steps": "n_steps",
    "net_arch": "policy_layers",
    "timesteps": "steps",
    "total_timesteps": "steps",
    "wd": "weight_decay",
}


def shipped_configs() -> dict[str, Path]:
    """Return the configs by name. A wheel has them in the package, a checkout at its top."""
    package = Path(__file__).parents[2]
    folder = (
        package / "configs" if (package / "configs").is_dir() else package.parents[1] / "configs"
    )
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find_config(name: str | PathLike[str]) -> Path:
    name = fspath(name)
    path, shipped = Path(name).expanduser(), shipped_configs()
    if path.is_file():
        return path
    word = name.lower().removesuffix(".yaml")
    if found := shipped.get(word) or shipped.get(versioned(word)):
        return found
    raise InputError(
        f'There is no config "{name}".{did_you_mean(name, shipped)} '
        f"Give a YAML file, or {listed(shipped)}."
    )


def locate(config: ConfigSource) -> tuple[Path | None, list[str]]:
    """Return a config's file, or else the words that make it from the defaults."""
    if isinstance(config, Mapping):
        return None, as_words(config)
    if not isinstance(config, str | PathLike):
        raise InputError(f"A config is a name, a file or a mapping of settings, not {config!r}.")
    return find_config(config), []


def load_config(
    path: Path | None, words: Sequence[str] = (), find_code: FindCode = read_code
) -> Config:
    """Read the config in a file, changed by `key=value` and `section.key=value`.

    A `py:` algorithm is run, for its settings.
    """
    settings = _read(path) if path else {}
    written = _algorithm(settings)
    typed = {apply_word(settings, word): word for word in words}
    algorithm = _algorithm(settings)
    if algorithm != written and not any(place[0] == written for place in typed):
        settings.pop(written, None)  # The file's section for the learner that it no longer has.
    if not is_code_name(algorithm) and algorithm not in ALGORITHMS:
        choices = listed([*map(repr, ALGORITHMS), "a name like py:file.py:Name"])
        raise InputError(f"algorithm must be {choices}, not {settings['algorithm']!r}.")
    kind = ALGORITHMS[algorithm].config if algorithm in ALGORITHMS else OwnConfig
    if kind is OwnConfig:
        kind = _with_own_settings(algorithm, find_code)
        settings = {"learner": {}} | settings | {"algorithm": algorithm}
    try:
        config = kind.model_validate(settings)
    except ValidationError as errors:
        first = errors.errors()[0]
        where = first["loc"]
        blamed = [
            word for place, word in typed.items() if place[: len(where)] == where[: len(place)]
        ]
        source = f"In {shlex.join(blamed)}" if blamed else path or "In the settings"
        raise InputError(f"{source}: {_explain(first, kind)}") from None
    # A class that was made for one learner could not be sent to a worker.
    return OwnConfig(**config.model_dump(mode="json")) if isinstance(config, OwnConfig) else config


def dump_config(config: Config) -> str:
    return dump_yaml(config.model_dump())


def _read(path: Path) -> dict[str, Any]:
    text = read_text(path, MAX_BYTES)
    try:
        settings = parse_yaml(text)
        if settings is None:
            raise InputError("it is empty. A config is lines of `key: value`.")
        if not isinstance(settings, dict):
            raise InputError("a config is lines of `key: value`, with a space after the colon.")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    check_version(path, settings.get("version", VERSION), VERSION)
    return settings


def _algorithm(settings: dict[str, Any]) -> str:
    name = str(settings.get("algorithm", "ppo"))
    return name if is_code_name(name) else name.lower()


def _with_own_settings(algorithm: str, find_code: FindCode) -> type[Config]:
    need_extra("train")
    from crib_agents.training.learners.base import learner_class  # Other configs need no torch.

    settings = learner_class(algorithm, find_code).Settings
    return create_model("OwnConfig", __base__=OwnConfig, learner=(settings, ...))


def _explain(error: ErrorDetails, config: type[BaseModel]) -> str:
    place = [str(part) for part in error["loc"]]
    if error["type"] == "extra_forbidden":
        under = f' under "{place[0]}"' if len(place) > 1 else ""
        return f'unknown key "{place[-1]}"{under}.{_hint(place, config)}'
    if error["type"] == "value_error":
        return error["msg"].removeprefix("Value error, ").rstrip(".") + "."
    if error["type"] == "missing":
        return f'"{".".join(place)}" has no default, so it must be given.'
    wanted = error["msg"].removeprefix("Input ")
    if error["type"] in ("model_type", "dict_type"):
        wanted = "should be a section of `key: value` lines"
    given = "nothing" if error["input"] is None else repr(error["input"])
    return f'"{".".join(place)}" {wanted}, not {given}.'


def _hint(place: list[str], config: type[BaseModel]) -> str:
    homes = {key.rpartition(".")[2]: key for key in setting_keys(config)}
    name = place[-1] if place[-1] in homes else _OTHER_NAMES.get(place[-1], place[-1])
    if name in homes:
        return f' It is written "{homes[name]}".'
    configs = {algorithm: each.config for algorithm, each in ALGORITHMS.items()}
    for algorithm, other in (configs | {"py:file.py:Name": OwnConfig}).items():
        if len(place) == 1 and name in other.model_fields:
            return f' It belongs with "algorithm: {algorithm}".'
    # Within a section, its own keys need no more than their names.
    keys = {short: key.removeprefix(f"{place[0]}.") for short, key in homes.items()}
    close = get_close_matches(name.lower(), keys, n=1)
    return f' Did you mean "{keys[close[0]]}"?' if close else ""


def setting_keys(config: type[BaseModel]) -> list[str]:
    keys = []
    for name, field in config.model_fields.items():
        keys.append(name)
        keys += [f"{name}.{key}" for key in getattr(field.annotation, "model_fields", ())]
    return keys
