"""A ReLU network that adds up only the rows of its inputs that are not zero.

A block of a layer's sums stays in the processor's registers meanwhile, which numba does not arrange
by itself. That makes it about twice as fast as `Network`, whose order of adding is frozen
with the models that use it. Its results too are the same in any batch and on any processor.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from crib_agents.players.network import Network
from crib_env.engine.kernel import INTERPRETED, allocating_kernel, kernel
from crib_env.engine.rows import Array
from crib_env.engine.sets import lowest, without_lowest

_BLOCK = 64  # Floats. Every layer is padded to whole blocks.
_FLOATS = ir.VectorType(ir.FloatType(), _BLOCK)


class Layers(NamedTuple):
    """A network, as compiled code reads it."""

    rows: Array  # float32[hidden layer, block, inputs + 1, 64]: a row for each input, then the bias
    widths: Array  # int64[hidden layers + 1]: of the inputs, and of each hidden layer
    last: Array  # float32[outputs, inputs + 1]: each output's weights, and then its bias


class Room(NamedTuple):
    """Where a network works. Its inputs are put in `flow`."""

    flow: Array
    places: Array  # Of the numbers in `flow` that are above 0.
    sizes: Array


def layers_of(layers: list[tuple[Array, Array]]) -> Layers:
    """Lay out the `layers` of a ReLU `Network`."""
    widths = np.array([len(weight) for weight, _ in layers])
    blocks = -(-widths[1:].max(initial=1) // _BLOCK)
    rows = _aligned(len(layers) - 1, blocks, widths.max() + 1, _BLOCK)
    for depth, (weight, bias) in enumerate(layers[:-1]):
        padded = np.zeros((len(weight) + 1, blocks * _BLOCK), np.float32)
        padded[:, : len(bias)] = np.vstack([weight, bias])
        rows[depth, :, : len(padded)] = padded.reshape(-1, blocks, _BLOCK).swapaxes(0, 1)
    return Layers(rows, widths, np.vstack(layers[-1]).T.copy())


class SparseNetwork:
    """Gives the sum of a ReLU network's outputs, float32[n], for float32[n, inputs] from 0 up."""

    def __init__(self, network: Network) -> None:
        *hidden, (weight, bias) = network.layers
        summed = weight.sum(axis=1, keepdims=True), bias.sum(keepdims=True)
        self._layers = layers_of([*hidden, summed])

    def __call__(self, inputs: Array) -> Array:
        return _first_outputs(inputs, self._layers)


def _aligned(*shape: int) -> Array:
    """Return float32 zeros that begin a line of the cache, so that no load straddles two."""
    room = np.zeros(np.prod(shape) + 16, np.float32)
    first = -room.ctypes.data % 64 // 4
    return room[first : first + np.prod(shape)].reshape(shape)


NO_LAYERS = layers_of([(np.zeros((1, 1), np.float32), np.zeros(1, np.float32))])


@allocating_kernel
def room_for(layers: Layers) -> Room:
    most = layers.rows.shape[2] + _BLOCK
    return Room(np.zeros(most, np.float32), np.empty(most, np.int64), np.empty(most, np.float32))


@allocating_kernel
def _first_outputs(inputs: Array, layers: Layers) -> Array:
    outputs = np.empty(len(inputs), np.float32)
    _fill(inputs, layers, room_for(layers), outputs)
    return outputs


@kernel
def _fill(inputs: Array, layers: Layers, room: Room, outputs: Array) -> None:
    for row in range(len(inputs)):
        for place in range(inputs.shape[1]):
            room.flow[place] = inputs[row, place]
        outputs[row] = output(layers, room, forward(layers, room), 0)


@kernel
def forward(layers: Layers, room: Room) -> int:
    """Take the inputs in the room through the hidden layers. Return what `output` needs."""
    (rows, widths, _), (flow, places, sizes) = layers, room
    for depth in range(len(widths) - 1):
        found = _list_positive(flow, widths[depth], places, sizes)
        places[found], sizes[found] = widths[depth], 1  # The bias.
        for block in range(-(-widths[depth + 1] // _BLOCK)):
            _add_rows(rows[depth, block], places, sizes, found + 1, flow[block * _BLOCK :])
    return _list_positive(flow, widths[-1], places, sizes)


@kernel
def output(layers: Layers, room: Room, found: int, which: int) -> float:
    weights = layers.last[which]
    total: float = weights[-1]
    for at in range(found):
        total += room.sizes[at] * weights[np.uint64(room.places[at])]
    return total


@kernel
def _list_positive(flow: Array, width: int, places: Array, sizes: Array) -> int:
    """List those of the first `width` numbers that are above 0, and return how many they are."""
    found = 0
    for first in range(0, width, _BLOCK):
        bits = _positive(flow[first:])
        if width - first < _BLOCK:
            bits &= (1 << width - first) - 1
        while bits:
            place = first + lowest(bits)
            places[np.uint64(found)], sizes[np.uint64(found)] = place, flow[np.uint64(place)]
            found, bits = found + 1, without_lowest(bits)
    return found


def _data(context: Any, builder: Any, kind: Any, array: Any) -> Any:
    return context.make_array(kind)(context, builder, array).data


def _compiled_positive(_typing: Any, numbers: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = _data(context, builder, signature.args[0], arguments[0])
        block = builder.load(builder.bitcast(data, _FLOATS.as_pointer()), align=4)
        return builder.bitcast(builder.fcmp_ordered(">", block, _FLOATS(None)), ir.IntType(64))

    return types.int64(numbers), build


def _compiled_add_rows(
    _typing: Any, rows: Any, places: Any, sizes: Any, count: Any, out: Any
) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows, places, sizes, out = (
            _data(context, builder, signature.args[at], arguments[at]) for at in (0, 1, 2, 4)
        )
        total, lane = cgutils.alloca_once_value(builder, _FLOATS(None)), ir.IntType(32)
        everywhere = ir.VectorType(lane, _BLOCK)(None)
        with cgutils.for_range(builder, arguments[3]) as loop:
            place, size = (
                builder.load(builder.gep(each, [loop.index])) for each in (places, sizes)
            )
            row = builder.gep(builder.bitcast(rows, _FLOATS.as_pointer()), [place])
            spread = builder.insert_element(_FLOATS(None), size, lane(0))
            spread = builder.shuffle_vector(spread, spread, everywhere)
            product = builder.fmul(spread, builder.load(row, align=4))
            builder.store(builder.fadd(builder.load(total), product), total)
        builder.store(builder.load(total), builder.bitcast(out, _FLOATS.as_pointer()), align=4)
        return context.get_dummy_value()

    return types.none(rows, places, sizes, types.int64, out), build


def _plain_positive(numbers: Array) -> int:
    """Return a bit for each of a block of numbers that is above 0."""
    return sum(1 << int(place) for place in np.flatnonzero(numbers[:_BLOCK] > 0))


def _plain_add_rows(rows: Array, places: Array, sizes: Array, count: int, out: Array) -> None:
    """Put in a block of `out` the sum of the first `count` of `rows[places]`, times `sizes`."""
    out[:_BLOCK] = sizes[:count] @ rows[places[:count]]


_positive: Any = _plain_positive if INTERPRETED else intrinsic(_compiled_positive)
_add_rows: Any = _plain_add_rows if INTERPRETED else intrinsic(_compiled_add_rows)
