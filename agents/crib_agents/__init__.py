"""Who plays cribbage: players, one-seat environments, the arena and the trainers."""

from typing import TYPE_CHECKING

import gymnasium
import lazy_loader

from crib_env.errors import InputError

if TYPE_CHECKING:
    from crib_agents.arena.collect import collect
    from crib_agents.arena.compare import compare
    from crib_agents.arena.evaluate import evaluate
    from crib_agents.arena.results import Result
    from crib_agents.arena.rollout import rollout
    from crib_agents.arena.tournament.round_robin import tournament
    from crib_agents.best_response.exploitability import exploitability
    from crib_agents.best_response.score_card import benchmark
    from crib_agents.best_response.solve import solve
    from crib_agents.coach.diagnosis import diagnose
    from crib_agents.players.base import Player
    from crib_agents.players.export import export
    from crib_agents.players.loading import load_player
    from crib_agents.players.policy.function import Policy
    from crib_agents.players.shipped import win_chance
    from crib_agents.reports.pages import write_report
    from crib_agents.training.exploit import exploit
    from crib_agents.training.runs.train import train
    from crib_agents.training.sweep.sweep import sweep

__all__ = [
    "InputError",
    "Player",
    "Policy",
    "Result",
    "benchmark",
    "collect",
    "compare",
    "diagnose",
    "evaluate",
    "exploit",
    "exploitability",
    "export",
    "load_player",
    "rollout",
    "solve",
    "sweep",
    "tournament",
    "train",
    "win_chance",
    "write_report",
]

# On first use, so that light jobs never load numba or torch.
__getattr__, _, _ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "arena.collect": ["collect"],
        "arena.compare": ["compare"],
        "arena.evaluate": ["evaluate"],
        "arena.results": ["Result"],
        "arena.rollout": ["rollout"],
        "arena.tournament.round_robin": ["tournament"],
        "best_response.exploitability": ["exploitability"],
        "best_response.score_card": ["benchmark"],
        "best_response.solve": ["solve"],
        "coach.diagnosis": ["diagnose"],
        "players.base": ["Player"],
        "players.export": ["export"],
        "players.loading": ["load_player"],
        "players.policy.function": ["Policy"],
        "players.shipped": ["win_chance"],
        "reports.pages": ["write_report"],
        "training.exploit": ["exploit"],
        "training.runs.train": ["train"],
        "training.sweep.sweep": ["sweep"],
    },
)

gymnasium.register(
    "Cribbage-v0",
    entry_point="crib_agents.envs.single:CribbageEnv",
    vector_entry_point="crib_agents.envs.vector:CribbageVectorEnv",
)
