"""Behaviour cloning: fitting a policy to the choices in a collection."""

import torch
from torch.nn.functional import cross_entropy

from crib_agents.arena.collect import Collection

_BATCH_SIZE, _LEARNING_RATE = 512, 5e-3


def imitate(
    network: torch.nn.Module, data: Collection, epochs: int, device: torch.device
) -> dict[str, float]:
    """Fit a `network` that gives logits to the choices in `data`.

    Return the last epoch's loss, and its share of choices matched.
    """
    columns = [torch.from_numpy(each) for each in (data.observation, data.action_mask, data.action)]
    rows = len(data.action)
    batches = max(rows // _BATCH_SIZE, 1)
    optimizer = torch.optim.Adam(network.parameters(), _LEARNING_RATE, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, epochs * batches)
    network.train()
    for _ in range(epochs):
        totals = torch.zeros(2, device=device)
        for batch in torch.randperm(rows).tensor_split(batches):
            observations, masks, actions = (
                each.index_select(0, batch).to(device) for each in columns
            )
            logits = network(observations).masked_fill(masks == 0, -1e8)
            loss = cross_entropy(logits, actions)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            schedule.step()
            totals += torch.stack([loss.detach(), (logits.argmax(1) == actions).float().mean()])
    mean_loss, accuracy = (totals / batches).tolist()
    return {"imitation/loss": mean_loss, "imitation/accuracy": accuracy}
