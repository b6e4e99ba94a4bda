"""Self-play PPO in plain torch, on the two-seat environment: python selfplay_ppo.py [UPDATES]"""

import sys

import torch
from torch import nn

import crib_env
from crib_agents import Policy, evaluate

UPDATES = int(sys.argv[1]) if len(sys.argv) > 1 else 150
GAMES, STEPS, TRACE, CLIP = 256, 48, 0.7, 0.2

torch.manual_seed(0)
env = crib_env.vector_env(GAMES, observation="features", reward="skill", skip_forced=True)
inputs = env.single_observation_space.shape[0]
network = nn.Sequential(nn.Linear(inputs, 128), nn.ReLU(), nn.Linear(128, 28 + 1))
optimizer = torch.optim.Adam(network.parameters(), 2e-3)


def think(observations, masks):
    """The policy, and the value for the seat to move."""
    outputs = network(torch.as_tensor(observations))
    logits = outputs[:, :28].masked_fill(torch.as_tensor(masks) == 0, -1e8)
    return torch.distributions.Categorical(logits=logits), outputs[:, 28]


now, buffer = env.reset(seed=0), crib_env.SeatBuffer(gae_lambda=TRACE)
for update in range(UPDATES):
    optimizer.param_groups[0]["lr"] = 2e-3 * (1 - update / UPDATES)
    for _ in range(STEPS):
        with torch.no_grad():
            policy, value = think(now.observation, now.action_mask)
        action = policy.sample()
        before, now = now, env.step(action.numpy())
        buffer.add(before, action, now, value, log_prob=policy.log_prob(action))
    moves = buffer.take()
    columns = moves.observation, moves.action_mask, moves.action, moves.extras["log_prob"]
    samples = list(map(torch.as_tensor, (*columns, moves.advantage, moves.returns)))

    for rows in torch.randperm(len(moves.action)).tensor_split(16):
        observation, mask, action, old, gain, target = (column[rows] for column in samples)
        policy, value = think(observation, mask)
        ratio, gain = (policy.log_prob(action) - old).exp(), (gain - gain.mean()) / gain.std()
        clipped = torch.min(ratio * gain, ratio.clamp(1 - CLIP, 1 + CLIP) * gain)
        loss = -clipped - 0.01 * policy.entropy() + 0.05 * (value - target) ** 2
        optimizer.zero_grad()
        loss.mean().backward()
        optimizer.step()


def my_selfplay(observations, masks):
    return think(observations, masks)[0].logits.argmax(1).numpy()


print(evaluate(Policy(my_selfplay, observation="features"), "heuristic", games=2_000))
