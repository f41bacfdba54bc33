"""The steps that every search of the tree is made of: bound a node, open it, scan a leaf.

Up to 64 neighbouring queries walk together as a block, one to a lane. A node is bounded for all of them in a few
vector operations, and a mask says which still need it. A leaf is then scanned for those, while it is in the
first-level cache.
"""

from typing import NamedTuple

import numpy as np

from surecut.kernels.bundle import bundle
from surecut.kernels.jit import helper, inline
from surecut.kernels.simd.lanes import (
    HAS_AVX512,
    LEAF,
    any_at_most,
    at_most,
    count_bits,
    equal,
    larger,
    load_leaf,
    lowest_bit,
    multiply_add,
    smaller,
    splat_leaf,
    square_root,
    store,
)
from surecut.kernels.simd.memory import peek, poke
from surecut.kernels.tree.build import AXIS, CHILD, CUT, FIELDS, Tree, first_lanes, lay_out

# A leaf is scanned in stages of axes. After each, queries with no point left within their limit drop out.
FIRST_STAGE = 12
LONGEST_STAGE = 64
FEWEST_FOR_BALL = 8  # for fewer queries, a node's ball costs more to test than it saves


@bundle
class Queries(NamedTuple):
    rows: np.ndarray  # float64, as given
    picks: np.ndarray  # int32: the row of each query below
    points: np.ndarray  # float32 [queries, axes], in the tree's frame
    slacks: np.ndarray  # float32: each one's absolute margin
    homes: np.ndarray  # int32: the node to search first


@bundle
class Block(NamedTuple):
    """One thread's working memory."""

    points: np.ndarray  # float32 [axes, 64]
    limits: np.ndarray  # float32 [64]: each query wants the points within this squared distance
    slacks: np.ndarray  # float32 [64]
    homes: np.ndarray  # int32 [64]
    queries: np.ndarray  # int32 [64]: the query in each lane
    squares: np.ndarray  # float32 [64, 64]: for each query, its squared distances to the leaf just scanned
    stack: np.ndarray  # int64 [64 + MOST_DEPTH + 2, 2]: a node, and the mask of queries that reached it
    work: np.ndarray  # int64 [1]: distances computed, to points and to nodes
    axes: np.ndarray  # int32 [64, axes + 16], in a frame that is mostly zero: each query's other axes
    factors: np.ndarray  # float32: -2 times its coordinates there
    ends: np.ndarray  # int64 [64]: where each query's part of those two ends


@helper
def load_block(block: Block, queries: Queries, order: np.ndarray, start: int, count: int) -> int:
    """Take in the queries order[start : start + count], and return their mask."""
    lay_out(queries.points, order, start, count, block.points, 0)
    for lane in range(count):
        query = peek(order, start + lane)
        poke(block.queries, lane, query)
        poke(block.slacks, lane, peek(queries.slacks, query))
        poke(block.homes, lane, peek(queries.homes, query))
    return first_lanes(count)


@inline
def at_home(block: Block, node: int) -> int:
    return equal(load_leaf(block.homes, 0), node)


@inline
def push(block: Block, node: int, mask: int, height: int) -> int:
    poke(block.stack, 2 * height, node)
    poke(block.stack, 2 * height + 1, mask)
    return height + 1


@helper
def push_homes(block: Block, mask: int, height: int) -> int:
    """A query's home gives it a tight limit before the block walks the rest together."""
    while mask:
        node = peek(block.homes, lowest_bit(mask))
        group = mask & at_home(block, node)
        height, mask = push(block, node, group, height), mask & ~group
    return height


@inline
def _add_gaps(points: np.ndarray, at: int, sums: np.ndarray, value: float) -> np.ndarray:
    gaps = value - load_leaf(points, at)  # this way round the load needs no register, and AVX2 has none to spare
    return multiply_add(gaps, gaps, sums)


@inline
def _to_pivot(tree: Tree, block: Block, node: int) -> np.ndarray:
    """Every query's distance to the node's pivot."""
    axes, squares = len(block.points), splat_leaf(0)
    for axis in range(axes):
        squares = _add_gaps(block.points, axis * LEAF, squares, peek(tree.balls, node * (axes + 1) + axis))
    return square_root(squares)


@inline
def may_reach(tree: Tree, block: Block, node: int, mask: int, stretch: float) -> int:
    """Those queries of the mask for which the node's Dmin is within the limit.

    Rounding never reverses an order, so the box's bound is at most what the leaf scan would measure. The ball's is
    compared with `stretch` to spare.
    """
    box_axes, squares = tree.boxes.shape[1], splat_leaf(0)
    if not box_axes:
        return mask
    block.work[0] += count_bits(mask)
    for axis in range(box_axes):
        x, at = load_leaf(block.points, axis * LEAF), (node * box_axes + axis) * 2
        gaps = smaller(larger(x, peek(tree.boxes, at)), peek(tree.boxes, at + 1)) - x
        squares = multiply_add(gaps, gaps, squares)
    mask &= at_most(squares, load_leaf(block.limits, 0))
    if box_axes < len(block.points) and count_bits(mask) >= FEWEST_FOR_BALL:
        radius = tree.balls[node, len(block.points)]
        mask &= at_most(_to_pivot(tree, block, node), (square_root(load_leaf(block.limits, 0)) + radius) * stretch)
    return mask


@inline
def surely_holds(tree: Tree, block: Block, node: int, mask: int, sures: np.ndarray, stretch: float) -> int:
    """Those queries of the mask for which the node's Dmax is within the squared distance in `sures`."""
    radius, bounds = tree.balls[node, len(block.points)], load_leaf(sures, 0)
    if not mask & ~at_most(bounds, radius * radius):
        return 0
    return mask & at_most((_to_pivot(tree, block, node) + radius) * stretch, square_root(bounds))


@inline
def push_children(tree: Tree, block: Block, node: int, mask: int, height: int) -> int:
    """Stack a node's children so that the one nearer to most of the queries comes first. Returns the new height."""
    x = load_leaf(block.points, peek(tree.nodes, node * FIELDS + AXIS) * LEAF)
    left_first = 2 * count_bits(mask & at_most(x, peek(tree.cuts, node * FIELDS + CUT))) >= count_bits(mask)
    child = peek(tree.nodes, node * FIELDS + CHILD)
    return push(block, child + 1 - left_first, mask, push(block, child + left_first, mask, height))


@inline
def _keep(block: Block, lane: int, squares: np.ndarray) -> int:
    store(block.squares, lane * LEAF, squares)
    return any_at_most(squares, peek(block.limits, lane)) << lane


@helper
def scan_leaf(points: np.ndarray, leaf: int, block: Block, mask: int) -> int:
    """Fill `block.squares` for the queries that have a point of this leaf within their limit, and return them."""
    axes, start = len(block.points), 0
    while mask and start < axes:
        stop = start + min(max(FIRST_STAGE, start), LONGEST_STAGE)
        stop = stop if stop + FIRST_STAGE // 2 < axes else axes
        waiting, mask = mask, 0
        # Four queries at once keep the multipliers busy, if there are registers for their 16 sums.
        while HAS_AVX512 and count_bits(waiting) >= 3:
            second = waiting & (waiting - 1)
            third = second & (second - 1)
            fourth = third & (third - 1)
            i, j, m, n = lowest_bit(waiting), lowest_bit(second), lowest_bit(third), lowest_bit(fourth or third)
            waiting = fourth & (fourth - 1)
            a = b = c = d = splat_leaf(0)
            if start:
                a, b = load_leaf(block.squares, i * LEAF), load_leaf(block.squares, j * LEAF)
                c, d = load_leaf(block.squares, m * LEAF), load_leaf(block.squares, n * LEAF)
            for axis in range(start, stop):
                x, at = (leaf * axes + axis) * LEAF, axis * LEAF
                a = _add_gaps(points, x, a, peek(block.points, at + i))
                b = _add_gaps(points, x, b, peek(block.points, at + j))
                c = _add_gaps(points, x, c, peek(block.points, at + m))
                d = _add_gaps(points, x, d, peek(block.points, at + n))
            mask |= _keep(block, i, a) | _keep(block, j, b) | _keep(block, m, c) | _keep(block, n, d)
        while waiting:
            i = lowest_bit(waiting)
            waiting &= waiting - 1
            a = load_leaf(block.squares, i * LEAF) if start else splat_leaf(0)
            for axis in range(start, stop):
                a = _add_gaps(points, (leaf * axes + axis) * LEAF, a, peek(block.points, axis * LEAF + i))
            mask |= _keep(block, i, a)
        start = stop
    return mask
