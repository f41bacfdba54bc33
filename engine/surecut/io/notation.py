"""A file's decimal mark and order of day and month, from the values that can be read only one way."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from surecut.io.cells import TextCells, matches
from surecut.io.dates import could_be_dates, order_evidence
from surecut.io.grid import Grid
from surecut.io.numbers import decimal_evidence, parse_numbers
from surecut.io.options import ReadOptions
from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import quoted

_SPELLINGS = 10_000  # in all columns together


def find_notation(grid: Grid, trained_decimal: str | None = None) -> ReadOptions:
    options = grid.options
    typed = {name: cells for name, cells in zip(grid.names, grid.cells, strict=True) if isinstance(cells, TextCells)}
    if not typed:
        return options
    share = max(_SPELLINGS // len(typed), 5)
    texts = pa.concat_arrays([cells.texts[:share] for cells in typed.values()])
    if options.day_first is None and (dates := could_be_dates(texts)).any():
        day_firsts, month_firsts = order_evidence(texts.filter(dates))
        if bool(day_firsts) != bool(month_firsts):
            options = replace(options, day_first=bool(day_firsts))
    if options.decimal is None:
        marked = texts.filter(matches(texts, r"\d[.,]\d"))
        points, commas, either = decimal_evidence(marked)
        if points or commas:
            options = replace(options, decimal="," if commas > points else ".")
        elif either.any():
            # Only numbers such as 1,234. A mark that was the decimal one in training is taken to be so again.
            if trained_decimal and matches(marked.filter(either), re.escape(trained_decimal)).all():
                return replace(options, decimal=trained_decimal)
            if options.separator not in (",", None):
                for name, cells in typed.items():
                    _refuse_if_ambiguous(grid, name, cells)
            options = replace(options, decimal=".")
    return options


def _refuse_if_ambiguous(grid: Grid, name: str, cells: TextCells) -> None:
    points, commas, either = decimal_evidence(cells.texts)
    if grid.options.separator != ";":  # only where semicolons separate is a point likely to mark thousands
        either = either & matches(cells.texts, ",")
    if points or commas or not either.any() or parse_numbers(cells.texts, None)[1].mean() > 0.5:
        return
    row = int(np.argmax(either[cells.codes]))
    value = cells.texts[cells.codes[row]].as_py().strip()
    raise SurecutError(
        f"{grid.name}, {grid.place(row)}: {quoted(value)} in {quoted(name)} could have a decimal mark or a thousands "
        "mark, and no other number settles it. Choose the decimal mark in the import options, or with --decimal."
    )
