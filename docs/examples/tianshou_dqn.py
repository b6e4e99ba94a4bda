"""DQN in Tianshou: python tianshou_dqn.py [STEPS]"""

import sys

import gymnasium
import numpy as np
import torch
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

from crib_agents import Policy, evaluate

steps = int(sys.argv[1]) if len(sys.argv) > 1 else 20_000
options = {"observation": "features", "reward": "skill", "episode": "deal", "illegal": "raise"}


def renamed(seen):
    """Tianshou finds the mask by these keys."""
    return {"obs": seen["observation"], "mask": seen["action_mask"]}


def make():
    env = gymnasium.make("Cribbage-v0", mask_in_observation=True, **options)
    space = gymnasium.spaces.Dict(renamed(env.observation_space))
    return gymnasium.wrappers.TransformObservation(env, renamed, space)


envs, one = DummyVectorEnv([make] * 16), make()
envs.seed(0)
np.random.seed(0)
torch.manual_seed(0)

network = Net(state_shape=one.observation_space["obs"].shape, action_shape=28, hidden_sizes=[64])
policy = DiscreteQLearningPolicy(model=network, action_space=one.action_space, eps_training=0.3)
dqn = DQN(policy=policy, optim=AdamOptimizerFactory(lr=2e-3), gamma=0.5, target_update_freq=100)
collector = Collector(dqn, envs, VectorReplayBuffer(steps, len(envs)), exploration_noise=True)
dqn.run_training(
    OffPolicyTrainerParams(
        training_collector=collector,
        max_epochs=1,
        epoch_num_steps=steps,
        collection_step_num_env_steps=160,
        update_step_num_gradient_steps_per_sample=0.1,
        batch_size=128,
        show_progress=False,
    )
)


@torch.no_grad()
def tianshou_dqn(observations, masks):
    return network(observations)[0]


print(evaluate(Policy(tianshou_dqn, "features", output="values"), "heuristic", games=2_000))
