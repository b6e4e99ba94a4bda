"""A run's matches against the baselines: short ones as it learns, and long ones at its end."""

from typing import Any

from crib_agents.arena.block import Conditions
from crib_agents.arena.match import Match
from crib_agents.arena.result import Result
from crib_agents.parallel.executor import Executor
from crib_agents.players.base import Player
from crib_agents.players.baselines import BASELINES, Baseline
from crib_agents.training.config import Config
from crib_env.engine.chance import Stream

_RATES = ("win_rate", "skunk_rate", "skunked_rate")


def validate(
    best: Player, sampling: Player | None, config: Config, executor: Executor
) -> dict[str, float]:
    """By their names in TensorBoard, the rates on a fixed set of deals."""
    results, sampled = _play(best, sampling, config, "validation", executor)
    rates = {f"{rate}/{name}": getattr(results[name], rate) for name in results for rate in _RATES}
    return rates | {f"sampled_win_rate/{name}": each.win_rate for name, each in sampled.items()}


def closing_matches(
    best: Player, sampling: Player | None, config: Config, executor: Executor
) -> dict[str, Any]:
    """Their part of `result.json`."""
    parts = zip(
        ("evaluation", "sampled"),
        _play(best, sampling, config, "evaluation", executor),
        strict=True,
    )
    return {key: {name: each.to_dict() for name, each in part.items()} for key, part in parts}


def _play(
    best: Player, sampling: Player | None, config: Config, stream: Stream, executor: Executor
) -> tuple[dict[str, Result], dict[str, Result]]:
    games = config.validation_games if stream == "validation" else config.evaluation_games
    conditions = Conditions(0, config.rules.rules(), stream)

    def against(player: Player, *names: str) -> dict[str, Result]:
        return {
            name: Match((player, Baseline(name)), conditions).play(games, executor)
            for name in names
        }

    return against(best, *BASELINES), against(sampling, "heuristic") if sampling else {}
