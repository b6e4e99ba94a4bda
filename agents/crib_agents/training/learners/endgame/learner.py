"""The endgame learner: how to discard and play when the end of the board is near.

Against itself it makes a champion, whose picture of the opponent is then its own play. Against
another player it learns that player's habits at each score, and a response to them.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import torch
from torch import nn

from crib_agents.envs.meetings import note_met
from crib_agents.players.base import Player
from crib_agents.players.blueprint.deal_counts import THROW_SETS
from crib_agents.players.blueprint.leaning import Leaning
from crib_agents.players.blueprint.needs import ENDGAME
from crib_agents.players.endgame.discard import endgame_board
from crib_agents.players.endgame.model import BASE, SIZES, EndgameSettings, endgame_model
from crib_agents.players.endgame.pegging import LAST_HOLES, PEGGING_SHAPE
from crib_agents.players.endgame.player import EndgamePlayer
from crib_agents.players.model_file import Model
from crib_agents.players.network import Network
from crib_agents.players.shipped import blueprint_player
from crib_agents.players.sparse_network import Layers, layers_of
from crib_agents.training.config.schema import EndgameSection
from crib_agents.training.learners.base import Learner
from crib_agents.training.learners.endgame import losses
from crib_agents.training.learners.endgame.deals import Table, seen_plays, try_plays
from crib_agents.training.learners.endgame.discards import make_discards
from crib_agents.training.learners.endgame.habits import watch
from crib_agents.training.learners.endgame.pegging import count_tries, fit_pegging
from crib_agents.training.learners.endgame.searched import ChanceFit, play_searched
from crib_agents.training.learners.endgame.starts import (
    ALIKE,
    dealt,
    draw_needs,
    own_deals,
    start_weights,
)
from crib_agents.training.learners.muon import descend, optimisers_for, rate_at, set_rate
from crib_agents.training.learners.networks import layer_weights, mlp, network_of
from crib_agents.training.learners.task import Round, Task
from crib_env.engine.rows import Array
from crib_env.errors import InputError

_BOARD_EVERY = 32  # Batches.
_SMALLEST_NEEDS = 5  # Up to here a score is unlike its neighbours, and takes many deals of its own.
_PASSES = 3  # Over what is slow to get: the cards that an opponent played, and searched deals.


class EndgameLearner(Learner):
    """A step is one deal."""

    Settings = EndgameSection
    network: nn.ModuleDict

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.round_steps = task.settings.deals * -(-task.round_steps // task.settings.deals)
        self.optimisers = optimisers_for(self.network, task.settings.weight_decay)
        self.pegging = np.zeros(PEGGING_SHAPE, np.float32)
        if task.settings.start:
            self.pegging += _start_of(task).endgame.pegging
        # The table before the latest rounds of pegging, and the `sums_of` all their tries.
        self.tried: tuple[Array, Array] | None = None
        # The DEAL[n] of the latest searched rounds, and the needs after each, int64[n, 2].
        self.searched: list[tuple[Array, Array]] = []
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
        # A run that is extended may have had shorter rounds, so only those left are a whole number.
        done, left = round.progress / round.share, int(np.rint((1 - round.progress) / round.share))
        closing = settings.pegging_rounds + settings.searched_rounds
        is_new = not done and not settings.start  # New networks have no play to close with.
        if not is_new and left <= settings.searched_rounds:
            self.tried = None
            self._play_searched(round, rng)
            return self._learn_chances(rng) if left == 1 else {}
        self.searched = []  # Deals and tries tell only of the player as it was.
        if not is_new and left <= closing:
            return self._learn_pegging(round, rng)
        self.tried = None
        # The closing rounds leave the play alone, so the learning rate falls to zero before them.
        done = float(np.round(done, 6))
        training = done + max(left - closing, 1)
        return self._learn_networks(round, done / training, 1 / training, rng)

    def _learn_networks(
        self, round: Round, progress: float, share: float, rng: np.random.Generator
    ) -> dict[str, float]:
        """Train every network. `progress` and `share` are of the rounds that do so."""
        settings = self.settings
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
                own_deals(start_weights(board, ENDGAME), settings.deals, rng)
                if watched is None
                else rng.choice(watched, settings.deals)
            )
            found = dict(self._losses(dealt(deals, rng), board, rng))
            descend(torch.stack([*found.values()]).sum(), self.network, self.optimisers)
            for name, loss in found.items():
                logged[name].append(loss.item())
        return {f"train/{name}_loss": float(np.mean(each)) for name, each in logged.items()}

    def _learn_pegging(self, round: Round, rng: np.random.Generator) -> dict[str, float]:
        """Fit the table of pegging to all its rounds yet, which averages over the opponents met."""
        network, before = self._network("discard"), self.pegging
        sums = count_tries(network, before, self._table(self._board()), round.steps, rng)
        self.tried = (self.tried[0], self.tried[1] + sums) if self.tried else (before, sums)
        self.pegging = fit_pegging(*self.tried)
        change = np.average((self.pegging - before) ** 2, weights=sums[1]) ** 0.5
        return {"train/pegging_change": float(change)}

    def _play_searched(self, round: Round, rng: np.random.Generator) -> None:
        """Play deals with the search: first all over the endgame, and then in the last holes."""
        if self.searched:
            weights = start_weights(self._board(), LAST_HOLES, level_to=_SMALLEST_NEEDS)
        else:
            weights = start_weights(self._board(), ENDGAME)
        deals = own_deals(weights, round.steps, rng)
        # The network learns the chances of its own discards, so here it makes them all.
        plays_by = self._plays_by.model_copy(update={"discard_within": ENDGAME})
        model = endgame_model(self.model().weights, plays_by)
        after = play_searched(EndgamePlayer(model, blueprint_player(BASE)), deals, round.seed)
        self.searched.append((deals, after))

    def _learn_chances(self, rng: np.random.Generator) -> dict[str, float]:
        """Fit the discard's network to the deals of all the searched rounds."""
        deals, after = map(np.concatenate, zip(*self.searched, strict=True))
        self.searched = []
        batches = [rows for _ in range(_PASSES) for rows in self._batches(len(deals), rng)]
        fit, found = ChanceFit(self.network["discard"], self.pegging, len(batches)), []
        for at, rows in enumerate(batches):
            if at % _BOARD_EVERY == 0:
                board = self._board()
            pones = board[deals["stinkhole"][rows].astype(int), *after[rows].T]
            found.append(fit.step(deals[rows], pones, rng))
        return {"train/searched_loss": float(np.mean(found))}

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
        scores = max(int(round.steps * settings.watched_share) // ALIKE, 1)
        weights = start_weights(board, min(rules.target, ENDGAME))
        needs = draw_needs(weights, scores, rng).repeat(ALIKE, axis=0)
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
