"""The mean of a sample, with the help of other figures whose true means are known to be zero."""

import numpy as np

from crib_env.engine.rows import Array

# Each fold's weights are fitted to the other folds, so a weight never depends on the luck that it
# multiplies, and the mean stays unbiased however small the sample is.
_FOLDS = 10

# A sum of squares: that of one made-up game which went the other way, in a pair's win rate.
_MADE_UP = 0.25


class ControlVariates:
    """A running regression of values on controls.

    It keeps only sums of products, so its memory does not grow with the sample.
    """

    def __init__(self) -> None:
        self.size = 0
        # float64[fold, 2 + controls, 2 + controls], of the columns 1, the value and each control.
        self._products: Array = np.zeros(())

    def add(self, values: Array, controls: Array) -> None:
        """Add samples: their `values`, float64[n], and their `controls`, float64[n, k]."""
        rows = np.column_stack([np.ones(len(values)), values, controls])
        folds = (rows[(fold - self.size) % _FOLDS :: _FOLDS] for fold in range(_FOLDS))
        self._products = self._products + np.array([fold.T @ fold for fold in folds])
        self.size += len(values)

    def weights(self, controls: int) -> Array:
        """Return the weights fitted so far, float64[controls], for values yet to be added."""
        return _weights(self._products.sum(axis=0)) if self.size else np.zeros(controls)

    def fit(self) -> tuple[float, float]:
        """Return the mean of value − weights · controls, and the share of the variance left."""
        whole, total, squares = self._products.sum(axis=0), 0.0, 0.0
        for fold in self._products:
            mix = np.concatenate([[0, 1], -_weights(whole - fold)])
            total, squares = total + fold[0] @ mix, squares + mix @ fold @ mix
        left, before = squares - total**2 / self.size, whole[1, 1] - whole[0, 1] ** 2 / self.size
        return float(total / self.size), float((left + _MADE_UP) / (before + _MADE_UP))


def without_controls(values: Array, controls: Array) -> Array:
    """Return each of `values`, float64[n], less what its `controls`, float64[n, k], explain."""
    variates, left = ControlVariates(), values.copy()
    variates.add(values, controls)
    whole = variates._products.sum(axis=0)
    for fold, products in enumerate(variates._products):
        left[fold::_FOLDS] -= controls[fold::_FOLDS] @ _weights(whole - products)
    return left


def _weights(products: Array) -> Array:
    """Return the controls' weights, by ridge regression.

    With little to go on, or for a control that is always 0, a weight is near 0.
    """
    centred = products - np.outer(products[0], products[0]) / max(products[0, 0], 1)
    ridge = _MADE_UP * np.eye(len(products) - 2)
    return np.linalg.solve(centred[2:, 2:] + ridge, centred[2:, 1])
