"""Sparse rows in the one form that kernels read, and rows of either kind in a saved model."""

from typing import Any

import numpy as np

from surecut.runtime.state import Damaged, State, checked_array


def canonical(matrix: Any) -> Any:
    """A float64 CSR array with sorted indices and none repeated. The caller's matrix is never changed."""
    from scipy.sparse import csr_array

    rows = csr_array(matrix, dtype=np.float64)
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows


def rows_state(rows: Any) -> State:
    if isinstance(rows, np.ndarray):
        return {"dense": rows}
    columns, starts = rows.indices.astype(np.int32, copy=False), rows.indptr.astype(np.int64, copy=False)
    return {"values": rows.data, "columns": columns, "starts": starts}


def restore_rows(state: State, width: int) -> Any:
    if "dense" in state:
        return checked_array(state, "dense", np.float64, (None, width))
    from scipy.sparse import csr_array

    values = checked_array(state, "values", np.float64, (None,))
    columns = checked_array(state, "columns", np.int32, values.shape, within=(0, width - 1))
    starts = checked_array(state, "starts", np.int64, (None,), within=(0, len(values)))
    if not len(starts) or starts[0] or starts[-1] != len(values) or (np.diff(starts) < 0).any():
        raise Damaged("starts")
    rows = csr_array((values, columns, starts), shape=(len(starts) - 1, width))
    if not rows.has_canonical_format:
        raise Damaged("columns")
    return rows
