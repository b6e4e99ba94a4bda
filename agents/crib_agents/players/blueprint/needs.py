"""How a network of the endgame is shown the points that a seat still needs."""

import numpy as np

from crib_env.engine.kernel import kernel
from crib_env.engine.rows import Array

ENDGAME = 40  # A deal is in the endgame if it begins with neither seat needing more than this.

# Every small need has an input of its own. A larger one is shared between the marks on each side.
_MARKS = np.array([*range(17), 20, 24, 29, 34, ENDGAME, ENDGAME + 1])
_PLACES = np.interp(np.arange(ENDGAME + 1), _MARKS, np.arange(len(_MARKS)))
_BY_ROLE = len(_MARKS) + 1
NEED_SIZE = 2 * _BY_ROLE


@kernel
def write_need(need: int, dealer: bool, first: int, inputs: Array) -> None:
    """Write a need in the `NEED_SIZE` zeros of `inputs` from `first` on."""
    need, first = min(max(need, 0), ENDGAME), first + dealer * _BY_ROLE
    mark = int(_PLACES[need])
    beyond = _PLACES[need] - mark
    inputs[first + mark], inputs[first + mark + 1] = 1 - beyond, beyond
    inputs[first + _BY_ROLE - 1] = 2 * need / ENDGAME
