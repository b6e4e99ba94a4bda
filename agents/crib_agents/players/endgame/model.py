"""What an endgame model's file holds: its networks, and the numbers by which it plays."""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from crib_agents.players.blueprint.leaning import Leaning
from crib_agents.players.blueprint.needs import ENDGAME
from crib_agents.players.blueprint.play_inputs import PLAY_SIZE
from crib_agents.players.endgame.discard import DISCARD_OUTPUTS, DISCARD_SIZE, SCORE_SIZE
from crib_agents.players.endgame.keeps import KEEP_OUTPUTS
from crib_agents.players.endgame.pegging import PEGGING_SHAPE
from crib_agents.players.model_file import Model
from crib_agents.players.network import Network
from crib_agents.players.sparse_network import Layers, layers_of
from crib_agents.players.value.settings import read_settings
from crib_env.engine.rows import Array
from crib_env.errors import InputError, check_choice, check_version

KIND = "endgame"
BASE = "champion-v3"  # It plays by that frozen model's tables, which are too large to copy.
_INPUTS_VERSION = 1

# The inputs and outputs of each network. Only a response has `their_play`: the champion expects
# an opponent who plays as it does.
SIZES = {
    "discard": (DISCARD_SIZE, DISCARD_OUTPUTS),
    "play": (PLAY_SIZE, 1),
    "their_keeps": (SCORE_SIZE, KEEP_OUTPUTS),
    "their_play": (PLAY_SIZE, 1),
}

_Share = Annotated[float, Field(gt=0, lt=1)]
_Weight = Annotated[float, Field(ge=0, le=0.1)]


class EndgameSettings(BaseModel):
    """The numbers by which an endgame model plays. The defaults are for new models only."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    # The network discards in the last holes, and when the leader needs no more than this. Further
    # back, the base's exact counts choose better than it does.
    discard_within: Annotated[int, Field(ge=0, le=ENDGAME)] = 8

    # Of the `Leaning` by which it plays without a search, and expects the opponent to play.
    temperature: _Share = 0.002
    floor: _Share = 0.02
    least_rate: Annotated[float, Field(ge=0, lt=0.25)] = 0.02

    # The search follows that `Leaning` of the opponent's once it holds no more cards than this.
    search_within: Annotated[int, Field(ge=0, le=4)] = 3
    lopsided: _Share = 0.1  # It waits one card more if a seat's chance was less before the deal.
    search_temperature: _Share = 0.0007

    # For `thin_range`. The first is for the levels, and before the endgame. The others are for the
    # endgame, before and after the search begins to follow the leaning.
    least_weight: _Weight = 0.015
    early_least_weight: _Weight = 0.005
    late_least_weight: _Weight = 0.01

    # The opponent may be anyone: it may keep any hand, and slip into any card.
    keep_floor: _Share = 0.02
    epsilon: _Share = 0.3

    def leaning(self, layers: Layers) -> Leaning:
        return Leaning(layers, self.temperature, self.floor, self.least_rate)


class Endgame(NamedTuple):
    discard: Layers
    pegging: Array
    play: Leaning
    their_keeps: Network
    their_play: Leaning
    settings: EndgameSettings

    @classmethod
    def of(cls, model: Model) -> "Endgame":
        about, weights = model.architecture, model.weights
        check_choice("Its base", about.get("base"), [BASE])
        check_version("its inputs", about.get("inputs_version"), _INPUTS_VERSION)
        settings = read_settings(about.get("settings"), EndgameSettings)

        def network(name: str) -> Network:
            return Network(weights, name, *SIZES[name])

        def leaning(name: str) -> Leaning:
            return settings.leaning(layers_of(network(name).layers))

        play = leaning("play")
        their_play = leaning("their_play") if "their_play.0.weight" in weights else play
        pegging = weights.get("pegging")
        if pegging is None or pegging.shape != PEGGING_SHAPE or pegging.dtype != np.float32:
            raise InputError("its table of pegging does not fit")
        discard = layers_of(network("discard").layers)
        return cls(discard, pegging.copy(), play, network("their_keeps"), their_play, settings)


def endgame_model(weights: dict[str, Array], settings: EndgameSettings) -> Model:
    about = {"kind": KIND, "base": BASE, "inputs_version": _INPUTS_VERSION}
    return Model(about | {"settings": settings.model_dump()}, weights)
