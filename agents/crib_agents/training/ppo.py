"""MaskablePPO, a round at a time."""

import sys
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor

from crib_agents.envs.mix import OpponentMix
from crib_agents.players.formats.model_file import Model
from crib_agents.players.policy_model import policy_model
from crib_agents.training.config import PPOConfig
from crib_agents.training.learner import find_device, layer_weights
from crib_agents.training.vec_env import CribVecEnv
from crib_env.engine.rows import Array
from crib_env.observations import version_1 as observation
from crib_env.observations.registry import find_observation


class PPOLearner:
    def __init__(self, config: PPOConfig, _load: object) -> None:
        ppo, options = config.ppo, config.env_options()
        self._config, self._inputs = config, _inputs(config.observation, options["episode"])
        self.games, self._rollout = ppo.envs, ppo.envs * ppo.n_steps
        self.round_steps = self._rollout * -(
            -min(config.round_steps, config.steps) // self._rollout
        )
        self._env = CribVecEnv(ppo.envs, "random", **options)
        self._ppo = MaskablePPO(
            "MlpPolicy",
            self._env,
            n_steps=ppo.n_steps,
            batch_size=ppo.batch_size,
            n_epochs=ppo.epochs,
            gamma=ppo.gamma,
            gae_lambda=ppo.gae_lambda,
            clip_range=ppo.clip_range,
            ent_coef=ppo.entropy,
            policy_kwargs={
                "net_arch": {"pi": ppo.policy_layers, "vf": ppo.value_layers},
                "activation_fn": torch.nn.ReLU,
                "optimizer_kwargs": {"eps": 1e-5, "fused": True},
                "features_extractor_class": _Columns,
                "features_extractor_kwargs": {"columns": self._inputs},
            },
            seed=config.seed % 2**32,
            device=find_device(config.device),
            stats_window_size=2_000,
        )
        self._ppo.set_logger(Logger(None, []))

    def learn(
        self, seed: int, opponents: OpponentMix, done: float, share: float
    ) -> dict[str, float]:
        ppo = self._ppo

        def annealed(_: float) -> float:
            gone = done + share * (ppo.num_timesteps - self._rollout) / self.round_steps
            return self._config.ppo.learning_rate * (1 - gone)

        ppo.lr_schedule = annealed
        ppo.set_random_seed(seed % 2**32)
        self._env.seed(seed)
        self._env.opponent = opponents
        ppo.learn(self.round_steps, log_interval=sys.maxsize)  # A dump would clear the metrics.
        metrics = {name: float(value) for name, value in ppo.logger.name_to_value.items()}
        del metrics["train/n_updates"]
        if not np.isfinite(metrics["train/explained_variance"]):  # The returns were all equal.
            del metrics["train/explained_variance"]
        if ppo.ep_info_buffer:
            metrics["train/mean_return"] = np.mean([end["r"] for end in ppo.ep_info_buffer]).item()
        return metrics

    def model(self) -> Model:
        policy = self._ppo.policy
        weights = layer_weights("policy", policy.mlp_extractor.policy_net, policy.action_net)
        first = weights["policy.0.weight"]
        whole = np.zeros((len(first), find_observation(self._config.observation).size), np.float32)
        whole[:, self._inputs] = first
        return policy_model(
            weights | {"policy.0.weight": whole}, find_observation(self._config.observation), "relu"
        )

    def state(self) -> dict[str, Any]:
        policy = self._ppo.policy
        return {"policy": policy.state_dict(), "optimizer": policy.optimizer.state_dict()}

    def restore(self, state: dict[str, Any]) -> None:
        self._ppo.policy.load_state_dict(state["policy"])
        self._ppo.policy.optimizer.load_state_dict(state["optimizer"])


def _inputs(name: str, episode: str) -> Array:
    """int64[n]: the entries of the observation that the networks read."""
    entries = np.arange(find_observation(name).size)
    # The features say all that matters of the cards, in fewer entries.
    cards = (entries >= observation.HAND) & (entries < observation.DISCARD_VALUE)
    # A deal starts from 0-0. A network that read the board would meet real scores untrained.
    board = (entries >= observation.BOARD) & (entries < observation.HAND)
    return entries[~(cards & (name == "features") | board & (episode == "deal"))]


class _Columns(BaseFeaturesExtractor):
    columns: torch.Tensor

    def __init__(self, space: spaces.Box, columns: Array) -> None:
        super().__init__(space, len(columns))
        self.register_buffer("columns", torch.as_tensor(columns))

    def forward(self, observations: torch.Tensor) -> torch.Tensor:
        return observations.index_select(1, self.columns)
