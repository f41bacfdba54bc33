"""Column statistics and the encoding of some rows of a matrix, read where they lie.

Sums are exact, so they do not depend on the order of the rows or on how the rows are shared among threads. Each term,
between 0 and 1, is cut into two parts on fixed grids that are coarse enough for no addition to round.
"""

import numpy as np

from surecut.kernels.jit import inline, kernel
from surecut.kernels.simd.lanes import LANES, larger, smaller
from surecut.kernels.simd.memory import load_first, store_first

LARGEST = 1e150  # an encoded value whose square, summed over a million columns, is still finite
KNOTS = 256
COUNT, SUM_COARSE, SUM_FINE, SQUARES_COARSE, SQUARES_FINE = range(5)


@inline
def _cut(term: float, coarse: float, fine: float) -> tuple[float, float]:
    high = (term + coarse) - coarse
    return high, ((term - high) + fine) - fine


@inline
def _add(sums: np.ndarray, j: int, term: float, coarse: float, fine: float) -> None:
    present = term == term
    term = term if present else 0.0
    sums[COUNT, j] += 1.0 if present else 0.0
    high, low = _cut(term, coarse, fine)
    sums[SUM_COARSE, j] += high
    sums[SUM_FINE, j] += low
    high, low = _cut(term * term, coarse, fine)
    sums[SQUARES_COARSE, j] += high
    sums[SQUARES_FINE, j] += low


@inline
def _widen(ends: np.ndarray, j: int, value: float) -> None:
    ends[0, j] = value if value < ends[0, j] else ends[0, j]
    ends[1, j] = value if value > ends[1, j] else ends[1, j]


@inline
def _scaled(value: float, fill: float, centre: float, factor: float) -> float:
    value = ((value if value == value else fill) - centre) * factor
    value = value if value < LARGEST else LARGEST
    return value if value > -LARGEST else -LARGEST


@kernel
def dense_ends(matrix: np.ndarray, rows: np.ndarray, ends: np.ndarray) -> None:
    """A few rows at a time, which stay in the cache while 16 of their columns at once are compared in registers."""
    width = matrix.shape[1]
    for first in range(0, len(rows), 32):
        for j in range(0, width, LANES):
            low, high = load_first(ends, j, width - j), load_first(ends, width + j, width - j)
            for row in rows[first : first + 32]:
                values = load_first(matrix, row * width + j, width - j)
                low, high = smaller(values, low), larger(values, high)
            store_first(ends, j, width - j, low)
            store_first(ends, width + j, width - j, high)


@kernel
def dense_sums(
    matrix: np.ndarray,
    rows: np.ndarray,
    unit: np.ndarray,
    offset: np.ndarray,
    coarse: float,
    fine: float,
    sums: np.ndarray,
) -> None:
    for i in range(len(rows)):
        row = matrix[rows[i]]
        for j in range(len(row)):
            _add(sums, j, row[j] * unit[j] - offset[j], coarse, fine)


@kernel
def sparse_ends(columns: np.ndarray, values: np.ndarray, ends: np.ndarray) -> None:
    for i in range(len(values)):
        _widen(ends, columns[i], values[i])


@kernel
def sparse_sums(
    columns: np.ndarray,
    values: np.ndarray,
    unit: np.ndarray,
    offset: np.ndarray,
    coarse: float,
    fine: float,
    sums: np.ndarray,
) -> None:
    for i in range(len(values)):
        j = columns[i]
        _add(sums, j, values[i] * unit[j] - offset[j], coarse, fine)


@kernel
def encode_numbers(
    matrix: np.ndarray, rows: np.ndarray, fills: np.ndarray, centres: np.ndarray, factors: np.ndarray, out: np.ndarray
) -> None:
    for i in range(len(rows)):
        row, encoded = matrix[rows[i]], out[i]
        for j in range(len(row)):
            encoded[j] = _scaled(row[j], fills[j], centres[j], factors[j])


@kernel
def encode_mixed(
    matrix: np.ndarray,
    rows: np.ndarray,
    sources: np.ndarray,
    codes: np.ndarray,
    fills: np.ndarray,
    centres: np.ndarray,
    factors: np.ndarray,
    out: np.ndarray,
) -> None:
    """An encoded column whose code is not -1 is 1 where its source holds that code, and 0 elsewhere."""
    for i in range(len(rows)):
        row, encoded = matrix[rows[i]], out[i]
        for j in range(len(encoded)):
            value = row[sources[j]]
            if codes[j] >= 0:
                value = 1.0 if (value if value == value else fills[j]) == codes[j] else 0.0
            encoded[j] = _scaled(value, fills[j], centres[j], factors[j])


@kernel
def to_ranks(columns: np.ndarray, knots: np.ndarray, ranks: np.ndarray, out: np.ndarray) -> None:
    """Map these columns of `out` through their knots, in place: linear between two knots, level beyond the ends."""
    for i in range(len(out)):
        for c in range(len(columns)):
            value, at, step = out[i, columns[c]], 0, KNOTS // 2
            while step:
                at += step * (knots[c, at + step] <= value)
                step //= 2
            rank = ranks[c, at]
            if value > knots[c, at] and at < KNOTS - 1:
                rank += (ranks[c, at + 1] - rank) * ((value - knots[c, at]) / (knots[c, at + 1] - knots[c, at]))
            out[i, columns[c]] = rank
