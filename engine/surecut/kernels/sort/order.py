"""Lexicographic sorting of rows, and a query's place in that order.

The sort is a radix sort from the most significant end. It reads a column only for the rows that tie on all the
columns before it, and records how deep each tie goes. So an order can be adapted to another ranking of the columns
by sorting again only the runs that tie on the columns that both rankings begin with.
"""

from typing import NamedTuple

import numpy as np

from surecut.kernels.jit import helper, inline, kernel

RADIX_BITS = 11
SHORT_RUN = 24


class Sorter(NamedTuple):
    order: np.ndarray  # int32 rows
    tied: np.ndarray  # int32: on how many ranked columns each row of the order equals the one before it
    keys: np.ndarray  # int64
    spare_order: np.ndarray
    spare_keys: np.ndarray
    buckets: np.ndarray  # int32, 2 ** RADIX_BITS
    runs: np.ndarray  # int32 stack of unsorted runs: start, stop, column depth, whether its keys are loaded


@inline
def sort_key(value: float) -> int:
    """An integer that orders as the float does. Both zeros get one key, and so do all blanks."""
    bits = np.float64(value + 0.0 if value == value else np.nan).view(np.int64)
    return bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)  # type: ignore[return-value]


@inline
def _push(runs: np.ndarray, top: int, start: int, stop: int, depth: int, loaded: int) -> int:
    if stop - start < 2:
        return top
    runs[top, 0], runs[top, 1], runs[top, 2], runs[top, 3] = start, stop, depth, loaded
    return top + 1


@kernel
def open_runs(sorter: Sorter, depth: int, width: int) -> int:
    """Stack the runs that tie on `depth` columns but not on all; returns how many there are."""
    top = start = 0
    settled = True
    for i in range(1, len(sorter.order) + 1):
        if i < len(sorter.order) and sorter.tied[i] >= depth:
            settled &= sorter.tied[i] == width
            continue
        if not settled:
            top = _push(sorter.runs, top, start, i, depth, 0)
        start, settled = i, True
    return top


@helper
def _first_difference(rows: np.ndarray, ranking: np.ndarray, run: np.ndarray, depth: int) -> int:
    """Row by row, so that a long run of equal rows is read once and not once for each column."""
    found = len(ranking)
    for row in run[1:]:
        for at in range(depth, found):
            if sort_key(rows[row, ranking[at]]) != sort_key(rows[run[0], ranking[at]]):
                found = at
                break
        if found == depth:
            break
    return found


@helper
def _insertion_sort(sorter: Sorter, top: int, start: int, stop: int, depth: int) -> int:
    order, keys = sorter.order, sorter.keys
    for i in range(start + 1, stop):
        key, row, at = keys[i], order[i], i
        while at > start and keys[at - 1] > key:
            keys[at], order[at] = keys[at - 1], order[at - 1]
            at -= 1
        keys[at], order[at] = key, row
    for i in range(start + 1, stop):
        if keys[i] != keys[i - 1]:
            sorter.tied[i] = depth
            top = _push(sorter.runs, top, start, i, depth + 1, 0)
            start = i
    return _push(sorter.runs, top, start, stop, depth + 1, 0)


@helper
def _radix_pass(sorter: Sorter, top: int, start: int, stop: int, depth: int, low: int, high: int) -> int:
    order, keys = sorter.order[start:stop], sorter.keys[start:stop]
    spare_order, spare_keys = sorter.spare_order[: len(order)], sorter.spare_keys[: len(order)]
    span, shift = np.uint64(high - low), np.uint64(0)
    while span >> shift >= np.uint64(min(len(order), 1 << RADIX_BITS)):
        shift += np.uint64(1)
    buckets = sorter.buckets[: np.int64(span >> shift) + 1]
    buckets[:] = 0
    for i in range(len(order)):
        spare_order[i], spare_keys[i] = order[i], keys[i]
        buckets[np.uint64(keys[i] - low) >> shift] += 1
    filled = 0
    for bucket in range(len(buckets)):
        size, buckets[bucket] = buckets[bucket], filled
        if size and filled:
            sorter.tied[start + filled] = depth
        top = _push(sorter.runs, top, start + filled, start + filled + size, depth, 1)
        filled += size
    for i in range(len(order)):
        digit = np.uint64(spare_keys[i] - low) >> shift
        at = np.uint32(buckets[digit])
        buckets[digit] += 1
        order[at], keys[at] = spare_order[i], spare_keys[i]
    return top


@kernel
def sort_runs(rows: np.ndarray, ranking: np.ndarray, sorter: Sorter, top: int, budget: int) -> int:
    """Work on the stack until about `budget` values have been read; returns the runs that are left."""
    runs = sorter.runs
    while top and budget > 0:
        top -= 1
        start, stop, depth = np.int64(runs[top, 0]), np.int64(runs[top, 1]), np.int64(runs[top, 2])
        order, keys = sorter.order[start:stop], sorter.keys[start:stop]
        if not runs[top, 3]:
            differs = _first_difference(rows, ranking, order, depth)
            budget -= len(order) * (differs - depth)
            depth = differs
            if depth == len(ranking):
                sorter.tied[start + 1 : stop] = depth
                continue
            for i in range(len(order)):
                keys[i] = sort_key(rows[np.uint32(order[i]), np.uint32(ranking[depth])])
            if len(order) > budget:  # a long run pauses between loading its keys and sorting them
                return _push(runs, top, start, stop, depth, 1)
        budget -= len(order)
        low = high = keys[0]
        for i in range(len(keys)):
            low, high = min(low, keys[i]), max(high, keys[i])
        if low == high:
            top = _push(runs, top, start, stop, depth + 1, 0)
        elif len(order) <= SHORT_RUN:
            top = _insertion_sort(sorter, top, start, stop, depth)
        else:
            top = _radix_pass(sorter, top, start, stop, depth, low, high)
    return top


@kernel
def find_places(
    rows: np.ndarray,
    ranking: np.ndarray,
    heads: np.ndarray,
    leads: np.ndarray,
    queries: np.ndarray,
    picks: np.ndarray,
    places: np.ndarray,
) -> None:
    """Binary search among the distinct rows `heads`: 2b is the gap before the b-th, and 2b + 1 that row itself.

    `leads` holds their values in the first ranked column, side by side, so that most steps need not fetch a row.
    """
    for i in picks:
        low, high, equal = 0, len(heads), 0
        while low < high:
            middle = (low + high) >> 1
            ours, theirs, depth = queries[i, ranking[0]], leads[middle], 1
            while ours == theirs and depth < len(ranking):
                ours, theirs, depth = queries[i, ranking[depth]], rows[heads[middle], ranking[depth]], depth + 1
            if ours == theirs:
                low, equal = middle, 1
                break
            low, high = (low, middle) if ours < theirs else (middle + 1, high)
        places[i] = 2 * low + equal
