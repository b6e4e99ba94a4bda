"""Training from Python: begin, resume or extend a run."""

import logging
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any, NamedTuple

from crib_agents.players.base import Player
from crib_agents.players.loading import load_player
from crib_agents.reports.runs import run_line, run_table
from crib_agents.support.display import Displayed, Table
from crib_agents.support.extras import need_extra
from crib_agents.support.files import Busy, locked
from crib_agents.support.shell import command_line
from crib_agents.support.user_code.naming import CodeReader
from crib_agents.training.config.inputs import Inputs
from crib_agents.training.config.loading import ConfigSource, dump_config, load_config, locate
from crib_agents.training.config.overrides import Overrides, as_words
from crib_agents.training.config.schema import Config
from crib_agents.training.runs.folder import RunFolder
from crib_env.errors import InputError

Folder = str | PathLike[str]
_OPPONENTS = "opponents", "validation_opponents"
_notices = logging.getLogger("crib_env")


@dataclass(frozen=True, repr=False, eq=False)
class Run(Displayed):
    """A finished run. `result` is its `result.json`. It goes wherever its folder does."""

    path: Path
    result: dict[str, Any]

    @cached_property
    def player(self) -> Player:
        return load_player(self.path)

    def to_dict(self) -> dict[str, Any]:
        return {"run": str(self.path), **self.result}

    def summary(self) -> list[str | Table]:
        return [run_line(self.result), run_table(self.result)]

    def __fspath__(self) -> str:
        return str(self.path)


class RunProgress(NamedTuple):
    """A run, as it was last saved."""

    path: Path
    steps: int
    total_steps: int
    curve: list[dict[str, float]]


OnProgress = Callable[[RunProgress], None] | None


def train(
    config: ConfigSource | None = None,
    overrides: Overrides = None,
    *,
    out: Folder | None = None,
    resume: Folder | None = None,
    progress: OnProgress = None,
) -> Run:
    """Train a model, and evaluate it, by default against the baselines.

    `config` is a shipped name (by default "quick"), a YAML file or a mapping. `overrides` changes
    it, as in `{"ppo.entropy": 0.05}`. `resume` is a run to go on with, and more `steps` extend it.
    `progress` is called at the start and after each round, and may raise to stop the run.
    """
    need_extra("train")
    inputs = Inputs()
    config, overrides = (name_objects(each, inputs) for each in (config, overrides))
    if resume is None:
        return begin_run(
            "quick" if config is None else config, as_words(overrides), out, inputs, progress
        )
    if isinstance(config, Mapping) and overrides is None:
        config, overrides = None, config
    if config is not None or out is not None:
        raise InputError(_KEEPS)
    return resume_run(resume, as_words(overrides), inputs, progress)


_KEEPS = (
    "A resumed run keeps its folder and its config, but for steps, device and threads. "
    "To change more, edit its config.yaml."
)


def name_objects(settings: Any, inputs: Inputs) -> Any:
    """Put names in place of the objects among the opponents, and keep the objects in `inputs`."""
    if not isinstance(settings, Mapping):
        return settings
    named = {key: _names(settings[key], inputs) for key in _OPPONENTS if key in settings}
    return {**settings, **named}


def _names(mix: Any, inputs: Inputs) -> dict[str, Any] | list[str]:
    if isinstance(mix, Mapping):
        return {name_of(each, inputs): weight for each, weight in mix.items()}
    return [name_of(each, inputs) for each in (mix if isinstance(mix, list | tuple) else [mix])]


def name_of(player: object, inputs: Inputs) -> str:
    if isinstance(player, str | PathLike):
        return str(fspath(player))
    loaded = load_player(player)
    if inputs.players.setdefault(loaded.name, loaded) is not loaded:
        raise InputError(f'Two opponents are named "{loaded.name}". Rename one by .named(...).')
    return loaded.name


def begin_run(
    source: ConfigSource, words: list[str], out: Folder | None, inputs: Inputs, progress: OnProgress
) -> Run:
    path, base = locate(source)
    config = load_config(path, words := [*base, *words], inputs.code)
    # Only now, so that a mistake in the config is told without waiting for torch.
    from crib_agents.training.runs.seeding import own_torch_state
    from crib_agents.training.runs.trainer import Trainer

    typed = [] if isinstance(source, Mapping) else [fspath(source)]
    command, name = command_line(["crib", "train", *typed, *words]), path.stem if path else "run"
    with own_torch_state(), closing(inputs):
        trainer = Trainer(config, inputs)
        run = RunFolder.create(
            None if out is None else Path(out).expanduser(), name, config, command
        )
        with locked(run.path):
            if run.has_begun() or run.config_file.read_text(encoding="utf-8") != dump_config(
                config
            ):
                raise Busy(f"Another process has taken {run.path}.")
            return _finish(trainer, run, progress)


def resume_run(folder: Folder, words: list[str], inputs: Inputs, progress: OnProgress) -> Run:
    # An opponent that is an object has to be given again, under the name that the config has.
    words = [
        word for word in words if not (inputs.players and word.partition("=")[0] in _OPPONENTS)
    ]
    if not all(word.startswith(("steps=", "device=", "threads=")) for word in words):
        raise InputError(_KEEPS)
    run = RunFolder.existing(Path(folder).expanduser())
    with locked(run.path):
        inputs.find_code = CodeReader(run.code)
        config, result = run.config(words, inputs.code), run.load_result()
        if result and config.steps <= result["steps"]:
            _notices.info("%s is finished already. To extend it, give it more steps.", run.path)
            return Run(run.path, result)
        from crib_agents.training.runs.seeding import own_torch_state
        from crib_agents.training.runs.trainer import Trainer

        inputs.find_player = partial(_player_again, run)
        with own_torch_state(), closing(inputs):
            trainer, stored = Trainer(config, inputs), run.config((), inputs.code)
            is_longer = result or config.steps != stored.steps
            extended = stored.model_copy(update={"steps": config.steps}) if is_longer else None
            return _finish(trainer, run, progress, extended)


def _player_again(run: RunFolder, name: str) -> Player:
    try:
        return load_player(run.player(name))
    except InputError as error:
        where = "Resume from the folder where the run began, or mend the name in config.yaml."
        raise InputError(f"{error}\n{where}") from None


def _finish(
    trainer: Any, run: RunFolder, progress: OnProgress, extended: Config | None = None
) -> Run:
    for _ in trainer.train(run, extended=extended):
        if progress:
            curve = [dict(point) for point in trainer.curve]
            progress(RunProgress(run.path, trainer.steps, trainer.total_steps, curve))
    _notices.info("Playing the closing matches.")
    return Run(run.path, trainer.finish(run))
