"""A run's measurements: short ones as it learns, and long ones at its end."""

from typing import Any

from crib_agents.arena.evaluate import Match
from crib_agents.arena.play import Conditions
from crib_agents.best_response.exploitability import exploitability
from crib_agents.parallel.executor import Executor
from crib_agents.players.base import Player
from crib_agents.players.baselines import BASELINES, Baseline
from crib_agents.training.config.schema import Config
from crib_env.engine.chance import Stream

Figures = dict[str, dict[str, Any]]  # By opponent, a match's JSON.


def validate(
    best: Player, sampling: Player | None, config: Config, workers: int | None
) -> dict[str, float]:
    """Return the figures on a fixed set of deals, by their names in TensorBoard."""
    results, sampled = _play(best, sampling, config, "validation", workers)
    ranks = config.pegging_ranks()
    main, *more = ["mean_margin"] if ranks else ["win_rate", "skunk_rate", "skunked_rate"]
    more += ["net_match_points"] if config.rules.scoring else []
    figures = {f"{key}/{name}": results[name][key] for name in results for key in (main, *more)}
    figures |= {f"sampled_{main}/{name}": match[main] for name, match in sampled.items()}
    judged = (
        {"exploitability": sampling, "exploitability_best_move": best}
        if sampling
        else {"exploitability": best}
    )
    for name, player in judged.items() if ranks else ():
        figures[name] = exploitability(
            player, ranks, time_limit=None, workers=workers
        ).exploitability
    return figures


def closing_matches(
    best: Player, sampling: Player | None, config: Config, workers: int | None
) -> dict[str, Figures]:
    """Play the closing matches, and return their part of `result.json`."""
    results, sampled = _play(best, sampling, config, "evaluation", workers)
    return {"evaluation": results, "sampled": sampled}


def _play(
    best: Player, sampling: Player | None, config: Config, stream: Stream, workers: int | None
) -> tuple[Figures, Figures]:
    games = config.validation_games if stream == "validation" else config.evaluation_games
    conditions = Conditions(0, config.rules.rules(), stream, ranks=config.pegging_ranks())

    def against(player: Player, *names: str) -> Figures:
        matches = {name: Match((player, Baseline(name)), conditions) for name in names}
        executor = Executor(workers)
        return {name: each.play(games, executor).to_dict() for name, each in matches.items()}

    return against(best, *BASELINES), against(sampling, "heuristic") if sampling else {}
