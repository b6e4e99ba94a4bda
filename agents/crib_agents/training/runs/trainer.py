"""The loop that every algorithm shares: learn a round, watch, save; and at the end, evaluate."""

import hashlib
import logging
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from stable_baselines3.common.utils import set_random_seed

from crib_agents.envs.meetings import meetings
from crib_agents.players import MOVE_TIME
from crib_agents.players.base import Player, check_plays
from crib_agents.players.bundle import Address, Bundle
from crib_agents.players.loading import model_player
from crib_agents.players.model_file import MODEL_NAME, Model, read_model
from crib_agents.players.probes import observation_digest, observation_sums
from crib_agents.players.stored_code import PPO_LEARNER, StoredCode, trust
from crib_agents.reports.runs import run_page
from crib_agents.solver.build import check_room
from crib_agents.support.files import versions
from crib_agents.support.user_code.naming import is_code_name
from crib_agents.training.checkpoints.file import check_loadable, load_checkpoint, save_checkpoint
from crib_agents.training.config.inputs import InputRecord, Inputs
from crib_agents.training.config.loading import dump_config
from crib_agents.training.config.schema import SELF, Config
from crib_agents.training.learners.base import learner_class
from crib_agents.training.learners.networks import NetworkPolicy
from crib_agents.training.learners.task import Round, task_of
from crib_agents.training.runs.folder import RunFolder
from crib_agents.training.runs.model_check import check_stored
from crib_agents.training.runs.opponent_pool import OpponentPool
from crib_agents.training.runs.seeding import seed_compiled_code
from crib_agents.training.runs.tensorboard_log import MetricsLog
from crib_agents.training.runs.validation import Judge
from crib_env.errors import InputError, listed


class Trainer:
    """Trains one run. Making it checks the opponents, code and device, before any folder exists.

    `workers` is for its matches. It seeds and sets up torch: see `own_torch_state`.
    """

    def __init__(
        self, config: Config, inputs: Inputs | None = None, workers: int | None = None
    ) -> None:
        torch.set_num_threads(config.threads)
        torch.set_flush_denormal(True)  # Idle units decay into them, and they are slow.
        self.config, self.inputs = config, inputs or Inputs()
        self._judge = Judge(config, self.inputs, workers)
        self._opponents = OpponentPool(config, self.inputs)
        if ranks := config.pegging_ranks():
            check_room(ranks)
        for name in config.players():
            check_plays(self.inputs.player(name), ranks)
        self._digests = self.inputs.digests(config)
        kind = learner_class(config.algorithm, self.inputs.code)
        self._task = task_of(config, kind.Settings.model_validate(config.settings()), self.inputs)
        self._fingerprints = self.inputs.fingerprints(config.code())
        self._observation, self._sums = None, dict[str, Any]()
        if is_code_name(self._task.observation.name):
            self._observation = observation_digest(self._task.observation, ranks)
            sums = observation_sums(self._task.observation, ranks)
            self._sums = {"observation_sums": sums, "probe_ranks": ranks}
        set_random_seed(config.seed % 2**32)
        self._learner = kind(self._task)
        self.round, self.steps, self.seconds = 0, 0, 0.0
        self.curve: list[dict[str, float]] = []  # Each validation's steps and rates.
        self._metrics: list[dict[str, float]] = []  # Each round's steps, and all that it logged.
        self._met: list[str] = []  # Whom it has trained against.
        self._record: InputRecord | None = None  # As it was last saved.
        self._player(self._model())

    @property
    def total_steps(self) -> int:
        """The config's steps, rounded up to whole rounds."""
        size, left = self._learner.round_steps, max(self.config.steps - self.steps, 0)
        return self.steps + size * -(-left // size)

    def train(
        self, run: RunFolder, home: Path | None = None, extended: Config | None = None
    ) -> Iterator[None]:
        """Go on from the run's checkpoint, if any. Yields then, and after each round is saved.

        `home` is where the caller will keep the run, if it is trained elsewhere. `extended` is a
        config with more steps. It is written only once the run is known to be able to go on.
        """
        run.remove_drafts()
        changed = self._changed_inputs(run, home or run.path)
        self._restore(run)
        if extended:
            run.extend(extended)
        run.note_changes(self._model().origin, changed)
        self._keep_inputs(run, home or run.path)
        if self.total_steps > self.config.steps > self.steps:
            logging.getLogger("crib_env").info(
                f"steps={self.config.steps:,} is rounded up to {self.total_steps:,}, since a round "
                f"has {self._learner.round_steps:,}."
            )
        events, is_first = MetricsLog(run.path / "tensorboard", self.steps + 1), True
        yield
        while self.steps < self.config.steps:
            began, before = time.monotonic(), self.steps
            metrics = self.learn_round()
            metrics["time/steps_per_second"] = (self.steps - before) / (time.monotonic() - began)
            model = self._model()
            _check_finite(model, metrics, self.steps)
            check_stored(model, self._learner, self.inputs.codes, anew=self.round == 1)
            self._opponents.remember(model)
            if validates := self._validation_is_due(before):
                rates = self._judge.validate(*self._players(model))
                self.curve.append({"steps": self.steps, **rates})
                metrics |= rates
            self.seconds += time.monotonic() - began
            self._metrics.append(metrics | {"steps": self.steps})
            state = self._state()
            if is_first and is_code_name(self.config.algorithm):
                check_loadable(self.config.algorithm, state["learner"])
            self._keep_inputs(run, home or run.path)
            if validates:
                run.keep_model(model, self.steps)
            events.add(self.steps, metrics)
            save_checkpoint(run.checkpoint, state)
            run.save_model(model)
            run.save_metrics(self._metrics)
            is_first = False
            yield

    def finish(self, run: RunFolder) -> dict[str, Any]:
        """Evaluate the last model, on deals that neither training nor validation has seen."""
        run.save_model(self._model())
        model, sha256 = read_model(run.path / MODEL_NAME)
        best, sampling = self._players(model)
        for player, suffix in ((best, ""), (sampling, ":sample")):
            if player:
                player.name, player.sha256 = run.path.name + suffix, sha256
        result = {
            "steps": self.steps,
            "seconds": round(self.seconds, 1),
            "steps_asked": self.config.steps,
            "trained_against": (met := self._trained_against()),
            "without_search": [name for name in self._opponents.without_search() if name in met],
            **self._judge.closing_matches(best, sampling),
            "curve": self.curve,
        }
        is_judged = self.curve and self.curve[-1]["steps"] == self.steps
        last = self.curve[-1] if is_judged else self._judge.exploitabilities(best, sampling)
        result |= {name: x for name, x in last.items() if name.startswith("exploitability")}
        run.save_metrics(self._metrics)
        run_page(run.path.name, result, dump_config(self.config)).save(run.path / "report.html")
        return run.save_result(result)

    def learn_round(self) -> dict[str, float]:
        metrics = {}
        if self.round == 0:
            with meetings() as met:
                metrics = self._numbers(self._learner.begin())
            self._met = list(dict.fromkeys(map(self._opponents.name_of, met)))
            self._opponents.remember(self._model())
        digest = hashlib.blake2b(f"{self.config.seed}:{self.round}".encode(), digest_size=7)
        seed, size, total = (
            int.from_bytes(digest.digest()),
            self._learner.round_steps,
            self.total_steps,
        )
        round = Round(
            task=self._task,
            seed=seed,
            steps=size,
            progress=self.steps / total,
            share=size / total,
            opponents=self._opponents.mix(seed),
        )
        set_random_seed(seed % 2**32)
        if self.inputs.codes:
            seed_compiled_code(seed % 2**32)
        try:
            with _without_torch_checks(), meetings() as met:
                metrics |= self._numbers(self._learner.learn(round))
        except RuntimeError:  # torch cannot sample from a network that has turned to NaN.
            _check_finite(self._model(), {}, self.steps)
            raise
        self._met = list(dict.fromkeys([*self._met, *map(self._opponents.name_of, met)]))
        self.round, self.steps = self.round + 1, self.steps + size
        return metrics

    def _trained_against(self) -> list[str]:
        """List the opponents met, in the config's order. A learner that met none played itself."""
        named = [SELF if name.lower() == SELF else name for name in self.config.opponents]
        return [name for name in dict.fromkeys([*named, *self._met]) if name in self._met] or [SELF]

    def _inputs_now(self, home: Path) -> InputRecord:
        record = self.inputs.record(self.config, home, self._digests, self._fingerprints)
        return record.model_copy(update={"observation": self._observation})

    def _keep_inputs(self, run: RunFolder, home: Path) -> None:
        """Record the run's inputs again, since a round may read and import more than was known."""
        if (record := self._inputs_now(home)) != self._record:
            trust(self.inputs.codes.values(), self.inputs.folder / home)
            run.keep_code(self.inputs.codes.values())
            record.save(run.path)
            self._record = record

    def _changed_inputs(self, run: RunFolder, home: Path) -> list[str]:
        """Return the inputs of a resumed run that have changed, and take over what it had read."""
        if not run.has_begun() or (before := InputRecord.load(run.path)) is None:
            return []
        home = self.inputs.folder / home
        changed = [
            name
            for name, is_there in before.differences(self._inputs_now(home), home).items()
            if is_there
        ]
        if before.observation and before.observation != self._observation and changed:
            raise InputError(
                f"{listed(changed, 'and')} changed since {run.path} was saved, and its observation "
                "now gives other numbers than its network learned from. Undo that, or train a "
                f"new run. The files that it had are in {run.code}."
            )
        for program in self.inputs.programs():
            program.sources.update(before.code_sources(home))
        # A named file is told of by its name in the config.
        files = {code.path.name for code in self.inputs.codes.values() if code.text is not None}
        return [name for name in changed if Path(name).name not in files]

    def _numbers(self, metrics: Mapping[str, Any] | None) -> dict[str, float]:
        try:
            with torch.no_grad():
                return {str(name): float(value) for name, value in dict(metrics or {}).items()}
        except (TypeError, ValueError, RuntimeError):
            raise InputError(
                f"{self.config.algorithm} must return its metrics as a dict of single numbers."
            ) from None

    def _model(self) -> Model:
        """Return the learner's model, with the code that it needs and how it was made."""
        model, algorithm = self._learner.model(), self.config.algorithm
        about, needed = dict(model.architecture), [model.architecture.get("observation")]
        if about["kind"] == "learner":
            if not (algorithm == "ppo" or is_code_name(algorithm)):
                raise InputError(
                    f"A shipped learner's model must play without torch. Give {algorithm} a "
                    "network of plain layers, or a `model` method, as CONTRIBUTING.md says."
                )
            about["learner"] = PPO_LEARNER if algorithm == "ppo" else algorithm
            asked_for = [name for name in self.inputs.codes if name in about["settings"].values()]
            needed += [about["learner"], *asked_for]
        if codes := [self.inputs.code(name) for name in needed if is_code_name(name)]:
            about |= StoredCode.of(codes).model_dump() | self._sums
        origin = {
            "config": self.config.model_dump(),
            "inputs": self._digests,
            "steps": self.steps,
            "crib-env": versions()["crib-env"],
        }
        return replace(model, architecture=about, origin=origin)

    def _player(self, model: Model, sample: bool = False) -> Player:
        try:
            return model_player(model, sample, self.inputs.codes)
        except InputError as error:
            reason = str(error).rstrip(".")
            raise InputError(
                f"The model of {self.config.algorithm} cannot play: {reason}."
            ) from None

    def _players(self, model: Model) -> tuple[Player, Player | None]:
        """Return the model as it takes its best move; and if it is a policy, as it samples."""
        samples = model.architecture.get("output") == "logits"
        return self._contestant(model), self._contestant(model, sample=True) if samples else None

    def _contestant(self, model: Model, sample: bool = False) -> Player:
        """Return a player that a match can copy, since a user's own may remember cards."""
        player = self._player(model, sample)
        if model.architecture["kind"] != "learner" or isinstance(player, NetworkPolicy):
            return player
        address = Address("model", (MODEL_NAME, *["sample"] * sample), "earlier")
        bundle = Bundle(player.name, address, MOVE_TIME, "", model, codes=self.inputs.codes)
        return player.named(player.name, bundle)

    def _validation_is_due(self, before: int) -> bool:
        """Tell whether to validate: after the first round, and then evenly up to the last."""
        due, total = self.config.validations, self.total_steps
        is_next = self.steps * due // total > before * due // total
        return due > 0 and (self.round == 1 or is_next)

    def _state(self) -> dict[str, Any]:
        attributes = self._learner._attributes
        saves, learner = attributes.saves, self._learner.state()
        return {
            "round": self.round,
            "steps": self.steps,
            "seconds": self.seconds,
            "curve": self.curve,
            "metrics": self._metrics,
            "met": self._met,
            "learner": learner,
            # A learner that writes its own state leaves out what its classes and modules hold.
            "code": attributes.save(with_learner=False) if attributes.saves == saves else None,
            "opponents": self._opponents.state(),
        }

    def _restore(self, run: RunFolder) -> None:
        if (state := load_checkpoint(run.checkpoint)) is None:
            if (run.path / MODEL_NAME).exists():
                raise InputError(
                    f"{run.path} has a model but no checkpoint, so it cannot go on. "
                    "Train its config.yaml as a new run."
                )
            return
        try:
            self.round, self.seconds, self.curve = state["round"], state["seconds"], state["curve"]
            # Version 1 has no steps. It validated the first round, which gives a round's length.
            self.steps = state["steps"] if "steps" in state else self.round * self.curve[0]["steps"]
            self._metrics = state.get("metrics", list(self.curve))
            if state.get("code"):
                self._learner._attributes.restore(state["code"])
            self._learner.restore(state["learner"])
            self._met = state.get("met", self._met_before_version_3())
            self._opponents.restore(state["opponents"])
        except (KeyError, RuntimeError, ValueError) as error:
            reason = " ".join(str(error).split())[:300].rstrip(".")
            raise InputError(
                f"The checkpoint in {run.path} does not fit its config: {reason}."
            ) from None

    def _met_before_version_3(self) -> list[str]:
        """Return whom an older run met. Ours meet all in the config; another's will yet show."""
        named = [
            SELF if name.lower() == SELF else name
            for name, weight in self.config.opponents.items()
            if weight
        ]
        return (
            [] if is_code_name(self.config.algorithm) and self.steps < self.config.steps else named
        )


@contextmanager
def _without_torch_checks() -> Iterator[None]:
    """Turn off torch's checks, which are slow and raise on a NaN before we can explain it."""
    torch.distributions.Distribution.set_default_validate_args(False)
    try:
        yield
    finally:
        torch.distributions.Distribution.set_default_validate_args(__debug__)


def _check_finite(model: Model, metrics: dict[str, float], steps: int) -> None:
    # A user's own network may mask with infinities.
    is_bad = np.isnan if model.architecture["kind"] == "learner" else _is_not_finite
    names = [name for name, value in metrics.items() if _is_not_finite(value)]
    if any(is_bad(array).any() for array in model.weights.values()):
        names = ["the weights"]
    if names:
        raise InputError(
            f"Training turned to NaN near step {steps:,}, in {names[0]}. The last good checkpoint "
            "is kept. If it diverged, try a lower learning rate."
        )


def _is_not_finite(numbers: Any) -> Any:
    return ~np.isfinite(numbers)
