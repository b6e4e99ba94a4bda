import io

import numpy as np
import pytest

from crib_agents import InputError, Policy, collect
from crib_agents.arena.collect import read_collection
from crib_env import Rules
from helpers import first_legal


def test_a_collection_holds_every_choice_as_its_player_saw_it(crib):
    def recording(observations, masks):
        asked.extend(row.tobytes() for row in observations)
        return first_legal(observations, masks)

    asked = []
    data = collect(Policy(recording), "heuristic", 20, "cards")
    first = data.seat == 0
    assert sorted(asked) == sorted(row.tobytes() for row in data.observation[first])
    assert (data.action[first] == data.action_mask[first].argmax(1)).all()
    assert (data.action_mask.sum(1) > 1).all()
    assert data.action_mask[np.arange(len(first)), data.action].all()
    assert data.outcome[~first].mean() > 0.8
    for game in range(20):
        rows = data.game == game
        assert len(set(data.outcome[rows] * (1 - 2 * data.seat[rows]))) == 1
        assert (np.diff(data.observation[rows & first, 4]) >= 0).all()  # The own score.


def test_the_command_saves_what_the_function_gives_on_any_number_of_cores(crib):
    words = "greedy", "random", "--games", 300, "--target", 20, "--seed", 3, "--out", "d.npz"
    told = crib("collect", *words, "--workers", 2, "--json").json
    data, saved = (
        collect("greedy", "random", 300, seed=3, rules=Rules(20), workers=1),
        np.load("d.npz"),
    )
    assert all(np.array_equal(saved[name], array) for name, array in data.items())
    assert (told["rows"], len(data), data.game.max()) == (len(data["action"]), 6, 299)
    assert (
        "GB of memory"
        in crib("collect", "random", "random", "--games", 10**9, "--out", "x").refusal
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version 2"),
        ({"action": np.zeros(3, int)}, "in each row"),
        ({"action": np.array([0, 27])}, "row 1 is not in its mask"),
        ({"observation": np.array([None, None])}, "damaged"),
    ],
)
def test_bad_data_is_named(change, cause):
    rows = {name: array[:2] for name, array in collect("random", "random", 1).items()}
    np.savez(file := io.BytesIO(), **rows | change)
    with pytest.raises(InputError, match=cause):
        read_collection(io.BytesIO(file.getvalue()), "data.npz")


@pytest.mark.parametrize("number", [np.nan, np.inf, 1e300])
def test_a_number_that_is_not_finite_is_named_with_its_row(tmp_path, number):
    arrays = dict(collect("greedy", "greedy", 1))
    arrays["observation"] = arrays["observation"].astype(float)
    arrays["observation"][3, 7] = number
    np.savez(tmp_path / "a.npz", **arrays)
    with (
        (tmp_path / "a.npz").open("rb") as file,
        pytest.raises(InputError, match="row 3 holds a NaN"),
    ):
        read_collection(file, "a.npz")
