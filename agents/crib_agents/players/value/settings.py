"""The numbers by which a value model plays. Each model file holds its own."""

from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from crib_env.errors import InputError

_Settings = TypeVar("_Settings", bound=BaseModel)
_Share = Annotated[float, Field(ge=0, lt=1)]
_Positive = Annotated[float, Field(gt=0)]
_ByCardsHeld = tuple[float, float, float]  # When the opponent has one, two and three cards left.


class PlaySettings(BaseModel):
    """The numbers by which a value model plays.

    The defaults are for new models only. Temperatures and gaps are in points.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    # What a point counts for beside the chance to win, so that a decided game is still played well.
    point_worth: _Share = 0.0003
    sampling_temperature: _Positive = 0.15  # Of `:sample`.

    # It searches once either seat needs no more than this, if a point is worth enough of the game
    # and the second-best card is close to the best. More cards are more hands to try.
    search_within: int = 30
    least_stakes: _ByCardsHeld = (0.01, 0.015, 0.03)
    widest_gaps: _ByCardsHeld = (1.0, 1.0, 0.5)
    search_weight: _Positive = 0.6  # In the final value: the network errs in other ways.

    # The opponent is taken to play as the model does, but less surely, since it may be anyone.
    rollout_temperature: _Positive = 0.1
    belief_temperature: _Positive = 0.4
    belief_epsilon: _Positive = 0.05  # Added to every likelihood.
    belief_pruning: _Share = 0.01  # The least likely hands are left out, up to this much in all.


def read_settings(stored: object, kind: type[_Settings]) -> _Settings:
    """Return a model's stored settings, which must be complete.

    No default stands in for a missing number, or an edit to the default would change the model.
    """
    try:
        settings = kind.model_validate(stored)
    except ValidationError:
        raise InputError("its settings are damaged") from None
    if missing := kind.model_fields.keys() - settings.model_fields_set:
        raise InputError(f"its setting {min(missing)} is missing")
    return settings
