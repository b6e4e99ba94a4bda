"""Finding, reading and overriding configs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from crib_agents.support.files import read_text
from crib_agents.training.config import ALGORITHMS, VERSION, Config, weighted
from crib_agents.training.plain_yaml import parse_yaml
from crib_env.errors import InputError, check_choice, check_version, did_you_mean, listed

MAX_BYTES = 1 << 16


def shipped_configs() -> dict[str, Path]:
    """A wheel has them inside the package; a checkout, at its top."""
    package = Path(__file__).parents[1]
    folder = (
        package / "configs" if (package / "configs").is_dir() else package.parents[1] / "configs"
    )
    return {path.stem: path for path in sorted(folder.glob("*.yaml"))}


def find_config(name: str) -> Path:
    path, shipped = Path(name).expanduser(), shipped_configs()
    if path.is_file():
        return path
    if found := shipped.get(name.lower().removesuffix(".yaml")):
        return found
    raise InputError(
        f'There is no config "{name}".{did_you_mean(name, shipped)} '
        f"Give a YAML file, or {listed(shipped)}."
    )


def load_config(path: Path, overrides: Sequence[str] = ()) -> Config:
    """The config in a file, changed by `key=value` and `section.key=value`."""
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
    overridden = {_override(settings, override) for override in overrides}
    algorithm = str(settings.get("algorithm", "ppo")).lower()
    check_choice("algorithm", algorithm, ALGORITHMS)
    try:
        return ALGORITHMS[algorithm].model_validate(settings)
    except ValidationError as errors:
        first = errors.errors()[0]
        typed = overridden & {first["loc"][:1], first["loc"][:2]} if first["loc"] else overridden
        source = "On the command line" if typed else path
        raise InputError(f"{source}: {_explain(first, ALGORITHMS[algorithm])}") from None


def dump_config(config: Config) -> str:
    return yaml.dump(config.model_dump(), Dumper=_Dumper, sort_keys=False, allow_unicode=True)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def _override(settings: dict[str, Any], override: str) -> tuple[str, ...]:
    key, equals, text = override.partition("=")
    if not (key and equals):
        raise InputError(f'A setting is written key=value, like seed=1, not "{override}".')
    *sections, name = place = key.strip().split(".", 1)
    for section in sections:
        if section == "opponents":  # One is changed, and the others stay.
            usual = ALGORITHMS.get(str(settings.get("algorithm")).lower(), Config)
            mix = settings.get(section, dict(usual.model_fields[section].default))
            settings[section] = weighted(mix)
        if not isinstance(settings.get(section), dict):
            settings[section] = {}
        settings = settings[section]
    try:
        settings[name] = parse_yaml(text)
    except InputError as error:
        raise InputError(f"In {override}, {error}") from None
    return tuple(place)


def _explain(error: ErrorDetails, config: type[BaseModel]) -> str:
    place = [str(part) for part in error["loc"]]
    if error["type"] == "extra_forbidden":
        under = f' under "{place[0]}"' if len(place) > 1 else ""
        homes = {key.rpartition(".")[2]: key for key in _keys(config)}
        hint = f' It is written "{homes[place[-1]]}".' if place[-1] in homes else ""
        for name, other in ALGORITHMS.items():
            if not hint and not under and place[0] in other.model_fields:
                hint = f' It belongs with "algorithm: {name}".'
        return f'unknown key "{place[-1]}"{under}.{hint or did_you_mean(place[-1], homes)}'
    if error["type"] == "value_error":
        return error["msg"].removeprefix("Value error, ").rstrip(".") + "."
    wanted = error["msg"].removeprefix("Input ")
    if error["type"] in ("model_type", "dict_type"):
        wanted = "should be a section of `key: value` lines"
    given = "nothing" if error["input"] is None else repr(error["input"])
    return f'"{".".join(place)}" {wanted}, not {given}.'


def _keys(config: type[BaseModel]) -> list[str]:
    keys = []
    for name, field in config.model_fields.items():
        keys.append(name)
        if isinstance(field.default, BaseModel):
            keys += [f"{name}.{key}" for key in type(field.default).model_fields]
    return keys
