"""A plain feed-forward network, for playing without torch."""

from collections.abc import Mapping

import numpy as np

from crib_env.engine.kernel import allocating_kernel
from crib_env.engine.rows import Array
from crib_env.errors import InputError, check_choice

ACTIVATIONS = ("relu", "tanh")
_ROWS = 512  # At a time, so that they stay in the cache from layer to layer.


class Network:
    """A network of the layers `NAME.0`, `NAME.1` and so on.

    Each has a `weight`, float32[out, in], and a `bias`.
    """

    def __init__(
        self,
        weights: Mapping[str, Array],
        name: str,
        inputs: int,
        outputs: int,
        activation: str = "relu",
    ) -> None:
        check_choice("The activation", activation, ACTIVATIONS)
        self.activation, self._relu = activation, activation == "relu"
        self.layers: list[tuple[Array, Array]] = []  # Each weight is float32[in, out].
        while (layer := f"{name}.{len(self.layers)}") + ".weight" in weights:
            weight, bias = weights[f"{layer}.weight"], weights.get(f"{layer}.bias")
            if bias is None or bias.ndim != 1 or weight.shape != (len(bias), inputs):
                raise InputError(f"the layer {layer} does not fit its {inputs} inputs")
            if weight.dtype != np.float32 or bias.dtype != np.float32:
                raise InputError(f"the layer {layer} is not float32")
            self.layers.append((weight.T.copy(), bias.copy()))
            inputs = len(bias)
        if not self.layers or inputs != outputs:
            raise InputError(f"the network {name} does not end in {outputs} outputs")

    def __call__(self, inputs: Array) -> Array:
        """Return the outputs, float32[n, outputs], for float32[n, inputs]."""
        outputs = np.empty((len(inputs), len(self.layers[-1][1])), np.float32)
        for first in range(0, len(inputs), _ROWS):
            flow = _layer(inputs[first : first + _ROWS], *self.layers[0], False)
            for layer in self.layers[1:]:
                flow = _layer(flow if self._relu else np.tanh(flow), *layer, self._relu)
            outputs[first : first + _ROWS] = flow
        return outputs


@allocating_kernel
def _layer(inputs: Array, weight: Array, bias: Array, rectify: bool) -> Array:
    """Return `inputs @ weight + bias`, with a ReLU on the inputs if `rectify`.

    Most inputs are zero and are skipped, which BLAS cannot do. And unlike BLAS, a row's last
    bits do not depend on its batch or on the processor, so neither does a near tie.
    """
    outputs = np.empty((len(inputs), len(bias)), np.float32)
    places, sizes = np.zeros(len(weight) + 4, np.uint64), np.zeros(len(weight) + 4, np.float32)
    for row in range(len(inputs)):
        found = 0
        for place in range(len(weight)):
            places[found], sizes[found] = place, inputs[row, place]
            found += sizes[found] > 0 if rectify else sizes[found] != 0
        sizes[found : found + 4] = 0
        for unit in range(len(bias)):
            outputs[row, unit] = bias[unit]
        for k in range(0, found, 4):  # Four at a time, for a quarter of the stores.
            a, b, c, d = places[k], places[k + 1], places[k + 2], places[k + 3]
            p, q, r, s = sizes[k], sizes[k + 1], sizes[k + 2], sizes[k + 3]
            for unit in range(len(bias)):
                first_two = p * weight[a, unit] + q * weight[b, unit]
                outputs[row, unit] += first_two + (r * weight[c, unit] + s * weight[d, unit])
    return outputs
