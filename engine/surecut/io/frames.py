"""Tables that are already in memory: DataFrames, NumPy arrays and SciPy sparse arrays."""

from typing import Any

import numpy as np
import pyarrow as pa

from surecut.io.cells import EXACT_INTEGERS, Cells, cells_of
from surecut.io.grid import Grid, SparseBlock
from surecut.io.names import unique_names
from surecut.io.objects import object_cells
from surecut.runtime.errors import SurecutError


def column_cells(values: Any) -> Cells:
    """From a Series or a one-dimensional array."""
    if (
        isinstance(values, np.ndarray)
        and values.dtype.kind in "mM"
        and not np.datetime_data(values.dtype)[0].endswith("s")
    ):
        values = values.astype(f"{values.dtype.kind}8[s]")  # Arrow has no coarser unit
    try:
        return cells_of(pa.array(values, from_pandas=True))
    except (pa.ArrowException, OverflowError, TypeError, UnicodeEncodeError):  # a mix of types, or broken text
        return object_cells(list(map(_plain, values)))


def _plain(value: Any) -> Any:
    import pandas as pd

    if pd.isna(value) is True:
        return ""
    if isinstance(value, str):
        return value.encode(errors="replace").decode()  # a text that was cut short may end in half an emoji
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        return int(value) if abs(int(value)) < EXACT_INTEGERS else str(value)
    return value if pd.api.types.is_scalar(value) else str(value)


def sparse_block(name: str, matrix: Any, first_index: int = 1, lines: np.ndarray | None = None) -> SparseBlock:
    from scipy.sparse import csr_array

    matrix = csr_array(matrix, dtype=np.float64)
    if not matrix.has_canonical_format or not matrix.data.all():
        matrix = matrix.copy()
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
    if not (finite := np.isfinite(matrix.data)).all():
        row = np.searchsorted(matrix.indptr, finite.argmin(), side="right")
        place = f"row {row}" if lines is None else f"line {lines[row - 1]}"
        raise SurecutError(f"{name}, {place}: sparse data cannot hold an infinity or a missing value.")
    if max(matrix.nnz, *matrix.shape) < 2**31:
        matrix.indices, matrix.indptr = (part.astype(np.int32, copy=False) for part in (matrix.indices, matrix.indptr))
    return SparseBlock(matrix, first_index=first_index)


def grid_of_frame(frame: Any, name: str = "The table") -> Grid:
    if hasattr(frame, "tocsr"):
        return Grid(name, (), (), np.arange(1, frame.shape[0] + 1), sparse=sparse_block(name, frame))
    if isinstance(frame, np.ndarray) and frame.ndim == 2:
        names, columns = [f"x{j + 1}" for j in range(frame.shape[1])], list(frame.T)
    elif hasattr(frame, "iloc") and frame.ndim == 2:
        names, columns = [str(column) for column in frame.columns], [values for _, values in frame.items()]
    else:
        raise SurecutError(f"Expected a DataFrame or a two-dimensional array, not {type(frame).__name__}.")
    return Grid(name, unique_names(names), tuple(map(column_cells, columns)), np.arange(1, len(frame) + 1))
