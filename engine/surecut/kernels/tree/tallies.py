"""What is made of the rows within a radius: a count, a list, a vote, a histogram or a cluster."""

import math
from typing import NamedTuple

import numpy as np

from surecut.kernels.bundle import bundle
from surecut.kernels.jit import inline, kernel
from surecut.kernels.simd.lanes import LEAF, lowest_bit
from surecut.kernels.simd.memory import peek, poke
from surecut.kernels.tree.radius import Walker, find_within, measure_points
from surecut.kernels.tree.vote import wins_tie

UNTAGGED = -1


@bundle
class RadiusVotes(NamedTuple):
    tags: np.ndarray  # int32 for each training row: what it votes for
    tag_sizes: np.ndarray  # int64
    winners: np.ndarray  # int32 for each query; -1 for an empty ball
    sizes: np.ndarray  # int64
    votes: np.ndarray  # int64: the winner's
    entropy: np.ndarray  # float64 bits


@inline
def _found_rows(walker: Walker, lane: int, rows: np.ndarray) -> int:
    count = 0
    for i in range(walker.totals[lane]):
        leaf, points = walker.finds[lane, i, 0], walker.finds[lane, i, 1]
        while points:
            poke(rows, count, peek(walker.tree.rows, leaf * LEAF + lowest_bit(points)))
            points &= points - 1
            count += 1
    return count


@kernel
def count_within(walker: Walker, order: np.ndarray, sizes: np.ndarray) -> None:
    for first in range(0, len(order), len(walker.finds)):
        count = min(len(walker.finds), len(order) - first)
        find_within(walker, order, first, count, True)
        for lane in range(count):
            sizes[order[first + lane]] = walker.totals[lane]


@kernel
def list_within(walker: Walker, order: np.ndarray, seeds: np.ndarray, rows: np.ndarray, sizes: np.ndarray) -> int:
    """List each ball's distinct rows one after another; given `seeds`, only those that have none.

    Half of `rows` must hold any ball. It stops when that much is used, and returns how many queries are done.
    """
    used = 0
    for first in range(0, len(order), len(walker.finds)):
        count = min(len(walker.finds), len(order) - first)
        find_within(walker, order, first, count, False)
        for lane in range(count):
            start = used
            for at in range(start, start + _found_rows(walker, lane, rows[start:])):
                row = peek(rows, at)
                poke(rows, used, row)
                used += not len(seeds) or peek(seeds, row) == UNTAGGED
            sizes[first + lane] = used - start
            if 2 * used > len(rows):
                return first + lane + 1
    return len(order)


@kernel
def count_by_steps(walker: Walker, order: np.ndarray, step: float, counts: np.ndarray) -> None:
    """counts[query, i] gains the rows that a radius of i steps is the first to hold. The bounds are the last step."""
    for first in range(0, len(order), len(walker.finds)):
        count = min(len(walker.finds), len(order) - first)
        find_within(walker, order, first, count, False)
        for lane in range(count):
            query = order[first + lane]
            for find in range(walker.totals[lane]):
                for i in range(measure_points(walker, query, walker.finds[lane, find, 0], walker.finds[lane, find, 1])):
                    squared = peek(walker.squared, i)
                    steps = np.int64(np.sqrt(squared) / step)
                    steps = min(steps + (squared > (steps * step) * (steps * step)), counts.shape[1] - 1)
                    counts[query, np.uint64(steps)] += peek(walker.counts, peek(walker.picked, i))


@inline
def _break_tie(walker: Walker, lane: int, query: int, voted: RadiusVotes, tally: np.ndarray, winner: int) -> int:
    most, closest = tally[winner], np.inf
    for find in range(walker.totals[lane]):
        for i in range(measure_points(walker, query, walker.finds[lane, find, 0], walker.finds[lane, find, 1])):
            tag, squared = voted.tags[walker.picked[i]], walker.squared[i]
            if tally[tag] == most and wins_tie(tag, squared, winner, closest, voted.tag_sizes):
                closest, winner = squared, tag
    return winner


@kernel
def vote_within(walker: Walker, order: np.ndarray, voted: RadiusVotes, tally: np.ndarray, found: np.ndarray) -> None:
    """There may be nearly as many tags as rows, so only those met are visited. `tally` starts and ends as zeros."""
    for first in range(0, len(order), len(walker.finds)):
        count = min(len(walker.finds), len(order) - first)
        find_within(walker, order, first, count, False)
        for lane in range(count):
            query, met, size = order[first + lane], 0, 0
            for i in range(_found_rows(walker, lane, found)):
                row = peek(found, i)
                tag, copies = peek(voted.tags, row), peek(walker.counts, row)
                poke(found, met, tag)
                met += peek(tally, tag) == 0
                poke(tally, tag, peek(tally, tag) + copies)
                size += copies
            winner, most, tied, entropy = -1, 0, False, 0.0
            for tag in found[:met]:
                if tally[tag] >= most:
                    winner, most, tied = tag, tally[tag], tally[tag] == most
                entropy -= tally[tag] / size * math.log2(tally[tag] / size)
            voted.winners[query] = _break_tie(walker, lane, query, voted, tally, winner) if tied else winner
            voted.sizes[query], voted.votes[query], voted.entropy[query] = size, most, entropy
            for tag in found[:met]:
                tally[tag] = 0


@kernel
def grow_clusters(
    picks: np.ndarray, starts: np.ndarray, sizes: np.ndarray, rows: np.ndarray, seeds: np.ndarray
) -> None:
    """In turn, each pick that has no seed becomes the seed of every row in its list that has none."""
    for turn, seed in enumerate(picks):
        if seeds[seed] == UNTAGGED:
            for row in rows[starts[turn] : starts[turn] + sizes[turn]]:
                seeds[row] = seed if seeds[row] == UNTAGGED else seeds[row]
