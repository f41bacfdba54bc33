"""Exact nearest neighbours among sparse rows, which are never made dense. `kernels.sparse` has the method."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from surecut.kernels.arrays import aligned
from surecut.kernels.rows import FlatRows, as_rows
from surecut.kernels.sparse import search as sparse
from surecut.kernels.sparse.search import BLOCK, LARGEST, RARE, Index, SparseScratch
from surecut.runtime.batches import batches
from surecut.runtime.jobs import Job
from surecut.runtime.threads import for_chunks
from surecut.search.candidates import Candidates
from surecut.search.duplicates import refuse_unusable
from surecut.search.sparse.rows import canonical

MOST_CANDIDATES = 1 << 22  # in a batch, give or take a group of queries for each thread
MOST_COMMON = 256  # columns kept as vectors, if one row in...
COMMON_SHARE = 16  # ...this many has them
STEP_ENTRIES = 1 << 21  # indexed between two checks for Cancel
GROUP_SCORES = 1 << 19  # scores that a thread keeps at once, unless that would be too few queries to share a block


class SparseSearch:
    def __init__(self, rows: Any, job: Job | None = None, picks: np.ndarray | None = None) -> None:
        """Given `picks`, rising and int32, only those rows are ever candidates."""
        self._picks = None if picks is None or len(picks) == rows.shape[0] else picks
        self._matrix = canonical(rows) if self._picks is None else canonical(rows)[picks]
        self._index = _build_index(self._matrix, job)

    def batches(self, queries: Any, k: int, job: Job | None = None) -> Iterator[tuple[int, Candidates]]:
        """The first query and the candidates of each batch. Batches end early where many rows tie."""
        asked, first = as_rows(canonical(queries)), 0
        refuse_unusable(asked.values)
        while first < queries.shape[0]:
            found = self._candidates(asked, first, min(queries.shape[0] - first, MOST_CANDIDATES // k + 1), k, job)
            yield first, found
            first += len(found.sizes)

    def _candidates(self, asked: FlatRows, first: int, count: int, k: int, job: Job | None) -> Candidates:
        """Its count of distances takes the index's products as so many whole distances between average rows."""
        rows, sizes, products = self._filter(asked, first, count, k, job)
        training, height = as_rows(self._matrix), self._matrix.shape[0]
        owners, squared = np.repeat(np.arange(first, first + len(sizes), dtype=np.int32), sizes), np.empty(len(rows))

        def measure(start: int, stop: int) -> None:
            sparse.measure(asked, owners[start:stop], training, rows[start:stop], squared[start:stop])

        entries = 1 + len(training.values) / height + len(asked.values) / (len(asked.starts) - 1)
        for_chunks(measure, len(rows), job, math.ceil(100_000 / entries))
        distances = min(len(rows) + round(products / entries), len(sizes) * height)
        rows = rows if self._picks is None else self._picks[rows]
        return Candidates(np.cumsum(sizes) - sizes, sizes, rows, squared, distances)

    def _filter(self, asked: FlatRows, first: int, count: int, k: int, job: Job | None) -> tuple[Any, np.ndarray, int]:
        """For as many of the queries as there is room for: their candidates, how many each has, the products taken."""
        index, height = self._index, len(self._index.norms)
        group = max(1, min(max(GROUP_SCORES // height, 32), 256, 16 * GROUP_SCORES // height, count))
        sizes, products, listed = np.empty(count, np.int64), [], 0
        found: dict[int, np.ndarray] = {}

        def work(start: int, stop: int) -> None:
            nonlocal listed
            scratch = _scratch(index, group, k)
            for at in range(start, stop, group):
                if at and listed > MOST_CANDIDATES:
                    return
                some = sizes[at : min(at + group, stop)]
                products.append(sparse.find_candidates(asked, first + at, index, scratch, some))
                found[at] = scratch.found[: some.sum()].copy()
                listed += len(found[at])

        for_chunks(work, count, job, group)
        done = next((at for at in range(0, count, group) if at not in found), count)
        return np.concatenate([found[at] for at in range(0, done, group)]), sizes[:done], sum(products)


def _scratch(index: Index, group: int, k: int) -> SparseScratch:
    width, scores = len(index.centre), aligned(group * len(index.norms))
    places, factors = np.empty(group * width, np.int32), np.empty(group * width, np.float32)
    lengths, heap = np.empty(group, np.int64), np.empty(k, np.float32)
    return SparseScratch(scores, scores.view(np.int32), places, factors, lengths, np.empty(width), heap)


def _build_index(matrix: Any, job: Job | None) -> Index:
    (count, width), rows = matrix.shape, as_rows(matrix)
    filled, largest = np.zeros(width, np.int64), 1e-300
    for batch in batches(len(rows.values), STEP_ENTRIES, job):
        values = rows.values[batch]
        filled += np.bincount(rows.columns[batch], minlength=width)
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
    for batch in batches(count, step, job):
        sparse.add_rows(rows, batch.start, batch.stop, index, ends, np.empty(len(common)))
    return index
