"""Cosine distance ranks rows as the Euclidean distance between their directions does."""

from typing import Any

import numpy as np

from surecut.search.duplicates import refuse_unusable
from surecut.search.sparse.rows import canonical


def unit_rows(rows: Any) -> Any:
    """A copy with every row scaled to length 1; a row of zeros stays as it is.

    Squares are added in column order, so that a sparse row and its dense form give the same bits.
    """
    if isinstance(rows, np.ndarray):
        refuse_unusable(rows)
        squares: np.ndarray = np.zeros(len(rows))
        for column in rows.T:
            squares += column * column
        return rows / np.sqrt(np.where(squares, squares, 1))[:, None]
    rows = canonical(rows).copy()
    refuse_unusable(rows.data)
    owners = np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))
    squares = np.bincount(owners, rows.data * rows.data, rows.shape[0])
    rows.data /= np.sqrt(np.where(squares, squares, 1))[owners]
    return rows


def directions(rows: Any) -> Any:
    """Unit rows and one more column, which gives rows of zeros a direction: at the origin they would be near to all."""
    units = unit_rows(rows)
    empty = ((units != 0).sum(axis=1) == 0)[:, None]
    if isinstance(units, np.ndarray):
        return np.hstack([units, empty])
    from scipy import sparse

    return sparse.hstack([units, sparse.csr_array(empty, dtype=np.float64)], format="csr")
