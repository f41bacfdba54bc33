"""Rows and columns of cells: what every format is read into, whole or a chunk at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surecut.io.cells import Cells, TextCells, stored_texts, texts_of
from surecut.io.notes import Note
from surecut.io.options import ReadOptions


@dataclass(frozen=True, eq=False)
class SparseBlock:
    """Number columns that are mostly zero. They stand before a grid's other columns."""

    matrix: Any  # a SciPy CSR array of float64
    names: Sequence[str] | None = None  # None where the file only numbers them
    first_index: int = 1
    is_numbered: bool = False  # by the file; an array's columns have only their places

    def all_names(self) -> tuple[str, ...]:
        return tuple(self.names or (f"x{j + self.first_index}" for j in range(self.matrix.shape[1])))

    def text(self, rows: np.ndarray | slice) -> list[str]:
        """The rows as `column:value` pairs."""
        part = self.matrix[rows]
        columns = [self.names[j] for j in part.indices] if self.names else (part.indices + self.first_index).tolist()
        pairs = [f"{j}:{value!r}".removesuffix(".0") for j, value in zip(columns, part.data.tolist(), strict=True)]
        return [" ".join(pairs[start:end]) for start, end in zip(part.indptr, part.indptr[1:], strict=False)]


@dataclass(frozen=True, eq=False)
class Grid:
    name: str  # of the file, for messages
    names: tuple[str, ...]
    cells: tuple[Cells, ...]
    lines: np.ndarray  # where each row is in the file, from 1
    options: ReadOptions = field(default_factory=ReadOptions)  # as found, where the user left them open
    unit: str = "row"  # what `lines` counts
    sparse: SparseBlock | None = None
    fraction: float | None = None  # how much of the file has been read once this chunk has
    asides: dict[int, str] = field(default_factory=dict)  # rows that hold no data, each with what it is instead
    notes: tuple[Note, ...] = ()
    arrow: Any = None  # a chunk of Parquet as it was stored, with its own types and names

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        return f"{self.unit} {self.lines[row]}"

    def take(self, rows: np.ndarray) -> "Grid":
        sparse = self.sparse and replace(self.sparse, matrix=self.sparse.matrix[rows])
        cells = tuple(column.take(rows) for column in self.cells)
        return replace(self, cells=cells, lines=self.lines[rows], sparse=sparse, asides={}, arrow=None)

    def with_blanks_for(self, marker: str) -> "Grid":
        """For a text file whose format has a marker of its own for missing values."""
        cells = []
        for column in self.cells:
            if isinstance(column, TextCells):
                marked = pc.equal(pc.utf8_trim_whitespace(column.texts), marker)
                column = TextCells.of(pc.if_else(marked, "", column.texts).take(column.codes))
            cells.append(column)
        return replace(self, cells=tuple(cells))

    def empty_rows(self) -> np.ndarray:
        rows = np.arange(0 if self.sparse else len(self))
        for column in self.cells:
            if len(rows):
                rows = rows[column.blank(rows)]
        return rows

    @property
    def written_names(self) -> list[str]:
        return [*self.names, "features"] if self.sparse else list(self.names)

    def written_cells(self) -> list[Cells]:
        """The columns as they are written out. Sparse ones come as one column of pairs."""
        if not self.sparse:
            return list(self.cells)
        return [*self.cells, TextCells.of(texts_of(self.sparse.text(np.arange(len(self)))))]

    def typed(self) -> Any:
        """The cells as typed: an Arrow table of strings."""
        columns = [cells.text() for cells in self.written_cells()]
        for place, stored in enumerate([] if self.arrow is None else self.arrow.columns):
            if pa.types.is_decimal(stored.type) or pa.types.is_timestamp(stored.type):  # more than a float holds
                columns[place] = stored_texts(stored)
        return pa.Table.from_arrays(columns, self.written_names)


WriteRows = Callable[[Grid, Sequence[Any]], None]  # a chunk, and Arrow arrays to write after its columns


@dataclass
class Source:
    """An opened file. Its reader may add to `notes` until the chunks run out."""

    chunks: Iterator[Grid]
    notes: list[Note] = field(default_factory=list)
    types: dict[str, str] = field(default_factory=dict)  # what the file itself declares, by column
    roles: dict[str, str] = field(default_factory=dict)
    sheets: tuple[str, ...] = ()
    has_headings: bool = False  # that were kept as they stand, by choice
