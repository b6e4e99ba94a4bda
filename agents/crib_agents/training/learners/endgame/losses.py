"""How far each network of the endgame is from what was seen."""

import numpy as np
import torch
from torch import Tensor, nn

from crib_agents.players.blueprint.deal_counts import KEEP_SETS, THROW_SETS
from crib_agents.players.blueprint.leaning import VALUE_UNIT
from crib_agents.players.endgame.keeps import KEEPS, keep_inputs, outputs_of
from crib_agents.players.endgame.model import EndgameSettings
from crib_agents.players.endgame.pegging import log_odds_at
from crib_agents.training.learners.endgame.deals import Plays
from crib_agents.training.learners.endgame.discards import Discards
from crib_agents.training.learners.networks import has_bfloat16
from crib_env.engine.rows import Array

_LEVEL_WEIGHT = 0.3  # Of the error that a position's tries share, which is mostly the deal's luck.
_BOARD_WEIGHT = 2.0
_HOLD_WEIGHT = 3.0  # Of a change in the gap between the log-odds of two discards.
_ROWS = 256  # Rows are padded to a multiple of this, since each new shape is slow to set up.
_LOG_SETS = np.log(np.append(KEEP_SETS, THROW_SETS).clip(1e-9), dtype=np.float32)


def of_discards(network: nn.Module, pegging: Array, discards: Discards) -> Tensor:
    """Compare with the chances that each hand's tries led to.

    The row with no cards is compared with the best discard's chance, so it learns their mean.
    """
    _, inputs, shortfalls, places, chances, best = discards
    outputs = _outputs(network, inputs.reshape(-1, inputs.shape[2])).unflatten(0, inputs.shape[:2])
    short, won, most = (_like(outputs, each) for each in (shortfalls, chances, best))
    logits = outputs[:, :-1, 0] + outputs[:, :-1].gather(2, 1 + short[..., None])[..., 0]
    errors = (logits + _like(outputs, log_odds_at(pegging, places))).sigmoid() - won
    luck = errors.mean(1, keepdim=True)
    board: Tensor = (outputs[:, -1, 0].sigmoid() - most.float()).square().mean()
    gaps: Tensor = (errors - luck).square().mean() + _LEVEL_WEIGHT * luck.square().mean()
    return gaps + _BOARD_WEIGHT * board


def of_searched(
    network: nn.Module,
    before: nn.Module,
    inputs: Array,
    shortfalls: Array,
    peggings: Array,
    chances: Array,
) -> Tensor:
    """Compare with the `chances` that n discards led to, whose table adds `peggings`.

    The `inputs`, float32[n, 3, DISCARD_SIZE], are of the discard made, any other, and no cards.
    One try says little about which discard is better, so the gap to another is held as it was
    `before`. Unlike a squared error, the cross-entropy still pulls at a chance near 0 or 1.
    """
    weights = next(network.parameters())
    rows, short, won = (_like(weights, each) for each in (inputs, shortfalls, chances))

    def logits_of(outputs: Tensor) -> Tensor:
        return outputs[:, :2, 0] + outputs[torch.arange(len(short)), :2, 1 + short]

    outputs = network(rows)  # Not in bfloat16, whose rounding is larger than the changes.
    with torch.no_grad():
        old = logits_of(before(rows[:, :2]))
    logits, entropy = logits_of(outputs), nn.functional.binary_cross_entropy_with_logits
    made = logits[:, 0] + _like(weights, peggings)
    board = entropy(outputs[:, -1, 0], made.detach().sigmoid())
    held = (logits - old).diff().square().mean()
    return entropy(made, won) + _BOARD_WEIGHT * board + _HOLD_WEIGHT * held


def of_plays(network: nn.Module, plays: Plays) -> Tensor:
    """Compare the differences between the cards of each choice, in which the luck cancels."""
    worths = _outputs(network, plays.inputs)[:, 0]
    choices, errors = (
        _like(worths, plays.choices),
        worths - _like(worths, plays.targets) / VALUE_UNIT,
    )
    luck = _sums(errors, choices) / _sums(torch.ones_like(errors), choices)
    return (errors - luck).square().sum() / max(len(errors), 1)


def of_seen(network: nn.Module, plays: Plays, settings: EndgameSettings) -> Tensor:
    """Return the cross-entropy of the cards that were played, under the network's `Leaning`."""
    worths = VALUE_UNIT * _outputs(network, plays.inputs)[:, 0]
    choices, rates, played = (_like(worths, each) for each in plays[1:])
    logits = (rates + settings.floor).log() + worths / settings.temperature
    most = torch.zeros_like(logits).scatter_reduce(
        0, choices, logits.detach(), "amax", include_self=False
    )
    logits = logits - most[choices]
    return ((_sums(logits.exp(), choices).log() - logits) * played).sum() / played.sum().clamp(
        min=1
    )


def of_keeps(network: nn.Module, deals: Array, seats: Array) -> Tensor:
    """Return the cross-entropy of what some `seats`, int[n, 2], kept and threw in DEAL[n]."""
    rows, roles = np.nonzero(seats)
    every = np.column_stack([deals["needs"][rows], roles, deals["stinkhole"][rows]])
    scores, at = np.unique(every, axis=0, return_inverse=True)
    logits = _outputs(network, keep_inputs(scores[:, :2], scores[:, 2] == 1, scores[:, 3] == 1))
    logits = logits + _like(logits, _LOG_SETS)
    made = outputs_of(deals["six"][rows, roles], deals["action"][rows, roles])
    place, (keep, throw) = _like(logits, at.ravel()), _like(logits, made).T
    keeps, throws = logits[:, :KEEPS].log_softmax(1), logits[:, KEEPS:].log_softmax(1)
    return -(keeps[place, keep] + throws[place, throw]).mean()


def _outputs(network: nn.Module, inputs: Array) -> Tensor:
    rows = _like(next(network.parameters()), inputs)
    with torch.autocast(rows.device.type, torch.bfloat16, enabled=has_bfloat16(rows.device)):
        outputs: Tensor = network(nn.functional.pad(rows, (0, 0, 0, -len(rows) % _ROWS)))
    return outputs[: len(inputs)].float()


def _like(tensor: Tensor, array: Array) -> Tensor:
    """Put an array on the device of a tensor."""
    return torch.as_tensor(array, device=tensor.device)


def _sums(numbers: Tensor, choices: Tensor) -> Tensor:
    """Return for each row the sum over the rows of its choice."""
    return torch.zeros_like(numbers).index_add(0, choices, numbers)[choices]
