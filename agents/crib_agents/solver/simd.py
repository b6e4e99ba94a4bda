"""A loop of the solver in vector instructions, since numba leaves a loop so short as it is."""

from typing import Any

import numba
from llvmlite import ir  # type: ignore[import-untyped]
from numba.extending import intrinsic

from crib_env.engine.kernel import INTERPRETED

LANES = 16


def _add_row(_typing: Any, sums: Any, row: Any, scale: Any) -> Any:
    """Compile `sums[:LANES] += scale * row[:LANES]`, for contiguous float32 sums and int8 row."""

    def write(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def start(place: int, kind: Any) -> Any:
            array = context.make_array(signature.args[place])(context, builder, arguments[place])
            return builder.bitcast(array.data, kind.as_pointer())

        floats, small = ir.VectorType(ir.FloatType(), LANES), ir.VectorType(ir.IntType(8), LANES)
        first = builder.insert_element(floats(None), arguments[2], ir.IntType(32)(0))
        scales = builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))
        terms = builder.fmul(scales, builder.sitofp(builder.load(start(1, small), align=1), floats))
        totals = start(0, floats)
        builder.store(builder.fadd(builder.load(totals, align=4), terms), totals, align=4)

    return numba.void(sums, row, numba.float32), write


def _add_row_plainly(sums: Any, row: Any, scale: Any) -> None:
    sums[:LANES] += scale * row[:LANES]


add_row: Any = _add_row_plainly if INTERPRETED else intrinsic(_add_row)
