"""The value learner: Q(λ) for the play, and paired differences for the discard."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import numpy as np
import torch

from crib_agents.envs.meetings import note_met
from crib_agents.players.model_file import Model
from crib_agents.players.value import discard as discards
from crib_agents.players.value import pegging
from crib_agents.players.value.deal_counts import DealCounts, count_deals
from crib_agents.players.value.player import ValuePlayer, value_model
from crib_agents.support.machine import check_memory
from crib_agents.training.config.schema import SELF, ValueSection
from crib_agents.training.learners.base import Learner
from crib_agents.training.learners.muon import Muon
from crib_agents.training.learners.networks import layer_weights, mlp, network_of
from crib_agents.training.learners.task import Round, Task
from crib_agents.training.learners.value_deals import Deals, Samples
from crib_env.engine.chance import stream_keys
from crib_env.engine.rows import Array
from crib_env.errors import InputError

_LEVEL_WEIGHT = 0.1  # A discard is chosen by differences; its level is only reported.
_COUNTS_MEMORY = 0.15  # The share of a run over which old counts fade.
_DEAL_BYTES = 30_000  # About, for the samples of one deal in two batches.
_WARM_UP = 0.01  # The share of a run over which the learning rate rises.


class ValueLearner(Learner):
    """Learns the values of moves in self-play. A step is one deal, played twice."""

    Settings = ValueSection
    # `state` saves what changes of these.
    transient = "network", "_counts", "_heads", "_optimizers"
    network: torch.nn.ModuleDict

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.games, self._device, start = task.settings.deals, task.device, _start(task)
        self.round_steps = self.games * -(-task.round_steps // self.games)
        check_memory("A batch of deals", self.games * _DEAL_BYTES, "Lower value.deals.")
        self._optimizers = _optimizers(self.network, task.settings)
        self._heads = torch.tensor([1, task.settings.points_weight], device=self._device)
        self._counts = start.counts if start else DealCounts.empty()
        self._count_deals(self._player(), task.seed, share=0)

    @classmethod
    def make_network(cls, task: Task) -> torch.nn.Module:
        settings, start = task.settings, _start(task)
        layers = {
            "pegging": [pegging.INPUTS, *settings.pegging_layers, pegging.OUTPUTS],
            "discards": [discards.INPUTS, *settings.discard_layers, discards.OUTPUTS],
        }
        return torch.nn.ModuleDict(
            {
                name: network_of(start.weights, name) if start else mlp(sizes)
                for name, sizes in layers.items()
            }
        )

    def learn(self, round: Round) -> dict[str, float]:
        seed, done, share = round.seed, round.progress, round.share
        settings, rng = self.settings, np.random.default_rng(seed)
        player = self._player()
        seating = round.opponents.seating(self.games)
        note_met(opponent for opponent, _ in seating)
        if sum(games for _, games in seating) < self.games:
            note_met([player.named(SELF)])
        deals = Deals(player.board, seating, self.task.rules, settings)
        batches, losses = self.round_steps // self.games, defaultdict(list)
        temperature = settings.explore * (settings.explore_last / settings.explore) ** done
        # A second thread plays the next deals while this one learns from the last.
        with ThreadPoolExecutor(1) as actor:
            play = partial(deals.play, rng=rng.spawn(1)[0], temperature=temperature)
            coming = actor.submit(play, player)
            for batch in range(batches):
                samples = coming.result()
                player = player.with_networks(self._weights())
                if batch + 1 < batches:
                    coming = actor.submit(play, player)
                else:
                    counting = actor.submit(self._count_deals, player, seed, share)
                gone = done + share * (batch + 0.5) / batches
                rate = settings.learning_rate * min(gone / _WARM_UP, 1) * (1 - gone)
                for optimizer in self._optimizers.values():
                    optimizer.param_groups[0]["lr"] = rate
                for name, loss in self._fit(samples, rng):
                    losses[f"train/{name}_loss"].append(loss)
            counting.result()
        metrics = {name: torch.stack(each).mean().item() for name, each in losses.items()}
        return metrics | {"train/learning_rate": rate, "train/temperature": temperature}

    def _fit(self, samples: Samples, rng: np.random.Generator) -> list[tuple[str, torch.Tensor]]:
        """Learn from each sample once, and return each step's loss."""
        parts: list[Any] = [torch.as_tensor(part, device=self._device) for part in samples]
        tensors: Any = Samples(*parts)
        plays, size, losses = len(samples.play_ranks), self.settings.batch_size, []
        for rows in self._minibatches(plays, size, rng):
            outputs = self.network["pegging"](tensors.play_inputs.index_select(0, rows)).view(
                len(rows), 13, 2
            )
            errors = outputs[torch.arange(len(rows)), tensors.play_ranks[rows]]
            errors = errors - tensors.play_targets[rows]
            losses.append(("pegging", self._descend(errors**2)))
        for rows in self._minibatches(self.games, size // 2, rng):
            outputs = self.network["discards"](tensors.discard_inputs[rows])
            best, rival = (outputs - tensors.discard_targets[rows]).unbind(1)
            squares = (best - rival) ** 2 + _LEVEL_WEIGHT * ((best + rival) / 2) ** 2
            losses.append(("discard", self._descend(squares)))
        return losses

    def _minibatches(self, samples: int, size: int, rng: np.random.Generator) -> Any:
        order = torch.as_tensor(rng.permutation(samples), device=self._device)
        return order.tensor_split(max(round(samples / size), 1)) if samples else ()

    def _descend(self, squares: torch.Tensor) -> torch.Tensor:
        """Take a step for whichever network the squared errors, float32[n, 2], came from."""
        loss = squares.mean(0) @ self._heads
        self.network.zero_grad()
        loss.backward()
        for optimizer in self._optimizers.values():
            optimizer.step()
        return loss.detach()

    def _count_deals(self, player: ValuePlayer, seed: int, share: float) -> None:
        numbers = np.arange(max(self.round_steps // 8, 1024))
        fresh = count_deals(player, stream_keys(seed, "training"), numbers)
        keep = np.float32(np.exp(-share / _COUNTS_MEMORY))
        parts = zip(self._counts, fresh, strict=True)
        self._counts = DealCounts(*(keep * old + new for old, new in parts))

    def _weights(self) -> dict[str, Array]:
        networks = self.network
        return layer_weights("pegging", networks["pegging"]) | layer_weights(
            "discards", networks["discards"]
        )

    def model(self) -> Model:
        return value_model(self._weights(), self._counts, self.settings.search)

    def _player(self) -> ValuePlayer:
        """Return the model as a player without search, which is too slow to learn with."""
        return ValuePlayer(value_model(self._weights(), self._counts))

    def state(self) -> dict[str, Any]:
        return {
            **super().state(),
            "networks": self.network.state_dict(),
            **{name: optimizer.state_dict() for name, optimizer in self._optimizers.items()},
            "census": [torch.tensor(part) for part in self._counts],
        }

    def restore(self, state: dict[str, Any]) -> None:
        super().restore(state)
        self.network.load_state_dict(state["networks"])
        for name, optimizer in self._optimizers.items():
            optimizer.load_state_dict(state[name])
        self._counts = DealCounts(*(counts.numpy() for counts in state["census"]))


def _optimizers(networks: Any, settings: ValueSection) -> dict[str, torch.optim.Optimizer]:
    """Make Muon for the hidden layers and AdamW for the rest, under their keys in a checkpoint."""
    decay = settings.weight_decay
    hidden = [layer.weight for network in networks.values() for layer in network[:-1:2]]
    hidden = hidden if settings.optimizer == "muon" else []
    rest = [each for each in networks.parameters() if not any(each is one for one in hidden)]
    adam = torch.optim.AdamW(rest, weight_decay=decay, fused=True)
    return {"optimizer": adam, "muon": Muon(hidden, decay)} if hidden else {"optimizer": adam}


def _start(task: Task) -> ValuePlayer | None:
    player = task.inputs.player(name) if (name := task.settings.start) else None
    if player is None or isinstance(player, ValuePlayer):
        return player
    raise InputError(
        f"value.start must be a model of the value learner, such as champion-v2, and {name} is not."
    )
