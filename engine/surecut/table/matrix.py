"""From a table's feature columns to one matrix, and to the schema that does the same for other rows."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from surecut.io import limits
from surecut.io.cells import NumberCells
from surecut.io.grid import Grid
from surecut.io.names import is_positional
from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import listed, quoted
from surecut.table.content import ColumnContent
from surecut.table.features import Features
from surecut.table.roles.assign import Column
from surecut.table.roles.time import date_fields
from surecut.table.schema import Schema, SparseFields
from surecut.table.types import Date, Number


def build_features(
    grid: Grid,
    columns: Sequence[Column],
    contents: Mapping[str, ColumnContent],
    ignored: Collection[str],
    event_date: str | None,
) -> tuple[Features, Schema]:
    if grid.sparse:
        names = grid.sparse.all_names()
        left_out = tuple(place for place, name in enumerate(names) if name in ignored) if ignored else ()
        sparse = SparseFields(len(names), grid.sparse.first_index, tuple(grid.sparse.names or ()), left_out)
        schema = Schema((), sparse=sparse)
        if len(left_out) == len(names):
            raise SurecutError(f"{grid.name} has no usable column to predict from.")
        return schema.features(sparse.aligned(grid.sparse)[0]), schema

    used = {c.name: contents[c.name].read_as(c.type_class) for c in columns if c.role == "feature"}
    if not used:
        others = listed([f"{quoted(column.name)} ({column.role})" for column in columns], 8)
        raise SurecutError(f"{grid.name} has no usable column to predict from. It has only {others}.")
    for name, typed in used.items():
        if isinstance(typed, Number) and (row := typed.first_infinity()) is not None:
            raise SurecutError(
                f"{grid.name}, {grid.place(row)}: {quoted(name)} holds an infinity. "
                "Correct it, leave the cell empty, or ignore the column."
            )
    options = grid.options
    dates = date_fields([typed.content for typed in used.values() if isinstance(typed, Date)], event_date, used)
    fields = tuple(dates.get(name) or typed.field() for name, typed in used.items())
    unnamed = len(grid.names) if all(map(is_positional, grid.names)) else 0
    schema = Schema(fields, decimal=options.decimal, day_first=options.day_first, keep=options.keep, unnamed=unnamed)
    limits.check_memory(grid.name, 8 * len(grid) * len(schema.feature_names))
    messages = {field.name: field.messages(used[field.name].cells) for field in schema.texts.values()}
    codes = {field.name: field.codes(messages[field.name]) for field in schema.texts.values()}

    def values_of(rows: slice) -> dict[str, np.ndarray]:
        return {name: codes[name][rows] if name in codes else typed.values(rows) for name, typed in used.items()}

    matrix = schema.matrix(values_of, len(grid))
    for place, name in enumerate(schema.sources):
        cells = used[name].cells
        if isinstance(used[name], Number) and isinstance(cells, NumberCells) and cells.values.dtype == np.float64:
            cells.values = matrix[:, place]  # so that a large table's numbers are held once
    return schema.features(matrix, messages), schema
