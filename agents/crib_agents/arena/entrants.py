"""Who plays in a tournament."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from crib_agents.players.base import Player
from crib_agents.players.baselines import is_heuristic
from crib_agents.players.names import load_player
from crib_agents.players.spelling import split_label
from crib_env.errors import InputError

_ALL = ":checkpoints"


def load_entrants(names: Iterable[str], move_time: float) -> list[Player]:
    """`RUN:checkpoints` stands for each of them. The heuristic always plays: it anchors Elo."""
    players = [player for name in names for player in _players(name, move_time)]
    if not any(map(is_heuristic, players)):
        players.append(load_player("heuristic"))
    if len(players) < 2:
        raise InputError("A tournament needs a player besides heuristic.")
    for name, entries in Counter(player.name for player in players).items():
        if entries > 1:
            raise InputError(f'Two entrants are named "{name}". Tell them apart by label=PLAYER.')
    return players


def _players(name: str, move_time: float) -> Iterator[Player]:
    label, address = (part.removesuffix(_ALL) for part in split_label(name, _ALL))
    if not name.endswith(_ALL) or address.startswith(("py:", "cmd:")):
        yield load_player(name, move_time=move_time)
        return
    paths = sorted(Path(address).expanduser().glob("checkpoints/step-*.safetensors"))
    if not paths:
        raise InputError(f"{address} is not a run with checkpoints.")
    for path in paths:
        steps = path.stem.removeprefix("step-").lstrip("0")
        yield load_player(path).named(f"{label.rstrip('/')}@{steps}")
