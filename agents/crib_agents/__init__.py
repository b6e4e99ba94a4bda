"""Who plays cribbage: players, one-seat environments, the arena and the trainers."""

from typing import TYPE_CHECKING

import gymnasium

from crib_env.lazy import lazy_names

if TYPE_CHECKING:
    from crib_agents.arena.comparison import compare
    from crib_agents.arena.match import evaluate
    from crib_agents.arena.result import Result
    from crib_agents.arena.round_robin import tournament
    from crib_agents.players.names import load_player
    from crib_agents.players.policy import Policy
    from crib_agents.players.shipped import win_chance

__all__ = ["Policy", "Result", "compare", "evaluate", "load_player", "tournament", "win_chance"]

__getattr__ = lazy_names(
    __name__,
    {
        "Policy": "players.policy",
        "Result": "arena.result",
        "compare": "arena.comparison",
        "tournament": "arena.round_robin",
        "evaluate": "arena.match",
        "load_player": "players.names",
        "win_chance": "players.shipped",
    },
)

gymnasium.register(
    "Cribbage-v0",
    entry_point="crib_agents.envs.single:CribbageEnv",
    vector_entry_point="crib_agents.envs.vector:CribbageVectorEnv",
)
