"""The flat scan for wide rows that are mostly their columns' medians, as flags, counts and one-hot columns are.

|x - q|^2 + |q|^2 = |x|^2 + 2|q|^2 - 2 x.q needs only the query's few non-zero axes. The extra |q|^2 changes no order,
and makes the rounding error relative: no partial sum is more than six times the result, so the frame's margin is wider.
"""

import numpy as np

from surecut.kernels.jit import helper
from surecut.kernels.simd.lanes import (
    LANES,
    LEAF,
    at_most,
    count_bits,
    equal,
    lane_numbers,
    load_leaf,
    lowest_bit,
    multiply_add,
    store,
)
from surecut.kernels.simd.memory import load_first, pack_lanes, peek, poke
from surecut.kernels.tree.walk import Block


@helper
def list_terms(block: Block, points: np.ndarray, count: int) -> None:
    """Note the non-zero axes of each query in the block."""
    columns = points.shape[1] - 1
    for lane in range(count):
        at, row = lane * block.factors.shape[1], peek(block.queries, lane) * (columns + 1)
        for axis in range(0, columns, LANES):
            x = load_first(points, row + axis, columns - axis)
            filled = ~equal(x, 0) & 0xFFFF
            pack_lanes(block.factors, at, filled, x * -2)
            pack_lanes(block.axes, at, filled, lane_numbers(axis))
            at += count_bits(filled)
        poke(block.ends, lane, at)


@helper
def scan_by_products(points: np.ndarray, leaf: int, block: Block, waiting: int) -> int:
    """As `scan_leaf`."""
    columns, mask = len(block.points) - 1, 0
    start = leaf * (columns + 1) * LEAF
    while waiting:
        lane = lowest_bit(waiting)
        waiting &= waiting - 1
        sums = load_leaf(points, start + columns * LEAF) + 2 * peek(block.points, columns * LEAF + lane)
        for at in range(lane * block.factors.shape[1], peek(block.ends, lane)):
            sums = multiply_add(load_leaf(points, start + peek(block.axes, at) * LEAF), peek(block.factors, at), sums)
        store(block.squares, lane * LEAF, sums)
        mask |= np.int64(at_most(sums, peek(block.limits, lane)) != 0) << lane  # unused lanes may be NaN
    return mask
