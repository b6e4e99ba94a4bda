"""Training: the only place that imports torch and Stable-Baselines3."""

from typing import TYPE_CHECKING, Any

import lazy_loader

from crib_agents.support.extras import need_extra

if TYPE_CHECKING:
    from crib_agents.training.learners.base import Learner
    from crib_agents.training.learners.ppo import PPOLearner
    from crib_agents.training.learners.task import Round, Task
    from crib_agents.training.learners.value import ValueLearner
    from crib_agents.training.vec_env import CribVecEnv

__all__ = ["CribVecEnv", "Learner", "PPOLearner", "Round", "Task", "ValueLearner"]

_find, _, _ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "learners.base": ["Learner"],
        "learners.ppo": ["PPOLearner"],
        "learners.task": ["Round", "Task"],
        "learners.value": ["ValueLearner"],
        "vec_env": ["CribVecEnv"],
    },
)


def __getattr__(name: str) -> Any:
    if name in __all__:
        need_extra("train")
    return _find(name)
