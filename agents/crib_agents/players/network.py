"""A plain feed-forward network, in NumPy."""

from collections.abc import Mapping

import numpy as np

from crib_env.engine.kernel import allocating_kernel, kernel
from crib_env.engine.rows import Array
from crib_env.errors import InputError, check_choice

ACTIVATIONS = ("relu", "tanh")
_ROWS = 512  # At a time, so that they stay in the cache from layer to layer.


class Network:
    """Layers `NAME.0`, `NAME.1`, ..., each a `weight`, float32[out, in], and a `bias`."""

    def __init__(
        self,
        weights: Mapping[str, Array],
        name: str,
        inputs: int,
        outputs: int,
        activation: str = "relu",
    ) -> None:
        check_choice("The activation", activation, ACTIVATIONS)
        self._relu = activation == "relu"
        self._layers: list[tuple[Array, Array]] = []
        while (layer := f"{name}.{len(self._layers)}") + ".weight" in weights:
            weight, bias = weights[f"{layer}.weight"], weights.get(f"{layer}.bias")
            if bias is None or bias.ndim != 1 or weight.shape != (len(bias), inputs):
                raise InputError(f"the layer {layer} does not fit its {inputs} inputs")
            self._layers.append((np.ascontiguousarray(weight.T), bias))
            inputs = len(bias)
        if not self._layers or inputs != outputs:
            raise InputError(f"the network {name} does not end in {outputs} outputs")
        # A model may ignore most of its inputs, and then it pays to leave them out.
        first, bias = self._layers[0]
        used = np.flatnonzero(first.any(axis=1))
        self._used = used if len(used) < 0.75 * len(first) else None
        if self._used is not None:
            self._layers[0] = first[used], bias

    def __call__(self, inputs: Array) -> Array:
        """float32[n, outputs] for float32[n, inputs]."""
        outputs = np.empty((len(inputs), len(self._layers[-1][1])), np.float32)
        for first in range(0, len(inputs), _ROWS):
            flow = inputs[first : first + _ROWS]
            if self._used is not None:
                flow = _columns(flow, self._used)
            for weight, bias in self._layers[:-1]:
                flow = flow @ weight
                if self._relu:
                    _add_and_rectify(flow, bias)
                else:
                    flow = np.tanh(flow + bias)
            weight, bias = self._layers[-1]
            np.add(flow @ weight, bias, out=outputs[first : first + _ROWS])
        return outputs


# In NumPy, these two would take as long as the matrix products.


@allocating_kernel
def _columns(rows: Array, columns: Array) -> Array:
    chosen = np.empty((len(rows), len(columns)), np.float32)
    for i in range(len(rows)):
        for place in range(len(columns)):
            chosen[i, place] = rows[i, np.uint64(columns[place])]
    return chosen


@kernel
def _add_and_rectify(rows: Array, bias: Array) -> None:
    for i in range(len(rows)):
        for unit in range(len(bias)):
            total = rows[i, unit] + bias[unit]
            rows[i, unit] = total if total > 0 else np.float32(0)
