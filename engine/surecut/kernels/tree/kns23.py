"""KNS2 and KNS3: count the positives among the k nearest rows without finding those rows.

A rung asks whether the positives have at least q votes. No, if k + 1 - q negatives are nearer than the q-th positive;
yes, if fewer than that are as near. KNS3 is one rung, or a ladder of a few, and KNS2 is every rung from 1 to k.

1. The negatives in the query's home bound the distance that matters. Most queries end here: no positive is so near.
2. KNS1 on the positives gives each rung its distance.
3. The negatives are counted against the rungs, a whole node at once where its Dmax allows. A rung falls when its
   count is full, the limit drops to the rung below, and the walk ends when none is left.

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
class Ladder(NamedTuple):
    """The rungs, and one thread's counts against them."""

    rungs: np.ndarray  # int64: rising values of q
    sures: np.ndarray  # float32 [rungs, 64]: a row measured within this is nearer than the rung's positive
    maybes: np.ndarray  # float32 [rungs, 64]: a row measured beyond this is farther
    nearer: np.ndarray  # int64 [rungs, 64]: the negatives within `sures`
    doubtful: np.ndarray  # int64 [rungs, 64]: those between the two
    standing: np.ndarray  # int64 [64]: how many of each lane's rungs have not fallen


@inline
def _leave_standing(search: Search, ladder: Ladder, lane: int, rungs: int) -> None:
    poke(ladder.standing, lane, rungs)
    poke(search.block.limits, lane, peek(ladder.maybes, (rungs - 1) * LEAF + lane) if rungs else np.float32(-1))


@inline
def _set_rungs(search: Search, ladder: Ladder, lane: int) -> None:
    """Give a distance to each rung that the pile of positives reaches."""
    piles, rungs, stretch, slack = search.piles, ladder.rungs, search.frame.stretch, peek(search.block.slacks, lane)
    start = place = lane * piles.rows.shape[1]
    stop, squared, votes, standing = start + peek(piles.sizes, lane), peek(piles.kths, lane), 0, 0
    if len(rungs) > 1:
        sort_pairs(piles.squares, piles.rows, start, stop)
    elif squared < FAR:
        votes = peek(rungs, 0)
    while standing < len(rungs) and (votes >= peek(rungs, standing) or place < stop):
        if votes < peek(rungs, standing):
            squared = peek(piles.squares, place)
            votes += peek(search.ballot.counts, peek(piles.rows, place))
            place += 1
            continue
        at = standing * LEAF + lane
        poke(ladder.sures, at, narrowed(squared, stretch, slack))
        poke(ladder.maybes, at, widened(squared, stretch, slack))
        poke(ladder.nearer, at, 0)
        poke(ladder.doubtful, at, 0)
        standing += 1
    _leave_standing(search, ladder, lane, standing)


@inline
def _topples(search: Search, ladder: Ladder, lane: int, rung: int, negatives: int) -> bool:
    """Count more negatives against a rung. If that fills it, it falls with all those above it."""
    nearer = peek(ladder.nearer, rung * LEAF + lane) + negatives
    poke(ladder.nearer, rung * LEAF + lane, nearer)
    full = nearer + peek(ladder.rungs, rung) > search.ballot.k
    if full:
        _leave_standing(search, ladder, lane, rung)
    return full


@inline
def _weight(search: Search, leaf: int, points: int) -> np.int64:
    return np.int64(lane_sum(where(points, load_leaf(search.tree.weights, leaf * LEAF), 0)))


@inline
def _count_leaf(search: Search, ladder: Ladder, lane: int, leaf: int, all_distinct: bool) -> None:
    squares = load_leaf(search.block.squares, lane * LEAF)
    for rung in range(peek(ladder.standing, lane)):
        at = rung * LEAF + lane
        inside = at_most(squares, peek(ladder.sures, at))
        if _topples(search, ladder, lane, rung, count_bits(inside) if all_distinct else _weight(search, leaf, inside)):
            return
        doubtful = at_most(squares, peek(ladder.maybes, at)) & ~inside
        if doubtful:
            poke(ladder.doubtful, at, peek(ladder.doubtful, at) + _weight(search, leaf, doubtful))


@helper
def _count_negatives(search: Search, ladder: Ladder, height: int) -> None:
    tree, block, stretch, homes_done = search.tree, search.block, search.frame.stretch, False
    while height:
        height -= 1
        node, mask = peek(block.stack, 2 * height), peek(block.stack, 2 * height + 1)
        homes_done |= height == 0
        mask &= ~at_most(load_leaf(block.limits, 0), -1) & ~(at_home(block, node) if homes_done else 0)
        mask = mask and may_reach(tree, block, node, mask, stretch)
        # A node as heavy as a home ends the query if it is counted whole, so a home inside it cannot count twice.
        whole = mask and surely_holds(tree, block, node, mask, ladder.sures, stretch)
        mask &= ~whole
        while whole:
            for rung in range(peek(ladder.standing, lowest_bit(whole))):
                if _topples(search, ladder, lowest_bit(whole), rung, peek(tree.nodes, node * FIELDS + WEIGHT)):
                    break
            whole &= whole - 1
        if mask and peek(tree.nodes, node * FIELDS + CHILD):
            height = push_children(tree, block, node, mask, height)
        elif mask:
            leaf, size = tree.nodes[node, LEAF_NUMBER], tree.nodes[node, STOP] - tree.nodes[node, START]
            block.work[0] += count_bits(mask) * size
            mask = scan_leaf(tree.points, leaf, block, mask)
            while mask:
                _count_leaf(search, ladder, lowest_bit(mask), leaf, size == tree.nodes[node, WEIGHT])
                mask &= mask - 1


@inline
def _reached(search: Search, ladder: Ladder, lane: int) -> int:
    top = peek(ladder.standing, lane) - 1
    if top < 0:
        return 0
    rivals = peek(ladder.nearer, top * LEAF + lane) + peek(ladder.doubtful, top * LEAF + lane)
    return peek(ladder.rungs, top) if peek(ladder.rungs, top) + rivals <= search.ballot.k else UNSETTLED


@kernel
def climb(search: Search, ladder: Ladder, order: np.ndarray, reached: np.ndarray) -> None:
    """Set each query's highest rung, or 0, where it is sure that the votes also fall a whole one short of the next.

    Homes must be among the negatives, and hold enough of them to topple the lowest rung, or else all.
    """
    block, rungs = search.block, ladder.rungs
    rivals = search.ballot.k + 1 - rungs[0]
    spare = 8 + rivals // 2  # a rough bound will do
    for first in range(0, len(order), len(search.piles.rows)):
        mask = start_block(search, order, first)
        collect(search, push_homes(block, mask, push(block, NEGATIVES, 0, 0)), rivals, spare)
        cut_back(search, mask & ~at_most(load_leaf(block.limits, 0), TRUSTED), rivals, spare)
        collect(search, push(block, POSITIVES, mask, 0), rungs[-1], 1 + rungs[-1] // 4)
        waiting, counting = mask, 0
        while waiting:
            lane = lowest_bit(waiting)
            waiting &= waiting - 1
            query = peek(block.queries, lane)
            if not peek(search.piles.sizes, lane):
                poke(reached, query, 0 if peek(block.limits, lane) >= 0 else UNSETTLED)
            elif cut_back(search, 1 << lane, rungs[-1], 0):
                _set_rungs(search, ladder, lane)
                counting |= 1 << lane
            else:
                poke(reached, query, UNSETTLED)
        _count_negatives(search, ladder, push_homes(block, counting, push(block, NEGATIVES, counting, 0)))
        while counting:
            lane = lowest_bit(counting)
            counting &= counting - 1
            poke(reached, peek(block.queries, lane), _reached(search, ladder, lane))
