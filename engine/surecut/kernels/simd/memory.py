"""Loads and stores that Numba has no word for: partial vectors, packed appends, flat indexing, a shared counter."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from surecut.kernels.simd.lanes import (
    CPU_FEATURES,
    HAS_AVX512,
    I32,
    I64,
    LANES,
    LEAF,
    Vector,
    as_flags,
    call_llvm,
    element_address,
    shuffle,
    suffix,
)

SQUARE = 8  # rows and columns that are turned over at once


@intrinsic
def peek(_: Any, array: Any, offset: Any) -> Any:
    """array.flat[offset], without the test for a negative index that slows a hot loop."""
    return array.dtype(array, types.intp), lambda c, b, s, args: b.load(element_address(c, b, s, args, 1))


@intrinsic
def poke(_: Any, array: Any, offset: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], element_address(context, builder, signature, args, 1))

    return types.void(array, types.intp, array.dtype), emit


@intrinsic
def claim(_: Any, counters: Any, offset: Any, amount: Any) -> Any:
    """Add to a counter that threads share, and return what it held."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.atomic_rmw("add", element_address(context, builder, signature, args, 1), args[2], "monotonic")

    return types.int64(counters, types.intp, types.int64), emit


def _first(builder: Any, count: Any, width: int) -> tuple[Any, Any]:
    """A count cut to the width, and flags for that many lanes."""
    count = builder.select(builder.icmp_signed("<", count, I64(width)), count, I64(width))
    return count, as_flags(builder, builder.sub(builder.shl(I64(1), count), I64(1)), width)


def emit_load_first(context: Any, builder: Any, signature: Any, args: Any, kind: Any) -> Any:
    count, flags = _first(builder, args[2], kind.count)
    address = builder.bitcast(element_address(context, builder, signature, args, count), kind.as_pointer())
    return call_llvm(builder, f"llvm.masked.load.{suffix(kind)}.p0", kind, [address, I32(4), flags, kind(None)])


@intrinsic
def load_first(_: Any, array: Any, offset: Any, count: Any) -> Any:
    """Up to 16 elements; the other lanes are zero, and their memory is not touched."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return emit_load_first(context, builder, signature, args, context.get_value_type(signature.return_type))

    return Vector(array.dtype, LANES)(array, types.intp, types.intp), emit


@intrinsic
def store_first(_: Any, array: Any, offset: Any, count: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        count, flags = _first(builder, args[2], LANES)
        kind = args[3].type
        address = builder.bitcast(element_address(context, builder, signature, args, count), kind.as_pointer())
        call_llvm(builder, f"llvm.masked.store.{suffix(kind)}.p0", ir.VoidType(), [args[3], address, I32(4), flags])

    return types.void(array, types.intp, types.intp, value), emit


def _packing_table(builder: Any) -> Any:
    """For each 8-bit mask, the numbers of its set bits, one to a byte."""
    name = "surecut_packing_table"
    if name in builder.module.globals:
        return builder.module.globals[name]
    entries = [bytes(bit for bit in range(8) if mask >> bit & 1) for mask in range(256)]
    values = ir.Constant(ir.ArrayType(I64, 256), [int.from_bytes(entry, "little") for entry in entries])
    return cgutils.global_constant(builder, name, values)


@intrinsic
def pack_lanes(_: Any, array: Any, offset: Any, mask: Any, value: Any) -> Any:
    """Store side by side those of 16 four-byte lanes that the mask picks. May write anything up to offset + 16."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        words = builder.bitcast(args[3], ir.VectorType(I32, LANES))
        address = builder.bitcast(element_address(context, builder, signature, args), I32.as_pointer())
        if HAS_AVX512:
            operands = [words, words, as_flags(builder, args[2], LANES)]
            packed = call_llvm(builder, "llvm.x86.avx512.mask.compress.v16i32", words.type, operands)
            builder.store(packed, builder.bitcast(address, words.type.as_pointer()), align=4)
            return
        # LLVM's portable form of this has a branch for every lane.
        step = 8 if "+avx2" in CPU_FEATURES else 1
        for start in range(0, LANES, step):
            part = shuffle(builder, words, words, list(range(start, start + step)))
            bits = builder.and_(builder.lshr(args[2], I64(start)), I64(2**step - 1))
            if step == 8:
                entry = builder.load(builder.gep(_packing_table(builder), [I64(0), bits]))
                picks = builder.zext(builder.bitcast(entry, ir.VectorType(ir.IntType(8), 8)), part.type)
                part = call_llvm(builder, "llvm.x86.avx2.permd", part.type, [part, picks])
            builder.store(part, builder.bitcast(address, part.type.as_pointer()), align=4)
            address = builder.gep(address, [builder.ctpop(bits)])

    return types.void(array, types.intp, types.int64, value), emit


def emit_transpose(builder: Any, vectors: list[Any]) -> list[Any]:
    """Turn a square of vectors over, by swapping ever larger blocks across its diagonal."""
    size, vectors, step = len(vectors), list(vectors), 1
    while step < size:
        low = [j + size - step if j & step else j for j in range(size)]
        high = [j + size if j & step else j + step for j in range(size)]
        for i in range(size):
            if not i & step:
                pair = vectors[i], vectors[i + step]
                vectors[i], vectors[i + step] = shuffle(builder, *pair, low), shuffle(builder, *pair, high)
        step *= 2
    return vectors


@intrinsic
def row_starts(_: Any, picks: Any, first: Any, last: Any, columns: Any) -> Any:
    """Where each of eight picked rows starts; the last pick stands in for any beyond it."""
    result = types.UniTuple(types.int64, SQUARE)

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        data = context.make_array(picks)(context, builder, args[0]).data
        starts = []
        for i in range(SQUARE):
            at = builder.add(args[1], I64(i))
            at = builder.select(builder.icmp_signed("<", at, args[2]), at, args[2])
            starts.append(builder.mul(builder.sext(builder.load(builder.gep(data, [at])), I64), args[3]))
        return context.make_tuple(builder, result, starts)

    return result(picks, types.intp, types.intp, types.intp), emit


@intrinsic
def turn_square(_: Any, target: Any, at: Any, source: Any, starts: Any, column: Any, count: Any) -> Any:
    """Copy up to eight columns of eight rows, so that each column lies 64 places after the one before."""

    def emit(context: Any, builder: Any, signature: Any, args: Any) -> None:
        kind = ir.VectorType(context.get_value_type(source.dtype), SQUARE)
        places = (builder.add(builder.extract_value(args[3], i), args[4]) for i in range(SQUARE))
        rows = [emit_load_first(context, builder, types.void(source), [args[2], at, args[5]], kind) for at in places]
        for i, values in enumerate(emit_transpose(builder, rows)):
            with builder.if_then(builder.icmp_signed("<", I64(i), args[5]), likely=True):
                place = [args[0], builder.add(args[1], I64(i * LEAF))]
                address = element_address(context, builder, signature, place, SQUARE)
                builder.store(values, builder.bitcast(address, kind.as_pointer()), align=4)

    return types.void(target, types.intp, source, starts, types.intp, types.intp), emit
