"""Each query's buffer of candidates: unsorted, added to a vector at a time, and cut back when it has grown.

That costs far less than keeping the k best in order. The limit trails the k-th distance, but never drops below it.
"""

from typing import NamedTuple

import numpy as np

from surecut.kernels.bundle import bundle
from surecut.kernels.jit import helper, inline
from surecut.kernels.simd.lanes import (
    LANES,
    LEAF,
    at_most,
    count_bits,
    lane_max,
    lane_min,
    lane_sum,
    larger,
    load,
    smaller,
    splat,
    store,
    where,
)
from surecut.kernels.simd.memory import pack_lanes, peek
from surecut.kernels.tree.build import FAR, Tree
from surecut.kernels.tree.walk import Block

# Room that a buffer must have free before a leaf is added: its points, and a vector of padding.
HEADROOM = LEAF + LANES


@bundle
class Buffers(NamedTuple):
    squares: np.ndarray  # float32 [lanes, capacity]
    weights: np.ndarray  # float32 [lanes, capacity]
    rows: np.ndarray  # int32 [lanes, capacity]
    sizes: np.ndarray  # int64 [64]; -1 for a buffer that overflowed
    due: np.ndarray  # int64 [64]: the size at which to cut back
    settled: np.ndarray  # int64 [64]: how many were kept at the last cut
    kths: np.ndarray  # float32 [64]: the k-th distance found at the last cut, or a little more


@inline
def _append(buffers: Buffers, at: int, mask: int, squares: np.ndarray, weights: np.ndarray, rows: np.ndarray) -> int:
    pack_lanes(buffers.squares, at, mask, squares)
    pack_lanes(buffers.weights, at, mask, weights)
    pack_lanes(buffers.rows, at, mask, rows)
    return at + count_bits(mask)


@inline
def add_leaf(buffers: Buffers, lane: int, tree: Tree, leaf: int, block: Block) -> int:
    """Add the points of the leaf just scanned that are within the limit, and return the buffer's size."""
    base, limit = lane * buffers.rows.shape[1], peek(block.limits, lane)
    at = base + peek(buffers.sizes, lane)
    for i in range(0, LEAF, LANES):
        squares, source = load(block.squares, lane * LEAF + i), leaf * LEAF + i
        at = _append(buffers, at, at_most(squares, limit), squares, load(tree.weights, source), load(tree.rows, source))
    return at - base


@helper
def near_kth(squares: np.ndarray, weights: np.ndarray, start: int, stop: int, k: int, spare: int) -> np.float32:
    """A distance of the buffer within which lie from k to k + spare rows, or else the k-th; FAR if there are fewer.

    Bisection, with both ends moved onto actual values at each step so that ties end it at once.
    """
    store(squares, stop, splat(FAR))
    low, high, middle, found = np.float32(0), FAR, np.float32(3e38), 0
    while True:
        weight, inner, outer, least = splat(0), splat(0), splat(FAR), splat(FAR)
        for at in range(start, stop, LANES):
            x = load(squares, at)
            inside = at_most(x, middle)
            weight = where(inside, weight + load(weights, at), weight)
            inner, outer = where(inside, larger(x, inner), inner), where(inside, outer, smaller(x, outer))
            least = smaller(x, least)
        total, highest, lowest = lane_sum(weight), lane_max(inner), lane_min(outer)
        if not found:
            low, found = lane_min(least), 1
        enough = total >= np.float32(k)
        low, high = (low, highest) if enough else (lowest, high)
        if low >= high or (enough & (total <= np.float32(k + spare))):
            return high
        middle = low + (high - low) * np.float32(0.5)
        middle = middle if middle < high else low


@inline
def keep_within(buffers: Buffers, start: int, stop: int, limit: float) -> int:
    """Drop the candidates beyond the limit, keeping the others in order. Returns where they end."""
    store(buffers.squares, stop, splat(FAR))
    end = start
    for at in range(start, stop, LANES):
        squares = load(buffers.squares, at)
        end = _append(buffers, end, at_most(squares, limit), squares, load(buffers.weights, at), load(buffers.rows, at))
    return end
