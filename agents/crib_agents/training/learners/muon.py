"""Muon (Jordan and others, 2024): a weight matrix steps as far in rare directions as in usual ones.

Most inputs of the play are rare, so it learns in far fewer deals than Adam. `torch.optim.Muon`
works in bfloat16, which on a processor without it is some twenty times slower than this.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import nn

_MOMENTUM = 0.9
_STRIDE = 3  # Times the learning rate, so that one rate serves both Muon and Adam.
_ADAM_SHARE = 0.5  # Of the learning rate.
_WARM_UP = 0.01  # The share of a run over which the learning rate rises.
_QUINTIC = 3.4445, -4.775, 2.0315  # Five passes of it take singular values to about 1.


class Muon(torch.optim.Optimizer):
    def __init__(self, matrices: Iterable[torch.Tensor], weight_decay: float) -> None:
        super().__init__([{"params": list(matrices)}], {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        [group] = self.param_groups
        rate = _STRIDE * group["lr"]
        for matrix in group["params"]:
            if matrix.grad is not None:
                momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix))
                momentum.lerp_(matrix.grad, 1 - _MOMENTUM)
                direction = orthogonalised(matrix.grad.lerp(momentum, _MOMENTUM))
                matrix.mul_(1 - rate * group["weight_decay"]).sub_(direction, alpha=rate)


def orthogonalised(matrix: torch.Tensor) -> torch.Tensor:
    """Return a matrix with the same singular vectors and singular values near 1 (Newton-Schulz)."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    first, third, fifth = _QUINTIC
    matrix = matrix / (matrix.norm() + 1e-9)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=third, alpha=fifth), matrix, beta=first)
    return matrix


Optimisers = tuple[Muon, torch.optim.AdamW]


def optimisers_for(networks: nn.ModuleDict, weight_decay: float) -> Optimisers:
    """Give Muon the hidden matrices of some plain networks, and Adam the rest."""
    hidden = [each for network in networks.values() for each in [*network.parameters()][:-2:2]]
    rest = [each for each in networks.parameters() if all(each is not h for h in hidden)]
    return Muon(hidden, weight_decay), torch.optim.AdamW(rest, weight_decay=0, fused=True)


def rate_at(peak: float, done: float) -> float:
    """Return the learning rate once a share of a run is `done`. It soon falls in a line to zero."""
    return peak * min(done / _WARM_UP, 1) * (1 - done)


def set_rate(optimisers: Optimisers, rate: float) -> None:
    muon, adam = optimisers
    muon.param_groups[0]["lr"], adam.param_groups[0]["lr"] = rate, _ADAM_SHARE * rate


def descend(loss: torch.Tensor, networks: nn.ModuleDict, optimisers: Optimisers) -> None:
    networks.zero_grad()
    loss.backward()
    for optimiser in optimisers:
        optimiser.step()
