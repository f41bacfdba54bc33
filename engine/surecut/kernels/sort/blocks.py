"""Sorted training rows as a line of blocks of equal rows, and windows on that line."""

import math
from typing import NamedTuple

import numpy as np

from surecut.kernels.jit import inline, kernel
from surecut.kernels.simd.memory import peek, poke

_TIMES_ITS_LOG = np.array([count * math.log2(count or 1) for count in range(512)])


class Blocks(NamedTuple):
    """All int32. A block has one entry for each label in it, so a million equal rows cost no more than two."""

    members: np.ndarray  # the training rows in order
    first_member: np.ndarray  # of each block, and the end of the last
    first_entry: np.ndarray  # likewise
    entry_labels: np.ndarray
    entry_counts: np.ndarray


class PrefixCounts(NamedTuple):
    """What lets a window of any width be counted from its two ends."""

    block_of_member: np.ndarray  # int32
    before: np.ndarray  # int32 [marks, classes]: the rows of each label before every 2 ** shift-th block
    shift: int


class Windows(NamedTuple):
    """For each place."""

    first: np.ndarray  # int32 blocks
    stop: np.ndarray
    labels: np.ndarray  # int32: the commonest label, or -1 for a tie
    commonest: np.ndarray  # int32: its rows
    entropy: np.ndarray  # float64 bits


@kernel
def gather_blocks(
    order: np.ndarray,
    tied: np.ndarray,
    width: int,
    labels: np.ndarray,
    entry_of_label: np.ndarray,
    blocks: Blocks,
    places: np.ndarray,
    start: int,
    pause: int,
    block: int,
) -> tuple[int, int]:
    """Make blocks of the rows whose label is not -1, and give every row its place.

    Goes on from position `start` and that `block` until `pause` is reached, and returns the next of each.
    `entry_of_label` starts as -1, which it keeps for the labels that no row has, and has a spare last place.
    """
    members, entries = int(blocks.first_member[block]), int(blocks.first_entry[block])
    while start < pause:
        stop, first_entry = start + 1, entries
        while stop < len(order) and peek(tied, stop) == width:
            stop += 1
        if stop == start + 1:  # the usual case, without a branch on whether the row is of the line
            row = peek(order, start)
            label = peek(labels, row)
            entry_of_label[label] = entries
            poke(blocks.entry_labels, entries, label)
            poke(blocks.entry_counts, entries, 1)
            poke(blocks.members, members, row)
            poke(places, row, 2 * block + (label >= 0))
            entries, members = entries + (label >= 0), members + (label >= 0)
        else:
            for row in order[start:stop]:
                label = labels[row]
                if label >= 0:
                    if entry_of_label[label] < first_entry:
                        entry_of_label[label] = entries
                        blocks.entry_labels[entries], blocks.entry_counts[entries] = label, 0
                        entries += 1
                    blocks.entry_counts[entry_of_label[label]] += 1
                    blocks.members[members] = row
                    members += 1
            for row in order[start:stop]:
                places[row] = 2 * block + (entries > first_entry)
        block += entries > first_entry
        poke(blocks.first_member, block, members)
        poke(blocks.first_entry, block, entries)
        start = stop
    return start, block


@kernel
def mark_runs(blocks: Blocks, run_of_block: np.ndarray, run_labels: np.ndarray, first_block: np.ndarray) -> int:
    """Number the unbroken runs of one label, where -1 stands for mixed blocks, and count them."""
    run, previous = -1, -2
    for block in range(len(run_of_block)):
        entry = blocks.first_entry[block]
        label = blocks.entry_labels[entry] if blocks.first_entry[block + 1] == entry + 1 else -1
        first_block[run + 1] = block
        run += label != previous
        run_of_block[block], run_labels[run], previous = run, label, label
    first_block[run + 1] = len(run_of_block)
    return run + 1


@inline
def _add_blocks(blocks: Blocks, first: int, stop: int, sign: int, counts: np.ndarray) -> None:
    for entry in range(peek(blocks.first_entry, first), peek(blocks.first_entry, stop)):
        counts[np.uint32(peek(blocks.entry_labels, entry))] += sign * peek(blocks.entry_counts, entry)


@kernel
def run_up_totals(blocks: Blocks, totals: PrefixCounts) -> None:
    """Given zeros."""
    for block in range(1, len(blocks.first_member) - 1):
        poke(totals.block_of_member, peek(blocks.first_member, block), 1)
    block = 0
    for member in range(len(totals.block_of_member)):
        block += peek(totals.block_of_member, member)
        poke(totals.block_of_member, member, block)
    classes = totals.before.shape[1]
    for mark in range(1, len(totals.before)):
        for at in range(mark * classes, (mark + 1) * classes):
            poke(totals.before, at, peek(totals.before, at - classes))
        _add_blocks(blocks, (mark - 1) << totals.shift, mark << totals.shift, 1, totals.before[mark])


@inline
def _times_its_log(count: int) -> float:
    return _TIMES_ITS_LOG[np.uint64(count)] if count < len(_TIMES_ITS_LOG) else count * math.log2(count)


@kernel
def open_windows(
    blocks: Blocks, totals: PrefixCounts, places: np.ndarray, widths: np.ndarray, counts: np.ndarray, windows: Windows
) -> None:
    """Take whole blocks until there are `width` rows on each side. A block at the place counts half for each."""
    edges, shift, classes = blocks.first_member, totals.shift, len(counts)
    for i in range(len(places)):
        twice_centre = np.int64(peek(edges, places[i] >> 1)) + peek(edges, (places[i] + 1) >> 1)
        low, high = twice_centre >> 1, (twice_centre + 1) >> 1
        first = peek(totals.block_of_member, max(low - widths[i], 0))
        stop = peek(totals.block_of_member, min(high + widths[i], len(totals.block_of_member)) - 1) + 1
        for label in range(classes):
            until_stop = peek(totals.before, (stop >> shift) * classes + label)
            counts[label] = until_stop - peek(totals.before, (first >> shift) * classes + label)
        if shift:
            _add_blocks(blocks, stop >> shift << shift, stop, 1, counts)
            _add_blocks(blocks, first >> shift << shift, first, -1, counts)
        size, winner, most, known = peek(edges, stop) - peek(edges, first), -1, 0, 0.0
        for label, count in enumerate(counts):
            winner = label if count > most else -1 if count == most else winner
            most, known = max(most, count), known + _times_its_log(count)
        windows.first[i], windows.stop[i], windows.labels[i], windows.commonest[i] = first, stop, winner, most
        windows.entropy[i] = (_times_its_log(size) - known) / size
