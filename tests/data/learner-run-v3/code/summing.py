import numpy as np
import torch

from crib_agents.training import Learner


class Summing(Learner):
    @classmethod
    def make_network(cls, task):
        network = torch.nn.Sequential(torch.nn.Linear(task.observation.size, 28))
        torch.nn.init.zeros_(network[0].bias)
        return network

    def __init__(self, task):
        super().__init__(task)
        self.numbers, self.rounds = [], np.zeros(1)

    def learn(self, round):
        self.rounds += 1
        self.numbers.append(self.rounds.item())
        self.network[0].bias.data[0] += sum(self.numbers)


def scores(views):
    return np.column_stack([views.my_scores, views.counts]) / 121
