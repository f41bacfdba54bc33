"""KNS1: find the k nearest rows. Nearer child first; skip a node whose Dmin is beyond the k-th distance so far.

On a tree without bounds it is the flat scan. float32 only filters: what it cannot tell from the k-th distance is
measured again in float64.
"""

from typing import NamedTuple

import numpy as np

from surecut.kernels.bundle import bundle
from surecut.kernels.exact import measure_exactly
from surecut.kernels.frame import UNBOUNDED, Frame, narrowed, widened
from surecut.kernels.jit import helper, inline, kernel
from surecut.kernels.lanes import LANES, at_most, count_bits, load, lowest_bit, splat, store
from surecut.kernels.memory import claim, pack_lanes, peek, poke
from surecut.kernels.pile import HEADROOM, Piles, add_leaf, keep_within, near_kth
from surecut.kernels.tree import CHILD, FAR, FIELDS, LEAF_NUMBER, START, STOP, Tree
from surecut.kernels.vote import NEARER, UNDECIDED, Ballot, Outcome, kth_distance, record, vote
from surecut.kernels.walk import Block, Queries, at_home, load_block, may_reach, push_children, scan_leaf

OVERFLOWED = -1
import os

GROWTH = int(os.environ.get("GROWTH", 12))
RATE = int(os.environ.get("RATE", 4))
SPARE = int(os.environ.get("SPARE", 8))
FIRST_DUE = int(os.environ.get("FIRST_DUE", 1000000))


@bundle
class Search(NamedTuple):
    """Everything that one thread's search reads and works in."""

    tree: Tree
    frame: Frame
    rows: np.ndarray  # float64 training rows
    queries: Queries
    ballot: Ballot
    block: Block
    piles: Piles
    finalists: np.ndarray  # int32 [capacity]
    squared: np.ndarray  # float64 [capacity]: their exact distances
    tally: np.ndarray  # float64 [2 * classes]


@bundle
class Lists(NamedTuple):
    """Where to put each query's candidates, instead of voting."""

    starts: np.ndarray  # int64 for each query; no entries to vote instead
    sizes: np.ndarray
    rows: np.ndarray  # int32
    squared: np.ndarray  # float64
    used: np.ndarray  # int64 [1]


@inline
def _cut_back(search: Search, lane: int, query: int, spare: int) -> float:
    """Lower a query's limit to about its k-th distance so far, and return that distance."""
    piles, block, k = search.piles, search.block, search.ballot.k
    start = lane * piles.rows.shape[1]
    stop = start + peek(piles.sizes, lane)
    if search.frame.partial:  # the new candidates have only lower bounds
        fresh = start + piles.settled[lane]
        measure_exactly(search.rows, piles.rows, fresh, stop, search.queries.rows, query, search.squared)
        for at in range(fresh, stop):
            poke(piles.squares, at, min(peek(search.squared, at - fresh) * search.frame.scale**2, 1e38))
    kth = near_kth(piles.squares, piles.weights, start, stop, k, spare)
    limit = min(peek(block.limits, lane), widened(kth, search.frame.stretch, peek(block.slacks, lane)))
    size = keep_within(piles, start, stop, limit) - start
    room = piles.rows.shape[1] - HEADROOM
    poke(piles.due, lane, min(room, size + (8 if search.frame.partial else max(GROWTH, size * RATE // 8))))
    poke(piles.settled, lane, size)
    if size + size // 8 >= room:
        size, limit = OVERFLOWED, np.float32(-1)
    poke(piles.sizes, lane, size)
    poke(block.limits, lane, limit)
    return kth


@helper
def cut_back(search: Search, order: np.ndarray, first: int, mask: int, spare: int) -> None:
    while mask:
        lane = lowest_bit(mask)
        mask &= mask - 1
        poke(
            search.piles.kths, lane, _cut_back(search, lane, np.int64(search.queries.picks[order[first + lane]]), spare)
        )


@helper
def collect(search: Search, order: np.ndarray, first: int, root: int, mask: int, skip_homes: bool) -> None:
    """Pile up what lies within the limits under one node, for the masked queries of the block at order[first:]."""
    tree, block, piles = search.tree, search.block, search.piles
    block.stack[0, 0], block.stack[0, 1], height = root, mask, 1
    while height:
        height -= 1
        node, mask = block.stack[height, 0], block.stack[height, 1]
        if skip_homes:
            mask &= ~at_home(block, node)
        mask = mask and may_reach(tree, block, node, mask, search.frame.stretch)
        if not mask:
            continue
        if peek(tree.nodes, node * FIELDS + CHILD):
            height = push_children(tree, block, node, mask, height)
            continue
        leaf, due = np.int64(tree.nodes[node, LEAF_NUMBER]), 0
        block.work[0] += count_bits(mask) * (tree.nodes[node, STOP] - tree.nodes[node, START])
        mask = scan_leaf(tree.points, leaf, block, mask)
        while mask:
            lane = lowest_bit(mask)
            mask &= mask - 1
            size = add_leaf(piles, lane, tree, leaf, block)
            poke(piles.sizes, lane, size)
            due |= np.int64(size >= peek(piles.due, lane)) << lane
        if due:
            cut_back(search, order, first, due, 1 + search.ballot.k // SPARE)


@inline
def _unanimous(search: Search, start: int, stop: int) -> int:
    """The label of all these candidates, or UNDECIDED."""
    labels, rows = search.ballot.labels, search.piles.rows
    label = peek(labels, peek(rows, start))
    for at in range(start + 1, stop):
        if peek(labels, peek(rows, at)) != label:
            return UNDECIDED
    return label


@inline
def _decide(search: Search, lane: int, query: int, rough_kth: float, outcome: Outcome) -> None:
    """Vote on a pile that is cut back to the k-th distance, measuring exactly only what matters."""
    piles, ballot, finalists, squared = search.piles, search.ballot, search.finalists, search.squared
    start, size, row = lane * piles.rows.shape[1], piles.sizes[lane], np.int64(search.queries.picks[query])
    label = _unanimous(search, start, start + size)
    if label != UNDECIDED:
        outcome.winners[query], outcome.confidences[query] = label, 1.0
        if len(outcome.shares):
            outcome.shares[query, label] = 1.0
        return
    sure_below = narrowed(rough_kth, search.frame.stretch, search.block.slacks[lane])
    store(piles.squares, start + size, splat(FAR))
    placed = doubtful = 0
    for sure in range(2):  # the doubtful go first
        doubtful = placed
        for at in range(start, start + size, LANES):
            x = load(piles.squares, at)
            mask = at_most(x, sure_below) if sure else at_most(x, UNBOUNDED) & ~at_most(x, sure_below)
            pack_lanes(finalists, placed, mask, load(piles.rows, at))
            placed += count_bits(mask)
    wanted = ballot.k
    for i in range(doubtful, size):
        wanted -= peek(ballot.counts, peek(finalists, i))
    measured, zero = size if ballot.weighted else doubtful, np.int64(0)
    while True:
        if measured > 1:
            measure_exactly(search.rows, finalists, zero, measured, search.queries.rows, row, squared)
        else:
            squared[0] = 1.0  # alone in doubt, it is the k-th whatever its distance
        for i in range(measured, size):
            poke(squared, i, NEARER)
        kth = squared[0] if doubtful == 1 else kth_distance(squared, finalists, zero, doubtful, ballot.counts, wanted)
        label = vote(ballot, squared, finalists, zero, size, kth, search.tally)
        if label != UNDECIDED:
            record(outcome, query, label, search.tally)
            return
        measured = size


@inline
def _list(search: Search, lane: int, query: int, lists: Lists) -> bool:
    piles = search.piles
    start, size, row = lane * piles.rows.shape[1], piles.sizes[lane], np.int64(search.queries.picks[query])
    at = claim(lists.used, 0, size)
    if at + size > len(lists.rows):
        return False
    measure_exactly(search.rows, piles.rows, start, start + size, search.queries.rows, row, search.squared)
    lists.starts[query], lists.sizes[query] = at, size
    for i in range(size):
        poke(lists.rows, at + i, peek(piles.rows, start + i))
        poke(lists.squared, at + i, peek(search.squared, i))
    return True


@inline
def start_block(search: Search, order: np.ndarray, first: int) -> int:
    """Load as many queries from order[first:] as there are piles, and return their mask."""
    piles = search.piles
    count = min(len(piles.rows), len(order) - first)
    for lane in range(count):
        search.block.limits[lane] = UNBOUNDED
        piles.sizes[lane] = piles.settled[lane] = 0
        piles.due[lane] = min(search.ballot.k, FIRST_DUE)
    return load_block(search.block, search.queries, order, first, count)


@inline
def collect_homes_first(search: Search, order: np.ndarray, first: int, root: int, mask: int) -> None:
    """A query's home gives it a tight limit before the block walks the rest together."""
    waiting = mask
    while True:
        node = np.int64(search.block.homes[lowest_bit(waiting)]) if waiting else root
        group = waiting & at_home(search.block, node) if waiting else mask
        collect(search, order, first, node, group, not waiting)
        if not waiting:
            return
        waiting &= ~group


@inline
def still_open(search: Search, mask: int) -> int:
    for lane in range(len(search.piles.rows)):
        mask &= ~(np.int64(search.piles.sizes[lane] == OVERFLOWED) << lane)
    return mask


@kernel
def kns1(search: Search, order: np.ndarray, outcome: Outcome, lists: Lists, done: np.ndarray) -> None:
    """Vote or list for these queries. One that is not marked done needs larger piles or lists."""
    for first in range(0, len(order), len(search.piles.rows)):
        mask = start_block(search, order, first)
        collect_homes_first(search, order, first, np.int64(0), mask)
        cut_back(search, order, first, still_open(search, mask), np.int64(0))
        mask = still_open(search, mask)
        while mask:
            lane = lowest_bit(mask)
            mask &= mask - 1
            query = np.int64(order[first + lane])
            if len(lists.starts):
                done[query] = _list(search, lane, query, lists)
            else:
                _decide(search, lane, query, peek(search.piles.kths, lane), outcome)
                done[query] = True
