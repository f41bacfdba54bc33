"""Scored rows to a file, a chunk at a time, in the format that the file's name asks for."""

import gzip
import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa

from surecut.io.writers.delimited import CsvWriter
from surecut.runtime.atomic import atomic_write
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.suffixes import MODEL_SUFFIX, PROJECT_SUFFIX

Write = Callable[[Any], None]  # takes an Arrow table

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_576, 16_384, 32_767

_OTHER_FORMATS = {".xls", ".xlsm", ".ods", ".json", ".zip", ".bz2", ".xz", ".zst", ".arff", ".npz", ".html", ".pdf"}
# A spreadsheet shows these just as they were typed. `007` and longer numbers stay text.
_SHEET_NUMBER = re.compile(r"(?=[-.0-9]{1,15}\Z)(?!-0\Z)-?(0|[1-9][0-9]{0,10})(\.[0-9]*[1-9])?\Z")


def keeps_types(path: Path) -> bool:
    return path.suffix.lower() in (".parquet", ".pq")


def check_output_name(path: Path) -> None:
    if path.suffix.lower() in {*_OTHER_FORMATS, MODEL_SUFFIX, PROJECT_SUFFIX}:
        raise SurecutError(f"{path}: scored rows cannot be saved as {path.suffix}. Use .csv, .tsv, .xlsx or .parquet.")


def open_output(path: Path, columns: pa.Schema, job: Job) -> AbstractContextManager[Write]:
    """The file appears only if the block ends without an error."""
    if path.suffix.lower() == ".xlsx":
        return _workbook(path, columns.names, job)
    return _parquet(path, columns) if keeps_types(path) else _text(path, columns.names)


@contextmanager
def _text(path: Path, header: list[str]) -> Iterator[Write]:
    name = path.name.lower()
    with atomic_write(path) as file, ExitStack() as closing:
        stream: Any = closing.enter_context(gzip.GzipFile("", "wb", 1, file)) if name.endswith(".gz") else file
        writer = CsvWriter(stream, header, "\t" if name.removesuffix(".gz").endswith(".tsv") else ",")
        yield lambda rows: writer.write(rows.columns)
        writer.finish()


@contextmanager
def _parquet(path: Path, columns: pa.Schema) -> Iterator[Write]:
    from pyarrow.parquet import ParquetWriter

    texts = [column.name for column in columns if not pa.types.is_floating(column.type)]
    with atomic_write(path) as file, ParquetWriter(file, columns, use_dictionary=texts) as writer:
        yield writer.write_table


@contextmanager
def _workbook(path: Path, header: list[str], job: Job) -> Iterator[Write]:
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    written = 1

    def too_much(what: str) -> SurecutError:
        return SurecutError(f"{path}: a workbook cannot hold more than {what}. Save as .csv or .parquet instead.")

    def write(rows: Any) -> None:
        nonlocal written
        if written + len(rows) > SHEET_ROWS:
            raise too_much(f"{SHEET_ROWS - 1:,} rows")
        for cells in zip(*(column.to_pylist() for column in rows.columns), strict=True):
            job.check()
            for place, cell in enumerate(cells):
                if isinstance(cell, float) or (cell and _SHEET_NUMBER.match(cell)):
                    sheet.write_number(written, place, float(cell))
                elif cell and sheet.write_string(written, place, cell):
                    raise too_much(f"{CELL_CHARACTERS:,} characters in a cell")
            written += 1

    if len(header) > SHEET_COLUMNS:
        raise too_much(f"{SHEET_COLUMNS:,} columns")
    with atomic_write(path) as file, TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = Workbook(file, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        sheet, bold = book.add_worksheet("Scored"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for place, name in enumerate(header):
            sheet.set_column(place, place, 45 if name == "reason" else min(max(len(name) + 4, 12), 30))
            sheet.write_string(0, place, name, bold)
        try:
            yield write
            sheet.autofilter(0, 0, written - 1, len(header) - 1)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
        finally:
            sheet.row_data_fh.close()
