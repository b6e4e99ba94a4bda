"""A plain feed-forward network, in NumPy."""

from collections.abc import Mapping

import numpy as np

from crib_env.engine.rows import Array
from crib_env.errors import InputError, check_choice

ACTIVATIONS = ("relu", "tanh")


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
        # Inputs that a model ignores are often most of them, and cost as much as the rest.
        first, bias = self._layers[0]
        self._used = np.flatnonzero(first.any(axis=1))
        self._layers[0] = first[self._used], bias

    def __call__(self, inputs: Array) -> Array:
        """float32[n, outputs] for float32[n, inputs]."""
        flow = inputs if len(self._used) == inputs.shape[1] else inputs.take(self._used, axis=1)
        for depth, (weight, bias) in enumerate(self._layers):
            if depth:
                flow = np.maximum(flow, 0, out=flow) if self._relu else np.tanh(flow, out=flow)
            flow = flow @ weight
            flow += bias
        return flow
