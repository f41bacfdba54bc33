"""Measure every row exactly. For a few queries or a few rows, that is over before any index could be built."""

import numpy as np

from surecut.kernels.jit import kernel
from surecut.kernels.simd.memory import peek, poke
from surecut.kernels.tree.exact import measure_exactly
from surecut.kernels.tree.vote import Ballot, kth_distance

STRIDE = 256


@kernel
def list_directly(
    rows: np.ndarray,
    picks: np.ndarray,
    queries: np.ndarray,
    ballot: Ballot,
    found: np.ndarray,
    squared: np.ndarray,
    sizes: np.ndarray,
) -> None:
    """Each query has a row of `found` and of `squared`, with room for all the picks and 8 more."""
    for query in range(len(queries)):
        mine, distances, size, limit, due = found[query], squared[query], 0, np.inf, ballot.k
        for start in range(0, len(picks), STRIDE):
            stop, base = min(start + STRIDE, len(picks)), size
            measure_exactly(rows, picks, start, stop, queries, query, distances[base:])
            for i in range(start, stop):
                x = peek(distances, base + i - start)
                poke(distances, size, x)
                poke(mine, size, peek(picks, i))
                size += x <= limit
            if size >= due or stop == len(picks):
                limit, listed, size = kth_distance(distances, mine, 0, size, ballot.counts, ballot.k), size, 0
                for i in range(listed):
                    x = peek(distances, i)
                    poke(distances, size, x)
                    poke(mine, size, peek(mine, i))
                    size += x <= limit
                due = 2 * size
        sizes[query] = size
