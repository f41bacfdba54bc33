"""Cosine distance ranks rows as the Euclidean distance between their directions does."""

from typing import Any

import numpy as np

from surecut.search.duplicates import refuse_unusable
from surecut.search.sparse_rows import canonical


def unit_rows(rows: Any) -> Any:
    """A copy with every row scaled to length 1, and one more column.

    That column gives rows of zeros a direction of their own; at the origin they would be near to every row. Squares
    are added in column order, so that a sparse row and its dense form give the same bits.
    """
    if isinstance(rows, np.ndarray):
        refuse_unusable(rows)
        squares, units = np.zeros(len(rows)), np.empty((len(rows), rows.shape[1] + 1))
        for column in rows.T:
            squares += column * column
        np.divide(rows, np.sqrt(np.where(squares, squares, 1))[:, None], out=units[:, :-1])
        units[:, -1] = squares == 0
        return units
    from scipy import sparse

    rows = canonical(rows)
    refuse_unusable(rows.data)
    lengths = np.diff(rows.indptr)
    squares = np.bincount(np.repeat(np.arange(rows.shape[0]), lengths), rows.data * rows.data, rows.shape[0])
    values = rows.data / np.repeat(np.sqrt(np.where(squares, squares, 1)), lengths)
    units = sparse.csr_array((values, rows.indices, rows.indptr), shape=rows.shape)
    return sparse.hstack([units, sparse.csr_array((squares == 0)[:, None], dtype=np.float64)], format="csr")
