"""The loop that every algorithm shares: learn a round, watch, save; and at the end, evaluate."""

import hashlib
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from crib_agents.arena.block import Conditions
from crib_agents.arena.match import Match
from crib_agents.arena.result import Result
from crib_agents.parallel.executor import Executor
from crib_agents.players.base import Player
from crib_agents.players.baselines import BASELINES, Baseline
from crib_agents.players.formats.model_file import MODEL_NAME, Model
from crib_agents.players.names import load_player, model_player
from crib_agents.reports.runs import run_page
from crib_agents.support.files import versions
from crib_agents.training.checkpoint import load_checkpoint, save_checkpoint
from crib_agents.training.config import Config
from crib_agents.training.config_file import dump_config
from crib_agents.training.learner import Learner
from crib_agents.training.metrics_log import MetricsLog
from crib_agents.training.opponent_pool import OpponentPool
from crib_agents.training.ppo import PPOLearner
from crib_agents.training.run_folder import RunFolder
from crib_agents.training.value import ValueLearner
from crib_env.engine.chance import Stream
from crib_env.errors import InputError

_LEARNERS: dict[str, Any] = {"ppo": PPOLearner, "value": ValueLearner}


class Trainer:
    """Making one checks the opponents and the device, before any folder exists.

    `load` finds the players that the config names. `workers` is for its matches.
    """

    def __init__(
        self,
        config: Config,
        load: Callable[[str], Player] = load_player,
        workers: int | None = None,
    ) -> None:
        torch.set_num_threads(config.threads)
        torch.set_flush_denormal(True)  # Idle units decay into them, and they are slow.
        # Its checks are slow, and raise on a NaN before we can say what happened.
        torch.distributions.Distribution.set_default_validate_args(False)
        self.config, self._executor = config, Executor(workers)
        self._opponents = OpponentPool(config, load)
        self._learner: Learner = _LEARNERS[config.algorithm](config, load)
        self._opponents.remember(self._learner.model())
        self.rounds = -(-config.steps // self._learner.round_steps)
        self.round, self.seconds = 0, 0.0
        self.curve: list[dict[str, float]] = []  # Each validation's steps and rates.

    @property
    def steps(self) -> int:
        return self.round * self._learner.round_steps

    def train(self, run: RunFolder) -> Iterator[None]:
        """Go on from the run's checkpoint, if any. Yields whenever the work so far is saved."""
        self._restore(run)
        events = MetricsLog(run.path / "tensorboard", self.steps + 1)
        while self.round < self.rounds:
            began = time.monotonic()
            metrics = self.learn_round()
            seconds = time.monotonic() - began
            metrics["time/steps_per_second"] = self._learner.round_steps / seconds
            model = self._model()
            _check_finite(model, metrics, self.steps)
            self._opponents.remember(model)
            if self._validation_is_due():
                metrics |= self._validate(model)
                run.keep_model(model, self.steps)
            self.seconds += time.monotonic() - began
            events.add(self.steps, metrics)
            save_checkpoint(run.checkpoint, self._state())
            run.save_model(model)
            yield

    def finish(self, run: RunFolder) -> dict[str, Any]:
        """Evaluate the last model, on deals that neither training nor validation has seen."""
        run.save_model(self._model())
        player = load_player(run.path).named(run.path.name)
        results = self._against_baselines(player, self.config.evaluation_games, "evaluation")
        result = {
            "steps": self.steps,
            "seconds": round(self.seconds, 1),
            "trained_against": [name for name, weight in self.config.opponents.items() if weight],
            "evaluation": {name: match.to_dict() for name, match in results.items()},
            "curve": self.curve,
        }
        run_page(run.path.name, result, dump_config(self.config)).save(run.path / "report.html")
        return run.save_result(result)

    def learn_round(self) -> dict[str, float]:
        digest = hashlib.blake2b(f"{self.config.seed}:{self.round}".encode(), digest_size=7)
        seed = int.from_bytes(digest.digest())
        seating = self._opponents.mix(seed)
        try:
            metrics = self._learner.learn(seed, seating, self.round / self.rounds, 1 / self.rounds)
        except RuntimeError:  # torch cannot sample from a network that has turned to NaN.
            _check_finite(self._model(), {}, self.steps)
            raise
        self.round += 1
        return metrics

    def _model(self) -> Model:
        origin = {
            "config": self.config.model_dump(),
            "steps": self.steps,
            "crib-env": versions()["crib-env"],
        }
        return replace(self._learner.model(), origin=origin)

    def _validation_is_due(self) -> bool:
        """After the first round, and then evenly up to the last."""
        due = self.config.validations
        return (
            self.round == 1
            or self.round * due // self.rounds > (self.round - 1) * due // self.rounds
        )

    def _validate(self, model: Model) -> dict[str, float]:
        games = self.config.validation_games
        results = self._against_baselines(model_player(model), games, "validation")
        rates = {
            f"{rate}/{name}": getattr(result, rate)
            for name, result in results.items()
            for rate in ("win_rate", "skunk_rate", "skunked_rate")
        }
        self.curve.append({"steps": self.steps, **rates})
        return rates

    def _against_baselines(self, player: Player, games: int, stream: Stream) -> dict[str, Result]:
        conditions = Conditions(0, self.config.rules.rules(), stream)
        return {
            name: Match((player, Baseline(name)), conditions).play(games, self._executor)
            for name in BASELINES
        }

    def _state(self) -> dict[str, Any]:
        return {
            "round": self.round,
            "seconds": self.seconds,
            "curve": self.curve,
            "learner": self._learner.state(),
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
            self._learner.restore(state["learner"])
            self._opponents.restore(state["opponents"])
        except (KeyError, RuntimeError, ValueError):
            raise InputError(f"The checkpoint in {run.path} does not fit its config.") from None


def _check_finite(model: Model, metrics: dict[str, float], steps: int) -> None:
    if not all(np.isfinite(numbers).all() for numbers in (model.weights | metrics).values()):
        raise InputError(
            f"Training turned to NaN near step {steps:,}. The last good checkpoint is kept. "
            "Try a lower learning rate."
        )
