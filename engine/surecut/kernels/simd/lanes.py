"""Vectors as Numba values, with + - * (a scalar on either side is spread over the lanes) and the functions below.

A vector has 16 lanes, or 64 where a whole leaf is one value. LLVM maps it to the registers that the CPU has, so the
arithmetic is the same everywhere. Offsets count elements from the start of a contiguous array, whatever its shape.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import binding, ir
from numba import config, types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 16
LEAF = 64
_HOST_FEATURES = binding.get_host_cpu_features().flatten() if config.ENABLE_AVX else ""
CPU_FEATURES = (_HOST_FEATURES if config.CPU_FEATURES is None else config.CPU_FEATURES).split(",")
HAS_AVX512 = "+avx512f" in CPU_FEATURES
I1, I32, I64 = ir.IntType(1), ir.IntType(32), ir.IntType(64)


class Vector(types.Type):
    def __init__(self, element: Any, width: int) -> None:
        self.element, self.width = element, width
        super().__init__(f"{element}x{width}")


lanes = Vector(types.float32, LANES)


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, ir.VectorType(manager.lookup(vector.element).get_value_type(), vector.width))


def call_llvm(builder: Any, name: str, result: Any, args: Any) -> Any:
    kind = ir.FunctionType(result, [arg.type for arg in args])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), args)


def suffix(vector: Any) -> str:
    """How LLVM names a vector type in an intrinsic."""
    return f"v{vector.count}{vector.element.intrinsic_name}"


def element_address(context: Any, builder: Any, signature: Any, args: Any, span: Any = LANES) -> Any:
    """Where element args[1] of the array args[0] is. With Numba's bounds checks on, `span` elements must fit there."""
    array = context.make_array(signature.args[0])(context, builder, args[0])
    if config.BOUNDSCHECK:
        end = builder.add(args[1], I64(span) if isinstance(span, int) else span)
        for position in (args[1], end):
            cgutils.do_boundscheck(context, builder, position, builder.add(array.nitems, I64(1)))
    return builder.gep(array.data, [args[1]])


def shuffle(builder: Any, first: Any, second: Any, picks: list[int]) -> Any:
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(I32, len(picks)), picks))


def broadcast(builder: Any, value: Any, width: int = LANES) -> Any:
    single = builder.insert_element(ir.Constant(ir.VectorType(value.type, width), ir.Undefined), value, I32(0))
    return shuffle(builder, single, single, [0] * width)


def as_flags(builder: Any, mask: Any, width: int) -> Any:
    return builder.bitcast(builder.trunc(mask, ir.IntType(width)), ir.VectorType(I1, width))


def _vector_among(kinds: Any) -> Any:
    return next((kind for kind in kinds if isinstance(kind, Vector)), None)


def _spread(context: Any, builder: Any, kinds: Any, args: Any) -> list[Any]:
    vector = _vector_among(kinds)
    return [
        arg if kind == vector else broadcast(builder, context.cast(builder, arg, kind, vector.element), vector.width)
        for kind, arg in zip(kinds, args, strict=True)
    ]


def _lanewise(operation: Callable[..., Any]) -> Callable[..., Any]:
    return lambda context, builder, signature, args: operation(
        builder, *_spread(context, builder, signature.args, args)
    )


def _define_operator(symbol: Callable[..., Any], operation: Callable[..., Any]) -> None:
    type_callable(symbol)(lambda _: lambda x, y: _vector_among((x, y)))
    for pair in ((Vector, Vector), (Vector, types.Number), (types.Number, Vector)):
        lower_builtin(symbol, *pair)(_lanewise(operation))


_define_operator(operator.add, ir.IRBuilder.fadd)
_define_operator(operator.sub, ir.IRBuilder.fsub)
_define_operator(operator.mul, ir.IRBuilder.fmul)


def _loader(width: int) -> Any:
    def load(_: Any, array: Any, offset: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            pointer = context.get_value_type(signature.return_type).as_pointer()
            address = element_address(context, builder, signature, args, width)
            return builder.load(builder.bitcast(address, pointer), align=4)

        return Vector(array.dtype, width)(array, types.intp), emit

    return intrinsic(load)


load = _loader(LANES)
load_leaf = _loader(LEAF)


@intrinsic
def store(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        address = element_address(context, builder, signature, args, value.width)
        builder.store(args[2], builder.bitcast(address, args[2].type.as_pointer()), align=4)

    return (types.void(array, types.intp, value), emit) if array.dtype == value.element else None


@intrinsic
def splat(_: Any, value: Any) -> Any:
    return lanes(types.float32), lambda context, builder, _, args: broadcast(builder, args[0])


@intrinsic
def splat_leaf(_: Any, value: Any) -> Any:
    return Vector(types.float32, LEAF)(types.float32), lambda c, builder, _, args: broadcast(builder, args[0], LEAF)


@intrinsic
def splat_doubles(_: Any, value: Any) -> Any:
    return Vector(types.float64, LANES)(types.float64), lambda c, builder, _, args: broadcast(builder, args[0])


@intrinsic
def lane_numbers(_: Any, first: Any) -> Any:
    """first, first + 1, ... as int32."""
    steps = ir.Constant(ir.VectorType(I32, LANES), list(range(LANES)))
    return Vector(types.int32, LANES)(types.int32), lambda c, b, _, args: b.add(broadcast(b, args[0]), steps)


@intrinsic
def to_float32(_: Any, x: Any) -> Any:
    result = ir.VectorType(ir.FloatType(), x.width)
    return Vector(types.float32, x.width)(x), lambda c, builder, _, args: builder.fptrunc(args[0], result)


@intrinsic
def multiply_add(_: Any, x: Any, y: Any, total: Any) -> Any:
    """x * y + total, with one rounding where the CPU can and two where it cannot."""
    return total(x, y, total), _lanewise(lambda b, *v: call_llvm(b, f"llvm.fmuladd.{suffix(v[0].type)}", v[0].type, v))


@intrinsic
def larger(_: Any, x: Any, y: Any) -> Any:
    """y where either is NaN."""
    return _vector_among((x, y))(x, y), _lanewise(lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))


@intrinsic
def smaller(_: Any, x: Any, y: Any) -> Any:
    """y where either is NaN."""
    return _vector_among((x, y))(x, y), _lanewise(lambda b, x, y: b.select(b.fcmp_ordered("<", x, y), x, y))


@intrinsic
def square_root(_: Any, x: Any) -> Any:
    return x(x), _lanewise(lambda b, x: call_llvm(b, f"llvm.sqrt.{suffix(x.type)}", x.type, [x]))


def _comparison(symbol: str) -> Any:
    def compare(_: Any, x: Any, y: Any) -> Any:
        def operation(builder: Any, x: Any, y: Any) -> Any:
            flags = (builder.icmp_signed if x.type.element == I32 else builder.fcmp_ordered)(symbol, x, y)
            return builder.zext(builder.bitcast(flags, ir.IntType(x.type.count)), I64)

        return types.int64(x, y), _lanewise(operation)

    return intrinsic(compare)


# Each gives a mask, with bit i set where lane i passes.
at_most = _comparison("<=")
equal = _comparison("==")


@intrinsic
def where(_: Any, mask: Any, x: Any, y: Any) -> Any:
    vector = _vector_among((x, y))

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(as_flags(builder, args[0], vector.width), *_spread(context, builder, (x, y), args[1:]))

    return vector(types.int64, x, y), emit


def _fold(builder: Any, vector: Any, combine: Callable[..., Any], width: int) -> Any:
    while (half := vector.type.count // 2) >= width:
        low, high = (shuffle(builder, vector, vector, list(range(start, start + half))) for start in (0, half))
        vector = combine(builder, low, high)
    return vector


def _lesser(builder: Any, x: Any, y: Any) -> Any:
    return builder.select(builder.fcmp_ordered("<", x, y), x, y)


def _reduction(combine: Callable[..., Any]) -> Any:
    def reduce(_: Any, x: Any) -> Any:
        return x.element(x), _lanewise(lambda b, x: b.extract_element(_fold(b, x, combine, 1), I32(0)))

    return intrinsic(reduce)


lane_sum = _reduction(ir.IRBuilder.fadd)
lane_min = _reduction(_lesser)
lane_max = _reduction(lambda b, x, y: b.select(b.fcmp_ordered(">", x, y), x, y))


@intrinsic
def any_at_most(_: Any, x: Any, bound: Any) -> Any:
    """1 if any lane is within the bound, else 0."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        flags = builder.fcmp_ordered("<=", _fold(builder, args[0], _lesser, LANES), broadcast(builder, args[1]))
        packed = builder.bitcast(flags, ir.IntType(LANES))
        return builder.zext(builder.icmp_unsigned("!=", packed, packed.type(0)), I64)

    return types.int64(x, types.float32), emit


@intrinsic
def lowest_bit(_: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda c, builder, _, args: builder.cttz(args[0], I1(1))


@intrinsic
def count_bits(_: Any, mask: Any) -> Any:
    return types.int64(types.int64), lambda c, builder, _, args: builder.ctpop(args[0])
