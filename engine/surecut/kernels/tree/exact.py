"""The distance that decides: squared differences in float64, added in column order, with no fused multiply-add."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from surecut.kernels.jit import helper
from surecut.kernels.simd.lanes import Vector, store
from surecut.kernels.simd.memory import SQUARE, emit_load_first, emit_transpose, row_starts

_DOUBLES = ir.VectorType(ir.DoubleType(), SQUARE)


@intrinsic
def _zeros(_: Any) -> Any:
    return Vector(types.float64, SQUARE)(), lambda *_: _DOUBLES(None)


@intrinsic
def _add_columns(_: Any, rows: Any, starts: Any, queries: Any, query: Any, column: Any, count: Any, sums: Any) -> Any:
    """Add up to eight columns to the sums of eight rows. Turning the square over lets each lane keep column order."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def read(kind: Any, array: Any, start: Any) -> Any:
            operands = [array, builder.add(start, args[4]), args[5]]
            return emit_load_first(context, builder, types.void(kind), operands, _DOUBLES)

        x, total = read(queries, args[2], args[3]), args[6]
        gaps = [builder.fsub(read(rows, args[0], builder.extract_value(args[1], i)), x) for i in range(SQUARE)]
        for squares in emit_transpose(builder, [builder.fmul(gap, gap) for gap in gaps]):
            total = builder.fadd(total, squares)
        return total

    return sums(rows, starts, queries, types.intp, types.intp, types.intp, sums), emit


@helper
def measure_exactly(
    rows: np.ndarray, picks: np.ndarray, start: int, stop: int, queries: np.ndarray, query: int, squared: np.ndarray
) -> None:
    """squared[i] = the distance from queries[query] to rows[picks[start + i]]. May write up to 7 places too many."""
    columns, rest = rows.shape[1], rows.shape[1] % SQUARE
    for first in range(start, stop, SQUARE):
        starts, sums = row_starts(picks, first, stop - 1, columns), _zeros()
        for column in range(0, columns - SQUARE + 1, SQUARE):
            sums = _add_columns(rows, starts, queries, query * columns, column, SQUARE, sums)
        if rest:
            sums = _add_columns(rows, starts, queries, query * columns, columns - rest, rest, sums)
        store(squared, first - start, sums)
