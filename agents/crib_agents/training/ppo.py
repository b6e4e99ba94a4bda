"""MaskablePPO, a round at a time."""

import sys
from typing import Any

import numpy as np
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from torch import nn

from crib_agents.arena.collection import Collection, read_collection
from crib_agents.players.formats.model_file import Model
from crib_agents.players.policy_model import policy_model
from crib_agents.support.machine import check_memory
from crib_agents.training.config import PPOSection
from crib_agents.training.imitation import imitate
from crib_agents.training.learner import Learner
from crib_agents.training.networks import ACTIVATIONS, layer_weights
from crib_agents.training.ppo_network import Trunk, copy_start, policy_shape, start_model
from crib_agents.training.task import Round, Task
from crib_agents.training.vec_env import CribVecEnv
from crib_env.engine.rows import ACTIONS


class PPOLearner(Learner):
    Settings, output = PPOSection, "logits"
    # `state` saves what changes of these.
    transient = "network", "_demonstrations", "_env", "_ppo", "_trunk"

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        ppo: PPOSection = task.settings
        self._rollout = ppo.envs * ppo.n_steps
        self.round_steps = self._rollout * -(-task.round_steps // self._rollout)
        held = 8 * self._rollout * (task.observation.size + ACTIONS)  # float32, and one copy.
        check_memory("A rollout", held, "Lower ppo.envs or ppo.n_steps.")
        start, self._demonstrations = start_model(task), _demonstrations(task)
        layers, self._activation = policy_shape(ppo, start)
        self._env = CribVecEnv(ppo.envs, "random", **task.env_options)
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
                "net_arch": {"pi": layers, "vf": ppo.value_layers},
                "activation_fn": ACTIVATIONS[self._activation],
                "optimizer_kwargs": {"eps": 1e-5, "fused": True},
                "features_extractor_class": lambda _space: Trunk(task, start),
                "ortho_init": not ppo.network,  # It would overwrite the user's own first weights.
            },
            seed=task.seed % 2**32,
            device=task.device,
            stats_window_size=2_000,
        )
        self._ppo.set_logger(Logger(None, []))
        policy = self._ppo.policy
        self._trunk: Any = policy.features_extractor
        self.network = nn.Sequential(
            self._trunk, *policy.mlp_extractor.policy_net, policy.action_net
        )
        if start:
            copy_start(start, self.network)

    @classmethod
    def make_network(cls, task: Task) -> nn.Module:
        """The part of the policy that plays, as `__init__` finds it inside MaskablePPO."""
        network = nn.Sequential(trunk := Trunk(task))
        inputs = trunk.features_dim
        for width in task.settings.policy_layers:
            network.extend([nn.Linear(inputs, inputs := width), nn.ReLU()])
        return network.append(nn.Linear(inputs, ACTIONS))

    def begin(self) -> dict[str, float]:
        if (data := self._demonstrations) is None:
            return {}
        self._demonstrations = None
        return imitate(self.network, data, self.settings.imitation_epochs, self.task.device)

    def learn(self, round: Round) -> dict[str, float]:
        ppo = self._ppo

        def annealed(_: float) -> float:
            gone = round.progress + round.share * (ppo.num_timesteps - self._rollout) / round.steps
            return float(self.settings.learning_rate * (1 - gone))

        ppo.lr_schedule = annealed
        self._env.seed(round.seed)
        self._env.opponent = round.opponents
        ppo.learn(round.steps, log_interval=sys.maxsize)  # A dump would clear the metrics.
        metrics = {name: float(value) for name, value in ppo.logger.name_to_value.items()}
        del metrics["train/n_updates"]
        if not np.isfinite(metrics["train/explained_variance"]):  # The returns were all equal.
            del metrics["train/explained_variance"]
        if ppo.ep_info_buffer:
            metrics["train/mean_return"] = np.mean([end["r"] for end in ppo.ep_info_buffer]).item()
        return metrics

    def model(self) -> Model:
        if self.settings.network:
            return super().model()
        weights, observation = layer_weights("policy", self.network), self.task.observation
        first = weights["policy.0.weight"]
        whole = weights["policy.0.weight"] = np.zeros((len(first), observation.size), np.float32)
        whole[:, self._trunk.columns.cpu().numpy()] = first
        plain = policy_model(weights, observation, self._activation)
        return plain if self._plays_as(plain) else super().model()

    def state(self) -> dict[str, Any]:
        policy = self._ppo.policy
        own = {"policy": policy.state_dict(), "optimizer": policy.optimizer.state_dict()}
        return super().state() | own

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self._demonstrations = None
        self._ppo.policy.load_state_dict(state["policy"])
        self._ppo.policy.optimizer.load_state_dict(state["optimizer"])


def _demonstrations(task: Task) -> Collection | None:
    if not (name := task.settings.imitate):
        return None
    with task.inputs.open(name) as file:
        data = read_collection(file, name)
    data.check_observation(task.observation, name)
    return data
