"""A cause is told only if it can matter, and those that are told speak for the better move."""

import re

import pytest

from crib_agents.coach.analysis import hint
from crib_agents.coach.causes import Comparison, compare_moves
from crib_agents.coach.position import read_position
from crib_agents.coach.reasons import reasons
from crib_env import Rules


def hint_at(hand, scores, **more):
    return hint(read_position(hand=hand, scores=scores, rules=Rules(), **more)[0])


@pytest.mark.parametrize(
    ("hand", "scores", "idle"),
    [
        ("5C 5S 5D 5H TD JC", "119*-108", ["crib"]),
        ("5C 5S 5D 5H TD JC", "117-116*", ["crib"]),
        ("AC 2S 3D 7C 8H KH", "117-120*", ["crib", "hand", "counting_out"]),
        ("AC 2S 4D 7C 9H KH", "120*-117", ["crib", "hand", "counting_out"]),
    ],
)
def test_a_count_that_the_game_cannot_reach_is_no_cause(hand, scores, idle):
    found = hint_at(hand, scores)
    for other in found.moves[1:]:
        compared = compare_moves(found, found.moves[0], other)
        assert not any(compared.causes.get(name) for name in idle)
        assert sum(compared.causes.values()) == pytest.approx(compared.gap, abs=1e-6)


def test_a_small_cause_is_told_if_the_large_ones_favour_the_worse_move():
    found = hint_at("AH 2D 3S JH", "11-5*", starter="4H")
    causes = {"go": 0.057, "replies": 0.005, "now": 0.0, "own_cards": -0.058}
    told = reasons(found, Comparison(*found.moves[:2], 0.004, causes))
    assert re.findall(r"\((\S+)% to win\)", " ".join(told)) == ["+5.7", "+0.5", "-5.8"]
