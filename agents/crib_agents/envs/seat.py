"""Seat 0's episodes, with seat 1 played for it: the core of the one-seat environments."""

from typing import Any

from crib_agents.envs.mix import OpponentMix
from crib_agents.players.names import load_player
from crib_env.engine.rows import Array
from crib_env.envs.episodes import Episodes, ResetOptions
from crib_env.envs.options import Options


class Seat:
    """After every call, each game waits for seat 0 or is over. `index` is int64[n]."""

    opponent: object

    def __init__(self, size: int, opponent: object, options: dict[str, Any]) -> None:
        self.episodes = Episodes(size, Options.parse(options))
        self.everyone = self.episodes.everyone
        self.face(opponent)

    def face(self, opponent: object) -> None:
        """From now on, play against this player, or this mix of them."""
        size = len(self.everyone)
        if isinstance(opponent, OpponentMix):
            self.opponent, self._seating = opponent, opponent.seating(size)
        else:
            self.opponent = player = load_player(opponent)
            self._seating = [(player, size)]

    def reset(self, seed: int | None, options: ResetOptions, index: Array | None = None) -> None:
        self.episodes.reset(seed, options, index)
        self._let_opponents_move()

    def restart(self, index: Array) -> None:
        if len(index):
            self.episodes.restart(index)
            self._let_opponents_move()

    def step(self, index: Array, actions: Array) -> tuple[Array, Array]:
        """Seat 0's rewards, float64[size], and which games are over, bool[size]."""
        self.episodes.step(index, actions)
        self._let_opponents_move()
        return self.episodes.collect()[:, 0], self.episodes.done()

    def observe(self, index: Array | None = None) -> tuple[Array, Array]:
        return self.episodes.observe(self.everyone if index is None else index, 0)

    def masks(self) -> Array:
        """int8[size, 28]."""
        return self.episodes.masks(0)

    def outcomes(self, index: Array) -> dict[str, Array]:
        """Of games that are over: `is_success`, bool[n], and `scores`, int16[n, 2].

        A single deal has no winner, so there success is having scored more.
        """
        games = self.episodes.batch.games
        winners, scores = games["winner"][index], games["scores"][index]
        ahead = (winners < 0) & (scores[:, 0] > scores[:, 1])
        return {"is_success": (winners == 0) | ahead, "scores": scores}

    def _let_opponents_move(self) -> None:
        batch, first = self.episodes.batch, 0
        for player, games in self._seating:
            while len(index := batch.waiting_for(1, first, first + games)):
                self.episodes.move(index, player.moves(batch.views(index)))
            first += games
        self.episodes.show(0)
