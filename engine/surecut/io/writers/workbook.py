"""Scored rows as an Excel workbook. A column's type depends on all its rows, so they wait on disk until the last."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Any

import pyarrow as pa

from surecut.io.cells import cells_of
from surecut.io.grid import Grid, WriteRows
from surecut.io.options import ReadOptions
from surecut.io.writers.sheet_cells import BOOLEAN, MISSING, SheetColumn
from surecut.runtime.atomic import atomic_write
from surecut.runtime.batches import CACHED_CELLS, batch_rows, batches
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_576, 16_384, 32_767
_SPELLED = ReadOptions(encoding="utf-8")  # so that a class called 1 is a number, as it is in the label's column
_RECORD = pa.struct({"text": pa.string(), "form": pa.string(), "value": pa.float64()})


def write_text(sheet: Any, row: int, column: int, text: str, style: Any = None) -> None:
    """Never as a formula or a link. XlsxWriter 3.2 takes a string in <r> tags for its own markup, so that is split."""
    if text.startswith("<r>") and text.endswith("</r>"):
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], *filter(None, [style]))
    else:
        sheet.write_string(row, column, text, style)


@contextmanager
def open_output(path: Path, header: Sequence[str], job: Job) -> Iterator[WriteRows]:
    if len(header) > SHEET_COLUMNS:
        raise _too_much(path, f"{SHEET_COLUMNS:,} columns")
    columns, schema, count = [SheetColumn() for _ in header], pa.schema((name, _RECORD) for name in header), 0

    def write(grid: Grid, added: Sequence[Any]) -> None:
        nonlocal count
        count += len(grid)
        if count >= SHEET_ROWS:
            raise _too_much(path, f"{SHEET_ROWS - 1:,} rows")
        own = [(cells, grid.options) for cells in grid.written_cells()]
        records = []
        for column, (cells, options) in zip(columns, own + [(cells_of(a), _SPELLED) for a in added], strict=True):
            job.check()
            records.append(column.read(cells, options))
        waiting.write_batch(pa.record_batch(records, schema))

    with atomic_write(path) as file, TemporaryFile() as scratch:
        with pa.ipc.new_stream(scratch, schema) as waiting:
            yield write
        scratch.seek(0)
        with _sheet(file, header, columns) as (sheet, styles):
            forms = [column.form for column in columns]
            for number, row in enumerate(_rows(scratch, count, job, f"Writing {path.name}"), 1):
                for place, (text, form, value) in enumerate(row):
                    if form == forms[place] == BOOLEAN:
                        sheet.write_boolean(number, place, bool(value))
                    elif form == forms[place]:
                        sheet.write_number(number, place, value, styles[place])
                    elif len(text) > CELL_CHARACTERS:
                        raise _too_much(path, f"{CELL_CHARACTERS:,} characters in a cell")
                    elif text and not (forms[place] and form == MISSING):
                        write_text(sheet, number, place, text)
            sheet.autofilter(0, 0, count, len(header) - 1)


def _too_much(path: Path, what: str) -> SurecutError:
    return SurecutError(f"{path}: a workbook cannot hold more than {what}. Save as .csv or .parquet instead.")


def _rows(scratch: IO[bytes], count: int, job: Job, status: str) -> Iterator[tuple[tuple[str, str, float], ...]]:
    done = 0
    for chunk in pa.ipc.open_stream(scratch):
        for rows in batches(len(chunk), batch_rows(chunk.num_columns, CACHED_CELLS // 10)):
            job.report(status, (done + rows.start) / count)
            fields = [[part.to_pylist() for part in column.flatten()] for column in chunk[rows].columns]
            yield from zip(*(zip(*parts, strict=True) for parts in fields), strict=True)
        done += len(chunk)


@contextmanager
def _sheet(file: IO[bytes], header: Sequence[str], columns: Sequence[SheetColumn]) -> Iterator[tuple[Any, list[Any]]]:
    """The sheet with its header written, and the style of each column's values."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    try:
        with (
            TemporaryDirectory(ignore_cleanup_errors=True) as folder,
            Workbook(file, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book,
        ):
            sheet, bold = book.add_worksheet("Scored"), book.add_format({"bold": True})
            sheet.freeze_panes(1, 0)
            for place, (name, column) in enumerate(zip(header, columns, strict=True)):
                widest = max(len(name) + 2, column.width, len(column.number_format), 10)
                sheet.set_column(place, place, min(widest + 2, 45))  # a number that does not fit shows as ###
                write_text(sheet, 0, place, name, bold)
            yield sheet, [book.add_format({"num_format": column.number_format}) for column in columns]
    except FileCreateError as error:
        raise error.args[0] from None
