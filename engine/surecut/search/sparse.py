"""Exact nearest neighbours among sparse rows, which are never made dense. `kernels.sparse` has the method."""

import math
from typing import Any

import numpy as np

from surecut.jobs import Job
from surecut.kernels import sparse
from surecut.kernels.arrays import aligned
from surecut.kernels.pool import for_chunks, thread_count
from surecut.kernels.rows import as_rows
from surecut.kernels.sparse import BLOCK, LARGEST, RARE, Index, Scratch
from surecut.search.candidates import Candidates
from surecut.search.sparse_rows import canonical

MOST_CANDIDATES = 1 << 24
MOST_COMMON = 256  # columns kept as vectors, if one row in...
COMMON_SHARE = 16  # ...this many has them
STEP_ENTRIES = 1 << 21  # indexed between two checks for Cancel
GROUP_SCORES = 1 << 19  # scores that a thread keeps at once, unless that would be too few queries to share a block


class SparseSearch:
    def __init__(self, rows: Any, job: Job | None = None) -> None:
        self._matrix = canonical(rows)
        self._index = _build_index(self._matrix, job)
        # Ask for no more queries at once: every row may tie at the k-th distance of each.
        self.batch_size = max(MOST_CANDIDATES // rows.shape[0], 2 * thread_count())

    def candidates(self, queries: Any, k: int, job: Job | None = None) -> Candidates:
        """Its count of distances takes the index's products as so many whole distances between average rows."""
        asked, training, index = as_rows(canonical(queries)), as_rows(self._matrix), self._index
        if asked.width != training.width:
            raise ValueError(f"The queries have {asked.width} columns, and the training rows {training.width}.")
        count, height = queries.shape[0], len(index.norms)
        group = max(1, min(max(GROUP_SCORES // height, 32), 256, 16 * GROUP_SCORES // height, count))
        sizes = np.empty(count, np.int64)
        found: dict[int, np.ndarray] = {-1: np.empty(0, np.int32)}
        products = []

        def filter_rows(start: int, stop: int) -> None:
            scratch = _scratch(index, group, k)
            for first in range(start, stop, group):
                some = sizes[first : min(first + group, stop)]
                products.append(sparse.find_candidates(asked, first, index, scratch, some))
                found[first] = scratch.found[: some.sum()].copy()

        for_chunks(filter_rows, count, job, group)
        rows = np.concatenate([found.pop(first) for first in sorted(found)])
        owners, squared = np.repeat(np.arange(count, dtype=np.int32), sizes), np.empty(len(rows))

        def measure(start: int, stop: int) -> None:
            sparse.measure(asked, owners[start:stop], training, rows[start:stop], squared[start:stop])

        entries = 1 + len(training.values) / self._matrix.shape[0] + len(asked.values) / max(count, 1)
        for_chunks(measure, len(rows), job, math.ceil(100_000 / entries))
        distances = min(len(rows) + round(sum(products) / entries), count * self._matrix.shape[0])
        return Candidates(np.cumsum(sizes) - sizes, sizes, rows, squared, distances)


def _scratch(index: Index, group: int, k: int) -> Scratch:
    width, scores = len(index.centre), aligned(group * len(index.norms))
    places, factors = np.empty(group * (width + 1), np.int32), np.empty(group * (width + 1), np.float32)
    lengths, heap = np.empty(group, np.int64), np.empty(k, np.float32)
    return Scratch(scores, scores.view(np.int32), places, factors, lengths, np.empty(width), heap)


def _build_index(matrix: Any, job: Job | None) -> Index:
    (count, width), rows = matrix.shape, as_rows(matrix)
    filled, largest = np.zeros(width, np.int64), 1e-300
    for first in range(0, len(rows.values), STEP_ENTRIES):
        if job:
            job.check()
        values = rows.values[first : first + STEP_ENTRIES]
        filled += np.bincount(rows.columns[first : first + STEP_ENTRIES], minlength=width)
        largest = max(largest, float(values.max()), -float(values.min()))
    # The limits keep any distance that float32 can judge clear of float64's own overflow and underflow.
    scale = min(max(2.0**20 / largest, 2.0**-448), 2.0**448)
    floor = 1e-29 if 2 * largest * scale < LARGEST else math.inf

    common = np.flatnonzero(filled * COMMON_SHARE >= count)
    common = common[np.argsort(-filled[common], kind="stable")[:MOST_COMMON]]
    ranks = np.full(width, RARE, np.int32)
    ranks[common], filled[common] = np.arange(len(common)), 0
    # Centring on a median keeps a column with a large offset, such as a time stamp, from swamping float32.
    sample = np.sort(matrix[:: count // 64 + 1][:, common].toarray(), axis=0)
    centre = sample[len(sample) // 2].copy()

    height = -(-count // BLOCK) * BLOCK
    norms = aligned(height)
    norms[count:] = np.nan
    ends = np.append(0, np.cumsum(filled))
    lists = ends.astype(np.uint64), np.empty(ends[-1], np.uint32), np.empty(ends[-1], np.float32)
    index = Index(scale, floor, ranks, centre, aligned(height * len(common)), *lists, norms)
    index.common[(height - BLOCK) * len(common) :] = 0
    step = max(1, STEP_ENTRIES * count // (len(rows.values) + count * (1 + len(common))))
    for first in range(0, count, step):
        if job:
            job.check()
        sparse.add_rows(rows, first, min(first + step, count), index, ends, np.empty(len(common)))
    return index
