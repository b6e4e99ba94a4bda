"""Who plays in a tournament."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from os import PathLike
from pathlib import Path

from crib_agents.players.base import Player
from crib_agents.players.baselines import is_heuristic
from crib_agents.players.bundle import Address
from crib_agents.players.copies import load_contestant
from crib_agents.players.loading import read_bundle, split_label
from crib_env.errors import InputError

_ALL = ":checkpoints"


def load_entrants(entrants: Iterable[object], move_time: float) -> list[Player]:
    """Load the players, with each of a `RUN:checkpoints`, and the heuristic, which anchors Elo."""
    if isinstance(entrants, str | PathLike) or not isinstance(entrants, Iterable):
        raise InputError(f'Give a list of players, like ["champion", "greedy"], not {entrants!r}.')
    labelled = entrants.items() if isinstance(entrants, Mapping) else ((None, e) for e in entrants)
    players = [each for label, entrant in labelled for each in _players(entrant, label, move_time)]
    if not any(map(is_heuristic, players)):
        players.append(load_contestant("heuristic"))
    if len(players) < 2:
        raise InputError("A tournament needs a player besides heuristic.")
    for name, entries in Counter(player.name for player in players).items():
        if entries > 1:
            raise InputError(
                f'Two entrants are named "{name}". Tell them apart by label=PLAYER, '
                "or in Python by a dict from labels to players."
            )
    return players


def _players(entrant: object, label: object, move_time: float) -> Iterator[Player]:
    name = entrant if isinstance(entrant, str) else ""
    own_label, address = (part.removesuffix(_ALL) for part in split_label(name, _ALL))
    run = Path(address.removeprefix("py:")).expanduser()
    if not name.endswith(_ALL) or (address.startswith(("py:", "cmd:")) and not run.is_dir()):
        player = load_contestant(entrant, move_time, copies=1)
        player.close()  # Each match starts its own processes.
        yield player if label is None else player.named(str(label))
        return
    stem = (own_label if label is None else str(label)).rstrip("/")
    paths = sorted(run.glob("checkpoints/step-*.safetensors"))
    if not paths:
        raise InputError(f"{address} is not a run with checkpoints.")
    for path in paths:
        steps = path.stem.removeprefix("step-").lstrip("0")
        model = Address("model", (str(path),), "given" if address.startswith("py:") else "earlier")
        player = load_contestant(read_bundle(model, f"{stem}@{steps}"), copies=1)
        player.close()
        yield player
