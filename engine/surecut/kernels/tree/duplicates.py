"""Find equal rows by hashing."""

import numpy as np

from surecut.kernels.jit import kernel
from surecut.kernels.simd.memory import peek, poke

# Sums of squared differences stay finite in float64 below this.
LARGEST_VALUE = 1e150
_LARGEST_BITS = np.float64(LARGEST_VALUE).view(np.uint64)
_MAGNITUDE = np.uint64(2**63 - 1)
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


@kernel
def hash_rows(bits: np.ndarray, salts: np.ndarray, hashes: np.ndarray, start: int, stop: int) -> bool:
    """Hash float64 rows, seen as uint64. False if a value is NaN, infinite or too large."""
    columns = bits.shape[1]
    largest = np.uint64(0)
    for row in range(start, stop):
        total = np.uint64(0)
        for column in range(columns):
            value = peek(bits, row * columns + column)
            largest = max(largest, value & _MAGNITUDE)
            total += (value ^ (value >> _HALF)) * peek(salts, column)
        hashes[row] = total
    return bool(largest <= _LARGEST_BITS)


@kernel
def merge_rows(
    bits: np.ndarray,
    labels: np.ndarray,
    hashes: np.ndarray,
    table: np.ndarray,
    originals: np.ndarray,
    counts: np.ndarray,
    start: int,
    stop: int,
    share: int,
    shares: int,
) -> None:
    """Point each row at the first with the same bits and label, and count the copies there.

    Threads split the work by hash, each with a `share` and a table of its own. Tables start at -1.
    """
    columns, last = bits.shape[1], len(table) - 1
    for row in range(start, stop):
        key = peek(hashes, row)
        mixed = (key ^ (key >> _HALF) ^ np.uint64(peek(labels, row))) * _MIXER
        if np.int64(mixed >> np.uint64(24)) & (shares - 1) != share:
            continue
        slot = np.int64(mixed >> _HALF) & last
        while True:
            other = peek(table, slot)
            if other < 0:
                other = row
                poke(table, slot, row)
                break
            if peek(hashes, other) == key and peek(labels, other) == peek(labels, row):
                difference = np.uint64(0)
                for column in range(columns):
                    difference |= peek(bits, row * columns + column) ^ peek(bits, other * columns + column)
                if difference == 0:
                    break
            slot = (slot + 1) & last
        poke(originals, row, other)
        poke(counts, other, peek(counts, other) + 1)
