"""Walk the tree for the k nearest rows: nearer child first; skip a node whose Dmin is beyond the k-th distance so far.

On a tree without bounds it is the flat scan.
"""

from typing import NamedTuple

import numpy as np

from surecut.kernels.bundle import bundle
from surecut.kernels.jit import helper, inline
from surecut.kernels.simd.lanes import count_bits, lowest_bit
from surecut.kernels.simd.memory import peek, poke
from surecut.kernels.tree.buffers import HEADROOM, Buffers, add_leaf, keep_within, near_kth
from surecut.kernels.tree.build import CHILD, FIELDS, LEAF_NUMBER, START, STOP, Tree
from surecut.kernels.tree.exact import measure_exactly
from surecut.kernels.tree.frame import UNBOUNDED, Frame, widened
from surecut.kernels.tree.products import list_terms, scan_by_products
from surecut.kernels.tree.vote import Ballot
from surecut.kernels.tree.walk import Block, Queries, at_home, load_block, may_reach, push_children, scan_leaf

OVERFLOWED = -1
LEAST_GROWTH = 12  # of a buffer, between two cuts


@bundle
class Search(NamedTuple):
    """Everything that one thread's search reads and works in."""

    tree: Tree
    frame: Frame
    rows: np.ndarray  # float64 training rows
    queries: Queries
    ballot: Ballot
    block: Block
    buffers: Buffers
    finalists: np.ndarray  # int32 [capacity]
    squared: np.ndarray  # float64 [capacity]: their exact distances
    tally: np.ndarray  # float64 [2 * classes]


@helper
def measure_for_lane(search: Search, lane: int, rows: np.ndarray, start: int, stop: int) -> None:
    """Put the exact distances from a lane's query to rows[start:stop] in `squared`."""
    row = peek(search.queries.picks, peek(search.block.queries, lane))
    measure_exactly(search.rows, rows, start, stop, search.queries.rows, row, search.squared)


@helper
def cut_back(search: Search, mask: int, k: int, spare: int) -> int:
    """Lower these queries' limits to about their k-th distance so far. Returns those that have not overflowed."""
    buffers, block, frame, fitting = search.buffers, search.block, search.frame, 0
    capacity = buffers.rows.shape[1]
    while mask:
        lane = lowest_bit(mask)
        mask &= mask - 1
        if peek(buffers.sizes, lane) == OVERFLOWED:
            continue
        start = lane * capacity
        stop = start + peek(buffers.sizes, lane)
        if frame.partial:  # the new candidates have only lower bounds
            fresh = start + peek(buffers.settled, lane)
            measure_for_lane(search, lane, buffers.rows, fresh, stop)
            for at in range(fresh, stop):
                poke(buffers.squares, at, min(peek(search.squared, at - fresh) * frame.scale * frame.scale, 1e38))
        kth = near_kth(buffers.squares, buffers.weights, start, stop, k, spare)
        limit = min(peek(block.limits, lane), widened(kth, frame.stretch, peek(block.slacks, lane)))
        size = keep_within(buffers, start, stop, limit) - start
        fits = size + size // 8 < capacity - HEADROOM
        poke(buffers.due, lane, min(capacity - HEADROOM, size + (8 if frame.partial else max(LEAST_GROWTH, size // 2))))
        poke(buffers.settled, lane, size)
        poke(buffers.kths, lane, kth)
        poke(buffers.sizes, lane, size if fits else OVERFLOWED)
        poke(block.limits, lane, limit if fits else np.float32(-1))
        fitting |= np.int64(fits) << lane
    return fitting


@inline
def empty_buffers(buffers: Buffers, k: int) -> None:
    for lane in range(len(buffers.rows)):
        poke(buffers.sizes, lane, 0)
        poke(buffers.settled, lane, 0)
        poke(buffers.due, lane, k)


@inline
def start_block(search: Search, order: np.ndarray, first: int) -> int:
    """Load as many queries from order[first:] as there are buffers, and return their mask."""
    count = min(len(search.buffers.rows), len(order) - first)
    for lane in range(count):
        poke(search.block.limits, lane, UNBOUNDED)
    mask = load_block(search.block, search.queries, order, first, count)
    if search.frame.mostly_zero:
        list_terms(search.block, search.queries.points, count)
    return mask


@helper
def collect(search: Search, height: int, k: int, spare: int) -> None:
    """Gather the k nearest within the limits, under the nodes on the stack: a root, and any homes on top of it."""
    tree, block, buffers, homes_done = search.tree, search.block, search.buffers, False
    empty_buffers(buffers, k)
    while height:
        height -= 1
        node, mask = peek(block.stack, 2 * height), peek(block.stack, 2 * height + 1)
        homes_done |= height == 0
        if homes_done:
            mask &= ~at_home(block, node)
        mask = mask and may_reach(tree, block, node, mask, search.frame.stretch)
        if not mask:
            continue
        if peek(tree.nodes, node * FIELDS + CHILD):
            height = push_children(tree, block, node, mask, height)
            continue
        leaf, due = peek(tree.nodes, node * FIELDS + LEAF_NUMBER), 0
        block.work[0] += count_bits(mask) * (tree.nodes[node, STOP] - tree.nodes[node, START])
        if search.frame.mostly_zero:
            mask = scan_by_products(tree.points, leaf, block, mask)
        else:
            mask = scan_leaf(tree.points, leaf, block, mask)
        while mask:
            lane = lowest_bit(mask)
            mask &= mask - 1
            size = add_leaf(buffers, lane, tree, leaf, block)
            poke(buffers.sizes, lane, size)
            due |= np.int64(size >= peek(buffers.due, lane)) << lane
        if due:
            cut_back(search, due, k, spare)
