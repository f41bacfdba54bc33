"""Rows that are equal in every one of some columns, where chance does not explain it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from surecut.runtime.batches import batch_rows, batches
from surecut.runtime.jobs import Job
from surecut.table.related.families import family_sizes, numbered, parted

# A pattern that independent columns would give this often is just a common one, as with a few yes/no columns.
COPIES_BY_CHANCE = 5
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Variable(NamedTuple):
    """A column, read when it is needed, as all of a large table's would not fit in memory."""

    read: Callable[[], np.ndarray]  # a number for each row, which does not depend on the order of the rows
    is_ordered: bool  # whether close numbers mean like values
    distinct: int


def mixed(hashes: np.ndarray, values: np.ndarray) -> np.ndarray:
    """The hashes, changed in place to depend on these values too."""
    if values.dtype.kind == "f":
        values = np.where(np.isnan(values), np.nan, values + 0.0).astype(np.float64, copy=False).view(np.uint64)
    hashes += values.astype(np.uint64, copy=False)
    for _ in range(2):
        hashes ^= hashes >> np.uint64(32)
        hashes *= _ODD
    return hashes


def fingerprints(variables: Iterable[Variable], rows: int, job: Job) -> np.ndarray:
    hashes = np.ones(rows, np.uint64)
    for variable in variables:
        job.check()
        mixed(hashes, variable.read())
    return hashes


def equal_rows(variables: Sequence[Variable], hashes: np.ndarray, job: Job) -> np.ndarray:
    """A family for each set of rows with one fingerprint, unless chance would give as many."""
    patterns = numbered(hashes)
    repeated = np.flatnonzero(family_sizes(patterns) > 1)
    expected = np.full(len(repeated), float(len(hashes)))
    for variable in sorted(variables, key=lambda variable: -variable.distinct):
        if not len(repeated):
            break
        job.check()
        values = variable.read()
        expected *= _occurrences(values[repeated], values) / len(values)
        repeated, expected = repeated[expected >= COPIES_BY_CHANCE], expected[expected >= COPIES_BY_CHANCE]
    return parted(patterns, repeated)


def sparse_fingerprints(matrix: Any, job: Job) -> np.ndarray:
    """Of a CSR matrix's rows. A stored zero is the same as none."""
    hashes = np.empty(matrix.shape[0], np.uint64)
    for rows in _sparse_batches(matrix, job):
        part = matrix[rows]
        hashes[rows] = _row_sums(np.where(part.data != 0, _cell_hashes(part), np.uint64(0)), part.indptr)
    return hashes


def equal_sparse_rows(matrix: Any, hashes: np.ndarray, job: Job) -> np.ndarray:
    """As `equal_rows`. A pattern's chance is that of its cells holding their values, and of all others being zero."""
    count, patterns = len(hashes), numbered(hashes)
    repeated = np.flatnonzero(family_sizes(patterns) > 1)
    if not len(repeated):
        return patterns
    rows = matrix[repeated]
    rows.eliminate_zeros()
    wanted, cell = np.unique(_cell_hashes(rows), return_inverse=True)
    filled, same = np.zeros(matrix.shape[1]), np.zeros(len(wanted))
    for batch in _sparse_batches(matrix, job):
        part = matrix[batch]
        filled += np.bincount(part.indices[part.data != 0], minlength=len(filled))
        same += _occurrences(wanted, _cell_hashes(part))
    empty = np.log(np.maximum(count - filled, 1) / count)
    chance = empty.sum() + _row_sums(np.log(same[cell] / count) - empty[rows.indices], rows.indptr)
    return parted(patterns, repeated[count * np.exp(chance) >= COPIES_BY_CHANCE])


def _occurrences(wanted: np.ndarray, values: np.ndarray) -> np.ndarray:
    ordered = np.sort(values)
    return ordered.searchsorted(wanted, "right") - ordered.searchsorted(wanted)


def _sparse_batches(matrix: Any, job: Job) -> Iterator[slice]:
    return batches(matrix.shape[0], batch_rows(matrix.nnz / matrix.shape[0]), job)


def _cell_hashes(matrix: Any) -> np.ndarray:
    hashes = mixed(mixed(np.ones(matrix.nnz, np.uint64), matrix.indices), matrix.data)
    return hashes ^ hashes >> np.uint64(32)


def _row_sums(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    return np.diff(np.concatenate([np.zeros(1, values.dtype), values.cumsum()])[starts])
