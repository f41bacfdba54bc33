"""The vector operations that the SVM needs beyond those of `lanes`."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from surecut.kernels.simd.lanes import I32, Vector, call_llvm, suffix

CUTOFF = 28.0  # a kernel value under 2 ** -CUTOFF counts as exactly 0
POWER_ROUNDINGS = 6  # the relative error of `power_of_two`, in units of 2 ** -24

_POLYNOMIAL = (0.0013264727, 0.009671513, 0.055507336, 0.24022242, 0.693147, 1.0)  # minimax for 2 ** f on [-1/2, 1/2]
_ROUNDER = 1.5 * 2**23  # adding it leaves the nearest integer in the low bits


@intrinsic
def power_of_two(_: Any, exponent: Any) -> Any:
    """2 ** exponent up to an exponent of 100, and 0 below -CUTOFF."""
    floats, integers = ir.VectorType(ir.FloatType(), exponent.width), ir.VectorType(I32, exponent.width)

    def every(value: float, kind: Any = floats) -> Any:
        return ir.Constant(kind, [value] * exponent.width)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        shifted = builder.fadd(args[0], every(_ROUNDER))
        fraction = builder.fsub(args[0], builder.fsub(shifted, every(_ROUNDER)))
        power = every(_POLYNOMIAL[0])
        for coefficient in _POLYNOMIAL[1:]:
            power = call_llvm(builder, f"llvm.fmuladd.{suffix(floats)}", floats, [power, fraction, every(coefficient)])
        whole = builder.shl(builder.bitcast(shifted, integers), every(23, integers))
        power = builder.bitcast(builder.add(builder.bitcast(power, integers), whole), floats)
        return builder.select(builder.fcmp_ordered(">=", args[0], every(-CUTOFF)), power, every(0.0))

    return exponent(exponent), emit


@intrinsic
def to_float64(_: Any, x: Any) -> Any:
    result = ir.VectorType(ir.DoubleType(), x.width)
    return Vector(types.float64, x.width)(x), lambda c, builder, _, args: builder.fpext(args[0], result)
