"""A file's decimal mark and order of day and month, from the values that can be read only one way."""

import re
from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pyarrow as pa

from surecut.io.cells import TextCells, Texts, matches
from surecut.io.dates import order_evidence
from surecut.io.grid import Grid
from surecut.io.numbers import decimal_evidence, parse_numbers
from surecut.io.options import ReadOptions
from surecut.runtime.errors import SurecutError
from surecut.runtime.phrases import quoted

_SPELLINGS = 10_000  # in all columns together
_SOME = 200  # among so many spellings, a column of dates has a date
_OPEN_DATE = r"^\s*\d\d?[-/]\d\d?[-/]\d\d"


def _spelled_columns(grid: Grid) -> dict[str, TextCells]:
    return {name: cells for name, cells in zip(grid.names, grid.cells, strict=True) if isinstance(cells, TextCells)}


def _some_spellings(columns: Collection[TextCells]) -> Texts:
    return pa.concat_arrays([cells.texts[: max(_SPELLINGS // len(columns), 5)] for cells in columns])


def find_date_order(grid: Grid) -> bool | None:
    """Whether the day is first. Every date counts, as a file in order of time may begin with days below 13."""
    columns = _spelled_columns(grid).values()
    if grid.options.day_first is not None or not columns or not matches(_some_spellings(columns), _OPEN_DATE).any():
        return grid.options.day_first
    dates = [cells.texts for cells in columns if matches(cells.texts[:_SOME], _OPEN_DATE).any()]
    day_firsts, month_firsts = np.sum([(0, 0), *map(order_evidence, dates)], axis=0)
    return bool(day_firsts) if bool(day_firsts) != bool(month_firsts) else None


def find_notation(grid: Grid, trained_decimal: str | None = None) -> ReadOptions:
    options, typed = replace(grid.options, day_first=find_date_order(grid)), _spelled_columns(grid)
    if typed and options.decimal is None:
        marked = _marked(_some_spellings(typed.values()))
        points, commas, either = decimal_evidence(marked)
        if not points and not commas:  # the first rows do not settle it
            marked = _marked(pa.concat_arrays([cells.texts for cells in typed.values()]))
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


def _marked(texts: Texts) -> Texts:
    return texts.filter(matches(texts, r"\d[.,]\d"))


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
