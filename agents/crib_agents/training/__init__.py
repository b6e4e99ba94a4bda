"""Training: the only place that imports torch and Stable-Baselines3."""

from typing import TYPE_CHECKING, Any

from crib_agents.support.extras import need_extra
from crib_env.lazy import lazy_names

if TYPE_CHECKING:
    from crib_agents.training.learner import Learner
    from crib_agents.training.ppo import PPOLearner
    from crib_agents.training.task import Round, Task
    from crib_agents.training.value import ValueLearner
    from crib_agents.training.vec_env import CribVecEnv

__all__ = ["CribVecEnv", "Learner", "PPOLearner", "Round", "Task", "ValueLearner"]

_find = lazy_names(
    __name__,
    {
        "CribVecEnv": "vec_env",
        "Learner": "learner",
        "PPOLearner": "ppo",
        "Round": "task",
        "Task": "task",
        "ValueLearner": "value",
    },
)


def __getattr__(name: str) -> Any:
    if name in __all__:
        need_extra("train")
    return _find(name)
