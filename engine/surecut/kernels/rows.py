"""Dense or sparse rows under one Numba type, so that a kernel which reads both is compiled once."""

from typing import Any, NamedTuple

import numpy as np

from surecut.kernels.arrays import frozen
from surecut.kernels.jit import inline


class FlatRows(NamedTuple):
    values: np.ndarray  # float64, row after row
    columns: np.ndarray  # int32, rising within a row; empty if dense
    starts: np.ndarray  # int64, where each row begins in `values`; empty if dense
    width: int


def as_rows(matrix: Any) -> FlatRows:
    """A view of an array, or of a CSR array with sorted indices and none repeated."""
    parts: Any = (matrix, (), ()) if isinstance(matrix, np.ndarray) else (matrix.data, matrix.indices, matrix.indptr)
    values, columns, starts = frozen(parts[0]).reshape(-1), frozen(parts[1], np.int32), frozen(parts[2], np.int64)
    return FlatRows(values, columns, starts, int(matrix.shape[1]))


@inline
def span(rows: FlatRows, row: int) -> tuple[int, int]:
    if len(rows.starts):
        return rows.starts[row], rows.starts[row + 1]
    return row * rows.width, (row + 1) * rows.width


@inline
def sparse_distance(a: FlatRows, row_a: int, b: FlatRows, row_b: int) -> float:
    """The squared distance, added in column order: the very float64 that the dense rows would give."""
    i, end_a = np.uint64(a.starts[row_a]), np.uint64(a.starts[row_a + 1])
    j, end_b = np.uint64(b.starts[row_b]), np.uint64(b.starts[row_b + 1])
    total = 0.0
    while i < end_a and j < end_b:
        # Products with 0 or 1 in place of branches, which a merge mispredicts half of the time.
        from_a, from_b = a.columns[i] <= b.columns[j], b.columns[j] <= a.columns[i]
        gap = a.values[i] * from_a - b.values[j] * from_b
        total += gap * gap
        i += np.uint64(from_a)
        j += np.uint64(from_b)
    for value in a.values[i:end_a]:
        total += value * value
    for value in b.values[j:end_b]:
        total += value * value
    return total
