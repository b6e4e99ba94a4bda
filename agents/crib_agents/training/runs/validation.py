"""A run's measurements: short ones as it learns, and long ones at its end."""

from functools import partial
from typing import Any

from crib_agents.arena.evaluate import Match
from crib_agents.arena.play import Conditions
from crib_agents.best_response.exploitability import exploitability
from crib_agents.parallel.executor import Executor
from crib_agents.players.base import Player
from crib_agents.players.baselines import BASELINES, Baseline
from crib_agents.reports.runs import main_opponent
from crib_agents.training.config.inputs import Inputs
from crib_agents.training.config.schema import Config
from crib_env.engine.chance import Stream

Figures = dict[str, dict[str, Any]]  # By opponent, a match's JSON.


class Judge:
    """Measures a run's models: as they take their `best` move, and if they can, `sampling`."""

    def __init__(self, config: Config, inputs: Inputs, workers: int | None) -> None:
        self._config, self._workers, self._ranks = config, workers, config.pegging_ranks()
        self._opponents = {
            name: Baseline(name) if name in BASELINES else inputs.player(name)
            for name in config.validation_opponents
        }

    def validate(self, best: Player, sampling: Player | None) -> dict[str, float]:
        """Return the figures on a fixed set of deals, by their names in TensorBoard."""
        results, sampled = self._play(best, sampling, "validation", self._config.validation_games)
        main, *more = ["mean_margin"] if self._ranks else ["win_rate", "skunk_rate", "skunked_rate"]
        more += ["net_match_points"] if self._config.rules.scoring else []
        figures = {f"{key}/{name}": results[name][key] for name in results for key in (main, *more)}
        figures |= {f"sampled_{main}/{name}": match[main] for name, match in sampled.items()}
        return figures | self.exploitabilities(best, sampling)

    def closing_matches(self, best: Player, sampling: Player | None) -> dict[str, Figures]:
        """Play the closing matches, and return their part of `result.json`."""
        results, sampled = self._play(best, sampling, "evaluation", self._config.evaluation_games)
        return {"evaluation": results, "sampled": sampled}

    def exploitabilities(self, best: Player, sampling: Player | None) -> dict[str, float]:
        """Return a model's exact exploitability, if the run is of the pegging game."""
        judged = {"exploitability": sampling or best, "exploitability_best_move": sampling and best}
        exact = partial(exploitability, ranks=self._ranks, time_limit=None, workers=self._workers)
        return {
            name: exact(player).exploitability
            for name, player in judged.items()
            if player and self._ranks
        }

    def _play(
        self, best: Player, sampling: Player | None, stream: Stream, games: int
    ) -> tuple[Figures, Figures]:
        conditions = Conditions(0, self._config.rules.rules(), stream, ranks=self._ranks)

        def against(player: Player, *names: str) -> Figures:
            matches = {name: Match((player, self._opponents[name]), conditions) for name in names}
            executor = Executor(self._workers)
            return {name: each.play(games, executor).to_dict() for name, each in matches.items()}

        results = against(best, *self._opponents)
        return results, against(sampling, main_opponent(self._opponents)) if sampling else {}
