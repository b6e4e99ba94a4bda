"""What a request to the table may hold."""

from typing import Annotated, Literal

from fastapi import Path as InPath
from pydantic import Base64Bytes, BaseModel, ConfigDict, Field

from crib_agents.table.game import Setup
from crib_env.rules import FULL_BOARD

Number = Annotated[int, InPath(ge=0, lt=2**63)]
Side = Literal["A", "B"] | None
_Typed = Annotated[str, Field(max_length=200)]


def seat_of(side: Side) -> int | None:
    return "AB".index(side) if side else None


class _Body(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class NewGame(_Body):
    after: int  # The game that the page last knew, or 0, so that a double tap starts only one.
    setup: Setup


class Answer(_Body):
    move: Annotated[str, Field(max_length=40)]


class Move(Answer):
    step: int


class Upload(_Body):
    record: str
    side: Side = None


class File(_Body):
    content: Annotated[Base64Bytes, Field(strict=False)]


class Analysis(_Body):
    """A position, as `crib advise` takes it."""

    hand: _Typed
    dealer: bool
    scores: _Typed = "0-0"
    starter: _Typed = ""
    discards: _Typed = ""
    played: _Typed = ""
    target: int = FULL_BOARD
    stinkhole: bool = False
    scoring: _Typed | None = None
