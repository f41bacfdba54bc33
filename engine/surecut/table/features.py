"""A table's feature columns as plain numbers, before anything has been learned from them."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

# A C-ordered float64 array, or a SciPy CSR array of float64 with sorted indices.
Matrix = Any


@dataclass(frozen=True)
class Features:
    """Some rows of a matrix. Taking rows copies nothing, so hundreds of splits share one matrix.

    A blank is NaN. A category is its code, 0 .. levels - 1, or UNSEEN. Sparse matrices hold only numbers.
    """

    matrix: Matrix
    names: tuple[str, ...]
    levels: np.ndarray  # int64 for each column: how many codes a category has, and 0 for a number
    rows: np.ndarray  # int64: which rows of the matrix

    UNSEEN = -1

    def __post_init__(self) -> None:
        if not self.is_sparse:  # kernels read it flat
            object.__setattr__(self, "matrix", np.ascontiguousarray(self.matrix, np.float64))

    @classmethod
    def of_numbers(cls, matrix: Matrix) -> "Features":
        rows, columns = matrix.shape
        return cls(matrix, tuple(f"x{j + 1}" for j in range(columns)), np.zeros(columns, np.int64), np.arange(rows))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.matrix, np.ndarray)

    def take(self, positions: np.ndarray | slice) -> "Features":
        return replace(self, rows=self.rows[positions])

    def values(self) -> Matrix:
        """A copy of these rows."""
        return self.matrix[self.rows]
