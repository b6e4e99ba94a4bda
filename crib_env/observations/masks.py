"""Which actions are legal. An ended game allows action 0 alone, which does nothing."""

import numpy as np

from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.rows import ACTIONS, DISCARD, OVER, PLAY_RANK, Array, ViewRow
from crib_env.engine.sets import lowest_rank, without_lowest
from crib_env.engine.views import legal_cards


@allocating_kernel
def action_masks(views: Array) -> Array:
    """Return the mask of legal actions, int8[n, 28], for each of VIEW[n]."""
    masks = np.zeros((len(views), ACTIONS), np.int8)
    for i, view in enumerate(views):
        write_mask(view, masks[i])
    return masks


@kernel
def write_mask(view: ViewRow, mask: Array) -> None:
    if view.on_move and view.phase == DISCARD:
        for action in range(PLAY_RANK):
            mask[action] = 1
    elif view.phase == OVER:
        mask[0] = 1  # A softmax over no action would be NaN.
    cards = legal_cards(view)
    while cards:
        mask[PLAY_RANK + lowest_rank(cards)] = 1
        cards = without_lowest(cards)


def allowed(masks: Array, actions: Array) -> Array:
    """Return whether its mask allows each of `actions`, int64[n], as bool[n]."""
    exists = (actions >= 0) & (actions < ACTIONS)
    return np.asarray(exists & (masks[np.arange(len(masks)), actions % ACTIONS] == 1))
