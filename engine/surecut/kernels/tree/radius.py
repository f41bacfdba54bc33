"""Walks of the shared tree for the rows within a radius, and for the nearest row of another class.

float32 only filters. A point well inside a ball is taken and one well outside is left; the rest are measured exactly.
"""

from typing import NamedTuple

import numpy as np

from surecut.kernels.bundle import bundle
from surecut.kernels.jit import helper, inline, kernel
from surecut.kernels.simd.lanes import (
    LEAF,
    at_most,
    count_bits,
    equal,
    lane_min,
    lane_sum,
    load_leaf,
    lowest_bit,
    where,
)
from surecut.kernels.simd.memory import peek, poke
from surecut.kernels.tree.build import CHILD, FIELDS, LEAF_NUMBER, START, STOP, WEIGHT, Tree
from surecut.kernels.tree.exact import measure_exactly
from surecut.kernels.tree.frame import UNBOUNDED, Frame, narrowed, widened
from surecut.kernels.tree.walk import (
    Block,
    Queries,
    load_block,
    may_reach,
    push,
    push_children,
    push_homes,
    scan_leaf,
    surely_holds,
)

MIXED = -1


@bundle
class Walker(NamedTuple):
    """Everything that one thread's search reads and works in."""

    tree: Tree
    frame: Frame
    rows: np.ndarray  # float64 training rows
    counts: np.ndarray  # int32: how many equal rows each stands for
    queries: Queries
    bounds: np.ndarray  # float64: each query wants the rows at or within this squared distance
    block: Block
    sures: np.ndarray  # float32 [64]: a point measured at no more than this is within the lane's bound
    lane_labels: np.ndarray  # int32 [64]
    # A leaf and a mask of its points for each find, so a lane needs room for the leaves only, however large its ball.
    finds: np.ndarray  # int64 [lanes, leaves, 2]
    totals: np.ndarray  # int64 [64]: each lane's finds or, when only counting, its rows
    picked: np.ndarray  # int32 [64]: rows of one leaf
    squared: np.ndarray  # float64 [64]: their exact distances


@inline
def _in_frame(frame: Frame, squared: float) -> float:
    return np.float32(min(squared * frame.scale * frame.scale, 1e38))  # type: ignore[return-value]


@helper
def measure_points(walker: Walker, query: int, leaf: int, points: int) -> int:
    """Fill `picked` and `squared` for the masked points of a leaf, and return how many they are."""
    count = 0
    while points:
        poke(walker.picked, count, peek(walker.tree.rows, leaf * LEAF + lowest_bit(points)))
        points &= points - 1
        count += 1
    measure_exactly(
        walker.rows, walker.picked, 0, count, walker.queries.rows, walker.queries.picks[query], walker.squared
    )
    return count


@inline
def _points_within(walker: Walker, lane: int, query: int, leaf: int) -> int:
    squares = load_leaf(walker.block.squares, lane * LEAF)
    inside = at_most(squares, peek(walker.sures, lane))
    doubtful = at_most(squares, peek(walker.block.limits, lane)) & ~inside
    if doubtful:
        for i in range(measure_points(walker, query, leaf, doubtful)):
            inside |= (doubtful & -doubtful) * (peek(walker.squared, i) <= peek(walker.bounds, query))
            doubtful &= doubtful - 1
    return inside


@inline
def _count_whole(walker: Walker, node: int, mask: int) -> int:
    """Add the node's rows, unopened, for the queries whose ball surely holds it. Returns the other queries."""
    tree = walker.tree
    whole = surely_holds(tree, walker.block, node, mask, walker.sures, walker.frame.stretch)
    mask &= ~whole
    while whole:
        walker.totals[lowest_bit(whole)] += tree.nodes[node, WEIGHT]
        whole &= whole - 1
    return mask


@inline
def _open(walker: Walker, node: int, mask: int, height: int) -> tuple[int, int]:
    """Stack a node's children, or scan a leaf. Returns the queries that it has a point for, and the new height."""
    tree, block = walker.tree, walker.block
    if not mask:
        return 0, height
    if peek(tree.nodes, node * FIELDS + CHILD):
        return 0, push_children(tree, block, node, mask, height)
    block.work[0] += count_bits(mask) * (tree.nodes[node, STOP] - tree.nodes[node, START])
    return scan_leaf(tree.points, tree.nodes[node, LEAF_NUMBER], block, mask), height


@helper
def find_within(walker: Walker, order: np.ndarray, first: int, count: int, only_count: bool) -> None:
    """Fill `finds` and `totals` for the queries order[first : first + count]."""
    tree, block, stretch = walker.tree, walker.block, walker.frame.stretch
    height = push(block, 0, load_block(block, walker.queries, order, first, count), 0)
    for lane in range(count):
        bound, slack = _in_frame(walker.frame, walker.bounds[block.queries[lane]]), block.slacks[lane]
        block.limits[lane], walker.totals[lane] = widened(bound, stretch, slack), 0
        walker.sures[lane] = -1 if walker.frame.partial else narrowed(bound, stretch, slack)
    while height:
        node = peek(block.stack, 2 * height - 2)
        mask = may_reach(tree, block, node, peek(block.stack, 2 * height - 1), stretch)
        if only_count and mask:
            mask = _count_whole(walker, node, mask)
        mask, height = _open(walker, node, mask, height - 1)
        leaf = peek(tree.nodes, node * FIELDS + LEAF_NUMBER)
        while mask:
            lane = lowest_bit(mask)
            mask &= mask - 1
            inside, total = _points_within(walker, lane, peek(block.queries, lane), leaf), peek(walker.totals, lane)
            if only_count:
                total += np.int64(lane_sum(where(inside, load_leaf(tree.weights, leaf * LEAF), 0)))
            else:
                walker.finds[lane, total, 0], walker.finds[lane, total, 1] = leaf, inside
                total += 1
            poke(walker.totals, lane, total)


@kernel
def label_nodes(tree: Tree, point_labels: np.ndarray, node_labels: np.ndarray) -> None:
    """The one label of each node's rows, or MIXED. Unused lanes of a leaf repeat its last row."""
    for node in range(len(tree.nodes) - 1, -1, -1):
        child = tree.nodes[node, CHILD]
        if child:
            node_labels[node] = node_labels[child] if node_labels[child] == node_labels[child + 1] else MIXED
        else:
            at = tree.nodes[node, LEAF_NUMBER] * LEAF
            label = peek(point_labels, at)
            node_labels[node] = MIXED if ~equal(load_leaf(point_labels, at), label) else label


@inline
def _lower_bound(walker: Walker, lane: int, leaf: int, others: int) -> None:
    """To the nearest of the masked points of the leaf just scanned."""
    block, frame, query = walker.block, walker.frame, peek(walker.block.queries, lane)
    squares, slack, bound = load_leaf(block.squares, lane * LEAF), peek(block.slacks, lane), peek(walker.bounds, query)
    if not frame.partial:
        others &= at_most(squares, widened(lane_min(where(others, squares, np.inf)), frame.stretch, slack))
    for i in range(measure_points(walker, query, leaf, others)):
        bound = min(bound, peek(walker.squared, i))
    walker.bounds[query], block.limits[lane] = bound, widened(_in_frame(frame, bound), frame.stretch, slack)


@kernel
def nearest_other_class(
    walker: Walker, order: np.ndarray, labels: np.ndarray, point_labels: np.ndarray, node_labels: np.ndarray
) -> None:
    """Lower each query's bound to its squared distance from the nearest row whose label is not its own."""
    tree, block = walker.tree, walker.block
    for first in range(0, len(order), len(walker.finds)):
        count = min(len(walker.finds), len(order) - first)
        mask = load_block(block, walker.queries, order, first, count)
        height = push_homes(block, mask, push(block, 0, mask, 0))
        for lane in range(count):
            block.limits[lane], walker.lane_labels[lane] = UNBOUNDED, labels[block.queries[lane]]
        while height:
            node = peek(block.stack, 2 * height - 2)
            mask = peek(block.stack, 2 * height - 1) & ~equal(load_leaf(walker.lane_labels, 0), peek(node_labels, node))
            mask = mask and may_reach(tree, block, node, mask, walker.frame.stretch)
            mask, height = _open(walker, node, mask, height - 1)
            leaf = peek(tree.nodes, node * FIELDS + LEAF_NUMBER)
            while mask:
                lane = lowest_bit(mask)
                mask &= mask - 1
                others = ~equal(load_leaf(point_labels, leaf * LEAF), peek(walker.lane_labels, lane))
                others &= at_most(load_leaf(block.squares, lane * LEAF), peek(block.limits, lane))
                if others:
                    _lower_bound(walker, lane, leaf, others)
