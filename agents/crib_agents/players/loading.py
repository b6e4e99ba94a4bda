"""From a name to a player.

`parse_address` says what a name points to. `read_bundle` reads its files, once, and runs no code.
`open_bundle` makes a player from that bundle, in any process. `load_player` does all three.
"""

import math
import os
import re
import shlex
import shutil
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import cast

from crib_agents.players import MOVE_TIME
from crib_agents.players.base import Player
from crib_agents.players.baselines import BASELINES, Baseline
from crib_agents.players.blueprint.model import Contents
from crib_agents.players.blueprint.player import BlueprintPlayer
from crib_agents.players.bundle import Address, Bundle
from crib_agents.players.combined import ByPhase, Mixture
from crib_agents.players.endgame import model as endgame
from crib_agents.players.external.command import CommandPlayer
from crib_agents.players.external.objects import WHAT_A_PLAYER_IS, as_player, python_player
from crib_agents.players.levels import LEVEL_VERSIONS, LEVELS, Level
from crib_agents.players.model_file import MODEL_NAME, Model, read_model
from crib_agents.players.policy import two_networks
from crib_agents.players.policy.model import PolicyModel, check_can_sample
from crib_agents.players.policy.observation import stamped_observation
from crib_agents.players.policy.onnx_file import read_onnx
from crib_agents.players.policy.onnx_player import onnx_player
from crib_agents.players.shipped import SHIPPED, blueprint_player, endgame_player, shipped_player
from crib_agents.players.solution import strategy_player
from crib_agents.players.stored_code import admitted_code
from crib_agents.players.value.player import ValuePlayer
from crib_agents.support.user_code.naming import Code, fresh_code, read_code, split_code_name
from crib_agents.support.user_code.sources import Sources, digest_of, text_digest
from crib_env.errors import InputError, check_choice, did_you_mean


def _level(name: str, version: str) -> Player:
    return Level(blueprint_player(f"champion-{version}"), LEVELS[name])


# The built-in players that need no model file. Each name has a function that makes its player.
PLAYERS: dict[str, Callable[[], Player]] = {
    **{name: partial(Baseline, name) for name in BASELINES},
    **{f"{name}-{v}": partial(_level, name, v) for name in LEVELS for v in LEVEL_VERSIONS},
}
# The names that stand for the newest of several versions.
_NEWEST = {
    **{name: f"{name}-{LEVEL_VERSIONS[-1]}" for name in LEVELS},
    **{name: folder.name for name, folder in SHIPPED.items() if name != folder.name},
}
BUILT_IN = (*PLAYERS, *LEVELS, *SHIPPED)
_SUFFIXES = (".safetensors", ".onnx")
_COMBINED = "mix:", "discard:", "play:"
_PHASES = re.compile(r"discard:(.+?), *play:(.+)|play:(.+?), *discard:(.+)")
_WEIGHT = re.compile(r" *[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)? *")


def split_label(name: str, suffix: str = "") -> tuple[str, str]:
    """Split `label=PLAYER`, or return any other name twice. Either part may hold an `=`."""
    if not _is_player(name.removesuffix(suffix)):
        for at in (found.start() for found in re.finditer("=", name)):
            if name[:at].strip() and _is_player(name[at + 1 :].removesuffix(suffix)):
                return name[:at], name[at + 1 :]
    return name, name


def versioned(name: str, champion: str | None = None) -> str:
    """Put versions in place of `champion`, `zero` and the levels in a player's name.

    They are the newest, or those from the time when `champion` was the newest champion.
    """
    player = split_label(name)[1]
    label, place = name.removesuffix(player), player.removesuffix(":sample")
    if player.startswith(_COMBINED):
        address = parse_address(player)
        parts = [versioned(part, champion) for part in address.parts]
        return name if parts == list(address.parts) else label + _combined_name(address, parts)
    if not (version := _NEWEST.get(word := place.strip().lower())):
        return name
    if champion and champion.startswith(word):
        version = champion
    elif champion and word in LEVELS:
        version = f"{word}-{max(champion.rpartition('-')[2], LEVEL_VERSIONS[0])}"
    return f"{label}{version}{player.removeprefix(place)}"


def unversioned(name: str) -> str:
    """Return a name like `champion` for that of its newest version, or else the name as it is."""
    return next((word for word, newest in _NEWEST.items() if name == newest), name)


def lasting_name(player: Player) -> str:
    """Return a player's name with its version, unless it only has a shipped model's as a label."""
    name = versioned(player.name)
    if name == player.name or player.parts:
        return name
    if isinstance(player, Level):
        return name if player.bundle and player.bundle.address.words == (name,) else player.name
    return name if any(player.sha256 == shipped_player(w).sha256 for w in SHIPPED) else player.name


def parse_address(name: str) -> Address:
    if name.startswith("cmd:"):
        return _command_address(name)
    if name.startswith("mix:"):
        return _mix_address(name)
    if name.startswith(_COMBINED):
        return _phases_address(name)
    if name.startswith("py:"):
        if _is_model(name.removeprefix("py:").removesuffix(":sample")):
            return replace(_model_address(name.removeprefix("py:")), consent="given")
        return Address("py", split_code_name(name))
    if (word := _NEWEST.get(name.strip().lower(), name.strip().lower())) in PLAYERS:
        return Address("baseline", (word,))
    return _model_address(name)


def _model_address(name: str) -> Address:
    place = name.removesuffix(":sample")
    how = () if place == name else ("sample",)
    path = SHIPPED.get(place.strip().lower()) or Path(os.path.expanduser(place))
    if not place or not os.path.exists(path):
        if len(path.parts) > 1 or path.suffix in _SUFFIXES:
            raise InputError(f'Unknown player "{name}": there is no such run or file.')
        raise InputError(
            f'Unknown player "{name}".{did_you_mean(name.rpartition("=")[2], BUILT_IN)} A player '
            f"is {', '.join([*BASELINES, *_NEWEST])}, a run folder, a .safetensors or .onnx file, "
            "py:module:name, cmd:COMMAND, mix:A,B or discard:A,play:B."
        )
    if not path.is_dir():
        return Address("model", (str(path), *how))
    if not (path / MODEL_NAME).exists():
        raise InputError(f"{place} is not a run with a model: it has no {MODEL_NAME}.")
    return Address("model", (str(path / MODEL_NAME), *how), "earlier")


def _is_model(place: str) -> bool:
    path = os.path.expanduser(place)
    is_file = path.endswith(_SUFFIXES) and os.path.isfile(path)
    return is_file or os.path.isfile(os.path.join(path, MODEL_NAME))


def _command_address(name: str) -> Address:
    command = name.removeprefix("cmd:")
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise InputError(f"Cannot read the command in {name}: {error}.") from None
    if not words:
        raise InputError('Write a command after cmd:, as in "cmd:python bot.py".')
    return Address("cmd", tuple(map(os.path.expanduser, words)))


def _mix_address(name: str) -> Address:
    """Read `mix:A@3,B`. A comma ends a part only if what comes before it is a player."""
    parts, weights, pending = [], [], ""
    for piece in name.removeprefix("mix:").split(","):
        pending = f"{pending},{piece}" if pending else piece.strip()
        part, at, weight = pending.rpartition("@")
        if not (at and _WEIGHT.fullmatch(weight)) or os.path.exists(pending):
            part, weight = pending, "1"
        is_half = part.startswith(("discard:", "play:")) and not _PHASES.fullmatch(part)
        if _is_player(part := split_label(part.strip())[1]) and not is_half:
            if not 0 < float(weight) < math.inf:
                raise InputError(f"In {name}, the weight of {part} must be above 0, not {weight}.")
            parts.append(part)
            weights.append(repr(float(weight)))
            pending = ""
    if pending or not parts:
        first = pending.partition(",")[0]
        raise InputError(
            f'In {name}, "{first}" is not a player.{did_you_mean(first, BUILT_IN)} '
            "Write players and their weights like mix:heuristic@3,greedy."
        )
    return Address("mix", tuple(weights), parts=tuple(parts))


def _phases_address(name: str) -> Address:
    if not (found := _PHASES.fullmatch(name)):
        raise InputError(f"Name both parts, like discard:champion,play:greedy, not {name}.")
    parts = (found[1], found[2]) if found[1] else (found[4], found[3])
    return Address("phases", (), parts=tuple(part.strip() for part in parts))


def _combined_name(address: Address, parts: list[str]) -> str:
    if address.kind == "phases":
        return f"discard:{parts[0]},play:{parts[1]}"
    weighted = zip(parts, address.words, strict=True)
    return "mix:" + ",".join(f"{part}@{weight.removesuffix('.0')}" for part, weight in weighted)


def _is_player(name: str) -> bool:
    place = name.removesuffix(":sample")
    if name.startswith(("py:", "cmd:", *_COMBINED)) or place.strip().lower() in BUILT_IN:
        return True
    return os.path.exists(os.path.expanduser(place))


def load_player(player: object, *, move_time: float = MOVE_TIME) -> Player:
    """Make a player of a name, a run folder, a model file, a `py:` or `cmd:` name, or an object.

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
    return read_bundle(address, name.strip().lower() if plain else label, move_time)


def read_bundle(address: Address, name: str, move_time: float = MOVE_TIME) -> Bundle:
    if address.parts:
        parts = tuple(cast(Bundle, find_player(part, move_time)) for part in address.parts)
        identity = text_digest((address.kind, address.words, [part.identity for part in parts]))
        return Bundle(name, address, move_time, identity, parts=parts)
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


def open_bundle(bundle: Bundle, open_part: Callable[[Bundle], Player] | None = None) -> Player:
    """Make a player in this process. Any user's code is run anew, with modules of its own."""
    kind, words = bundle.address.kind, bundle.words()
    bundle = replace(bundle, codes=fresh_code(bundle.codes))
    player: Player
    if parts := list(map(open_part or open_bundle, bundle.parts)):
        salt = int(bundle.identity[:8], 16)
        player = Mixture(parts, list(map(float, words)), salt) if kind == "mix" else ByPhase(parts)
    elif kind == "baseline":
        player = PLAYERS[words[0]]()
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
    """Make the player of a model. `code` is the user's code that it needs, which is run."""
    about, code = model.architecture, code or {}
    check_choice(
        "The kind of model",
        about.get("kind", ""),
        ("policy", "value", "learner", "strategy", "blueprint", endgame.KIND, two_networks.KIND),
    )
    if about["kind"] == two_networks.KIND:
        return two_networks.TwoNetworks(model, sample)
    if about["kind"] == "strategy":
        return strategy_player(model)
    if about["kind"] == "blueprint":
        return BlueprintPlayer(Contents.of(model), sample)
    if about["kind"] == endgame.KIND:
        return endgame_player(model, sample)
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
    """Record a command's program, so that an edit between two of its copies is noticed."""
    if bundle.files:  # On a cluster, it runs from a copy.
        return
    program = shutil.which(bundle.address.words[0])
    for path in bundle.address.scripts() or ([Path(program)] if program else []):
        bundle.sources.add(place := os.path.abspath(path), digest_of(place))


def _unplayable(address: Address, error: InputError) -> InputError:
    return InputError(f"Cannot play {address.words[0]}: {str(error).rstrip('.')}.")
