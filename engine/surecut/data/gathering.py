"""Joining a file's chunks into one grid, in little memory and within the limits."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from surecut.data import limits
from surecut.data.cells import EXACT_INTEGERS, Cells, NumberCells, TextCells, joined, matches
from surecut.data.grid import Grid, Source, SparseBlock
from surecut.data.notation import find_notation
from surecut.data.numbers import parse_numbers, read_numbers
from surecut.jobs import Job
from surecut.kernels.pool import for_chunks

SPELLED_BYTES = 2**25  # after this much text, columns of many numbers keep their values but not their spelling
_FORECAST_ROWS = 100_000  # enough to foresee the size of the whole file


def gather(source: Source, job: Job) -> Grid:
    first = replace(next(source.chunks), arrow=None)
    name, options = first.name, find_notation(first)
    limits.check_count(name, len(first.names), limits.COLUMNS, "columns")
    limits.check_count(name, len(first), limits.ROWS, "rows")
    parts: list[list[Cells]] = [[cells] for cells in first.cells]
    blocks = [first.sparse]
    lines, rows, spelled = [first.lines], len(first), 0
    for chunk in source.chunks:
        job.report(f"Reading {name}", chunk.fraction)
        rows += len(chunk)
        limits.check_count(name, rows, limits.ROWS, "rows")
        if chunk.fraction and (rows >= _FORECAST_ROWS or spelled > SPELLED_BYTES):
            # Refuse now what would be refused minutes later. The features alone take 8 bytes a cell.
            expected = rows / chunk.fraction
            limits.check_count(name, int(expected / 2), limits.ROWS, "rows")
            limits.check_memory(name, max(8 * (expected - rows) * len(parts), 2**25))
        for column, cells in zip(parts, chunk.cells, strict=True):
            column.append(_as_numbers(cells, options.decimal) if spelled > SPELLED_BYTES else cells)
        spelled += sum(cells.texts.nbytes for cells in chunk.cells if isinstance(cells, TextCells))
        lines.append(chunk.lines)
        blocks.append(chunk.sparse)
    columns = list(first.cells)

    def join(start: int, stop: int) -> None:
        for place in range(start, stop):
            job.check()
            columns[place] = _whole_column(parts[place], options.decimal, spelled > SPELLED_BYTES)
            parts[place].clear()

    if len(lines) > 1 or not all(isinstance(cells, TextCells) for cells in columns):
        for_chunks(join, len(parts), job)
    pa.default_memory_pool().release_unused()
    grid = replace(first, cells=tuple(columns), lines=np.concatenate(lines), options=options, notes=tuple(source.notes))
    return replace(grid, sparse=_stacked(name, [block for block in blocks if block])) if first.sparse else grid


def _whole_column(parts: list[Cells], decimal: str | None, is_large: bool) -> Cells:
    if is_large and any(isinstance(cells, NumberCells) for cells in parts):
        parts = [_as_numbers(cells, decimal) for cells in parts]
    whole = joined(parts)
    # With more than a few words among the numbers, the column's type is an open question.
    if isinstance(whole, NumberCells) and len(read_numbers(whole.rest, decimal)[1]) > 0.005 * len(whole):
        return whole.coded()
    return whole


def _stacked(name: str, blocks: list[SparseBlock]) -> SparseBlock:
    from scipy.sparse import vstack

    width = max(block.matrix.shape[1] for block in blocks)
    limits.check_count(name, width - 1, limits.SPARSE_COLUMNS, "columns")
    limits.check_memory(name, 12 * sum(block.matrix.nnz for block in blocks))
    for block in blocks:
        block.matrix.resize(block.matrix.shape[0], width)
    matrix = vstack([block.matrix for block in blocks], "csr")
    if matrix.nnz < 2**31:
        matrix.indices, matrix.indptr = matrix.indices.astype(np.int32, copy=False), matrix.indptr.astype(np.int32)
    if blocks[0].first_index == 0 and matrix.indices.all():  # the file counts its columns from 1
        matrix.indices -= 1
        matrix.resize(matrix.shape[0], width - 1)
        return SparseBlock(matrix)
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
