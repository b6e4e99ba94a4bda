import pytest

from crib_agents import InputError, diagnose
from crib_env import Rules


@pytest.mark.parametrize(
    ("name", "phase"),
    [("discard:champion,play:greedy", "play"), ("discard:greedy,play:champion", "discard")],
)
def test_the_loss_is_found_in_the_phase_that_is_weak_and_its_parts_add_up(name, phase):
    found = diagnose(name, games=8)
    assert found.by_phase[phase] > 0.85 * found.loss > 0.03
    for split in (found.by_phase, found.by_role, found.by_need):
        assert sum(split.values()) == pytest.approx(found.loss)
    assert found.choices["discard"] == pytest.approx(9, abs=1)
    assert found.choices["1-5"] < found.choices["61-121"]


def test_the_worst_moves_are_positions_that_advise_takes_and_judges_alike(crib):
    words = "diagnose", "random", "--games", 4, "--target", 61, "--stinkhole"
    worst = crib(*words, "--worst", 30, "--json").json["worst"]
    assert [each["cost"] for each in worst] == sorted(
        (each["cost"] for each in worst), reverse=True
    )
    assert {len(each["made"]) for each in worst} == {1, 2}
    for each in worst:
        options = crib("advise", *each["advise"], "--json").json["options"]
        chances = {tuple(row.get("discard") or [row["play"]]): row["win_chance"] for row in options}
        gap = chances[tuple(each["best"])] - chances[tuple(each["made"])]
        assert gap == pytest.approx(each["cost"], abs=1e-6)
    assert worst[0]["command"] in crib(*words).out


def test_workers_change_no_figure_and_a_scoring_is_refused():
    first, second = (diagnose("greedy", "random", 20, 3, Rules(15), workers=n) for n in (1, 2))
    assert first.to_dict() == second.to_dict()
    with pytest.raises(InputError, match="no scoring"):
        diagnose("greedy", rules=Rules(scoring="acc"))
