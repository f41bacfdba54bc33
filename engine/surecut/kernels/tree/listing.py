"""Turn each query's candidates into exactly k training rows, nearest first."""

import numpy as np

from surecut.kernels.jit import helper, kernel
from surecut.kernels.simd.memory import peek, poke

_GAPS = (100894, 44842, 19930, 8858, 3937, 1750, 701, 301, 132, 57, 23, 10, 4, 1)  # Ciura's, for Shell sort


@helper
def sort_pairs(squared: np.ndarray, rows: np.ndarray, start: int, stop: int) -> None:
    for gap in _GAPS:
        for i in range(start + gap, stop):
            x, row, at = peek(squared, i), peek(rows, i), i
            while at - gap >= start and (peek(squared, at - gap), peek(rows, at - gap)) > (x, row):
                poke(squared, at, peek(squared, at - gap))
                poke(rows, at, peek(rows, at - gap))
                at -= gap
            poke(squared, at, x)
            poke(rows, at, row)


@kernel
def list_nearest(
    starts: np.ndarray,
    sizes: np.ndarray,
    rows: np.ndarray,
    squared: np.ndarray,
    next_copy: np.ndarray,
    nearest: np.ndarray,
    distances: np.ndarray,
) -> None:
    """Sorts the candidates in place. `next_copy` links each row to the next one equal to it, or is -1."""
    k = nearest.shape[1]
    for query in range(len(starts)):
        start, stop = starts[query], starts[query] + sizes[query]
        sort_pairs(squared, rows, start, stop)
        filled = 0
        for i in range(start, stop):
            row = peek(rows, i)
            while row >= 0 and filled < k:
                nearest[query, filled], distances[query, filled] = row, np.sqrt(peek(squared, i))
                row, filled = peek(next_copy, row), filled + 1


@kernel
def link_copies(originals: np.ndarray, next_copy: np.ndarray) -> None:
    """`next_copy` starts at -1."""
    for row in range(len(originals) - 1, -1, -1):
        if originals[row] != row:
            next_copy[row] = next_copy[originals[row]]
            next_copy[originals[row]] = row
