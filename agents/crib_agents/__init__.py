"""Who plays cribbage: players, one-seat environments, the arena and the trainers."""

from typing import TYPE_CHECKING

import gymnasium

from crib_env.errors import InputError
from crib_env.lazy import lazy_names

if TYPE_CHECKING:
    from crib_agents.arena.best_response import exploitability
    from crib_agents.arena.collection import collect
    from crib_agents.arena.comparison import compare
    from crib_agents.arena.match import evaluate
    from crib_agents.arena.result import Result
    from crib_agents.arena.round_robin import tournament
    from crib_agents.arena.score_card import benchmark
    from crib_agents.arena.solution import solve
    from crib_agents.players.base import Player
    from crib_agents.players.exporting import export
    from crib_agents.players.names import load_player
    from crib_agents.players.policy import Policy
    from crib_agents.players.shipped import win_chance
    from crib_agents.reports.pages import write_report
    from crib_agents.training.exploits import exploit
    from crib_agents.training.run import train
    from crib_agents.training.sweeps import sweep

__all__ = [
    "InputError",
    "Player",
    "Policy",
    "Result",
    "benchmark",
    "collect",
    "compare",
    "evaluate",
    "exploit",
    "exploitability",
    "export",
    "load_player",
    "solve",
    "sweep",
    "tournament",
    "train",
    "win_chance",
    "write_report",
]

__getattr__ = lazy_names(
    __name__,
    {
        "Player": "players.base",
        "Policy": "players.policy",
        "Result": "arena.result",
        "benchmark": "arena.score_card",
        "collect": "arena.collection",
        "compare": "arena.comparison",
        "evaluate": "arena.match",
        "exploit": "training.exploits",
        "exploitability": "arena.best_response",
        "export": "players.exporting",
        "load_player": "players.names",
        "solve": "arena.solution",
        "sweep": "training.sweeps",
        "tournament": "arena.round_robin",
        "train": "training.run",
        "win_chance": "players.shipped",
        "write_report": "reports.pages",
    },
)

gymnasium.register(
    "Cribbage-v0",
    entry_point="crib_agents.envs.single:CribbageEnv",
    vector_entry_point="crib_agents.envs.vector:CribbageVectorEnv",
)
