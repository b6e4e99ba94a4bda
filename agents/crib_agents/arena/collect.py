"""Players' choices as arrays, for imitation and for offline learning."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Any, BinaryIO

import numpy as np

from crib_agents.arena.evaluate import Progress
from crib_agents.arena.play import seed_for
from crib_agents.arena.turns import forgetting, own_errors, take_turns
from crib_agents.parallel.executor import Executor, Local
from crib_agents.players.base import Player, check_plays
from crib_agents.players.copies import load_contestant
from crib_agents.players.identity import files_read
from crib_agents.players.policy.observation import load_observation
from crib_agents.players.probes import observation_digest
from crib_agents.support.display import Displayed, Table
from crib_agents.support.files import whole_file
from crib_agents.support.machine import check_memory
from crib_agents.support.outputs import Kind, check_output
from crib_env.engine.batch import Batch, Opening
from crib_env.engine.chance import stream_keys
from crib_env.engine.rows import ACTIONS, VIEW, Array
from crib_env.errors import InputError, check_version, whole_number
from crib_env.moves import as_actions
from crib_env.observations.masks import allowed
from crib_env.observations.observation import Observation
from crib_env.observations.registry import NAMES
from crib_env.rules import FULL_BOARD, Rules, check_rules

VERSION = 1
COLUMNS = ("observation", "action_mask", "action", "game", "seat", "outcome")
_BLOCK = 256  # Games.
_CHOICES = 70  # About, in a game on the full board.
_CHOICE = np.dtype(
    [("view", VIEW), ("action", "i8"), ("game", "i8"), ("seat", "i8"), ("outcome", "i8")],
    align=True,
)


def _is_data_set(path: Path) -> bool:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return {f"{column}.npy" for column in COLUMNS[:3]} <= set(archive.namelist())
    return False


DATA_SET = Kind("a data set", _is_data_set, is_costly=True)


@dataclass(frozen=True, repr=False, eq=False)
class Collection(Displayed, Mapping[str, Array]):
    """What `collect` gives.

    A row for each choice, by game and then by time. `data["action"]` is `data.action`.
    """

    observation: Array  # float32[n, size], from the side of the seat that chose
    action_mask: Array  # int8[n, 28]
    action: Array  # int64[n]
    game: Array  # int64[n]
    seat: Array  # int64[n]: 0 for the first player, and 1 for the second
    outcome: Array  # int64[n]: 1 if that seat went on to win, and -1 if it lost
    observation_name: str | None = None
    observation_digest: str | None = None  # Of what the observation gave in some fixed positions.
    seed: int | None = None
    _inputs: tuple[str, ...] = ()  # The files that its players read.

    def __getitem__(self, column: str) -> Array:
        if column not in COLUMNS:
            raise KeyError(column)
        return np.asarray(getattr(self, column))

    def __iter__(self) -> Iterator[str]:
        return iter(COLUMNS)

    def __len__(self) -> int:
        return len(COLUMNS)

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write an .npz file, which `numpy.load` reads. `overwrite` may replace a data set."""
        stamps: dict[str, Any] = {
            "version": VERSION,
            "observation_name": self.observation_name or "",
            "observation_digest": self.observation_digest or "",
            "seed": "" if self.seed is None else str(self.seed),
        }
        with whole_file(
            check_output(path, DATA_SET, inputs=self._inputs, overwrite=overwrite)
        ) as file:
            np.savez_compressed(file, allow_pickle=False, **self, **stamps)

    def check_observation(self, observation: Observation, name: str) -> None:
        """Refuse data of another observation. An own one may go by many names."""
        if self.observation.shape[1] != observation.size:
            raise InputError(
                f"{name} holds {self.observation_name or 'observations'} of size "
                f"{self.observation.shape[1]}, and this run reads {observation.name} of size "
                f"{observation.size}."
            )
        if self.observation_digest:
            is_same = self.observation_digest == observation_digest(observation)
        else:
            names = {self.observation_name or observation.name, observation.name}
            is_same = len(names) == 1 or names.isdisjoint(NAMES)
        if not is_same:
            raise InputError(
                f"{name} holds {self.observation_name} as it was then, and {observation.name} "
                "now gives other numbers. Collect the data again."
            )

    def summary(self) -> list[str | Table]:
        rows = [[name, str(array.dtype), str(array.shape)] for name, array in self.items()]
        headline = f"{len(self.action):,} choices from {len(np.unique(self.game)):,} games"
        headline += "." if self.seed is None else f", with seed {self.seed}."
        return [headline, Table(["Array", "dtype", "shape"], rows)]


def collect(
    a: object,
    b: object,
    games: int = 1_000,
    observation: str | Observation = "features",
    *,
    seed: int | None = None,
    rules: Rules = Rules(),
    workers: int | None = None,
    progress: Progress | None = None,
) -> Collection:
    """Record every choice of both players in `games` games. A forced move is no choice.

    The deals are from the stream for training, so no match meets them.
    """
    check_rules(rules)
    players, chosen = (
        (load_contestant(a, copies=1), load_contestant(b, copies=1)),
        load_observation(observation),
    )
    expected = whole_number("games", games, 1) * _CHOICES * rules.target / FULL_BOARD
    check_memory(
        f"Collecting {games:,} games", expected * (4 * chosen.size + 300), "Collect fewer."
    )
    blocks = [range(first, min(first + _BLOCK, games)) for first in range(0, games, _BLOCK)]
    seed, parts = seed_for(players, seed), []
    work = partial(_play, players, stream_keys(seed, "training"), rules)
    for player in players:
        check_plays(player, None)
    local: Local = "threads" if all(player.threadsafe for player in players) else "caller"
    with closing(players[0]), closing(players[1]):
        for block, part in zip(blocks, Executor(workers).map(work, blocks, local), strict=True):
            parts.append(part)
            if progress:
                progress(block.stop, games)
    choices = np.concatenate(parts, dtype=_CHOICE)
    vectors, masks = chosen.observe(np.ascontiguousarray(choices["view"]))
    rest = {column: choices[column].copy() for column in COLUMNS[2:]}
    digest = observation_digest(chosen)
    return Collection(
        vectors,
        masks,
        **rest,
        observation_name=chosen.name,
        observation_digest=digest,
        seed=seed,
        _inputs=(*files_read(players[0]), *files_read(players[1])),
    )


def _play(players: tuple[Player, Player], keys: Array, rules: Rules, block: range) -> Array:
    """Play these games, and return _CHOICE[n], by game and then by time."""
    batch, numbers, parts = Batch(len(block), rules), np.array(block), []
    batch.start(np.arange(len(block)), keys, numbers, Opening())
    with own_errors(True), forgetting(batch, players):
        for seat, index, moves in take_turns(batch, players, Event()):
            parts.append(part := np.zeros(len(index), _CHOICE))
            part["view"], part["action"] = batch.views(index), as_actions(moves)
            part["game"], part["seat"] = index, seat
    choices = np.concatenate(parts, dtype=_CHOICE)
    choices["outcome"] = np.where(batch.games["winner"][choices["game"]] == choices["seat"], 1, -1)
    choices["game"] += block.start
    return choices.take(choices["game"].argsort(kind="stable"))


def read_collection(file: BinaryIO, name: str) -> Collection:
    """Read what `Collection.save` wrote. One made elsewhere needs only the first three arrays."""
    try:
        with np.load(file) as archive:
            arrays = dict(archive)
        vectors, masks, actions = (arrays[column] for column in COLUMNS[:3])
    except KeyError as missing:
        raise InputError(f"{name} has no array {missing}. Make it with crib collect.") from None
    except (ValueError, TypeError, OSError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError(f"{name} is damaged, or is not an .npz file from crib collect.") from None
    check_version(name, np.asarray(arrays.get("version", VERSION)).tolist(), VERSION)
    rows = len(actions) if actions.ndim == 1 and actions.dtype.kind in "iu" else 0
    numbers = vectors.dtype.kind in "biuf" and masks.dtype.kind in "biuf"
    if not (rows and numbers and vectors.shape[:-1] == (rows,) and masks.shape == (rows, ACTIONS)):
        raise InputError(f"{name} must have an observation, a mask and an action in each row.")
    if not (legal := allowed(masks, actions)).all():
        raise InputError(f"In {name}, the action of row {legal.argmin()} is not in its mask.")
    with np.errstate(over="ignore"):
        vectors = vectors.astype(np.float32, copy=False)
    for column, array in zip(COLUMNS, (vectors, masks), strict=False):
        if not (finite := np.isfinite(array).all(axis=1)).all():
            raise InputError(
                f"In {name}, the {column} of row {finite.argmin()} holds a NaN or an infinity."
            )
    return Collection(
        vectors,
        masks.astype(np.int8, copy=False),
        actions.astype(np.int64, copy=False),
        **{column: arrays.get(column, np.zeros(rows, np.int64)) for column in COLUMNS[3:]},
        observation_name=str(arrays.get("observation_name", "")) or None,
        observation_digest=str(arrays.get("observation_digest", "")) or None,
    )
