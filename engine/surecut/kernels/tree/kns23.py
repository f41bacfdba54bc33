"""KNS2 and KNS3: count the positives among the k nearest rows without finding those rows.

A quota asks whether the positives have at least q votes. No, if k + 1 - q negatives are nearer than the q-th positive;
yes, if fewer than that are as near. KNS3 asks for one quota or a few, and KNS2 for every one from 1 to k.

1. The negatives in the query's home bound the distance that matters. Most queries end here: no positive is so near.
2. KNS1 on the positives gives each quota its distance.
3. The negatives are counted against the quotas, a whole node at once where its Dmax allows. A quota fails when its
   count is full, the limit drops to the quota below, and the walk ends when none is still possible.

Rows that float32 cannot put in order, ties among them, leave a query unsettled if they could change its answer.
"""

from typing import NamedTuple

import numpy as np

from surecut.kernels.bundle import bundle
from surecut.kernels.jit import helper, inline, kernel
from surecut.kernels.simd.lanes import LEAF, at_most, count_bits, lane_sum, load_leaf, lowest_bit, where
from surecut.kernels.simd.memory import peek, poke
from surecut.kernels.tree.build import CHILD, FAR, FIELDS, LEAF_NUMBER, START, STOP, WEIGHT
from surecut.kernels.tree.collect import Search, collect, cut_back, start_block
from surecut.kernels.tree.frame import TRUSTED, narrowed, widened
from surecut.kernels.tree.listing import sort_pairs
from surecut.kernels.tree.walk import at_home, may_reach, push, push_children, push_homes, scan_leaf, surely_holds

POSITIVES, NEGATIVES = 1, 2  # the roots of the two classes
UNSETTLED = -1


@bundle
class QuotaCounts(NamedTuple):
    """The quotas, and one thread's counts against them."""

    quotas: np.ndarray  # int64: rising values of q
    sures: np.ndarray  # float32 [quotas, 64]: a row measured within this is nearer than the quota's positive
    maybes: np.ndarray  # float32 [quotas, 64]: a row measured beyond this is farther
    nearer: np.ndarray  # int64 [quotas, 64]: the negatives within `sures`
    doubtful: np.ndarray  # int64 [quotas, 64]: those between the two
    possible: np.ndarray  # int64 [64]: how many of each lane's quotas have not failed


@inline
def _keep_possible(search: Search, counts: QuotaCounts, lane: int, quotas: int) -> None:
    poke(counts.possible, lane, quotas)
    poke(search.block.limits, lane, peek(counts.maybes, (quotas - 1) * LEAF + lane) if quotas else np.float32(-1))


@inline
def _set_quotas(search: Search, counts: QuotaCounts, lane: int) -> None:
    """Give a distance to each quota that the buffer of positives reaches."""
    buffers, quotas, stretch, slack = (
        search.buffers,
        counts.quotas,
        search.frame.stretch,
        peek(search.block.slacks, lane),
    )
    start = place = lane * buffers.rows.shape[1]
    stop, squared, votes, possible = start + peek(buffers.sizes, lane), peek(buffers.kths, lane), 0, 0
    if len(quotas) > 1:
        sort_pairs(buffers.squares, buffers.rows, start, stop)
    elif squared < FAR:
        votes = peek(quotas, 0)
    while possible < len(quotas) and (votes >= peek(quotas, possible) or place < stop):
        if votes < peek(quotas, possible):
            squared = peek(buffers.squares, place)
            votes += peek(search.ballot.counts, peek(buffers.rows, place))
            place += 1
            continue
        at = possible * LEAF + lane
        poke(counts.sures, at, narrowed(squared, stretch, slack))
        poke(counts.maybes, at, widened(squared, stretch, slack))
        poke(counts.nearer, at, 0)
        poke(counts.doubtful, at, 0)
        possible += 1
    _keep_possible(search, counts, lane, possible)


@inline
def _fails(search: Search, counts: QuotaCounts, lane: int, quota: int, negatives: int) -> bool:
    """Count more negatives against a quota. If that fills it, it fails with all those above it."""
    nearer = peek(counts.nearer, quota * LEAF + lane) + negatives
    poke(counts.nearer, quota * LEAF + lane, nearer)
    full = nearer + peek(counts.quotas, quota) > search.ballot.k
    if full:
        _keep_possible(search, counts, lane, quota)
    return full


@inline
def _weight(search: Search, leaf: int, points: int) -> np.int64:
    return np.int64(lane_sum(where(points, load_leaf(search.tree.weights, leaf * LEAF), 0)))


@inline
def _count_leaf(search: Search, counts: QuotaCounts, lane: int, leaf: int, all_distinct: bool) -> None:
    squares = load_leaf(search.block.squares, lane * LEAF)
    for quota in range(peek(counts.possible, lane)):
        at = quota * LEAF + lane
        inside = at_most(squares, peek(counts.sures, at))
        if _fails(search, counts, lane, quota, count_bits(inside) if all_distinct else _weight(search, leaf, inside)):
            return
        doubtful = at_most(squares, peek(counts.maybes, at)) & ~inside
        if doubtful:
            poke(counts.doubtful, at, peek(counts.doubtful, at) + _weight(search, leaf, doubtful))


@helper
def _count_negatives(search: Search, counts: QuotaCounts, height: int) -> None:
    tree, block, stretch, homes_done = search.tree, search.block, search.frame.stretch, False
    while height:
        height -= 1
        node, mask = peek(block.stack, 2 * height), peek(block.stack, 2 * height + 1)
        homes_done |= height == 0
        mask &= ~at_most(load_leaf(block.limits, 0), -1) & ~(at_home(block, node) if homes_done else 0)
        mask = mask and may_reach(tree, block, node, mask, stretch)
        # A node as heavy as a home ends the query if it is counted whole, so a home inside it cannot count twice.
        whole = mask and surely_holds(tree, block, node, mask, counts.sures, stretch)
        mask &= ~whole
        while whole:
            for quota in range(peek(counts.possible, lowest_bit(whole))):
                if _fails(search, counts, lowest_bit(whole), quota, peek(tree.nodes, node * FIELDS + WEIGHT)):
                    break
            whole &= whole - 1
        if mask and peek(tree.nodes, node * FIELDS + CHILD):
            height = push_children(tree, block, node, mask, height)
        elif mask:
            leaf, size = tree.nodes[node, LEAF_NUMBER], tree.nodes[node, STOP] - tree.nodes[node, START]
            block.work[0] += count_bits(mask) * size
            mask = scan_leaf(tree.points, leaf, block, mask)
            while mask:
                _count_leaf(search, counts, lowest_bit(mask), leaf, size == tree.nodes[node, WEIGHT])
                mask &= mask - 1


@inline
def _reached(search: Search, counts: QuotaCounts, lane: int) -> int:
    top = peek(counts.possible, lane) - 1
    if top < 0:
        return 0
    rivals = peek(counts.nearer, top * LEAF + lane) + peek(counts.doubtful, top * LEAF + lane)
    return peek(counts.quotas, top) if peek(counts.quotas, top) + rivals <= search.ballot.k else UNSETTLED


@kernel
def count_votes(search: Search, counts: QuotaCounts, order: np.ndarray, reached: np.ndarray) -> None:
    """Set each query's highest quota, or 0, where it is sure that the votes also fall a whole one short of the next.

    Homes must be among the negatives, and hold enough of them to fail the lowest quota, or else all.
    """
    block, quotas = search.block, counts.quotas
    rivals = search.ballot.k + 1 - quotas[0]
    spare = 8 + rivals // 2  # a rough bound will do
    for first in range(0, len(order), len(search.buffers.rows)):
        mask = start_block(search, order, first)
        collect(search, push_homes(block, mask, push(block, NEGATIVES, 0, 0)), rivals, spare)
        cut_back(search, mask & ~at_most(load_leaf(block.limits, 0), TRUSTED), rivals, spare)
        collect(search, push(block, POSITIVES, mask, 0), quotas[-1], 1 + quotas[-1] // 4)
        waiting, counting = mask, 0
        while waiting:
            lane = lowest_bit(waiting)
            waiting &= waiting - 1
            query = peek(block.queries, lane)
            if not peek(search.buffers.sizes, lane):
                poke(reached, query, 0 if peek(block.limits, lane) >= 0 else UNSETTLED)
            elif cut_back(search, 1 << lane, quotas[-1], 0):
                _set_quotas(search, counts, lane)
                counting |= 1 << lane
            else:
                poke(reached, query, UNSETTLED)
        _count_negatives(search, counts, push_homes(block, counting, push(block, NEGATIVES, counting, 0)))
        while counting:
            lane = lowest_bit(counting)
            counting &= counting - 1
            poke(reached, peek(block.queries, lane), _reached(search, counts, lane))
