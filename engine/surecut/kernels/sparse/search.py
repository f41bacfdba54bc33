"""Nearest neighbours among sparse rows: an inverted index filters in float32, and float64 decides.

A squared distance is Q + X - 2 q.x, for the squared norms Q and X. Each column lists the rows that have it, so a dot
product costs only the entries that the two rows share. Most of those are in a few common columns, such as "the", which
are kept as vectors over blocks of 64 rows instead.

For a query with n entries, the float32 score X - 2 q.x is off by at most about 2 (n + 8) 2 ** -24 (Q + X): its terms'
sizes add up to at most Q + 2 X, it takes n additions, and each term has at most three roundings of its own. The spare
roundings cover the comparisons below and the float64 sum that defines the distance; `floor` covers underflow.
"""

import math
from typing import NamedTuple

import numpy as np

from surecut.kernels.jit import helper, inline, kernel
from surecut.kernels.rows import FlatRows, sparse_distance
from surecut.kernels.simd.lanes import HAS_AVX512, LEAF, at_most, load_leaf, lowest_bit, multiply_add, splat_leaf, store
from surecut.kernels.simd.memory import peek

BLOCK = LEAF
RARE = -1
LARGEST = 2.0**50  # a scaled value; the squares of millions of them still fit in float32


class Index(NamedTuple):
    scale: float
    floor: float  # infinite if float32 cannot hold the rows, and then nothing is filtered out
    ranks: np.ndarray  # int32 for each column: its place among the common ones, or RARE
    centre: np.ndarray  # of each common column
    common: np.ndarray  # float32, blocks x common columns x BLOCK
    starts: np.ndarray  # uint64: where each rare column's list begins
    rows: np.ndarray  # uint32
    values: np.ndarray  # float32
    norms: np.ndarray  # float32, squared, and padded to whole blocks with NaN, which passes no comparison


class SparseScratch(NamedTuple):
    scores: np.ndarray  # float32, queries x padded rows
    found: np.ndarray  # the same memory as int32: the candidates, query after query, overwrite scores already read
    places: np.ndarray  # int32, queries x common columns: where in a block each of a query's entries looks
    factors: np.ndarray  # float32, likewise
    lengths: np.ndarray  # int64: how many of those each query has
    shifted: np.ndarray  # float64 for each common column
    heap: np.ndarray  # float32, k


@inline
def _scaled(value: float, index: Index) -> float:
    return min(max(value * index.scale, -LARGEST), LARGEST)


@helper
def _read_common(rows: FlatRows, row: int, index: Index, shifted: np.ndarray) -> float:
    """Put the row's common columns, centred and scaled, in `shifted`. Returns the whole row's squared norm."""
    norm = 0.0
    for rank in range(len(shifted)):
        shifted[rank] = _scaled(-index.centre[rank], index)
    for at in range(rows.starts[row], rows.starts[row + 1]):
        rank = index.ranks[rows.columns[at]]
        if rank == RARE:
            norm += _scaled(rows.values[at], index) ** 2
        else:
            shifted[rank] = _scaled(rows.values[at] - index.centre[rank], index)
    for value in shifted:
        norm += value * value
    return norm


@kernel
def add_rows(rows: FlatRows, start: int, stop: int, index: Index, ends: np.ndarray, shifted: np.ndarray) -> None:
    """`ends` says where each rare column's next entry goes."""
    for row in range(start, stop):
        index.norms[row] = _read_common(rows, row, index, shifted)
        for rank in range(len(shifted)):
            index.common[(row // BLOCK * len(shifted) + rank) * BLOCK + row % BLOCK] = shifted[rank]
        for at in range(rows.starts[row], rows.starts[row + 1]):
            column = rows.columns[at]
            if index.ranks[column] == RARE:
                index.rows[ends[column]], index.values[ends[column]] = row, _scaled(rows.values[at], index)
                ends[column] += 1


@inline
def _score_common(count: int, index: Index, scratch: SparseScratch) -> None:
    """Block by block, so that all the queries use a block while it is in the cache."""
    height, width = len(index.norms), len(index.centre)
    for first in range(0, height, BLOCK):
        for query in range(count):
            # Eight registers of sums keep the multipliers busy: two leaves' worth with AVX-512, else one.
            even, odd = load_leaf(index.norms, first), splat_leaf(0)
            for at in range(query * width, query * width + peek(scratch.lengths, query)):
                column = load_leaf(index.common, first * width + peek(scratch.places, at))
                even = multiply_add(peek(scratch.factors, at), column, even)
                if HAS_AVX512:
                    even, odd = odd, even
            store(scratch.scores, query * height + first, even + odd)


@helper
def _score_rare(queries: FlatRows, query: int, index: Index, scores: np.ndarray) -> int:
    products = 0
    for at in range(queries.starts[query], queries.starts[query + 1]):
        factor, column = np.float32(-2 * _scaled(queries.values[at], index)), queries.columns[at]
        first, end = index.starts[column], index.starts[column + 1]
        for entry in range(first, end):
            scores[index.rows[entry]] += factor * index.values[entry]
        products += int(np.int64(end - first))
    return products


@helper
def _kth_upper_bound(scores: np.ndarray, norms: np.ndarray, error: float, heap: np.ndarray) -> float:
    heap[:] = np.inf
    for first in range(0, len(norms), BLOCK):
        mask = at_most(multiply_add(error, load_leaf(norms, first), load_leaf(scores, first)), heap[0])
        while mask:
            row = first + lowest_bit(mask)
            mask &= mask - 1
            upper, parent = np.float32(scores[row] + error * norms[row]), 0
            if upper < heap[0]:
                while 2 * parent + 1 < len(heap):
                    child = 2 * parent + 1
                    child += heap[min(child + 1, len(heap) - 1)] > heap[child]
                    if heap[child] <= upper:
                        break
                    heap[parent], parent = heap[child], child
                heap[parent] = upper
    return heap[0]


@kernel
def find_candidates(queries: FlatRows, start: int, index: Index, scratch: SparseScratch, sizes: np.ndarray) -> int:
    """For len(sizes) queries, list the rows that may be within the k-th distance. Returns the products taken."""
    height, width = len(index.norms), len(index.centre)
    for query in range(len(sizes)):
        _read_common(queries, start + query, index, scratch.shifted)
        at = query * width
        for rank in range(width):
            scratch.places[at], scratch.factors[at] = rank * BLOCK, -2 * scratch.shifted[rank]
            at += scratch.shifted[rank] != 0
        scratch.lengths[query] = at - query * width
    _score_common(len(sizes), index, scratch)
    products = found = 0
    for query in range(len(sizes)):
        row, scores = start + query, scratch.scores[query * height : (query + 1) * height]
        products += scratch.lengths[query] * height + _score_rare(queries, row, index, scores)
        norm = _read_common(queries, row, index, scratch.shifted)
        entries = scratch.lengths[query] + queries.starts[row + 1] - queries.starts[row]
        error = math.expm1((entries + 8) * 2.0**-23)
        limit = _kth_upper_bound(scores, index.norms, error, scratch.heap) + 2 * error * norm + index.floor
        if norm >= LARGEST * LARGEST:  # a value may have been cut off
            limit = np.inf
        before = found
        for first in range(0, height, BLOCK):
            mask = at_most(multiply_add(-error, load_leaf(index.norms, first), load_leaf(scores, first)), limit)
            while mask:
                scratch.found[found] = first + lowest_bit(mask)
                mask &= mask - 1
                found += 1
        sizes[query] = found - before
    return products


@kernel
def measure(queries: FlatRows, owners: np.ndarray, training: FlatRows, rows: np.ndarray, squared: np.ndarray) -> None:
    for at in range(len(rows)):
        squared[at] = sparse_distance(queries, owners[at], training, rows[at])
