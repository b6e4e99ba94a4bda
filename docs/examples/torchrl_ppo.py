"""PPO in TorchRL: python torchrl_ppo.py [UPDATES]"""

import sys

import gymnasium
import torch
from tensordict.nn import TensorDictModule, TensorDictSequential
from torchrl.collectors import Collector
from torchrl.envs import GymWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE

from crib_agents import Policy, evaluate

updates = int(sys.argv[1]) if len(sys.argv) > 1 else 20
options = {"observation": "features", "reward": "skill", "episode": "deal", "illegal": "raise"}
games = gymnasium.make_vec(
    "Cribbage-v0", 128, autoreset_mode="Disabled", mask_in_observation=True, **options
)
env = GymWrapper(games, categorical_action_encoding=True)
env.set_seed(0)
torch.manual_seed(0)

size = games.single_observation_space["observation"].shape[0]
network = MLP(size, 28, num_cells=[64])
actor = ProbabilisticActor(
    TensorDictSequential(
        TensorDictModule(network, ["observation"], ["logits"]),
        TensorDictModule(lambda mask: mask.bool(), ["action_mask"], ["mask"]),
    ),
    in_keys=["logits", "mask"],
    distribution_class=MaskedCategorical,
    return_log_prob=True,
)
critic = ValueOperator(MLP(size, 1, num_cells=[64]))
advantage = GAE(gamma=1.0, lmbda=0.7, value_network=critic, average_gae=True)
losses = ClipPPOLoss(actor, critic)
optimizer = torch.optim.Adam(losses.parameters(), 3e-3)

for rollout in Collector(env, actor, frames_per_batch=2048, total_frames=2048 * updates):
    with torch.no_grad():
        steps = advantage(rollout).reshape(-1)
    for _ in range(2):
        for batch in steps[torch.randperm(len(steps))].split(256):
            loss = losses(batch)
            optimizer.zero_grad()
            (loss["loss_objective"] + loss["loss_critic"] + loss["loss_entropy"]).backward()
            optimizer.step()


@torch.no_grad()
def torchrl_ppo(observations, masks):
    return network(torch.as_tensor(observations))


print(evaluate(Policy(torchrl_ppo, "features", output="values"), "heuristic", games=2_000))
