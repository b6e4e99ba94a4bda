"""Two-player cribbage: the game and its environments."""

from typing import TYPE_CHECKING

import lazy_loader
import pettingzoo

from crib_env.cards import parse_cards
from crib_env.errors import IllegalMove
from crib_env.rules import Rules
from crib_env.scoring import score_hand
from crib_env.version import __version__ as __version__

if TYPE_CHECKING:
    from crib_env.envs.aec import env, raw_env
    from crib_env.envs.parallel import parallel_env
    from crib_env.envs.transitions import SeatBuffer
    from crib_env.envs.two_seat import from_views, vector_env
    from crib_env.game import Game
    from crib_env.observations.observation import Observation
    from crib_env.observations.registry import encode
    from crib_env.record import Record
    from crib_env.record_text import load_record, read_record
    from crib_env.view import View, Views
    from crib_env.written.reading import load_game, read_game

__all__ = [
    "Game",
    "IllegalMove",
    "Observation",
    "Record",
    "Rules",
    "SeatBuffer",
    "View",
    "Views",
    "encode",
    "env",
    "from_views",
    "load_game",
    "load_record",
    "parallel_env",
    "parse_cards",
    "raw_env",
    "read_game",
    "read_record",
    "score_hand",
    "vector_env",
]

# On first use, so that light jobs never load numba or torch.
__getattr__, _, _ = lazy_loader.attach(
    __name__,
    submod_attrs={
        "envs.aec": ["env", "raw_env"],
        "envs.parallel": ["parallel_env"],
        "envs.transitions": ["SeatBuffer"],
        "envs.two_seat": ["from_views", "vector_env"],
        "game": ["Game"],
        "observations.observation": ["Observation"],
        "observations.registry": ["encode"],
        "record": ["Record"],
        "record_text": ["load_record", "read_record"],
        "view": ["View", "Views"],
        "written.reading": ["load_game", "read_game"],
    },
)

pettingzoo.register("aec", "crib_env/cribbage-v0", entry_point="crib_env.envs.aec:env")
pettingzoo.register(
    "parallel", "crib_env/cribbage-v0", entry_point="crib_env.envs.parallel:parallel_env"
)
