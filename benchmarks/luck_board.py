"""Make the luck adjustment's board from champion-v1's counts of deals: luck_board.py FILE"""

import sys
from pathlib import Path
from typing import cast

import numpy as np
import safetensors.numpy

from crib_agents.players.shipped import shipped_player
from crib_agents.players.value.player import ValuePlayer
from crib_agents.support.files import write_whole
from crib_env.rules import FULL_BOARD

VERSION = 1


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    needs = slice(FULL_BOARD + 1)
    board = cast(ValuePlayer, shipped_player("champion-v1")).board.before_deal[..., needs, needs]
    tables = {"before_deal": np.ascontiguousarray(board, np.float32)}
    write_whole(Path(sys.argv[1]), safetensors.numpy.save(tables, {"version": str(VERSION)}))


if __name__ == "__main__":
    main()
