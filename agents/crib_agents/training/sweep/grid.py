"""The runs of a sweep: one for each choice of settings and each seed."""

import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from crib_agents.players.loading import versioned
from crib_agents.reports.runs import main_opponent
from crib_agents.support.shell import command_line
from crib_agents.support.user_code.naming import Code, CodeReader
from crib_agents.training.config.loading import FindCode, load_config
from crib_agents.training.config.overrides import Overrides, as_word, as_words, dotted
from crib_agents.training.config.schema import Config
from crib_agents.training.runs.folder import CONFIG_NAME, RunFolder
from crib_env.errors import InputError, whole_number

MAX_RUNS = 1000

Axes = dict[str, list[str]]  # By key, a `key=value` for each of its values.


class Trial(NamedTuple):
    settings: str
    config: Config
    folder: Path
    command: str
    champion: str | None = None  # The version that `champion` means in it, if that is fixed.


def axes_of(grid: Overrides) -> Axes:
    """Read words such as `key=a,b`, or a mapping in which a list is an axis."""
    if isinstance(grid, Mapping):
        several = list, tuple, range, np.ndarray
        pairs = [(key, each if isinstance(each, several) else [each]) for key, each in dotted(grid)]
        found = [(key, [as_word(key, value) for value in values]) for key, values in pairs]
    else:
        found = [(word.partition("=")[0].strip(), _choices(word)) for word in as_words(grid)]
    if len(axes := dict(found)) < len(found):
        raise InputError("A key is given twice. List its values once, as in key=1,2.")
    for key in (key for key, words in found if not words):
        raise InputError(f"{key} has no values. A list is an axis, so an empty value is [[]].")
    return axes


def plan(
    path: Path | None, base: Sequence[str], axes: Axes, seeds: int | Iterable[int], out: Path
) -> list[Trial]:
    """List and check every trial of the config that `path` and the words `base` make."""
    axes, trials, find_code = dict(axes), dict[Path, Trial](), CodeReader()
    if isinstance(seeds, Iterable):
        by_seed = [as_word("seed", seed) for seed in seeds]
    else:
        first = load_config(path, [*base, *(words[0] for words in axes.values())], find_code).seed
        count = min(whole_number("seeds", seeds, 1), MAX_RUNS + 1)
        by_seed = [f"seed={first + more}" for more in range(count)]
    if not (by_seed := axes.pop("seed", by_seed)):
        raise InputError("A sweep needs at least one seed.")
    runs_in = cache(lambda algorithm: list(_runs_in(out, algorithm, find_code)))
    for *chosen, seed in product(*axes.values(), by_seed):
        varied = [word for word, axis in zip(chosen, axes.values(), strict=True) if len(axis) > 1]
        config = load_config(path, words := [*base, *chosen, seed], find_code)
        folder = out / _folder_name([*varied, f"seed={config.seed}"])
        if not folder.exists():  # The same settings may have been spelled otherwise before.
            begun = runs_in(config.algorithm)
            same = (run for run, each in begun if each == config and run not in trials)
            folder = next(same, folder)
        if folder in trials:
            raise InputError(f"Two runs of this sweep would both be {folder}.")
        _check_room(RunFolder(folder), config, find_code)
        # No path of this machine, so that the folder can be moved.
        command = command_line(["crib", "train", *([path.name] if path else []), *words])
        label = " ".join(varied) or (path.stem if path else config.algorithm)
        trials[folder] = Trial(label, config, folder, command)
        if len(trials) > MAX_RUNS:
            raise InputError(f"A sweep may have at most {MAX_RUNS:,} runs.")
    if len({bool(trial.config.pegging_ranks()) for trial in trials.values()}) > 1:
        raise InputError("Runs of the pegging game cannot be ranked with others. Sweep them apart.")
    if len({main_opponent(trial.config.validation_opponents) for trial in trials.values()}) > 1:
        raise InputError("Runs are ranked against one opponent, so give them the same validation.")
    return _with_champions(list(trials.values()))


def _runs_in(out: Path, algorithm: str, find_code: FindCode) -> Iterator[tuple[Path, Config]]:
    """Yield the folder and the config of each run in `out` that needs no other code."""

    def asked_for(name: str) -> Code:
        if name != algorithm:  # Reading its config would run its code.
            raise InputError(f"The sweep has no {name}.")
        return find_code(name)

    for path in sorted(out.glob(f"*/{CONFIG_NAME}")):
        with suppress(InputError):
            yield path.parent, RunFolder(path.parent).config((), asked_for)


def _with_champions(trials: list[Trial]) -> list[Trial]:
    """Give runs that are yet to begin the champion that the others met, since all are ranked."""
    begun = [RunFolder(trial.folder).champion() for trial in trials]
    met = (
        champion
        for trial, champion in zip(trials, begun, strict=True)
        if champion and any(versioned(name) != name for name in trial.config.players())
    )
    usual = next(met, None)
    return [trial._replace(champion=own or usual) for trial, own in zip(trials, begun, strict=True)]


def _check_room(run: RunFolder, config: Config, find_code: FindCode) -> None:
    if run.path.is_dir() and run.is_free_for(config):
        return
    if run.config_file.exists():
        if run.config((), find_code) != config:
            raise InputError(f"{run.path} is a run with other settings. Choose another --out.")
    elif any(run.path.glob("[!.]*")):
        raise InputError(f"{run.path} is not a run, and is never overwritten.")


def _folder_name(settings: list[str]) -> str:
    name = re.sub(r"[^\w.=,+-]+", "_", ",".join(settings))
    return name if len(name.encode()) < 200 else f"{name[:40]}-{zlib.crc32(name.encode()):08x}"


def _choices(word: str) -> list[str]:
    """Split `key=a,b` into a word for each value. A comma in brackets or quotes splits nothing."""
    key, equals, text = word.partition("=")
    values, depth = [""], 0
    for piece in re.findall(r"""(?<!\w)"[^"]*"|(?<!\w)'[^']*'|.""", text, re.DOTALL):
        depth += (piece in ("[", "{")) - (piece in ("]", "}"))
        if piece == "," and not depth:
            values.append("")
        else:
            values[-1] += piece
    if any(value.strip().startswith(("mix:", "discard:", "play:")) for value in values[:-1]):
        raise InputError(
            f"In {word}, a comma may end the player or belong to it. Put the player in brackets "
            'and quotes, like ["mix:greedy,heuristic"].'
        )
    return [key + equals + value.strip() for value in values]
