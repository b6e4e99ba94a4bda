"""The endgame learner: how to discard and play when the end of the board is near.

Against itself it makes a champion, whose picture of the opponent is then its own play. Against
another player it learns that player's habits at each score, and a response to them.
"""

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import numpy as np
import torch
from torch import nn

from crib_agents.envs.meetings import note_met
from crib_agents.parallel.executor import cores
from crib_agents.players.base import Player
from crib_agents.players.blueprint.deal_counts import THROW_SETS
from crib_agents.players.blueprint.leaning import Leaning
from crib_agents.players.blueprint.needs import ENDGAME
from crib_agents.players.endgame.discard import endgame_board
from crib_agents.players.endgame.model import BASE, SIZES, EndgameSettings, endgame_model
from crib_agents.players.endgame.pegging import LAST_HOLES, PEGGING_SIZE
from crib_agents.players.endgame.player import EndgamePlayer
from crib_agents.players.model_file import Model
from crib_agents.players.network import Network
from crib_agents.players.shipped import blueprint_player
from crib_agents.players.sparse_network import Layers, layers_of
from crib_agents.training.config.schema import EndgameSection
from crib_agents.training.learners import endgame_losses as losses
from crib_agents.training.learners.base import Learner
from crib_agents.training.learners.endgame_deals import (
    DEAL,
    Table,
    deal_rest,
    seen_plays,
    try_plays,
)
from crib_agents.training.learners.endgame_discards import make_discards
from crib_agents.training.learners.endgame_habits import watch
from crib_agents.training.learners.endgame_pegging import Tried, fit_pegging
from crib_agents.training.learners.endgame_searched import searched_deals, searched_samples
from crib_agents.training.learners.muon import descend, optimisers_for, rate_at, set_rate
from crib_agents.training.learners.networks import layer_weights, mlp, network_of
from crib_agents.training.learners.task import Round, Task
from crib_env.engine.rows import Array
from crib_env.errors import InputError

_ALIKE = 4  # Deals at each drawn score. Each score costs `their_keeps` a row of all hands.
_STINKHOLE_SHARE = 0.2
_BOARD_EVERY = 32  # Batches.
_PASSES = 3  # Over what is slow to get: the cards that an opponent played, and searched deals.
_QUICK_DEALS = 5  # That a searched round also plays without the search, for each deal with it.
_BLOCK = 8_192  # Of those deals, that a thread plays at once.
_LAST_TRIES = 6
_LAST_RATE = 0.0015


class EndgameLearner(Learner):
    """A step is one deal."""

    Settings = EndgameSection
    network: nn.ModuleDict

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.round_steps = task.settings.deals * -(-task.round_steps // task.settings.deals)
        self.optimisers = optimisers_for(self.network, task.settings.weight_decay)
        self.pegging = np.zeros(PEGGING_SIZE, np.float32)
        if task.settings.start:
            self.pegging += _start_of(task).endgame.pegging
        self.responds = False  # To another player, who then has a network of its own for the play.

    @classmethod
    def make_network(cls, task: Task) -> nn.Module:
        settings = task.settings
        if not settings.start:
            hidden = {"discard": settings.discard_layers, "their_keeps": settings.keep_layers}
            return nn.ModuleDict(
                {
                    name: mlp([inputs, *hidden.get(name, settings.play_layers), outputs])
                    for name, (inputs, outputs) in SIZES.items()
                }
            )
        start = _start_of(task)
        stored = {name: name.replace("their_play", "play") for name in SIZES}
        return nn.ModuleDict(
            {name: network_of(start.model.weights, stored[name]) for name in SIZES}
        )

    def learn(self, round: Round) -> dict[str, float]:
        settings, rng = self.settings, np.random.default_rng(round.seed)
        # The rounds with the search come last, and the learning rate falls to zero before them.
        least = 0 if settings.start else round.share  # New networks have no play to search with.
        unsearched = max(1 - settings.searched_rounds * round.share, least)
        if round.progress + round.share / 2 > unsearched:
            return self._finish_discards(round, rng)
        progress, share = round.progress / unsearched, round.share / unsearched
        logged = defaultdict[str, list[float]](list)
        batches, board = round.steps // settings.deals, self._board()
        watched = None
        for opponent, _ in round.opponents.weights:
            set_rate(self.optimisers, rate_at(settings.learning_rate, progress + share / 2))
            watched = self._watch(opponent, board, round, rng, logged)
        for batch in range(batches):
            done = progress + share * (batch + 0.5) / batches
            set_rate(self.optimisers, rate_at(settings.learning_rate, done))
            if batch % _BOARD_EVERY == _BOARD_EVERY - 1:
                board = self._board()
            deals = (
                _own_deals(board, ENDGAME, settings.deals, rng)
                if watched is None
                else rng.choice(watched, settings.deals)
            )
            found = dict(self._losses(_dealt(deals, rng), board, rng))
            descend(torch.stack([*found.values()]).sum(), self.network, self.optimisers)
            for name, loss in found.items():
                logged[name].append(loss.item())
        return {f"train/{name}_loss": float(np.mean(each)) for name, each in logged.items()}

    def _finish_discards(self, round: Round, rng: np.random.Generator) -> dict[str, float]:
        """Fit the table of pegging, and then the chances, to a play that no longer changes."""
        needs = _draw_needs(self._board(), ENDGAME, round.steps, rng)
        stinkholes = rng.random(round.steps) < _STINKHOLE_SHARE
        # The network learns the chances of its own discards, so here it makes them all.
        plays_by = self._plays_by.model_copy(update={"discard_within": ENDGAME})
        model = endgame_model(self.model().weights, plays_by)
        player = EndgamePlayer(model, blueprint_player(BASE))
        searched = searched_deals(player, needs, stinkholes, round.seed)
        self.pegging = fit_pegging(self.pegging, self._tried(_QUICK_DEALS * round.steps, rng))
        return {"train/searched_loss": self._fit_chances(searched, rng)}

    def _tried(self, deals: int, rng: np.random.Generator) -> list[Tried]:
        """Try the discards of so many deals in the last holes, on every core."""
        layers, network, board = self._layers("discard"), self._network("discard"), self._board()
        table, size = self._table(board), min(deals, _BLOCK)

        def block(rng: np.random.Generator) -> Tried:
            dealt = _dealt(_own_deals(board, LAST_HOLES, size, rng), rng)
            discards = make_discards(dealt, layers, self.pegging, table, _LAST_TRIES, rng)
            return Tried.of(discards, network)

        with ThreadPoolExecutor(cores()) as threads:
            return list(threads.map(block, rng.spawn(deals // size)))

    def _fit_chances(self, searched: Array, rng: np.random.Generator) -> float:
        """Fit the discard's network to SEARCHED[n], and return the mean loss."""
        network, before = self.network["discard"], deepcopy(self.network["discard"])
        optimisers = optimisers_for(nn.ModuleDict({"discard": network}), weight_decay=0)
        batches = [rows for _ in range(_PASSES) for rows in self._batches(len(searched), rng)]
        found = []
        for at, rows in enumerate(batches):
            if at % _BOARD_EVERY == 0:
                board = self._board()
            set_rate(optimisers, rate_at(_LAST_RATE, (at + 0.5) / len(batches)))
            samples = searched_samples(searched[rows], self.pegging, board, rng)
            descend(loss := losses.of_searched(network, before, *samples), self.network, optimisers)
            found.append(loss.item())
        return float(np.mean(found))

    def _batches(self, size: int, rng: np.random.Generator) -> list[Array]:
        return np.array_split(
            rng.permutation(size), min(size // self.settings.deals + 1, size or 1)
        )

    def _losses(
        self, deals: Array, board: Array, rng: np.random.Generator
    ) -> Iterator[tuple[str, torch.Tensor]]:
        """Make the learner's discards in DEAL[n], try its choices, and yield the losses."""
        settings, base, table = self.settings, blueprint_player(BASE), self._table(board)
        layers = self._layers("discard")
        discards = make_discards(deals, layers, self.pegging, table, settings.tries, rng)
        yield "discard", losses.of_discards(self.network["discard"], self.pegging, discards)
        if not self.responds:
            yield (
                "their_keeps",
                losses.of_keeps(self.network["their_keeps"], deals, deals["learns"]),
            )

        # Now and then a worse hand is kept, since the coach is asked about those too.
        roles, rows = np.nonzero(deals["learns"].T)
        slips = rng.random(len(rows)) < settings.slips
        deals["action"][rows[slips], roles[slips]] = discards.tries[slips, -1]
        throws = base.habits.throws * THROW_SETS
        plays = try_plays(deals, table, throws / throws.sum(axis=1, keepdims=True), settings.slips)
        yield "play", losses.of_plays(self.network["play"], plays)

    def _table(self, board: Array) -> Table:
        own = self._leaning("play")
        theirs = self._leaning("their_play") if self.responds else own
        return Table(blueprint_player(BASE).blueprint, (theirs, own), board)

    def _watch(
        self,
        opponent: Player,
        board: Array,
        round: Round,
        rng: np.random.Generator,
        logged: dict[str, list[float]],
    ) -> Array:
        """Fit the networks of the opponent to deals that it plays. Return its discards, DEAL[n]."""
        settings, rules, self.responds = self.settings, self.task.rules, True
        note_met([opponent])
        scores = max(int(round.steps * settings.watched_share) // _ALIKE, 1)
        needs = _draw_needs(board, min(rules.target, ENDGAME), scores, rng).repeat(_ALIKE, axis=0)
        discards, views, ranks = watch(opponent, needs, rules, round.seed)

        def fit(name: str, loss: torch.Tensor) -> None:
            descend(loss, self.network, self.optimisers)
            logged[name].append(loss.item())

        for rows in self._batches(len(discards), rng):
            deals = discards[rows]
            fit(
                "their_keeps",
                losses.of_keeps(self.network["their_keeps"], deals, 1 - deals["learns"]),
            )
        for rows in (rows for _ in range(_PASSES) for rows in self._batches(len(views), rng)):
            plays = seen_plays(views.take(rows), ranks[rows], blueprint_player(BASE).blueprint)
            fit("their_play", losses.of_seen(self.network["their_play"], plays, self._plays_by))
        return discards

    def _board(self) -> Array:
        """Return the `board` of a `Table`. After a deal, pone becomes the dealer."""
        board, layers = np.zeros((2, ENDGAME + 1, ENDGAME + 1)), self._layers("discard")
        board[:, 0] = 1
        for stinkhole in False, True:
            board[int(stinkhole), 1:, 1:] = 1 - endgame_board(layers, stinkhole).T
        return board

    @property
    def _plays_by(self) -> EndgameSettings:
        return EndgameSettings(search_within=self.settings.search_within)

    def _network(self, name: str) -> Network:
        return Network(layer_weights(name, self.network[name]), name, *SIZES[name])

    def _layers(self, name: str) -> Layers:
        return layers_of(self._network(name).layers)

    def _leaning(self, name: str) -> Leaning:
        return self._plays_by.leaning(self._layers(name))

    def model(self) -> Model:
        weights = {"pegging": self.pegging.copy()}
        for name in SIZES:
            if self.responds or name != "their_play":
                weights |= layer_weights(name, self.network[name])
        return endgame_model(weights, self._plays_by)


def _start_of(task: Task) -> EndgamePlayer:
    if not isinstance(start := task.inputs.player(task.settings.start), EndgamePlayer):
        raise InputError(
            f"endgame.start must be a model of this learner, such as champion-v4, and "
            f"{task.settings.start} is not."
        )
    return start


def _own_deals(board: Array, most: int, size: int, rng: np.random.Generator) -> Array:
    deals, scores = np.zeros(size, DEAL), -(-size // _ALIKE)
    drawn = np.arange(size) // _ALIKE
    deals["needs"], deals["learns"] = _draw_needs(board, most, scores, rng)[drawn], True
    deals["stinkhole"] = (rng.random(scores) < _STINKHOLE_SHARE)[drawn]
    return deals


def _dealt(deals: Array, rng: np.random.Generator) -> Array:
    deals["key"] = rng.integers(2**63, size=len(deals))
    deal_rest(deals)
    return deals


def _draw_needs(board: Array, most: int, size: int, rng: np.random.Generator) -> Array:
    """Draw pone's need and the dealer's, int64[size, 2], favouring small needs in open games."""
    needs = np.argwhere(np.ones((most, most))) + 1
    chances = board[0, needs[:, 1], needs[:, 0]]
    weights = (0.1 + np.sqrt(chances * (1 - chances))) / np.maximum(needs.max(axis=1), 14) ** 2
    return rng.choice(needs, size, p=weights / weights.sum())
