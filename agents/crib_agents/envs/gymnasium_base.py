"""What the two Gymnasium environments share."""

from typing import Any

import numpy as np
from gymnasium import spaces

from crib_agents.envs.seat import Seat
from crib_env.engine.rows import Array
from crib_env.errors import InputError, check_choice

Info = dict[str, Any]


class GymnasiumFace:
    """A mixin with the opponent, seeding and observations of both Gymnasium environments.

    It comes before Gymnasium's class among the bases.
    """

    _np_random: np.random.Generator | None
    _np_random_seed: int | None

    def __init__(self, seat: Seat, mask_in_observation: bool) -> None:
        check_choice("mask_in_observation", mask_in_observation, (False, True))
        self._seat, self._masked = seat, mask_in_observation

    @property
    def opponent(self) -> object:
        """The opponent. Assigning a player, or a name, takes effect from its next move."""
        return self._seat.opponent

    @opponent.setter
    def opponent(self, opponent: object) -> None:
        self._seat.face(opponent)

    @property
    def np_random(self) -> np.random.Generator:
        """The random generator. Assigning one seeds the episodes to come from it."""
        generator: np.random.Generator = super().np_random  # type: ignore[misc]
        return generator

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        if not isinstance(generator, np.random.Generator):
            raise InputError(f"np_random must be a numpy.random.Generator, not {generator!r}.")
        self._np_random, self._np_random_seed = generator, -1  # Gymnasium's mark for no known seed.
        self._seat.episodes.streams.seed(int(generator.integers(2**63)), self._seat.everyone)

    def _one_observation_space(self) -> spaces.Space[Any]:
        options = self._seat.episodes.options
        return options.masked_observation_space() if self._masked else options.observation_space()

    def _observation(self, vectors: Array, masks: Array) -> Any:
        return {"observation": vectors, "action_mask": masks.copy()} if self._masked else vectors
