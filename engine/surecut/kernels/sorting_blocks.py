"""Sorted training rows as a line of blocks of equal rows, and windows on that line."""

import math
from typing import NamedTuple

import numpy as np

from surecut.kernels.jit import inline, kernel


class Blocks(NamedTuple):
    """All int32. A block has one entry for each label in it, so a million equal rows cost no more than two."""

    members: np.ndarray  # the training rows in order
    first_member: np.ndarray  # of each block, and the end of the last
    first_entry: np.ndarray  # likewise
    entry_labels: np.ndarray
    entry_counts: np.ndarray


class Windows(NamedTuple):
    """For each place and width."""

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
) -> int:
    """Make blocks of the rows whose label is not negative, give every row its place, and count the blocks."""
    entry_of_label[:] = -1
    block = members = entries = start = 0
    blocks.first_member[0] = blocks.first_entry[0] = 0
    while start < len(order):
        stop, first_entry = start, entries
        while stop == start or (stop < len(order) and tied[stop] == width):
            label = labels[order[stop]]
            if label >= 0:
                if entry_of_label[label] < first_entry:
                    entry_of_label[label] = entries
                    blocks.entry_labels[entries], blocks.entry_counts[entries] = label, 0
                    entries += 1
                blocks.entry_counts[entry_of_label[label]] += 1
                blocks.members[members] = order[stop]
                members += 1
            stop += 1
        found = entries > first_entry
        for i in range(start, stop):
            places[order[i]] = 2 * block + found
        block += found
        blocks.first_member[block], blocks.first_entry[block] = members, entries
        start = stop
    return block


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
def _add_blocks(blocks: Blocks, first: int, stop: int, counts: np.ndarray) -> None:
    for entry in range(np.uint32(blocks.first_entry[first]), np.uint32(blocks.first_entry[stop])):
        counts[np.uint32(blocks.entry_labels[entry])] += blocks.entry_counts[entry]


@kernel
def open_windows(
    blocks: Blocks, places: np.ndarray, widths: np.ndarray, counts: np.ndarray, windows: Windows, start: int, end: int
) -> None:
    """Take whole blocks until there are `width` rows on each side. A block at the place counts half for each."""
    edges = blocks.first_member
    for i in range(start, end):
        first, stop = places[i] // 2, (places[i] + 1) // 2
        twice_centre = np.int64(edges[first]) + edges[stop]
        counts[:] = 0
        _add_blocks(blocks, first, stop, counts)
        for step, width in enumerate(widths):
            old_first, old_stop = first, stop
            while first > 0 and twice_centre - 2 * edges[np.uint32(first)] < 2 * width:
                first -= 1
            while stop < len(edges) - 1 and 2 * edges[np.uint32(stop)] - twice_centre < 2 * width:
                stop += 1
            _add_blocks(blocks, first, old_first, counts)
            _add_blocks(blocks, old_stop, stop, counts)
            size, winner, most, entropy = edges[stop] - edges[first], -1, 0, 0.0
            for label, count in enumerate(counts):
                if count >= most:
                    winner, most = label if count > most else -1, count
                if 0 < count < size:
                    entropy -= count / size * math.log2(count / size)
            windows.first[i, step], windows.stop[i, step] = first, stop
            windows.labels[i, step], windows.commonest[i, step], windows.entropy[i, step] = winner, most, entropy
