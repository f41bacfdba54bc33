"""Store equal rows once, with a count."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from surecut.kernels.arrays import frozen
from surecut.kernels.rows import as_rows
from surecut.kernels.sparse.duplicates import split_hash_collisions, take_fingerprints
from surecut.kernels.tree.duplicates import LARGEST_VALUE, hash_rows, merge_rows
from surecut.runtime.batches import batches
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.threads import for_chunks, thread_count
from surecut.search.sparse.rows import canonical

_ROWS_BETWEEN_CHECKS = 200_000
_CELLS_FOR_A_THREAD = 200_000


@dataclass(frozen=True)
class Merged:
    distinct: np.ndarray  # int32: the first row of each kind
    originals: np.ndarray  # int32 for every row: the first row equal to it
    counts: np.ndarray  # int32 for every row: how many rows point at it


def refuse_unusable(values: np.ndarray) -> None:
    if values.size and not -LARGEST_VALUE <= values.min() <= values.max() <= LARGEST_VALUE:
        found = "NaN" if np.isnan(values).any() else "infinity" if np.isinf(values).any() else "a value beyond 1e150"
        raise SurecutError(f"Distances cannot be measured, because the input contains {found}.")


def least_rows(columns: int) -> int:
    """Rows enough to be worth waking a thread for one pass over them."""
    return 1 + _CELLS_FOR_A_THREAD // (columns + 16)


def merge_duplicates(rows: Any, labels: np.ndarray, job: Job) -> Merged:
    """Rows are equal if their values and their labels are. Refuses values that are not finite."""
    if not isinstance(rows, np.ndarray):
        return _merge_sparse(canonical(rows), labels, job)
    count, columns = rows.shape
    bits, hashes = rows.view(np.uint64), np.empty(count, np.uint64)
    salts = np.cumprod(np.full(columns, 0xD1342543DE82EF95, np.uint64))

    def hash_chunk(start: int, stop: int) -> None:
        if not hash_rows(bits, salts, hashes, start, stop):
            refuse_unusable(rows[start:stop])

    for_chunks(hash_chunk, count, job, least_rows(columns))
    originals, counts = np.empty(count, np.int32), np.zeros(count, np.int32)
    shares = 2 if thread_count() > 1 and rows.size > 4_000_000 else 1

    def merge_shares(first: int, last: int) -> None:
        for share in range(first, last):
            table = np.full(1 << (count + count // 2).bit_length(), -1, np.int32)
            for batch in batches(count, _ROWS_BETWEEN_CHECKS, job):
                merge_rows(bits, labels, hashes, table, originals, counts, batch.start, batch.stop, share, shares)

    for_chunks(merge_shares, shares, job)
    return Merged(np.flatnonzero(counts > 0).astype(np.int32), originals, counts)


def _merge_sparse(matrix: Any, labels: np.ndarray, job: Job) -> Merged:
    refuse_unusable(matrix.data)
    rows, count = as_rows(matrix), matrix.shape[0]
    fingerprints, least = np.empty(count), least_rows(matrix.nnz // max(count, 1))
    for_chunks(lambda start, stop: take_fingerprints(rows, start, stop, fingerprints), count, job, least)
    originals = merge_duplicates(frozen(fingerprints.reshape(-1, 1)), labels, job).originals
    for_chunks(lambda start, stop: split_hash_collisions(rows, start, stop, originals), count, job, least)
    counts = np.bincount(originals, minlength=count).astype(np.int32)
    return Merged(np.flatnonzero(counts).astype(np.int32), originals, counts)
