"""Build the one tree that every exact method searches.

It is a binary ball tree whose nodes also have a box on the leading axes. A leaf holds up to 64 points, stored axis by
axis so that one vector covers them all. Large nodes are cut at their mean, which tends to fall between clusters; small
ones at a multiple of 64 points, which keeps the leaves full. Node 0 is the root, and children follow their parent.
"""

from typing import NamedTuple

import numpy as np

from surecut.kernels.bundle import bundle
from surecut.kernels.jit import helper, inline, kernel
from surecut.kernels.simd.lanes import (
    LANES,
    LEAF,
    equal,
    lane_max,
    lane_min,
    lane_sum,
    load_leaf,
    lowest_bit,
    multiply_add,
    splat,
    splat_leaf,
    store,
    where,
)
from surecut.kernels.simd.memory import SQUARE, claim, load_first, peek, poke, row_starts, turn_square

# A node's fields. CHILD is the first of two neighbouring children, or 0 in a leaf, which has a LEAF_NUMBER instead.
START, STOP, CHILD, AXIS, LEAF_NUMBER, DEPTH, WEIGHT, CUT = range(8)
FIELDS = 8
# Past this depth nodes are halved, so no path is longer than MOST_DEPTH.
FREE_DEPTH = 60
MOST_DEPTH = 96
SMALL_NODE = 6 * LEAF
SAMPLE = 32
FAR = np.float32(np.inf)


@bundle
class Tree(NamedTuple):
    nodes: np.ndarray  # int32 [nodes, FIELDS]; START and STOP are positions in tree order; WEIGHT counts duplicates too
    cuts: np.ndarray  # the same memory as float32, for CUT
    boxes: np.ndarray  # float32 [nodes, box axes, 2]: low and high
    balls: np.ndarray  # float32 [nodes, axes + 1]: pivot, then radius
    points: np.ndarray  # float32 [leaves, axes, 64]; unused lanes are infinitely far
    rows: np.ndarray  # int32 [leaves, 64]: the training row of each point
    weights: np.ndarray  # float32 [leaves, 64]: how many equal rows it stands for


@inline
def first_lanes(count: int) -> int:
    return -1 if count >= LEAF else (1 << count) - 1


@helper
def _partition(keys: np.ndarray, order: np.ndarray, start: int, stop: int, pivot: np.float32) -> int:
    """Move keys below the pivot to the front, without a branch to mispredict, and return where they end."""
    below = start
    for i in range(start, stop):
        key, item = peek(keys, i), peek(order, i)
        poke(keys, i, peek(keys, below))
        poke(order, i, peek(order, below))
        poke(keys, below, key)
        poke(order, below, item)
        below += key < pivot
    return below


@inline
def _cut_at_rank(keys: np.ndarray, order: np.ndarray, start: int, stop: int, rank: int) -> np.float32:
    pivot = keys[start]
    while start < rank < stop:
        a, b, c = keys[start], keys[(start + stop) // 2], keys[stop - 1]
        pivot = max(min(a, b), min(max(a, b), c))
        middle = _partition(keys, order, start, stop, pivot)
        if middle == start:
            middle = _partition(keys, order, start, stop, np.nextafter(pivot, FAR))
            if middle > rank:
                break
        if middle < rank:
            start = middle
        else:
            stop = middle
    return pivot


@inline
def _widest_axis(points: np.ndarray, order: np.ndarray, start: int, stop: int, axes: int) -> tuple[int, np.float32]:
    """The axis of most variance in a sample of the node, and the sample's mean on it."""
    width, best, widest, step = points.shape[1], 0, np.float32(-1), (stop - start) // SAMPLE
    for group in range(0, axes, LANES):
        origin = load_first(points, peek(order, start) * width + group, axes - group)
        sums = squares = splat(0)
        for i in range(SAMPLE):
            x = load_first(points, peek(order, start + i * step) * width + group, axes - group) - origin
            sums, squares = sums + x, multiply_add(x, x, squares)
        spread = where(first_lanes(axes - group), squares - sums * sums * (1 / SAMPLE), -1)
        if lane_max(spread) > widest:
            widest = lane_max(spread)
            best = group + lowest_bit(equal(spread, widest))
    total = np.float32(0)
    for i in range(SAMPLE):
        total += peek(points, peek(order, start + i * step) * width + best)
    return best, total / np.float32(SAMPLE)


@kernel
def grow(
    nodes: np.ndarray,
    cuts: np.ndarray,
    tallies: np.ndarray,
    points: np.ndarray,
    order: np.ndarray,
    keys: np.ndarray,
    stack: np.ndarray,
    root: int,
    axes: int,
    whole: bool,
) -> None:
    """Split a node, or its whole subtree, on the first `axes` axes. `tallies` counts the nodes and leaves in use."""
    stack[0], height = root, 1
    while height:
        height -= 1
        node = stack[height]
        start, stop = np.int64(nodes[node, START]), np.int64(nodes[node, STOP])
        size = stop - start
        if size <= LEAF:
            nodes[node, LEAF_NUMBER] = claim(tallies, 1, 1)
            continue
        middle = start + (size + LEAF - 1) // LEAF // 2 * LEAF
        if axes:
            axis, cut = _widest_axis(points, order, start, stop, axes)
            for i in range(start, stop):
                poke(keys, i, peek(points, peek(order, i) * points.shape[1] + axis))
            natural = start
            if size > SMALL_NODE and nodes[node, DEPTH] < FREE_DEPTH:
                natural = _partition(keys, order, start, stop, cut)
            if start + LEAF <= natural <= stop - LEAF:
                middle = natural
            else:
                cut = _cut_at_rank(keys, order, start, stop, middle)
            nodes[node, AXIS], cuts[node, CUT] = axis, cut
        child = claim(tallies, 0, 2)
        nodes[node, CHILD] = child
        nodes[child, START], nodes[child, STOP] = start, middle
        nodes[child + 1, START], nodes[child + 1, STOP] = middle, stop
        nodes[child, DEPTH] = nodes[child + 1, DEPTH] = nodes[node, DEPTH] + 1
        if whole:
            stack[height], stack[height + 1] = child + 1, child
            height += 2


@helper
def lay_out(points: np.ndarray, order: np.ndarray, start: int, count: int, target: np.ndarray, at: int) -> None:
    """Copy up to 64 points, order[start:], into the target axis by axis."""
    axes = points.shape[1]
    for band in range(0, axes, LEAF):  # so that the part of the target being written stays in the cache
        end = min(axes, band + LEAF)
        for lane in range(0, count, SQUARE):
            starts = row_starts(order, start + lane, start + count - 1, axes)
            for axis in range(band, end, SQUARE):
                turn_square(target, at + axis * LEAF + lane, points, starts, axis, end - axis)
        for place in range(at + band * LEAF, at + end * LEAF if count < LEAF else 0, LEAF):
            store(target, place, where(first_lanes(count), load_leaf(target, place), FAR))


@kernel
def fill_leaves(
    tree: Tree, leaves: np.ndarray, points: np.ndarray, order: np.ndarray, rows: np.ndarray, counts: np.ndarray
) -> None:
    """Store the points of these leaf nodes, and bound them."""
    axes = points.shape[1]
    for node in leaves:
        start, leaf = np.int64(tree.nodes[node, START]), np.int64(tree.nodes[node, LEAF_NUMBER])
        count, weight = tree.nodes[node, STOP] - start, 0
        lay_out(points, order, start, count, tree.points, leaf * axes * LEAF)
        for lane in range(LEAF):
            row = peek(rows, peek(order, start + min(lane, count - 1)))
            copies = peek(counts, row) if lane < count else 0
            tree.rows[leaf, lane], tree.weights[leaf, lane] = row, copies
            weight += copies
        tree.nodes[node, WEIGHT] = weight
        if not tree.boxes.shape[1]:
            continue
        used, squares = first_lanes(count), splat_leaf(0)
        for axis in range(axes):
            x = load_leaf(tree.points, (leaf * axes + axis) * LEAF)
            if axis < tree.boxes.shape[1]:
                tree.boxes[node, axis, 0], tree.boxes[node, axis, 1] = lane_min(x), lane_max(where(used, x, -FAR))
            pivot = lane_sum(where(used, x, 0)) / np.float32(count)
            tree.balls[node, axis] = pivot
            squares = multiply_add(x - pivot, x - pivot, squares)
        tree.balls[node, axes] = np.sqrt(lane_max(where(used, squares, 0)))


@kernel
def fill_branches(tree: Tree) -> None:
    """Give every other node a weight, a box and a ball that cover its children's."""
    axes = tree.points.shape[1]
    for node in range(len(tree.nodes) - 1, -1, -1):
        left = tree.nodes[node, CHILD]
        if not left:
            continue
        right = left + 1
        tree.nodes[node, WEIGHT] = tree.nodes[left, WEIGHT] + tree.nodes[right, WEIGHT]
        if not tree.boxes.shape[1]:
            continue
        for axis in range(tree.boxes.shape[1]):
            tree.boxes[node, axis, 0] = min(tree.boxes[left, axis, 0], tree.boxes[right, axis, 0])
            tree.boxes[node, axis, 1] = max(tree.boxes[left, axis, 1], tree.boxes[right, axis, 1])
        share, to_left, to_right = tree.nodes[left, WEIGHT] / tree.nodes[node, WEIGHT], 0.0, 0.0
        for axis in range(axes):
            a, b = np.float64(tree.balls[left, axis]), np.float64(tree.balls[right, axis])
            tree.balls[node, axis] = pivot = np.float32(b + (a - b) * share)
            to_left, to_right = to_left + (pivot - a) ** 2, to_right + (pivot - b) ** 2
        radius = max(np.sqrt(to_left) + tree.balls[left, axes], np.sqrt(to_right) + tree.balls[right, axes])
        tree.balls[node, axes] = radius * (1 + 2.0**-23)  # so that storing it never rounds it down


@kernel
def find_homes(tree: Tree, root: int, weight: int, points: np.ndarray, homes: np.ndarray, places: np.ndarray) -> None:
    """Follow the cuts down for each query. Its home is the last node on the way that holds `weight` rows.

    Its place is where the leaf at the end of the way starts: queries with close places visit the same leaves.
    """
    nodes, cuts, axes = tree.nodes, tree.cuts, points.shape[1]
    for first in range(0, len(points), LANES):
        last, moving = min(first + LANES, len(points)), True
        for query in range(first, last):
            poke(homes, query, root)
            poke(places, query, root)
        while moving:  # a step for each of several queries in turn, so that their loads overlap
            moving = False
            for query in range(first, last):
                node = peek(places, query)
                child = peek(nodes, node * FIELDS + CHILD)
                x = peek(points, query * axes + peek(nodes, node * FIELDS + AXIS))
                node += (child + (x >= peek(cuts, node * FIELDS + CUT)) - node) * (child > 0)
                home = peek(homes, query)
                poke(homes, query, home + (node - home) * (peek(nodes, node * FIELDS + WEIGHT) >= weight))
                poke(places, query, node)
                moving |= child > 0
        for query in range(first, last):
            poke(places, query, peek(nodes, peek(places, query) * FIELDS + START))
