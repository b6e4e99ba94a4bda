"""A policy with memory: a GRU, trained by PPO.

    crib train algorithm=py:recurrent.py:RecurrentPolicy steps=1.5e6

The memory is cleared at each discard, so it spans a deal. Training deals one at a time, and the
same network then plays whole games.
"""

from functools import partial

import torch
from torch import nn
from torch.distributions import Categorical

from crib_agents import Policy
from crib_agents.training import Learner

DISCARDING, BOARD = 0, slice(4, 8)  # Entries of the observation.
EPOCHS, TRACE, CLIP, ENTROPY = 2, 0.7, 0.2, 0.01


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
        envs: int = 512
        horizon: int = 8  # Steps between updates, and how far back a gradient goes.
        batch_games: int = 64
        learning_rate: float = 4e-3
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

    def think(self, observation, mask, memory):
        logits, value, memory = self.network(observation, memory)
        return Categorical(logits=logits.masked_fill(mask == 0, -1e8)), value, memory

    def learn(self, round):
        settings, losses = self.settings, []
        self.optimizer.param_groups[0]["lr"] = settings.learning_rate * (1 - round.progress)
        tensor = partial(torch.as_tensor, dtype=torch.float32, device=self.task.device)
        env = round.env(settings.envs)
        observation, info = env.reset()
        memory = tensor(torch.zeros(settings.envs, settings.width))
        for _ in range(round.steps // (settings.envs * settings.horizon)):
            first_memory, steps, outcomes, returns = memory, [], [], []
            with torch.no_grad():
                for _ in range(settings.horizon):
                    seen = tensor(observation), tensor(info["action_mask"])
                    policy, value, memory = self.think(*seen, memory)
                    action = policy.sample()
                    observation, reward, done, _, info = env.step(action.cpu().numpy())
                    steps.append((*seen, action, policy.log_prob(action), value))
                    outcomes.append((tensor(reward), tensor(~done), value))
                ahead = self.network(tensor(observation), memory)[1]
            for reward, goes_on, value in reversed(outcomes):
                returns.insert(0, reward + goes_on * ahead)
                ahead = value + TRACE * (returns[0] - value)
            # Each is [horizon, envs, ...]. A minibatch is some games, each with all of its steps.
            rollout = [*map(torch.stack, zip(*steps, strict=True)), torch.stack(returns)]
            for games in torch.randperm(settings.envs).split(settings.batch_games) * EPOCHS:
                losses.append(self.update(first_memory[games], *(x[:, games] for x in rollout)))
        return {"train/loss": sum(losses) / len(losses)}

    def update(self, memory, observations, masks, actions, log_probs, values, returns):
        gains, loss = returns - values, 0
        for step, gain in enumerate((gains - gains.mean()) / gains.std()):
            policy, value, memory = self.think(observations[step], masks[step], memory)
            ratio = (policy.log_prob(actions[step]) - log_probs[step]).exp()
            clipped = torch.min(ratio * gain, ratio.clamp(1 - CLIP, 1 + CLIP) * gain)
            error = 0.05 * (value - returns[step]) ** 2
            loss += (error - clipped - ENTROPY * policy.entropy()).mean() / len(gains)
        self.optimizer.zero_grad()
        loss.backward()
        self.optimizer.step()
        return loss.item()
