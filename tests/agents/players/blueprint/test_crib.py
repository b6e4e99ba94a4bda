import numpy as np

from crib_agents.players.blueprint.crib import COUNTS, THROWS, crib_by_ranks


def test_no_crib_is_written_past_the_end_of_its_spread():
    """Compiled code checks no bounds, and the impossible five 5s would count 40."""
    memory, shares = np.zeros(2 * COUNTS), np.ones(THROWS)
    for low, high, starter in np.ndindex(13, 13, 13):
        crib_by_ranks(1 << 4 * low | 2 << 4 * high, starter, shares, memory[:COUNTS])
    assert not memory[COUNTS:].any()
