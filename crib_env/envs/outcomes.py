"""How episodes ended."""

import numpy as np

from crib_env.engine.kernel import allocating_kernel
from crib_env.engine.rows import NONE, Array
from crib_env.rules import Rules


def outcomes_of(games: Array, rules: Rules) -> dict[str, Array]:
    """Return the `scores`, `winner`, `skunks` and `forfeit` of GAME[n].

    Scores are int16[n, 2], by seat. `winner` (or -1) and `skunks` are int64[n], and `forfeit`
    is bool[n].
    """
    scores, winners, skunks, forfeits = _outcomes(games, rules.skunk_lines)
    return {"scores": scores, "winner": winners, "skunks": skunks, "forfeit": forfeits}


@allocating_kernel
def _outcomes(games: Array, skunk_lines: tuple[int, int]) -> tuple[Array, Array, Array, Array]:
    scores = np.empty((len(games), 2), np.int16)
    winners, skunks = np.empty(len(games), np.int64), np.zeros(len(games), np.int64)
    forfeits = np.zeros(len(games), np.bool_)
    for i, game in enumerate(games):
        first, second = game.scores[0], game.scores[1]
        scores[i, 0], scores[i, 1], winners[i] = first, second, game.winner
        if max(first, second) == game.target:  # A forfeit is no skunk.
            for line in skunk_lines:
                skunks[i] += min(first, second) < line
        else:
            forfeits[i] = game.winner != NONE
    return scores, winners, skunks, forfeits
