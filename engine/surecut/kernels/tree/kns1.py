"""KNS1: find the k nearest rows, then vote or list them.

float32 only filters: what it cannot tell from the k-th distance is measured again in float64.
"""

from typing import NamedTuple

import numpy as np

from surecut.kernels.bundle import bundle
from surecut.kernels.jit import inline, kernel
from surecut.kernels.simd.lanes import LANES, at_most, count_bits, load, lowest_bit, splat, store
from surecut.kernels.simd.memory import claim, pack_lanes, peek, poke
from surecut.kernels.tree.build import FAR
from surecut.kernels.tree.collect import Search, collect, cut_back, measure_for_lane, start_block
from surecut.kernels.tree.frame import UNBOUNDED, narrowed
from surecut.kernels.tree.vote import NEARER, UNDECIDED, VoteResults, kth_distance, record, vote
from surecut.kernels.tree.walk import push, push_homes

_WEIGHT_MARGIN = 1.001  # far more than float32 or the rounding of weights to whole numbers can move a sum


@bundle
class Lists(NamedTuple):
    """Where to put each query's candidates."""

    starts: np.ndarray  # int64 for each query
    sizes: np.ndarray
    rows: np.ndarray  # int32
    squared: np.ndarray  # float64
    used: np.ndarray  # int64 [1]


@inline
def _search_block(search: Search, order: np.ndarray, first: int) -> int:
    """Returns the lanes whose buffers now hold the k nearest rows, and any that may tie with the last of them."""
    block, k, mask = search.block, search.ballot.k, start_block(search, order, first)
    collect(search, push_homes(block, mask, push(block, 0, mask, 0)), k, 1 + k // 4)
    return cut_back(search, mask, k, 0)


@inline
def _unanimous(search: Search, start: int, stop: int) -> int:
    """The label of all these candidates, or UNDECIDED."""
    labels, rows = search.ballot.labels, search.buffers.rows
    label = peek(labels, peek(rows, start))
    for at in range(start + 1, stop):
        if peek(labels, peek(rows, at)) != label:
            return UNDECIDED
    return label


@inline
def _clear_leader(search: Search, lane: int, start: int, stop: int, sure_below: float) -> int:
    """The class that wins a weighted vote wherever the rows lie within their margins, or UNDECIDED."""
    buffers, tally, classes = search.buffers, search.tally, len(search.ballot.class_sizes)
    stretch, slack, leader = search.frame.stretch, peek(search.block.slacks, lane), 0
    for i in range(2 * classes):
        poke(tally, i, 0.0)
    for at in range(start, stop):
        x, copies = peek(buffers.squares, at), peek(buffers.weights, at)
        label, reach = peek(search.ballot.labels, peek(buffers.rows, at)), np.sqrt(x)
        least = copies / (reach * stretch + slack) * (x <= sure_below)
        most = copies * stretch / max(reach - slack, np.float32(0))
        poke(tally, label, peek(tally, label) + least)
        poke(tally, classes + label, peek(tally, classes + label) + most)
    for label in range(classes):
        leader = label if peek(tally, label) > peek(tally, leader) else leader
    for label in range(classes):
        if label != leader and not peek(tally, classes + label) * _WEIGHT_MARGIN < peek(tally, leader):
            return UNDECIDED
    return leader


@inline
def _decide(search: Search, lane: int, query: int, results: VoteResults) -> None:
    """Vote on a buffer that is cut back to the k-th distance, measuring exactly only what matters."""
    buffers, ballot, finalists, squared = search.buffers, search.ballot, search.finalists, search.squared
    start, size = lane * buffers.rows.shape[1], peek(buffers.sizes, lane)
    sure_below = narrowed(peek(buffers.kths, lane), search.frame.stretch, peek(search.block.slacks, lane))
    label = _unanimous(search, start, start + size)
    if label == UNDECIDED and ballot.weighted and results.rough and not search.frame.mostly_zero:
        label = _clear_leader(search, lane, start, start + size, sure_below)
    if label != UNDECIDED:
        results.winners[query], results.confidences[query] = label, 1.0
        if len(results.shares):
            results.shares[query, label] = 1.0
        return
    store(buffers.squares, start + size, splat(FAR))
    placed = doubtful = 0
    for sure in range(2):  # the doubtful go first
        doubtful = placed
        for at in range(start, start + size, LANES):
            x = load(buffers.squares, at)
            mask = at_most(x, sure_below) if sure else at_most(x, UNBOUNDED) & ~at_most(x, sure_below)
            pack_lanes(finalists, placed, mask, load(buffers.rows, at))
            placed += count_bits(mask)
    wanted = ballot.k
    for i in range(doubtful, size):
        wanted -= peek(ballot.counts, peek(finalists, i))
    measured = size if ballot.weighted else doubtful
    while True:
        if measured > 1:
            measure_for_lane(search, lane, finalists, 0, measured)
        else:
            squared[0] = 1.0  # alone in doubt, it is the k-th whatever its distance
        for i in range(measured, size):
            poke(squared, i, NEARER)
        kth = squared[0] if doubtful == 1 else kth_distance(squared, finalists, 0, doubtful, ballot.counts, wanted)
        label = vote(ballot, squared, finalists, 0, size, kth, search.tally)
        if label != UNDECIDED:
            record(results, query, label, search.tally)
            return
        measured = size


@kernel
def kns1_vote(search: Search, order: np.ndarray, results: VoteResults, done: np.ndarray) -> None:
    """A query that is not marked done needs a larger buffer."""
    for first in range(0, len(order), len(search.buffers.rows)):
        mask = _search_block(search, order, first)
        while mask:
            lane = lowest_bit(mask)
            mask &= mask - 1
            query = peek(search.block.queries, lane)
            _decide(search, lane, query, results)
            done[query] = True


@kernel
def kns1_list(search: Search, order: np.ndarray, lists: Lists, done: np.ndarray) -> None:
    """A query that is not marked done needs a larger buffer or longer lists."""
    buffers = search.buffers
    for first in range(0, len(order), len(buffers.rows)):
        mask = _search_block(search, order, first)
        while mask:
            lane = lowest_bit(mask)
            mask &= mask - 1
            query, start, size = (
                peek(search.block.queries, lane),
                lane * buffers.rows.shape[1],
                peek(buffers.sizes, lane),
            )
            at = claim(lists.used, 0, size)
            if at + size > len(lists.rows):
                continue
            measure_for_lane(search, lane, buffers.rows, start, start + size)
            for i in range(size):
                poke(lists.rows, at + i, peek(buffers.rows, start + i))
                poke(lists.squared, at + i, peek(search.squared, i))
            lists.starts[query], lists.sizes[query], done[query] = at, size, True
