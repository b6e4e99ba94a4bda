"""A grid of settings and seeds: a run for each, and a ranking across seeds."""

import io
import re
import shlex
import sys
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, redirect_stdout
from functools import partial
from itertools import product
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any, NamedTuple

from scipy.special import stdtrit

from crib_agents.parallel.executor import Executor
from crib_agents.players.bundle import Bundle
from crib_agents.players.names import load_player
from crib_agents.support.extras import need_extra
from crib_agents.support.files import locked, versions, write_whole
from crib_agents.training.config import Config
from crib_agents.training.config_file import load_config
from crib_agents.training.run_folder import CONFIG_NAME, RESULT_NAME, RunFolder
from crib_env.errors import InputError

VERSION = 1
MAX_RUNS = 1000

_ONE_AT_A_TIME = Lock()  # torch's random state belongs to the whole process.


class Run(NamedTuple):
    settings: str
    config: Config
    folder: Path
    command: str


def plan(path: Path, words: Sequence[str], seeds: int, out: Path) -> list[Run]:
    """`key=a,b` is an axis of the grid. Every config is checked before any run starts."""
    axes = {word.partition("=")[0].strip(): _choices(word) for word in words}
    if len(axes) < len(words):
        raise InputError("A key is given twice. List its values once, as in key=1,2.")
    first = load_config(path).seed
    by_seed = axes.pop("seed", [f"seed={first + more}" for more in range(min(seeds, MAX_RUNS + 1))])
    runs: dict[Path, Run] = {}
    for *chosen, seed in product(*axes.values(), by_seed):
        varied = [word for word, axis in zip(chosen, axes.values(), strict=True) if len(axis) > 1]
        config = load_config(path, [*chosen, seed])
        folder = out / _folder_name([*varied, f"seed={config.seed}"])
        if folder in runs:
            raise InputError(f"Two runs of this sweep would both be {folder}.")
        if (folder / CONFIG_NAME).exists():
            if load_config(folder / CONFIG_NAME) != config:
                raise InputError(f"{folder} is a run with other settings. Choose another --out.")
        elif any(folder.glob("[!.]*")):
            raise InputError(f"{folder} is not a run, and is never overwritten.")
        command = shlex.join(["crib", "train", str(path), *chosen, seed])
        runs[folder] = Run(" ".join(varied) or path.stem, config, folder, command)
        if len(runs) > MAX_RUNS:
            raise InputError(f"A sweep may have at most {MAX_RUNS:,} runs.")
    return list(runs.values())


def _folder_name(settings: list[str]) -> str:
    name = re.sub(r"[^\w.=,+-]+", "_", ",".join(settings))
    return name if len(name.encode()) < 200 else f"{name[:40]}-{zlib.crc32(name.encode()):08x}"


def _choices(word: str) -> list[str]:
    """Commas inside brackets belong to a value."""
    key, equals, text = word.partition("=")
    values, depth = [""], 0
    for letter in text:
        depth += (letter in "[{") - (letter in "]}")
        if letter == "," and not depth:
            values.append("")
        else:
            values[-1] += letter
    return [key + equals + value.strip() for value in values]


def train_all(runs: Sequence[Run], executor: Executor) -> Iterator[tuple[Run, str | None]]:
    """Yields each unfinished run as it ends, with the reason if it failed."""
    waiting = [run for run in runs if not RunFolder(run.folder).load_result()]
    # A run goes on here with the players that it began with, but begins anew on another machine.
    names = {
        each
        for run in waiting
        for name in run.config.players()
        for each in (RunFolder(run.folder).player(name), name)
    }
    bundles = {name: Bundle.of(load_player(name)) for name in names}
    work = partial(_train, bundles, executor.remote)
    with closing(executor.map(work, waiting, "processes")) as answers:
        for run, answer in zip(waiting, answers, strict=True):
            if isinstance(answer, bytes):
                _unpack(answer, run.folder)
            yield run, answer if isinstance(answer, str) else None


def _train(bundles: Mapping[str, Bundle], remote: bool, run: Run) -> bytes | str | None:
    """Returns why it failed; or from another machine, the zipped folder."""
    # A worker process does not inherit the caller's redirection.
    with _ONE_AT_A_TIME, TemporaryDirectory() as scratch, redirect_stdout(sys.stderr):
        folder = RunFolder(path := Path(scratch, run.folder.name) if remote else run.folder)
        try:
            need_extra("train")
            from crib_agents.training.trainer import Trainer  # Only workers need torch.

            trainer = Trainer(
                run.config, lambda name: bundles[folder.player(name)].open(), workers=1
            )
            if not (path / CONFIG_NAME).exists():
                RunFolder.create(path, "", run.config, run.command)
            with locked(path):
                for _ in trainer.train(folder):
                    pass
                trainer.finish(folder)
        except InputError as error:
            return str(error)
        return _pack(path) if remote else None


def _pack(folder: Path) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        # The config makes the folder a run, and the result marks it as whole.
        order = {CONFIG_NAME: -1, RESULT_NAME: 1}
        for path in sorted(folder.rglob("*"), key=lambda path: (order.get(path.name, 0), path)):
            if path.is_file() and path.name != ".lock":
                archive.write(path, path.relative_to(folder))
    return content.getvalue()


def _unpack(content: bytes, folder: Path) -> None:
    with locked(folder), zipfile.ZipFile(io.BytesIO(content)) as archive:
        for name in archive.namelist():
            if (folder / name).resolve().is_relative_to(folder.resolve()):
                write_whole(folder / name, archive.read(name))


def rank(runs: Sequence[Run], failures: Mapping[Path, str]) -> dict[str, Any]:
    """What `crib sweep --json` prints."""
    groups: dict[str, list[dict[str, Any]]] = {}
    for run in runs:
        if result := RunFolder(run.folder).load_result():
            rate = result["evaluation"]["heuristic"]["win_rate"]
            entry = {"run": str(run.folder), "seed": run.config.seed, "win_rate": rate}
            groups.setdefault(run.settings, []).append(entry)
    ranking = [_row(settings, group) for settings, group in groups.items()]
    return {
        "version": VERSION,
        "ranking": sorted(ranking, key=lambda row: -row["win_rate"]),
        "failed": [{"run": str(path), "message": why} for path, why in failures.items()],
        "games": min(run.config.evaluation_games for run in runs),
        "versions": versions(),
    }


def _row(settings: str, runs: list[dict[str, Any]]) -> dict[str, Any]:
    rates, error = [run["win_rate"] for run in runs], None
    if freedom := len(rates) - 1:
        error = float(stdtrit(freedom, 0.975)) * stdev(rates) / len(rates) ** 0.5
    return {"settings": settings, "win_rate": fmean(rates), "plus_minus": error, "runs": runs}
