"""A player is named the same way everywhere."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import replace
from os import PathLike, fspath
from pathlib import Path

from crib_agents.players import MOVE_TIME
from crib_agents.players.address import Address
from crib_agents.players.base import Player
from crib_agents.players.baselines import Baseline
from crib_agents.players.blueprint.blueprint_player import BlueprintPlayer
from crib_agents.players.blueprint.contents import Contents
from crib_agents.players.bundle import Bundle
from crib_agents.players.external.command import CommandPlayer
from crib_agents.players.external.objects import WHAT_A_PLAYER_IS, as_player, python_player
from crib_agents.players.formats.model_file import MODEL_NAME, Model, read_model
from crib_agents.players.formats.onnx_file import read_onnx
from crib_agents.players.formats.stored_code import admitted_code
from crib_agents.players.levels import LEVELS, level_player
from crib_agents.players.observing import stamped_observation
from crib_agents.players.onnx_player import onnx_player
from crib_agents.players.policy_model import PolicyModel, check_can_sample
from crib_agents.players.spelling import parse_address, split_label
from crib_agents.players.strategy_player import strategy_player
from crib_agents.players.value.player import ValuePlayer
from crib_agents.support.sources import Sources, digest_of
from crib_agents.support.user_code import Code, fresh_code, read_code
from crib_env.errors import InputError, check_choice

_SCRIPTS = ".jl", ".js", ".lua", ".mjs", ".php", ".pl", ".py", ".r", ".rb", ".sh", ".ts"


def load_player(player: object, *, move_time: float = MOVE_TIME) -> Player:
    """A player from a name, a run folder, a model file, a `py:` or `cmd:` address, or an object.

    A `cmd:` bot may be silent for `move_time` seconds.
    """
    found = find_player(player, move_time)
    return open_bundle(found) if isinstance(found, Bundle) else found


def find_player(player: object, move_time: float = MOVE_TIME) -> Bundle | Player:
    """Read what a name stands for, and run none of it. An object is a player as it is."""
    if not move_time > 0:
        raise InputError(f"The time for a move must be above 0 seconds, not {move_time}.")
    if not isinstance(player, str | PathLike):
        if found := as_player(player):
            return found
        raise InputError(f"A player is a name, a path, {WHAT_A_PLAYER_IS}, not {player!r}.")
    label, name = split_label(fspath(player))
    address = parse_address(name if isinstance(player, str) else str(Path(name).absolute()))
    plain = address.kind == "baseline" and label == name
    return read_bundle(address, address.words[0] if plain else label, move_time)


def read_bundle(address: Address, name: str, move_time: float = MOVE_TIME) -> Bundle:
    if address.kind == "baseline":
        return Bundle(name, address, move_time, address.identity())
    if address.kind == "cmd":
        sources = Sources(unseen="it is another program")
        return Bundle(name, address, move_time, address.identity(), sources=sources)
    if address.kind == "py":
        code = read_code(f"py:{address.words[0]}:{address.words[1]}")
        sources = code.program.sources
        identity = address.identity(next(iter(sources.digests.values()), None))
        return Bundle(name, address, move_time, identity, codes={code.name: code}, sources=sources)
    path = Path(address.words[0])
    model, sha256 = read_onnx(path) if path.suffix.lower() == ".onnx" else read_model(path)
    try:
        named = path.parent if (address.consent, path.name) == ("earlier", MODEL_NAME) else path
        codes = admitted_code(model.architecture, address.consent, named)
    except InputError as error:
        raise _unplayable(address, error) from None
    sources = next((code.program.sources for code in codes.values()), Sources())
    return Bundle(name, address, move_time, address.identity(sha256), model, sha256, codes, sources)


def open_bundle(bundle: Bundle) -> Player:
    """Make a player in this process. Any user's code is run anew, with modules of its own."""
    kind, words = bundle.address.kind, bundle.words()
    bundle = replace(bundle, codes=fresh_code(bundle.codes))
    player: Player
    if kind == "baseline":
        player = level_player(words[0]) if words[0] in LEVELS else Baseline(words[0])
    elif kind == "cmd":
        _note_program(bundle)
        player = CommandPlayer(words, bundle.move_time)
    elif kind == "py":
        player = python_player(bundle)
    else:
        make = model_player if isinstance(bundle.model, Model) else onnx_player
        try:
            player = make(bundle.model, len(words) > 1, bundle.codes)
        except InputError as error:
            raise _unplayable(bundle.address, error) from None
        player.sha256 = bundle.sha256
    return player.named(bundle.name, bundle)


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
    learner = code[about["learner"]]
    player = load_player(learner.load().player_of(model, observation, sample, code))
    for each in code.values():
        each.program.watcher.check()
    return player


def _note_program(bundle: Bundle) -> None:
    """Each copy of a command reads its program anew, so an edit between two must be noticed."""
    words = bundle.address.words
    scripts = [
        path
        for place, path in bundle.address.files().items()
        if place == 0 or (place == 1 and path.suffix.lower() in _SCRIPTS)
    ]
    program = scripts[0] if scripts else shutil.which(words[0])
    if program and not bundle.files:
        bundle.sources.add(place := os.path.abspath(program), digest_of(place))


def _unplayable(address: Address, error: InputError) -> InputError:
    return InputError(f"Cannot play {address.words[0]}: {str(error).rstrip('.')}.")
