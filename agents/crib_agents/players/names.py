"""A player is named the same way everywhere."""

from collections.abc import Mapping
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from crib_agents.players import MOVE_TIME
from crib_agents.players.address import Address
from crib_agents.players.base import Player
from crib_agents.players.baselines import Baseline
from crib_agents.players.blueprint.blueprint_player import BlueprintPlayer
from crib_agents.players.blueprint.contents import Contents
from crib_agents.players.external.command import CommandPlayer
from crib_agents.players.external.objects import WHAT_A_PLAYER_IS, as_player, load_python_player
from crib_agents.players.formats.model_file import MODEL_NAME, Model, read_model
from crib_agents.players.formats.onnx_file import read_onnx
from crib_agents.players.formats.trust import admitted_code
from crib_agents.players.levels import LEVELS, level_player
from crib_agents.players.observing import stamped_observation
from crib_agents.players.onnx_player import onnx_player
from crib_agents.players.policy_model import PolicyModel, check_can_sample
from crib_agents.players.spelling import parse_address, split_label
from crib_agents.players.strategy_player import strategy_player
from crib_agents.players.value.player import ValuePlayer
from crib_agents.support.user_code import Code
from crib_env.errors import InputError, check_choice


def load_player(player: object, *, move_time: float = MOVE_TIME) -> Player:
    """A player from a name, a run folder, a model file, a `py:` or `cmd:` address, or an object.

    A `cmd:` bot may be silent for `move_time` seconds.
    """
    if not move_time > 0:
        raise InputError(f"The time for a move must be above 0 seconds, not {move_time}.")
    if not isinstance(player, str | PathLike):
        if found := as_player(player):
            return found
        raise InputError(f"A player is a name, a path, {WHAT_A_PLAYER_IS}, not {player!r}.")
    label, name = split_label(fspath(player))
    address = parse_address(name if isinstance(player, str) else str(Path(name).absolute()))
    plain = address.kind == "baseline" and label == name
    return player_at(address, address.words[0] if plain else label, move_time)


def player_at(address: Address, name: str, move_time: float = MOVE_TIME) -> Player:
    player: Player
    if address.kind == "baseline":
        [word] = address.words
        player = level_player(word) if word in LEVELS else Baseline(word)
    elif address.kind == "cmd":
        player = CommandPlayer(address.words, move_time)
    elif address.kind == "py":
        player = load_python_player(*address.words)
    else:
        player = _load_model(address)
    return player.named(name, address)


def model_player(
    model: Model, sample: bool = False, code: Mapping[str, Code] | None = None
) -> Player:
    """`code` is what the model needs, by name. It is run."""
    about, code = model.architecture, code or {}
    check_choice(
        "The kind of model",
        about.get("kind", ""),
        ("policy", "value", "learner", "strategy", "blueprint"),
    )
    if about["kind"] == "strategy":
        return strategy_player(model)
    if about["kind"] == "blueprint":
        return BlueprintPlayer(Contents.of(model), sample)
    if about["kind"] == "value":
        return ValuePlayer(model, sample)
    if sample:
        check_can_sample(about)
    observation = stamped_observation(about, code)
    if about["kind"] == "policy":
        return PolicyModel(model, observation, sample)
    check_choice("Its learner", about.get("learner"), code)
    return load_player(code[about["learner"]].load().player_of(model, observation, sample, code))


def _load_model(address: Address) -> Player:
    path, sample = Path(address.words[0]), len(address.words) > 1
    is_onnx = path.suffix.lower() == ".onnx"
    model: Any
    model, sha256 = read_onnx(path) if is_onnx else read_model(path)
    try:
        named = path.parent if (address.consent, path.name) == ("earlier", MODEL_NAME) else path
        code = admitted_code(model.architecture, address.consent, named)
        player = (onnx_player if is_onnx else model_player)(model, sample, code)
    except InputError as error:
        raise InputError(f"Cannot play {path}: {str(error).rstrip('.')}.") from None
    player.sha256 = sha256
    return player
