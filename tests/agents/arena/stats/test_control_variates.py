import numpy as np
import pytest

from crib_agents.arena.stats.control_variates import ControlVariates


def fitted(values, controls, parts=1):
    found = ControlVariates()
    for rows in np.array_split(np.arange(len(values)), parts):
        found.add(values[rows], controls[rows])
    return found


def test_each_control_gets_the_weight_that_it_deserves():
    noise, *controls = np.random.default_rng(0).normal(size=(4, 20_000))
    values, controls = 5 + 2 * controls[0] - controls[1] + noise, np.transpose(controls)
    found = fitted(values, controls)
    assert found.weights(3) == pytest.approx([2, -1, 0], abs=0.03)
    assert found.fit() == pytest.approx((5 + noise.mean(), 1 / 6), abs=0.005)
    assert fitted(values, controls, parts=7).fit() == pytest.approx(found.fit(), abs=1e-10)


def test_the_mean_is_unbiased_in_a_small_skewed_sample():
    """Weights fitted to the same twelve values would put it near 1.7."""
    draws = np.random.default_rng(0).exponential(size=(1500, 12))
    means = [fitted(each**2, each[:, None] - 1).fit()[0] for each in draws]
    assert np.mean(means) == pytest.approx(2, abs=0.1)


def test_controls_that_say_nothing_change_nothing():
    assert fitted(np.array([1.0, 0.5]), np.zeros((2, 3))).fit() == pytest.approx((0.75, 1))
    assert ControlVariates().weights(2).tolist() == [0, 0]
