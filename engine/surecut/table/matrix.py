"""From a table's feature columns to one matrix, and to the schema that does the same for other rows."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from surecut.io import limits
from surecut.io.cells import NumberCells
from surecut.io.dates import DATE_PARTS, date_part
from surecut.io.grid import Grid
from surecut.io.names import is_positional
from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import listed, quoted
from surecut.runtime.threads import for_chunks
from surecut.table.content import Content
from surecut.table.features import Features
from surecut.table.roles.assign import Column
from surecut.table.schema import Field, Schema, SparseFields

_BLOCK_CELLS = 2**18  # filled at a time, so that writing columns into rows stays in the cache


def build_features(
    grid: Grid, columns: Sequence[Column], contents: Mapping[str, Content], ignored: Collection[str]
) -> tuple[Features, Schema]:
    if grid.sparse:
        names = grid.sparse.all_names()
        left_out = tuple(place for place, name in enumerate(names) if name in ignored) if ignored else ()
        sparse = SparseFields(len(names), grid.sparse.first_index, tuple(grid.sparse.names or ()), left_out)
        schema = Schema((), sparse=sparse)
        if len(left_out) == len(names):
            raise SurecutError(f"{grid.name} has no usable column to predict from.")
        return schema.features(sparse.aligned(grid.sparse)[0]), schema

    used = [(column, contents[column.name]) for column in columns if column.role == "feature"]
    if not used:
        others = listed([f"{quoted(column.name)} ({column.role})" for column in columns], 8)
        raise SurecutError(f"{grid.name} has no usable column to predict from. It has only {others}.")
    for column, content in used:
        if column.type == "number" and (row := content.first_infinity()) is not None:
            raise SurecutError(
                f"{grid.name}, {grid.place(row)}: {quoted(column.name)} holds an infinity. "
                "Correct it, leave the cell empty, or ignore the column."
            )
    options = grid.options
    fields = tuple(_field(column, content) for column, content in used)
    unnamed = len(grid.names) if all(map(is_positional, grid.names)) else 0
    schema = Schema(fields, decimal=options.decimal, day_first=options.day_first, keep=options.keep, unnamed=unnamed)
    limits.check_memory(grid.name, 8 * len(grid) * len(schema.feature_names))
    matrix = np.empty((len(grid), len(schema.feature_names)))
    places = np.cumsum([0] + [1 + len(field.parts) for field in fields])
    step = max(_BLOCK_CELLS // matrix.shape[1], 4096)

    def fill(first: int, last: int) -> None:
        block = np.empty((matrix.shape[1], min(step, last - first)))
        for start in range(first, last, step):
            rows = slice(start, min(start + step, last))
            part = block[:, : rows.stop - start]
            for place, field, (_, content) in zip(places, fields, used, strict=False):
                field.fill(part[place:], content.sample(field.type, rows))
            matrix[rows] = part.T

    for_chunks(fill, len(grid), least=step)
    for place, field, (_, content) in zip(places, fields, used, strict=False):
        cells = content.cells
        if field.type == "number" and isinstance(cells, NumberCells) and cells.values.dtype == np.float64:
            cells.values = matrix[:, place]  # so that a large table's numbers are held once
    return schema.features(matrix), schema


def _field(column: Column, content: Content) -> Field:
    if column.type == "number":
        return Field(column.name, "number", percent=content.hundred_percent, unit=content.unit)
    if column.type == "date":
        days = content.values("date")
        days = days[~np.isnan(days)]
        return Field(
            column.name, "date", parts=tuple(p for p in DATE_PARTS if len(days) and np.ptp(date_part(days, p)))
        )
    return Field(column.name, "category", tuple(content.categories.names.to_pylist()))
