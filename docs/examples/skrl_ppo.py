"""PPO in skrl: python skrl_ppo.py [UPDATES]"""

import sys

import gymnasium
import torch
from skrl.agents.torch.ppo import PPO
from skrl.envs.wrappers.torch import wrap_env
from skrl.memories.torch import RandomMemory
from skrl.models.torch import CategoricalMixin, DeterministicMixin, Model
from skrl.trainers.torch import SequentialTrainer
from skrl.utils import set_seed
from skrl.utils.spaces.torch import unflatten_tensorized_space
from torch import nn

from crib_agents import Policy, evaluate

updates = int(sys.argv[1]) if len(sys.argv) > 1 else 20
options = {"observation": "features", "reward": "skill", "episode": "deal", "illegal": "raise"}
set_seed(0)
games = gymnasium.make_vec(
    "Cribbage-v0", 128, autoreset_mode="SameStep", mask_in_observation=True, **options
)
env = wrap_env(games, "gymnasium")
spaces = {"observation_space": env.observation_space, "action_space": env.action_space}


class Network(Model):
    def __init__(self, outputs):
        Model.__init__(self, **spaces, device=env.device)
        size = env.observation_space["observation"].shape[0]
        self.layers = nn.Sequential(nn.Linear(size, 64), nn.Tanh(), nn.Linear(64, outputs))

    def outputs_and_masks(self, inputs):
        """skrl hands a model the whole observation as one flat tensor."""
        seen = unflatten_tensorized_space(self.observation_space, inputs["observations"])
        return self.layers(seen["observation"]), seen["action_mask"]


class Actor(CategoricalMixin, Network):
    def __init__(self):
        Network.__init__(self, 28)
        CategoricalMixin.__init__(self)

    def compute(self, inputs, role):
        logits, masks = self.outputs_and_masks(inputs)
        return logits.masked_fill(masks == 0, -1e9), {}


class Critic(DeterministicMixin, Network):
    def __init__(self):
        Network.__init__(self, 1)
        DeterministicMixin.__init__(self)

    def compute(self, inputs, role):
        return self.outputs_and_masks(inputs)[0], {}


actor = Actor()
settings = {"rollouts": 16, "learning_epochs": 2, "mini_batches": 8, "learning_rate": 3e-3}
no_files = {"experiment": {"write_interval": 0, "checkpoint_interval": 0}}
agent = PPO(
    models={"policy": actor, "value": Critic()},
    memory=RandomMemory(memory_size=16, num_envs=env.num_envs, device=env.device),
    cfg=settings | {"gae_lambda": 0.7} | no_files,
    device=env.device,
    **spaces,
)
SequentialTrainer(env=env, agents=agent, cfg={"timesteps": 16 * updates, "headless": True}).train()


@torch.no_grad()
def skrl_ppo(observations, masks):
    return actor.layers(torch.as_tensor(observations, device=env.device)).cpu()


print(evaluate(Policy(skrl_ppo, "features", output="values"), "heuristic", games=2_000))
