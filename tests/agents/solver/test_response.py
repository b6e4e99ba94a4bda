"""Best responses, against known values and a plain recursion."""

import numpy as np
import pytest

from crib_agents import Policy, evaluate, exploitability
from crib_env.observations.version_1 import COUNT
from plain import ORDER, plain_response

PIPS = np.minimum(np.arange(1, 14), 10)


def fifteens(observations, masks):
    counts = np.round(31 * observations[:, [COUNT]]) + PIPS
    return 15 + (masks[:, 15:] * (1 + np.isin(counts, (15, 31)))).argmax(1)


UNIFORM = Policy(lambda _, masks: masks, output="probabilities")
HIGHEST = Policy(lambda _, masks: 27 - masks[:, ::-1].argmax(1))
LOWEST = Policy(lambda _, masks: masks.argmax(1))


@pytest.mark.parametrize(
    ("player", "figures"),
    [
        (UNIFORM, (-0.986063, 1.711108, 4.359511, 3.035310)),
        (HIGHEST, (-2.588600, 0.924118, 5.251222, 3.087670)),
        (LOWEST, (-2.635655, 2.646436, 4.913120, 3.779778)),
        (Policy(fifteens), (-1.961552, 2.473267, 4.575627, 3.524447)),
    ],
)
def test_the_known_values_of_456t_are_found(player, figures):
    found = exploitability(player, "456T")
    keys = "self_play", "response_as_pone", "response_as_dealer", "exploitability"
    assert [getattr(found, key) for key in keys] == pytest.approx(figures, abs=1e-5)


@pytest.mark.parametrize("ranks", ["789", "A2K"])
def test_a_plain_recursion_agrees(ranks):
    """These decks have runs, 31s, and counts that go on long after a go."""

    def by_rank(legal):
        return {
            rank: (ORDER.index(rank) + 1) / sum(ORDER.index(r) + 1 for r in legal) for rank in legal
        }

    player = Policy(lambda _, masks: masks * (np.arange(28) - 14), output="probabilities")
    found = exploitability(player, ranks)
    expected = [plain_response(ranks, seat, by_rank) for seat in (0, 1)]
    assert [found.response_as_pone, found.response_as_dealer] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("player", ["random", "heuristic"])
def test_the_engine_pays_the_response_what_the_tree_says(player):
    found = exploitability(player, "A2479TK")
    match = evaluate(found.response, player, 100_000, ranks="A2479TK")
    assert match.mean_margin == pytest.approx(found.exploitability, abs=1.5 * match.plus_minus)


def test_the_losses_add_up_and_the_costliest_position_is_told_in_cards():
    found = exploitability(HIGHEST, "456T")
    assert sum(found.losses["pone"]) == pytest.approx(found.response_as_pone - found.self_play)
    assert sum(found.losses["dealer"]) == pytest.approx(found.response_as_dealer + found.self_play)
    first = found.mistakes[0]
    assert (first.role, first.hand, first.played, first.plays) == ("pone", "4 5 6 T", "", {"T": 1})
    assert first.frequency == pytest.approx(4**4 / 1820)
    # Pone leads a ten whenever it holds one: all but 70 of the 495 hands that it may hold.
    second = found.mistakes[1]
    assert (second.role, second.hand, second.played, second.better) == (
        "dealer",
        "4 5 5 6",
        "(T)",
        "5",
    )
    assert second.frequency == pytest.approx(4 * 6 * 4 / 1820 * (1 - 70 / 495))
