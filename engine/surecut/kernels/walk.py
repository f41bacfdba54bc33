"""The steps that every search of the tree is made of: bound a node, open it, scan a leaf.

Up to 64 neighbouring queries walk together as a block, one to a lane. A node is bounded for all of them in a few
vector operations, and a mask says which still need it. A leaf is then scanned for those, while it is in the
first-level cache.
"""

from typing import NamedTuple

import numpy as np

from surecut.kernels.bundle import bundle
from surecut.kernels.jit import helper, inline
from surecut.kernels.lanes import (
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
from surecut.kernels.memory import peek
from surecut.kernels.tree import AXIS, CHILD, CUT, FIELDS, Tree, first_lanes, lay_out

# A leaf is scanned in stages of axes. After each, queries with no point left within their limit drop out.
import os

BALL = int(os.environ.get("BALL", 8))
FIRST_STAGE = int(os.environ.get("STAGE", 12))
LONGEST_STAGE = 64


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
    squares: np.ndarray  # float32 [64, 64]: for each query, its squared distances to the leaf just scanned
    stack: np.ndarray  # int64 [MOST_DEPTH + 2, 2]: a node, and the mask of queries that reached it
    work: np.ndarray  # int64 [1]: distances computed, to points and to nodes


@helper
def load_block(block: Block, queries: Queries, order: np.ndarray, start: int, count: int) -> int:
    """Take in the queries order[start : start + count], and return their mask."""
    lay_out(queries.points, order, start, count, block.points, np.int64(0))
    for lane in range(count):
        query = order[start + lane]
        block.slacks[lane], block.homes[lane] = queries.slacks[query], queries.homes[query]
    return first_lanes(count)


@inline
def at_home(block: Block, node: int) -> int:
    return equal(load_leaf(block.homes, 0), node)


@inline
def to_pivot(tree: Tree, block: Block, node: int) -> np.ndarray:
    """Every query's distance to the node's pivot."""
    axes, squares = len(block.points), splat_leaf(0)
    for axis in range(axes):
        gap = load_leaf(block.points, axis * LEAF) - peek(tree.balls, node * (axes + 1) + axis)
        squares = multiply_add(gap, gap, squares)
    return square_root(squares)


@inline
def may_reach(tree: Tree, block: Block, node: int, mask: int, stretch: float) -> int:
    """Those queries of the mask for which the node's Dmin is within the limit.

    Rounding never reverses an order, so the box's bound is at most what the leaf scan would measure. The ball's is
    compared with `stretch` to spare.
    """
    box_axes, limits, squares = tree.boxes.shape[1], load_leaf(block.limits, 0), splat_leaf(0)
    if not box_axes:
        return mask
    block.work[0] += count_bits(mask)
    for axis in range(box_axes):
        x, at = load_leaf(block.points, axis * LEAF), (node * box_axes + axis) * 2
        gap = x - smaller(larger(x, peek(tree.boxes, at)), peek(tree.boxes, at + 1))
        squares = multiply_add(gap, gap, squares)
    mask &= at_most(squares, limits)
    if BALL and box_axes < len(block.points) and count_bits(mask) >= BALL:
        radius = tree.balls[node, len(block.points)]
        mask &= at_most(to_pivot(tree, block, node), (square_root(limits) + radius) * stretch)
    return mask


@inline
def push_children(tree: Tree, block: Block, node: int, mask: int, height: int) -> int:
    """Stack a node's children so that the one nearer to most of the queries comes first. Returns the new height."""
    x = load_leaf(block.points, peek(tree.nodes, node * FIELDS + AXIS) * LEAF)
    left_first = 2 * count_bits(mask & at_most(x, peek(tree.cuts, node * FIELDS + CUT))) >= count_bits(mask)
    child = peek(tree.nodes, node * FIELDS + CHILD)
    block.stack[height, 0], block.stack[height, 1] = child + left_first, mask
    block.stack[height + 1, 0], block.stack[height + 1, 1] = child + 1 - left_first, mask
    return height + 2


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
                x, at = load_leaf(points, (leaf * axes + axis) * LEAF), axis * LEAF
                p, q = x - peek(block.points, at + i), x - peek(block.points, at + j)
                a, b = multiply_add(p, p, a), multiply_add(q, q, b)
                p, q = x - peek(block.points, at + m), x - peek(block.points, at + n)
                c, d = multiply_add(p, p, c), multiply_add(q, q, d)
            mask |= _keep(block, i, a) | _keep(block, j, b) | _keep(block, m, c) | _keep(block, n, d)
        while waiting:
            i = lowest_bit(waiting)
            waiting &= waiting - 1
            a = load_leaf(block.squares, i * LEAF) if start else splat_leaf(0)
            for axis in range(start, stop):
                p = load_leaf(points, (leaf * axes + axis) * LEAF) - peek(block.points, axis * LEAF + i)
                a = multiply_add(p, p, a)
            mask |= _keep(block, i, a)
        start = stop
    return mask
