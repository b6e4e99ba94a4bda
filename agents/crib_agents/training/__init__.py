"""Training: the only place that imports torch and Stable-Baselines3."""

from typing import TYPE_CHECKING, Any

from crib_agents.support.extras import need_extra

if TYPE_CHECKING:
    from crib_agents.training.vec_env import CribVecEnv

__all__ = ["CribVecEnv"]


def __getattr__(name: str) -> Any:
    if name != "CribVecEnv":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    need_extra("train")
    from crib_agents.training.vec_env import CribVecEnv

    return CribVecEnv
