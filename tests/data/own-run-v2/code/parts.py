import torch

from crib_env import encode


def small(views):
    return encode(views, "features")[0][:, 329:372]


def network(size):
    return torch.nn.Sequential(torch.nn.Linear(size, 6), torch.nn.LayerNorm(6))
