"""Sixteen float32 values as one Numba value, with + - * and the functions below.

LLVM maps them to the vectors that the CPU has: one AVX-512 register, two of AVX2, four of SSE or NEON.
Offsets count elements from the start of a contiguous array, whatever its shape, and are not checked.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
_I32, _I64 = ir.IntType(32), ir.IntType(64)
_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_FUSED = "llvm.fmuladd.v16f32"


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


lanes = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def _define_operator(symbol: Callable[..., Any], instruction: str) -> None:
    type_callable(symbol)(lambda _: lambda x, y: lanes if x == y == lanes else None)
    lower_builtin(symbol, lanes, lanes)(lambda context, builder, _, args: getattr(builder, instruction)(*args))


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")


def call_llvm(builder: Any, name: str, result: Any, args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def element_address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Where element args[1] of the array args[0] is."""
    return builder.gep(context.make_array(signature.args[0])(context, builder, args[0]).data, [args[1]])


def broadcast(builder: Any, value: Any) -> Any:
    single = builder.insert_element(ir.Constant(ir.VectorType(value.type, LANES), ir.Undefined), value, _I32(0))
    return builder.shuffle_vector(single, single, ir.Constant(ir.VectorType(_I32, LANES), [0] * LANES))


@intrinsic
def load(_: Any, array: Any, offset: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        address = element_address(context, builder, signature, args)
        return builder.load(builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    return lanes(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = element_address(context, builder, signature, args)
        builder.store(args[2], builder.bitcast(address, _FLOATS.as_pointer()), align=4)

    return types.void(array, types.intp, lanes), emit


@intrinsic
def splat(_: Any, value: Any) -> Any:
    return lanes(types.float32), lambda context, builder, _, args: broadcast(builder, args[0])


@intrinsic
def multiply_add(_: Any, x: Any, y: Any, total: Any) -> Any:
    """x * y + total, with one rounding where the CPU can and two where it cannot."""
    return lanes(lanes, lanes, lanes), lambda c, builder, _, args: call_llvm(builder, _FUSED, _FLOATS, args)


@intrinsic
def larger(_: Any, x: Any, y: Any) -> Any:
    return lanes(lanes, lanes), lambda c, builder, _, args: builder.select(builder.fcmp_ordered(">", *args), *args)


@intrinsic
def smaller(_: Any, x: Any, y: Any) -> Any:
    return lanes(lanes, lanes), lambda c, builder, _, args: builder.select(builder.fcmp_ordered("<", *args), *args)


@intrinsic
def at_most(_: Any, x: Any, y: Any) -> Any:
    """A mask with bit i set where x[i] <= y[i]."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.zext(builder.bitcast(builder.fcmp_ordered("<=", *args), ir.IntType(LANES)), _I64)

    return types.int64(lanes, lanes), emit


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda c, builder, _, args: builder.cttz(args[0], ir.IntType(1)(1))


@intrinsic
def count_bits(_: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda c, builder, _, args: builder.ctpop(args[0])
