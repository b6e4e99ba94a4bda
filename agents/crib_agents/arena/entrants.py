"""Who plays in a tournament."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path

from crib_agents.players.address import Address
from crib_agents.players.base import Player
from crib_agents.players.baselines import is_heuristic
from crib_agents.players.names import load_player, player_at
from crib_agents.players.spelling import split_label
from crib_env.errors import InputError

_ALL = ":checkpoints"


def load_entrants(entrants: Iterable[object], move_time: float) -> list[Player]:
    """`RUN:checkpoints` stands for each of them. The heuristic always plays: it anchors Elo."""
    if isinstance(entrants, str | PathLike) or not isinstance(entrants, Iterable):
        raise InputError(f'Give a list of players, like ["champion", "greedy"], not {entrants!r}.')
    labelled = entrants.items() if isinstance(entrants, Mapping) else ((None, e) for e in entrants)
    players = [each for label, entrant in labelled for each in _players(entrant, label, move_time)]
    if not any(map(is_heuristic, players)):
        players.append(load_player("heuristic"))
    if len(players) < 2:
        raise InputError("A tournament needs a player besides heuristic.")
    for name, entries in Counter(player.name for player in players).items():
        if entries > 1:
            raise InputError(
                f'Two entrants are named "{name}". Tell them apart by label=PLAYER, '
                "or in Python by a dict from labels to players."
            )
    return players


def identity(player: Player) -> str | None:
    """What its saved games are found by. None if nothing shows that it still plays as it did."""
    address, fingerprint = player.address, player.fingerprint()
    if address and address.kind == "model" and player.sha256:
        # The weights that it holds, though its file may have changed since they were loaded.
        address = replace(address, words=(player.sha256, *address.words[1:]))
    files = address.identity() if address else None
    if fingerprint is None:
        return files
    return hashlib.sha256(ascii((files or player.name, fingerprint)).encode()).hexdigest()


def _players(entrant: object, label: object, move_time: float) -> Iterator[Player]:
    name = entrant if isinstance(entrant, str) else ""
    own_label, address = (part.removesuffix(_ALL) for part in split_label(name, _ALL))
    run = Path(address.removeprefix("py:")).expanduser()
    if not name.endswith(_ALL) or (address.startswith(("py:", "cmd:")) and not run.is_dir()):
        player = load_player(entrant, move_time=move_time)
        yield player if label is None else player.named(str(label))
        return
    stem = (own_label if label is None else str(label)).rstrip("/")
    paths = sorted(run.glob("checkpoints/step-*.safetensors"))
    if not paths:
        raise InputError(f"{address} is not a run with checkpoints.")
    for path in paths:
        steps = path.stem.removeprefix("step-").lstrip("0")
        model = Address("model", (str(path),), "given" if address.startswith("py:") else "earlier")
        yield player_at(model, f"{stem}@{steps}")
