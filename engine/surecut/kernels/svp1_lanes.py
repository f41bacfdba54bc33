"""The vector operations that the SVM needs beyond those of `lanes`."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from surecut.kernels.lanes import I32, LEAF, Vector, call_llvm, suffix

CUTOFF = 28.0  # a kernel value under 2 ** -CUTOFF counts as exactly 0
POWER_ROUNDINGS = 6  # the relative error of `power_of_two`, in units of 2 ** -24

_FLOATS, _INTEGERS = ir.VectorType(ir.FloatType(), LEAF), ir.VectorType(I32, LEAF)
_POLYNOMIAL = (0.0013264727, 0.009671513, 0.055507336, 0.24022242, 0.693147, 1.0)  # minimax for 2 ** f on [-1/2, 1/2]
_ROUNDER = 1.5 * 2**23  # adding it leaves the nearest integer in the low bits


def _all(value: float, kind: Any = _FLOATS) -> Any:
    return ir.Constant(kind, [value] * LEAF)


@intrinsic
def power_of_two(_: Any, exponent: Any) -> Any:
    """For 64 lanes: 2 ** exponent up to an exponent of 100, and 0 below -CUTOFF."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shifted = builder.fadd(args[0], _all(_ROUNDER))
        fraction = builder.fsub(args[0], builder.fsub(shifted, _all(_ROUNDER)))
        power = _all(_POLYNOMIAL[0])
        for coefficient in _POLYNOMIAL[1:]:
            power = call_llvm(builder, f"llvm.fmuladd.{suffix(_FLOATS)}", _FLOATS, [power, fraction, _all(coefficient)])
        whole = builder.shl(builder.bitcast(shifted, _INTEGERS), _all(23, _INTEGERS))
        power = builder.bitcast(builder.add(builder.bitcast(power, _INTEGERS), whole), _FLOATS)
        return builder.select(builder.fcmp_ordered(">=", args[0], _all(-CUTOFF)), power, _all(0.0))

    return exponent(exponent), emit


@intrinsic
def to_float64(_: Any, x: Any) -> Any:
    result = ir.VectorType(ir.DoubleType(), x.width)
    return Vector(types.float64, x.width)(x), lambda c, builder, _, args: builder.fpext(args[0], result)
