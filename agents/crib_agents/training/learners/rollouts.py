"""The rollout learner: self-play from the cards alone.

Skill is a few tenths of a point in a deal whose luck is about seven. So several moves are played
out on the same cards, and the networks learn only the differences, in which that luck cancels.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import torch
from torch import nn

from crib_agents.envs.meetings import note_met
from crib_agents.players.model_file import Model
from crib_agents.players.policy.two_networks import (
    SIZES,
    TwoNetworks,
    two_networks_model,
)
from crib_agents.players.value.board import make_board
from crib_agents.players.value.deal_counts import count_deals
from crib_agents.support.machine import check_memory
from crib_agents.training.config.schema import SELF, RolloutsSection
from crib_agents.training.learners.base import Learner
from crib_agents.training.learners.muon import descend, optimisers_for, rate_at, set_rate
from crib_agents.training.learners.networks import has_bfloat16, layer_weights, mlp, network_of
from crib_agents.training.learners.rollout_samples import Games, Samples, worths_of
from crib_agents.training.learners.task import Round, Task
from crib_env.engine.chance import stream_keys
from crib_env.errors import InputError

_PLAY_PART_WEIGHT = 0.3  # In the loss. That part of a discard's value is the noisier.
_BRANCH_BYTES = 2_000  # About.


class RolloutLearner(Learner):
    """A step is one choice in one game."""

    Settings = RolloutsSection
    network: nn.ModuleDict

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        settings = task.settings
        self.round_steps = settings.games * -(-task.round_steps // settings.games)
        size = settings.games * settings.tries * (settings.starters + 8) * _BRANCH_BYTES
        check_memory("A batch of rollouts", size, "Lower rollouts.games.")
        self.optimisers = optimisers_for(self.network, settings.weight_decay)

    @classmethod
    def make_network(cls, task: Task) -> nn.Module:
        settings, networks = task.settings, nn.ModuleDict()
        start = task.inputs.player(settings.start) if settings.start else None
        if not isinstance(start, TwoNetworks | None):
            raise InputError(
                f"rollouts.start must be a model of this learner, such as zero, and "
                f"{settings.start} is not."
            )
        if start:
            networks.update({name: network_of(start.model.weights, name) for name in SIZES})
        else:
            networks["discard"] = mlp([SIZES["discard"][0], *settings.discard_layers, 2])
            networks["play"] = mlp([SIZES["play"][0], *settings.play_layers, SIZES["play"][1]])
        return networks

    def learn(self, round: Round) -> dict[str, float]:
        settings, device, losses = self.settings, self.task.device, defaultdict(list)
        tables, batches = self._tables(round), self.round_steps // settings.games
        # A deal has about two discards and five plays, and even a short round must learn from both.
        sizes = {"discard": settings.discard_batch, "play": settings.play_batch}
        most = max(self.round_steps // 16, 1)
        queues = {name: _Queue(min(size, most), device) for name, size in sizes.items()}
        for batch, samples in enumerate(self._played(tables, batches)):
            done = round.progress + round.share * (batch + 0.5) / batches
            set_rate(self.optimisers, rate := rate_at(settings.learning_rate, done))
            for name, queue in queues.items():
                for minibatch in queue.minibatches(
                    [each[name] for each in samples if name in each]
                ):
                    losses[f"train/{name}_loss"].append(self._fit(name, *minibatch))
        metrics = {name: torch.stack(each).mean().item() for name, each in losses.items()}
        deals = sum(games.deals for games in tables)
        return metrics | {"train/learning_rate": rate, "train/deals": deals}

    def _tables(self, round: Round) -> list[Games]:
        """Begin the round's games: some against each opponent, and the rest against itself."""
        settings, player = self.settings, TwoNetworks(self.model())
        # The board is the chance to win from each pair of scores, by the learner's own deals.
        numbers = np.arange(np.clip(round.steps // 64, 512, 32_768))
        board = make_board(count_deals(player, stream_keys(round.seed, "training"), numbers))
        middle = round.progress + round.share / 2
        points = np.interp(middle, (0, 1), (settings.points_weight, settings.points_weight_last))
        worth, rng = partial(worths_of, board, float(points)), np.random.default_rng(round.seed)
        seating = list(round.opponents.seating(settings.games))
        own = settings.games - sum(games for _, games in seating)
        note_met([each for each, _ in seating] + ([player.named(SELF)] if own else []))
        tables = [
            Games(size, opponent, self.task.rules, worth, settings, rng)
            for opponent, size in [*seating, (None, own)]
            if size
        ]
        for games in tables:
            games.spread_out(player)
        return tables

    def _played(self, tables: list[Games], batches: int) -> Iterator[list[dict[str, Samples]]]:
        """Yield each batch's samples. A thread plays the next batch while the caller learns."""

        def play(player: TwoNetworks) -> list[dict[str, Samples]]:
            return [games.step(player) for games in tables]

        here = any(games.opponent and games.opponent.needs_callers_thread for games in tables)
        with ThreadPoolExecutor(1) as actor:

            def begin() -> Callable[[], list[dict[str, Samples]]]:
                work = partial(play, TwoNetworks(self.model()))
                return work if here else actor.submit(work).result

            coming = begin()
            for batch in range(batches):
                samples = coming()
                if batch + 1 < batches:
                    coming = begin()
                yield samples

    def _fit(
        self, name: str, inputs: torch.Tensor, worths: torch.Tensor, tried: torch.Tensor
    ) -> torch.Tensor:
        """Take a step towards the differences between the moves tried in each position."""
        device = self.task.device
        with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
            values = self.network[name](inputs)
        errors = (values.transpose(1, 2).float() - worths) * tried
        luck = errors.sum(2, keepdim=True) / tried.sum(2, keepdim=True).clamp(min=1)
        squares = ((errors - luck) * tried).square().sum((0, 2)) / tried[:, 0].sum()
        loss: torch.Tensor = squares[0] + _PLAY_PART_WEIGHT * squares[1:].sum()
        descend(loss, self.network, self.optimisers)
        return loss.detach()

    def model(self) -> Model:
        discard, play = (layer_weights(name, self.network[name]) for name in SIZES)
        return two_networks_model(discard | play)


class _Queue:
    """Samples that wait until there are enough for a minibatch, since those are all of one size."""

    def __init__(self, size: int, device: torch.device) -> None:
        self._size, self._device, self._waiting = size, device, list[Samples]()

    def minibatches(self, fresh: list[Samples]) -> Iterator[list[torch.Tensor]]:
        columns = [np.concatenate(each) for each in zip(*self._waiting, *fresh, strict=True)]
        while columns and len(columns[0]) >= self._size:
            yield [torch.as_tensor(each[: self._size], device=self._device) for each in columns]
            columns = [each[self._size :] for each in columns]
        self._waiting = [Samples(*columns)] if columns else []
