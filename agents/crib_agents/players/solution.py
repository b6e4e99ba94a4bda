"""A table from the solver, as a player."""

import logging
from collections.abc import Iterable
from functools import cache
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from pydantic import TypeAdapter, ValidationError

from crib_agents.players.base import Player
from crib_agents.players.baselines import BASELINES, Baseline
from crib_agents.players.model_file import Model
from crib_agents.players.sampling import choose
from crib_agents.players.shipped import SHIPPED, shipped_player
from crib_agents.players.value.action_values import POINTS
from crib_agents.players.value.player import ValuePlayer
from crib_agents.solver.hands import span_cards
from crib_agents.solver.strategy import TABLE_VERSION, Strategy
from crib_env.cards import parse_ranks
from crib_env.engine.rows import ACTIONS, DISCARD, PLAY_RANK, Array
from crib_env.errors import InputError, check_choice, check_version

_PARTNERS = (*BASELINES, *(name for name, folder in SHIPPED.items() if name == folder.name))
_TELLING = Lock()  # Threads that miss a cache together would each give its warning.


class BoardLimits(NamedTuple):
    """Where a partner that is a champion plays in place of the table."""

    endgame: int  # It makes every play once either side needs no more than this.
    most_cost: float  # Or, for a value model, if the table's card costs more points on the board.


class StrategyPlayer(Player):
    """Samples its cards from a table. `partner` discards, and plays where the table is open.

    The table knows nothing of the board. With a `board`, the partner also plays near the end.
    """

    def __init__(
        self, strategy: Strategy, partner: Player, board: BoardLimits | None = None
    ) -> None:
        self.name, self.strategy, self.parts, self.board = "solution", strategy, (partner,), board
        self.threadsafe, self.slow = partner.threadsafe, partner.slow
        self.has_memory, self.only_ranks = partner.has_memory, partner.only_ranks

    @property
    def partner(self) -> Player:
        return self.parts[0]

    @property
    def needs_callers_thread(self) -> bool:
        return self.partner.needs_callers_thread

    @property
    def gives_probabilities(self) -> bool:
        return self.partner.gives_probabilities

    def moves(self, views: Array) -> Array:
        weights, own = self._weights(views)
        with np.errstate(divide="ignore"):
            moves = PLAY_RANK + choose(views, np.log(weights), weights > 0, 1.0)
        for player, rows in self._others(views, own):
            moves[rows] = player.moves(views.compress(rows))
        return moves

    def action_probabilities(self, views: Array) -> Array:
        weights, own = self._weights(views)
        probabilities = np.zeros((len(views), ACTIONS))
        probabilities[own, PLAY_RANK:] = weights[own] / weights[own].sum(axis=1, keepdims=True)
        for player, rows in self._others(views, own):
            probabilities[rows] = player.action_probabilities(views.compress(rows))
        return probabilities

    def _others(self, views: Array, own: Array) -> list[tuple[Player, Array]]:
        """Return who makes the moves that the table does not, and which those are, bool[n]."""
        partner, discards = self.partner, views["phase"] == DISCARD
        # One that may keep notes cannot take over in the middle of a deal that it has not seen.
        can_join = partner.gives_probabilities and not partner.has_memory
        shares = (
            (partner, discards),
            (partner if can_join else Baseline("heuristic"), ~own & ~discards),
        )
        return [(player, rows) for player, rows in shares if rows.any()]

    def _weights(self, views: Array) -> tuple[Array, Array]:
        """Return the ranks' weights, float64[n, 13], and where the table moves, bool[n]."""
        if (views["hand"] & ~span_cards(self.strategy.ranks)[-1]).any():
            with _TELLING:
                _tell_of_other_ranks(self.name, self.strategy.ranks, self.partner.name)
        weights = self.strategy.weights(views)
        own = np.asarray(weights.any(axis=1))
        if self.board and own.any():
            own[own] = self._suits_the_board(views.compress(own), weights[own].argmax(axis=1))
        return weights, own

    def _suits_the_board(self, views: Array, ranks: Array) -> Array:
        """Return bool[n]: whether to play these `ranks`, where the partner would play others."""
        assert self.board
        needs = views["target"] - np.maximum(views["my_score"], views["opp_score"])
        if not isinstance(self.partner, ValuePlayer):
            return np.asarray(needs > self.board.endgame)
        values, rows = self.partner.play_values(views), np.arange(len(views))
        utilities = np.where(values.legal, values.utilities(), -np.inf)
        # What the board adds to a card's points, as the partner sees it.
        worth, usual = utilities - values.values[..., POINTS], utilities.argmax(axis=1)
        is_cheap = worth[rows, usual] - worth[rows, ranks] < self.board.most_cost
        return np.asarray((ranks != usual) & is_cheap & (needs > self.board.endgame))

    def forget(self, episode_ids: Iterable[int] | None = None) -> None:
        self.partner.forget(episode_ids)

    def close(self) -> None:
        self.partner.close()

    def to_model(self, origin: dict[str, Any], *, has_discarded: bool = True) -> Model:
        """Make its model. That can name only a frozen partner, so any other becomes heuristic."""
        partner = _frozen_name(self.partner)
        if partner is None and has_discarded:
            logging.getLogger("crib_env").warning(
                "In the file, heuristic makes the discards that %s made here.", self.partner.name
            )
        architecture = {
            "kind": "strategy",
            "table_version": TABLE_VERSION,
            "ranks": self.strategy.ranks,
            "partner": partner or "heuristic",
            "board": self.board and self.board._asdict(),
        }
        return Model(architecture, self.strategy.arrays(), origin)


def strategy_player(model: Model) -> StrategyPlayer:
    about = model.architecture
    check_version("its table", about.get("table_version"), TABLE_VERSION)
    check_choice("Its partner", name := about.get("partner"), _PARTNERS)
    strategy = Strategy.from_arrays(parse_ranks(about.get("ranks")), model.weights)
    partner = Baseline(name) if name in BASELINES else shipped_player(str(name))
    try:
        board = TypeAdapter(BoardLimits | None).validate_python(about.get("board"))
    except ValidationError:
        raise InputError("its limits on the board are damaged") from None
    return StrategyPlayer(strategy, partner, board if name in SHIPPED else None)


def _frozen_name(player: Player) -> str | None:
    if isinstance(player, Baseline):
        return player.rule
    sampled = player.bundle and len(player.bundle.address.words) > 1
    champions = (name for name in _PARTNERS if name in SHIPPED and not sampled)
    return next((name for name in champions if shipped_player(name).sha256 == player.sha256), None)


@cache
def _tell_of_other_ranks(name: str, ranks: str, partner: str) -> None:
    logging.getLogger("crib_env").warning(
        "%s knows only the ranks %s. With any other card, it plays as %s does.",
        name,
        ranks,
        partner,
    )
