"""A grid of settings and seeds: a run for each, and a ranking across seeds."""

import io
import logging
import sys
import traceback
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, redirect_stdout
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from statistics import fmean, stdev
from tempfile import TemporaryDirectory
from threading import Lock
from typing import Any

from scipy.special import stdtrit

from crib_agents.parallel.executor import Executor
from crib_agents.players.loading import load_player, versioned
from crib_agents.players.stored_code import trust
from crib_agents.reports.html import REPORT
from crib_agents.reports.runs import main_opponent, sweep_line, sweep_page, sweep_table
from crib_agents.support.display import Displayed, Table
from crib_agents.support.extras import need_extra
from crib_agents.support.files import locked, versions, write_json, write_whole
from crib_agents.support.outputs import Kind, check_output
from crib_agents.support.user_code.naming import CodeReader
from crib_agents.training.config.inputs import Inputs
from crib_agents.training.config.loading import ConfigSource, locate
from crib_agents.training.config.overrides import Overrides
from crib_agents.training.runs.folder import CONFIG_NAME, RESULT_NAME, RunFolder
from crib_agents.training.runs.train import Folder, Run
from crib_agents.training.sweep.grid import Trial, axes_of, plan
from crib_agents.training.sweep.reuse import overtaken, set_aside, why_stale
from crib_env.errors import InputError

VERSION = 1

_ONE_AT_A_TIME = Lock()  # torch's random state belongs to the whole process.
_notices = logging.getLogger("crib_env")


@dataclass(frozen=True, repr=False)
class Sweep(Displayed):
    """`result` is its `sweep.json`, and `runs` are those that finished, in the grid's order."""

    path: Path
    result: dict[str, Any]
    runs: list[Run]

    @property
    def ranking(self) -> list[dict[str, Any]]:
        """For each choice of settings, best first: `win_rate`, `plus_minus`, `runs` and `curve`."""
        return list(self.result["ranking"])

    def to_dict(self) -> dict[str, Any]:
        return self.result

    def summary(self) -> list[str | Table]:
        failures = [f"{each['run']} failed: {each['message']}" for each in self.result["failed"]]
        return [sweep_line(self.result), sweep_table(self.result), *failures]


def sweep(
    config: ConfigSource = "quick",
    grid: Overrides = None,
    *,
    seeds: int | Iterable[int] = 3,
    out: Folder | None = None,
    workers: int | None = None,
    cluster: str | None = None,
) -> Sweep:
    """Train `config` for each seed and each choice in `grid`, and rank the choices.

    In `grid`, a list is an axis, as in `{"ppo.entropy": [0.01, 0.05], "steps": 100_000}`.
    `seeds` is how many, or which. Runs in `out` are kept while their inputs are unchanged.
    """
    if not cluster:
        need_extra("train")
    path, base = locate(config)
    name = f"sweep-{path.stem}" if path else "sweep"
    folder = Path("runs", name) if out is None else Path(out).expanduser()
    trials, failures = plan(path, base, axes_of(grid), seeds, folder), {}
    _check_outputs(folder)
    with Executor(workers, cluster) as executor, locked(folder):
        _notices.info(
            "%d runs in %s. If it is stopped, the same command goes on.", len(trials), folder
        )
        for trial, failure in _train_all(trials, executor):
            _notices.info("%s: %s", trial.folder.name, failure or "done.")
            if failure:
                failures[trial.folder] = failure
        results = {trial.folder: RunFolder(trial.folder).load_result() for trial in trials}
        runs = {place: Run(place, result) for place, result in results.items() if result}
        failures |= overtaken(list(runs))
        runs = {place: run for place, run in runs.items() if place not in failures}
        result = _rank(trials, runs, failures)
        write_json(folder / "sweep.json", result)
        sweep_page(result).save(folder / "sweep.html")
    if not runs:
        raise InputError(f"Every run failed. The first: {next(iter(failures.values()))}")
    return Sweep(folder, result, list(runs.values()))


def _check_outputs(folder: Path) -> None:
    ranking = Kind("a sweep's ranking", lambda path: b'"ranking": [' in path.read_bytes()[:200])
    check_output(folder / "sweep.json", ranking, part_of="sweep")
    check_output(folder / "sweep.html", REPORT, part_of="sweep")


def _train_all(trials: Sequence[Trial], executor: Executor) -> Iterator[tuple[Trial, str | None]]:
    """Yield each unfinished trial as it ends, with the reason if it failed."""
    # All are read now, so that code which is edited during the sweep changes none of its runs.
    jobs, find_player, readers = [], cache(load_player), defaultdict[object, CodeReader](CodeReader)
    for trial in trials:
        inputs = Inputs(
            {name: find_player(versioned(name, trial.champion)) for name in trial.config.players()},
            find_code=readers[tuple(trial.config.code())],
        )
        if reason := why_stale(trial, inputs):
            place = set_aside(trial.folder)
            _notices.warning(
                "%s is trained anew, since %s. The old run is now %s.", trial.folder, reason, place
            )
        if not RunFolder(trial.folder).load_result():
            jobs.append((trial, inputs.packed(trial.config, executor.remote)))
            trust(inputs.codes.values(), trial.folder)
    with closing(executor.map(partial(_train, executor.remote), jobs, "processes")) as answers:
        for (trial, _), answer in zip(jobs, answers, strict=True):
            if isinstance(answer, bytes):
                _unpack(answer, trial.folder)
            yield trial, answer if isinstance(answer, str) else None


def _train(remote: bool, job: tuple[Trial, Inputs]) -> bytes | str | None:
    """Train one run. Return why it failed; or from another machine, the zipped folder."""
    trial, inputs = job
    # A worker process does not inherit the caller's redirection.
    with _ONE_AT_A_TIME, TemporaryDirectory() as scratch, redirect_stdout(sys.stderr):
        folder = RunFolder(path := Path(scratch, trial.folder.name) if remote else trial.folder)
        try:
            need_extra("train")
            from crib_agents.training.runs.trainer import Trainer  # Only workers need torch.

            trainer = Trainer(trial.config, inputs, workers=1)
            if not path.exists() or folder.is_free_for(trial.config):
                RunFolder.create(path, "", trial.config, trial.command, trial.champion)
            with locked(path), closing(inputs):
                for _ in trainer.train(folder, trial.folder):
                    pass
                trainer.finish(folder)
        except InputError as error:
            return str(error)
        except Exception as error:  # In the user's own code. The other runs may be sound.
            return "".join(traceback.format_exception(error, limit=-3)).rstrip()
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


def _rank(
    trials: Sequence[Trial], runs: Mapping[Path, Run], failures: Mapping[Path, str]
) -> dict[str, Any]:
    groups: dict[str, dict[int, Run]] = {}
    for trial in trials:
        if trial.folder in runs:
            groups.setdefault(trial.settings, {})[trial.config.seed] = runs[trial.folder]
    # In the pegging game, less exploitability is better. Elsewhere, more wins.
    measure, sign = ("exploitability", 1) if trials[0].config.pegging_ranks() else ("win_rate", -1)
    opponent = main_opponent(trials[0].config.validation_opponents)
    ranking = [_row(settings, by_seed, measure, opponent) for settings, by_seed in groups.items()]
    return {
        "version": VERSION,
        "measure": measure,
        "opponent": opponent,
        "ranking": sorted(ranking, key=lambda row: sign * row[measure]),
        "failed": [{"run": str(path), "message": why} for path, why in failures.items()],
        "games": min(trial.config.evaluation_games for trial in trials),
        "versions": versions(),
    }


def _row(settings: str, by_seed: Mapping[int, Run], measure: str, opponent: str) -> dict[str, Any]:
    runs, by_steps = list[dict[str, Any]](), dict[int, list[float]]()
    for seed, run in by_seed.items():
        last = run.result if measure in run.result else run.result["evaluation"][opponent]
        runs.append({"run": str(run.path), "seed": seed, measure: last[measure]})
        for point in run.result["curve"]:
            figure = point[measure if measure in point else f"{measure}/{opponent}"]
            by_steps.setdefault(point["steps"], []).append(figure)
    return {
        "settings": settings,
        **_across_seeds(measure, [run[measure] for run in runs]),
        "runs": runs,
        "curve": [
            {"steps": steps, **_across_seeds(measure, each), "least": min(each), "most": max(each)}
            for steps, each in sorted(by_steps.items())
        ],
    }


def _across_seeds(measure: str, figures: list[float]) -> dict[str, float | None]:
    """Return the mean, and half the width of its 95% interval."""
    error = None
    if freedom := len(figures) - 1:
        error = float(stdtrit(freedom, 0.975)) * stdev(figures) / len(figures) ** 0.5
    return {measure: fmean(figures), "plus_minus": error}
