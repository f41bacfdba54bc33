"""A table's feature columns as plain numbers, before anything has been learned from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from surecut.table.messages import Messages

# A C-ordered float64 array, or a SciPy CSR array of float64 with sorted indices.
Matrix = Any


@dataclass(frozen=True)
class Features:
    """Some rows of a matrix. Taking rows copies nothing, so hundreds of splits share one matrix.

    A blank is NaN. A category is its code, 0 .. levels - 1, or UNSEEN. Sparse matrices hold only numbers.
    A text column is a category in the matrix, and has its words in `texts`.
    """

    matrix: Matrix
    names: tuple[str, ...]
    levels: np.ndarray  # int64 for each column: how many codes a category has, and 0 for a number
    rows: np.ndarray  # int64: which rows of the matrix
    texts: Mapping[int, Messages] = field(default_factory=dict)  # by column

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

    def with_values(self, values: Matrix) -> "Features":
        """These rows, with other values in the matrix and the same words."""
        texts = {place: messages.take(self.rows) for place, messages in self.texts.items()}
        return replace(self, matrix=values, rows=np.arange(len(self)), texts=texts)

    @property
    def prose(self) -> list[Messages]:
        """The text columns that hold messages, and not the spellings of a category."""
        return [messages for messages in self.texts.values() if not messages.is_category]

    @property
    def is_only_prose(self) -> bool:
        """Whether the matrix says nothing without the words."""
        return len(self.prose) == len(self.levels)
