"""A policy with memory: a GRU, trained as an actor-critic.

    crib train algorithm=py:recurrent.py:RecurrentPolicy steps=1e6

The memory is cleared at each discard, so it spans a deal. Training deals one at a time, and the
same network then plays whole games.
"""

import numpy as np
import torch
from torch import nn

from crib_agents import Policy
from crib_agents.training import Learner

DISCARDING, BOARD = 0, slice(4, 8)  # Entries of the observation.


class Recurrent(nn.Module):
    def __init__(self, inputs, width):
        super().__init__()
        self.read = nn.Sequential(nn.Linear(inputs, width), nn.ReLU())
        self.cell = nn.GRUCell(width, width)
        self.head = nn.Linear(2 * width, 28 + 1)

    def forward(self, observations, memory):
        """The logits, [n, 28]; the value, [n]; and the new memory, [n, width]."""
        observations = observations.clone()
        observations[:, BOARD] = 0  # Training starts at 0-0, so other scores would only mislead.
        now = self.read(observations)
        memory = self.cell(now, memory * (1 - observations[:, [DISCARDING]]))
        outputs = self.head(torch.cat([now, memory], dim=1))
        return outputs[:, :28], outputs[:, 28], memory


class RecurrentPolicy(Learner):
    output = "logits"

    class Settings(Learner.Settings):
        envs: int = 128
        horizon: int = 8  # Steps between updates, and how far back a gradient goes.
        learning_rate: float = 3e-3
        trace: float = 0.7
        entropy: float = 0.01
        width: int = 64

    def __init__(self, task):
        super().__init__(task)
        self.optimizer = torch.optim.Adam(self.network.parameters())
        rollout = self.settings.envs * self.settings.horizon
        self.round_steps = rollout * max(task.round_steps // rollout, 1)

    @classmethod
    def make_network(cls, task):
        return Recurrent(task.observation.size, task.settings.width)

    @classmethod
    def make_player(cls, network, task, sample):
        """`Policy` keeps a memory for each game, and hands over the rows that are to move."""

        def recurrent(observations, masks, memory):
            logits, _, memory = network(torch.as_tensor(observations), torch.as_tensor(memory))
            return logits, memory

        output = "logits" if sample else "values"
        return Policy(recurrent, task.observation, output, memory=task.settings.width)

    def learn(self, round):
        settings, losses = self.settings, []
        self.optimizer.param_groups[0]["lr"] = settings.learning_rate * (1 - round.progress)
        env = round.env(settings.envs)
        observation, info = env.reset()
        memory = self.tensor(np.zeros((settings.envs, settings.width)))
        for _ in range(round.steps // (settings.envs * settings.horizon)):
            steps, memory = [], memory.detach()
            for _ in range(settings.horizon):
                logits, value, memory = self.network(self.tensor(observation), memory)
                logits = logits.masked_fill(self.tensor(info["action_mask"]) == 0, -1e8)
                policy = torch.distributions.Categorical(logits=logits)
                action = policy.sample()
                observation, reward, done, _, info = env.step(action.cpu().numpy())
                outcome = self.tensor(reward), self.tensor(~done)
                steps.append((policy.log_prob(action), policy.entropy(), value, *outcome))
            last_value = self.network(self.tensor(observation), memory)[1].detach()
            losses.append(self.update(steps, last_value))
        return {"train/loss": np.mean(losses)}

    def update(self, steps, ahead):
        """One step of the gradient. `ahead` is the λ-return from the following step on."""
        loss = 0
        for log_prob, entropy, value, reward, goes_on in reversed(steps):
            advantage = reward + goes_on * ahead - value
            gain = log_prob * advantage.detach() + self.settings.entropy * entropy
            loss += (0.1 * advantage**2 - gain).mean() / len(steps)
            ahead = (value + self.settings.trace * advantage).detach()
        self.optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.network.parameters(), 1)
        self.optimizer.step()
        return loss.item()

    def tensor(self, array):
        return torch.as_tensor(array, dtype=torch.float32, device=self.task.device)
