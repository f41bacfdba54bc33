"""Joining a file's chunks into one grid, in little memory and within the limits."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from surecut.io import limits
from surecut.io.cells import EXACT_INTEGERS, Cells, NumberCells, TextCells, joined, matches
from surecut.io.grid import Grid, Source, SparseBlock
from surecut.io.notation import find_date_order, find_notation
from surecut.io.numbers import parse_numbers, read_numbers
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import quoted
from surecut.runtime.threads import for_chunks

SPELLED_BYTES = 2**25  # after this much text, columns of many numbers keep their values but not their spelling
_FORECAST_ROWS = 100_000  # enough to foresee the size of the whole file


class _Column:
    """A column's chunks. Their numbers share one large array, as the system never gets many small ones back."""

    def __init__(self, first: Cells, decimal: str | None) -> None:
        self._parts, self._decimal = [first], decimal
        self._room = np.empty(0)
        self.text_bytes = first.texts.nbytes if isinstance(first, TextCells) else 0

    def add(self, cells: Cells, rows_to_come: int, is_large: bool) -> None:
        cells = _as_numbers(cells, self._decimal) if is_large else cells
        if isinstance(cells, NumberCells):
            if len(self._room) < len(cells):
                self._room = np.empty(len(cells) + rows_to_come, cells.values.dtype)
            values, self._room = self._room[: len(cells)], self._room[len(cells) :]
            values[:] = cells.values
            cells = replace(cells, values=values)
        else:
            self.text_bytes += cells.texts.nbytes
        self._parts.append(cells)

    def whole(self, is_large: bool) -> Cells:
        parts, self._parts, self._room = self._parts, [], np.empty(0)
        if is_large and any(isinstance(cells, NumberCells) for cells in parts):
            parts = [_as_numbers(cells, self._decimal) for cells in parts]
        whole = joined(parts)
        # With more than a few words among the numbers, the column's type is an open question.
        if isinstance(whole, NumberCells) and len(read_numbers(whole.rest, self._decimal)[1]) > 0.005 * len(whole):
            return whole.coded()
        return whole


def gather(source: Source, job: Job) -> Grid:
    first = replace(next(source.chunks), arrow=None)
    name, options = first.name, find_notation(first)
    limits.check_count(name, len(first.names), limits.COLUMNS, "columns")
    limits.check_count(name, len(first), limits.ROWS, "rows")
    columns = [_Column(cells, options.decimal) for cells in first.cells]
    blocks, lines, rows, spelled = [first.sparse], [first.lines], len(first), 0
    for chunk in source.chunks:
        job.report(f"Reading {name}", chunk.fraction)
        rows += len(chunk)
        rows_to_come = _foresee(chunk, rows) if rows >= _FORECAST_ROWS or spelled > SPELLED_BYTES else 0
        limits.check_count(name, rows, limits.ROWS, "rows")
        add = partial(_Column.add, rows_to_come=rows_to_come, is_large=spelled > SPELLED_BYTES)
        _on_all_cores(add, job, columns, chunk.cells)
        _check_text(first, columns)
        spelled += sum(cells.texts.nbytes for cells in chunk.cells if isinstance(cells, TextCells))
        lines.append(chunk.lines)
        blocks.append(chunk.sparse)
    whole = _on_all_cores(partial(_Column.whole, is_large=spelled > SPELLED_BYTES), job, columns)
    pa.default_memory_pool().release_unused()
    grid = replace(first, cells=tuple(whole), lines=np.concatenate(lines), options=options, notes=tuple(source.notes))
    if len(lines) > 1:
        grid = replace(grid, options=replace(options, day_first=find_date_order(grid)))
    return replace(grid, sparse=_stacked(name, [block for block in blocks if block])) if first.sparse else grid


def _foresee(chunk: Grid, rows: int) -> int:
    """How many rows are still to come. Refuses now what would be refused minutes later."""
    rows_to_come = int(rows / chunk.fraction) - rows if chunk.fraction else 0
    limits.check_count(chunk.name, (rows + rows_to_come) // 2, limits.ROWS, "rows")
    limits.check_memory(chunk.name, max(8 * rows_to_come * len(chunk.cells), 2**25))  # as features, 8 bytes a cell
    return rows_to_come


def _check_text(grid: Grid, columns: Sequence[_Column]) -> None:
    for name, column in zip(grid.names, columns, strict=True):
        if column.text_bytes > limits.TEXT_BYTES:
            raise SurecutError(
                f"{grid.name}: {quoted(name)} holds more than {limits.size_text(limits.TEXT_BYTES)} of text, which is "
                "the most that Surecut opens in one column. Save the table with shorter texts, or with fewer rows."
            )


def _on_all_cores(work: Callable[..., Any], job: Job, *arguments: Sequence[Any]) -> list[Any]:
    results = [None] * len(arguments[0])

    def some(start: int, stop: int) -> None:
        results[start:stop] = map(work, *(values[start:stop] for values in arguments))

    for_chunks(some, len(results), job)
    return results


def _stacked(name: str, blocks: list[SparseBlock]) -> SparseBlock:
    from scipy.sparse import vstack

    width = max(block.matrix.shape[1] for block in blocks)
    limits.check_count(name, width - 1, limits.SPARSE_COLUMNS, "columns")
    limits.check_memory(name, 12 * sum(block.matrix.nnz for block in blocks))
    for block in blocks:
        block.matrix.resize(block.matrix.shape[0], width)
    matrix = vstack([block.matrix for block in blocks], "csr")
    if blocks[0].first_index == 0 and matrix.indices.all():  # the file counts its columns from 1
        matrix.indices -= 1
        matrix.resize(matrix.shape[0], width - 1)
        return SparseBlock(matrix, is_numbered=True)
    return replace(blocks[0], matrix=matrix)


def _as_numbers(cells: Cells, decimal: str | None) -> Cells:
    """The cells as numbers, if they are many different numbers and their spelling does not matter."""
    if not isinstance(cells, TextCells) or len(cells.texts) < len(cells) / 4:
        return cells
    if parse_numbers(cells.texts[:20], decimal)[1].any():
        return cells
    values, unreadable = parse_numbers(cells.texts, decimal)
    if unreadable.any():
        return cells
    # Leading zeros and more digits than a float holds are marks of an ID.
    if not (values[:100] % 1 > 0).any() and (
        (np.abs(values) >= EXACT_INTEGERS).any() or matches(cells.texts, r"^\s*(0\d|\+)").any()
    ):
        return cells
    return NumberCells(values.take(cells.codes))
