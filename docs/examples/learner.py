"""Deep Monte Carlo, as in DouZero (Zha and others, 2021), as a learner of your own.

    crib train algorithm=py:learner.py:DeepMonteCarlo learner.epsilon=0.1

A network gives each action a value. The learner plays the action of highest value, with a random
one now and then. It fits the value of each action that it took to the return that followed.
"""

import numpy as np
import torch
from torch import nn

from crib_agents.training import Learner


class DeepMonteCarlo(Learner):
    class Settings(Learner.Settings):  # The section `learner` of a config.
        envs: int = 512
        horizon: int = 32  # Steps of each environment between updates.
        batch_size: int = 512
        learning_rate: float = 2e-3
        epsilon: float = 0.2  # The share of random moves. Like the learning rate, it falls to zero.
        width: int = 128

    def __init__(self, task):
        super().__init__(task)
        # Checkpoints hold every attribute that has a state_dict, or is a number or an array.
        self.optimizer = torch.optim.Adam(self.network.parameters())
        # Only episodes that end are learned from, and a game is some nine deals.
        self.horizon = self.settings.horizon * (8 if task.episode == "game" else 1)
        rollout = self.settings.envs * self.horizon
        self.round_steps = rollout * max(task.round_steps // rollout, 1)

    @classmethod
    def make_network(cls, task):
        width = task.settings.width
        return nn.Sequential(
            nn.Linear(task.observation.size, width),
            nn.ReLU(),
            nn.Linear(width, width),
            nn.ReLU(),
            nn.Linear(width, 28),
        )

    def learn(self, round):
        settings, losses = self.settings, []
        left = 1 - round.progress
        self.optimizer.param_groups[0]["lr"] = settings.learning_rate * left
        env = round.env(settings.envs)
        for _ in range(round.steps // (settings.envs * self.horizon)):
            samples = self.play(env, settings.epsilon * left)
            for rows in torch.randperm(len(samples[0])).split(settings.batch_size):
                observations, actions, returns = (column[rows] for column in samples)
                values = self.network(observations).gather(1, actions[:, None])[:, 0]
                loss = nn.functional.mse_loss(values, returns)
                self.optimizer.zero_grad()
                loss.backward()
                self.optimizer.step()
                losses.append(loss.item())
        return {"train/loss": np.mean(losses)}

    @torch.no_grad()
    def play(self, env, epsilon):
        """The observation, the action and the return of each step whose episode ended."""
        observation, info = env.reset()
        steps = []
        for _ in range(self.horizon):
            values = self.network(torch.as_tensor(observation, device=self.task.device))
            values = values.cpu().numpy()
            explores = np.random.random(len(values)) < epsilon
            values[explores] = np.random.random(values[explores].shape)
            action = np.where(info["action_mask"], values, -np.inf).argmax(axis=1)
            following, reward, done, _, info = env.step(action)
            steps.append((observation, action, reward, done))
            observation = following

        observations, actions, rewards, dones = map(np.stack, zip(*steps, strict=True))
        returns, ahead = np.empty(rewards.shape, np.float32), np.nan
        for step in reversed(range(len(steps))):
            returns[step] = ahead = rewards[step] + np.where(dones[step], 0, ahead)
        ended = ~np.isnan(returns)
        columns = observations[ended], actions[ended], returns[ended]
        return [torch.as_tensor(column, device=self.task.device) for column in columns]
