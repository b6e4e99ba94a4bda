"""What a learner is told: its task once, and each round as it comes."""

from dataclasses import dataclass, field
from typing import Any

import torch
from gymnasium.vector import AutoresetMode

from crib_agents.envs.mix import OpponentMix
from crib_agents.envs.vector import CribbageVectorEnv
from crib_agents.players.policy.observation import load_observation
from crib_agents.support.user_code.naming import is_code_name
from crib_agents.training.config.inputs import Inputs
from crib_agents.training.config.schema import Config, EnvConfig
from crib_env.errors import InputError
from crib_env.observations.observation import Observation
from crib_env.observations.version_1 import FEATURES
from crib_env.rules import Rules


@dataclass(frozen=True, kw_only=True)
class Task:
    """What a learner is to learn, and how.

    `settings` is the learner's own `Settings`. The rest is from the top of the config.
    """

    settings: Any
    observation: Observation = FEATURES
    reward: Any = "skill"
    episode: str = "deal"
    ranks: str | None = None
    rules: Rules = Rules()
    seed: int = 0
    round_steps: int = 1
    device: torch.device = field(default_factory=lambda: torch.device("cpu"))
    inputs: Inputs = field(default_factory=Inputs)

    @property
    def env_options(self) -> dict[str, Any]:
        """The config's options for any environment.

        They are its `rules`, `observation`, `reward`, `episode` and `ranks`, with `illegal="raise"`
        and `skip_forced=True`.
        """
        return {
            "rules": self.rules,
            "observation": self.observation,
            "reward": self.reward,
            "episode": self.episode,
            "ranks": self.ranks,
            "illegal": "raise",
            "skip_forced": True,
        }


@dataclass(frozen=True, kw_only=True)
class Round:
    """The work between two checkpoints: `steps` steps, which are `share` of the run.

    `progress` is the share that is done already. `opponents` goes wherever an opponent does.
    """

    task: Task
    seed: int
    steps: int
    progress: float
    share: float
    opponents: OpponentMix

    def env(self, num_envs: int) -> CribbageVectorEnv:
        """Return seeded games against the opponents. One that ends restarts in the same step."""
        options = self.task.env_options
        env = CribbageVectorEnv(num_envs, self.opponents, AutoresetMode.SAME_STEP, **options)
        env.reset(seed=self.seed)
        return env


def task_of(config: Config, settings: Any, inputs: Inputs) -> Task:
    env: dict[str, Any] = {}
    if isinstance(config, EnvConfig):
        reward = config.reward
        env["reward"] = inputs.code(reward).load() if is_code_name(reward) else reward
        env["observation"] = load_observation(config.observation, inputs.code)
        env["episode"], env["ranks"] = config.chosen_episode(), config.pegging_ranks()
    return Task(
        settings=settings,
        rules=config.rules.rules(),
        seed=config.seed,
        round_steps=min(config.round_steps, config.steps),
        device=_find_device(config.device),
        inputs=inputs,
        **env,
    )


def _find_device(name: str) -> torch.device:
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.ones(1, device=name).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0].rstrip(".")
        raise InputError(f'Cannot use the device "{name}": {reason}. Try device=cpu.') from None
    return torch.device(name)
