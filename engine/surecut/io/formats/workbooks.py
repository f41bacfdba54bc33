"""Excel and OpenDocument workbooks."""

import datetime
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from surecut.io.cells import Cells, Kind
from surecut.io.formats.base import FileToRead, Format
from surecut.io.formats.percent_columns import percent_columns
from surecut.io.formats.workbook_size import check_size
from surecut.io.grid import Grid, Source
from surecut.io.layout import HEAD_ROWS, find_layout, refuse_if_unsplit
from surecut.io.names import is_positional, key, unique_names
from surecut.io.notes import Note
from surecut.io.objects import object_cells, spelled
from surecut.io.streams import Stream
from surecut.runtime.batches import CACHED_CELLS, batch_rows
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import listed, quoted

_FEWEST_ROWS = 100  # in a chunk, as each of its columns has a fixed cost
_DAY_ZERO = datetime.datetime(1899, 12, 31)
_PLAINLY_DATA = 5000  # cells; the sheets after one this large need not be read


def is_workbook(stream: Stream) -> bool:
    is_zipped = any(member.filename.startswith(("xl/", "content.xml")) for member in stream.members)
    return is_zipped or stream.head.startswith(b"\xd0\xcf\x11\xe0")


def _open(file: FileToRead) -> Source:
    name, stream, options, known, job = file.stream.name, file.stream, file.options, file.known, file.job
    with _opened(stream, job) as (book, sheets):
        if options.sheet:
            sheet = _chosen_sheet(name, book, sheets, options.sheet)
        else:
            sheet = _best_sheet(name, book, sheets, known, job)

    head = _head(sheet, HEAD_ROWS + (options.header_row or 0))
    refuse_if_unsplit(name, head)
    if options.header_row is None and _is_prose(head):
        raise SurecutError(
            f"{name}: the sheet {quoted(sheet.name)} holds notes, not a table. "
            f"Its sheets are {listed([quoted(other) for other in sheets], 20)}."
        )
    layout = find_layout(name, head, options, "row", known)
    if len(sheets) > 1:
        others = listed([quoted(other) for other in sheets if other != sheet.name], 8)
        layout.notes.insert(0, Note(f"Read the sheet {quoted(sheet.name)}. The workbook also has {others}."))
    header = [*("" if is_positional(column) else column for column in layout.names), *[""] * (sheet.end[1] + 1)]
    places = _used_columns(sheet, header, layout.first_row, job)
    names = unique_names(header[place] for place in places)
    blank = Grid(name, names, (), np.empty(0), replace(options, sheet=sheet.name, header_row=layout.header_row))
    percents = percent_columns(stream.data, sheet.name, job) if stream.members else set()
    chunks = _chunks(sheet, blank, places, percents, layout.first_row)
    return Source(chunks, layout.notes, layout.types, layout.roles, sheets, layout.has_headings)


def sheets_of(stream: Stream, job: Job) -> tuple[str, ...]:
    with _opened(stream, job) as (_, sheets):
        return sheets


@contextmanager
def _opened(stream: Stream, job: Job) -> Iterator[tuple[Any, tuple[str, ...]]]:
    """The workbook and its sheets, the hidden ones last."""
    file = stream.seekable()
    if stream.members:
        check_size(stream.name, file, job)
    try:
        book = CalamineWorkbook.from_filelike(file)
        found = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        yield book, tuple(sheet.name for sheet in sorted(found, key=lambda s: s.visible != SheetVisibleEnum.Visible))
    except PasswordError:
        raise SurecutError(f"{stream.name} has a password. Save a copy without one.") from None
    except CalamineError as error:
        raise SurecutError(f"{stream.name} is damaged, cut off or not a workbook ({error}).") from None


def _load(book: Any, sheet: str) -> Any:
    try:
        return book.get_sheet_by_name(sheet, load_merged_cells=True)
    except MergedCellsNotSupported:  # in ODS
        return book.get_sheet_by_name(sheet, load_merged_cells=False)


def _chosen_sheet(name: str, book: Any, sheets: Sequence[str], wanted: str) -> Any:
    numbered = [sheet for place, sheet in enumerate(sheets, 1) if str(place) == wanted]
    for sheet in [s for s in sheets if s == wanted] + [s for s in sheets if key(s) == key(wanted)] + numbered:
        return _load(book, sheet)
    raise SurecutError(f"{name} has no sheet {quoted(wanted)}. It has {listed([quoted(s) for s in sheets], 20)}.")


def _best_sheet(name: str, book: Any, sheets: Sequence[str], known: Collection[str], job: Job) -> Any:
    """The first sheet that holds a table, unless a later one is far larger or is the first with the known columns."""
    wanted = set(map(key, known))
    best, best_size = None, 0.0
    for sheet_name in sheets:
        job.report(f"Reading {name}")
        sheet = _load(book, sheet_name)
        head = _head(sheet, HEAD_ROWS)
        if wanted and any(wanted <= set(map(key, cells)) for _, cells in head[:20]):
            return sheet
        filled = sum(bool(cell) for _, cells in head for cell in cells)
        size = filled * max(sheet.height / HEAD_ROWS, 1) * (0.01 if sheet.height < 2 or _is_prose(head) else 1)
        if size > 3 * best_size:
            best, best_size = sheet, size
        if best_size >= _PLAINLY_DATA and not wanted:
            break
    if best is None:
        raise SurecutError(f"{name} is empty.")
    return best


def _is_prose(head: Sequence[tuple[int, list[str]]]) -> bool:
    rows = [cells for _, cells in head if any(cells)]
    filled = [cell for cells in rows for cell in cells if cell]
    width = sum(map(any, zip(*rows, strict=True)))
    sentences = sum(" " in cell for cell in set(filled))
    has_header = any(sum(map(bool, cells)) == width for cells in rows[:12])
    is_patchy = len(filled) < (0.25 if has_header else 0.6) * width * len(rows)
    return sentences > 0.25 * len(filled) and (width == 1 or is_patchy)


def _merged_ranges(sheet: Any) -> Sequence[Any]:
    try:
        return sheet.merged_cell_ranges or ()
    except MergedCellsNotSupported:
        return ()


def _rows(sheet: Any) -> Iterator[list[Any]]:
    """Every row from the first, each from column A. A cell that is merged downwards fills its rows."""
    if sheet.end is None:
        return
    width = sheet.end[1] + 1
    carried: dict[int, tuple[Any, int]] = {}
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in _merged_ranges(sheet):
        if bottom > top and left < width:
            merged.setdefault(top, []).append((left, bottom))
    for number, row in enumerate(sheet.iter_rows()):
        if len(row) < width:
            row = [""] * (width - len(row)) + row
        for column, (value, bottom) in list(carried.items()):
            row[column] = value
            if number == bottom:
                del carried[column]
        carried |= {column: (row[column], bottom) for column, bottom in merged.get(number, ())}
        yield row


def _head(sheet: Any, count: int) -> list[tuple[int, list[str]]]:
    first = sheet.start[0] if sheet.start else 0
    return [(line, list(map(spelled, row))) for line, row in islice(enumerate(_rows(sheet), 1), first, first + count)]


def _used_columns(sheet: Any, header: Sequence[str], first_row: int, job: Job) -> list[int]:
    """Margins and spacers, which have neither a name nor a value, are not columns."""
    unused = {place for place in range(sheet.end[1] + 1) if not header[place]}
    for row in islice(_rows(sheet), first_row - 1, None):
        job.check()
        if not (unused := {place for place in unused if row[place] == ""}):
            break
    return [place for place in range(sheet.end[1] + 1) if place not in unused]


def _chunks(sheet: Any, blank: Grid, places: Sequence[int], percents: Collection[int], line: int) -> Iterator[Grid]:
    rows, first = islice(_rows(sheet), line - 1, None), line
    while (batch := list(islice(rows, max(batch_rows(len(places), CACHED_CELLS), _FEWEST_ROWS)))) or line == first:
        cells = tuple(_cells([row[place] for row in batch], place in percents) for place in places)
        lines = np.arange(line, line + len(batch))
        line += len(batch) or 1
        yield replace(blank, cells=cells, lines=lines, fraction=min(line / (sheet.end[0] + 1), 1))


def _cells(values: list[Any], is_percent: bool) -> Cells:
    if datetime.time in map(type, values):  # among times, a sheet's first days are durations of 24 hours and more
        values = list(map(_as_duration, values))
    return object_cells(values, Kind.PERCENT if is_percent else Kind.NUMBER)


def _as_duration(value: Any) -> Any:
    if not isinstance(value, datetime.date) or value.year > 1900:
        return value
    return datetime.datetime.fromisoformat(value.isoformat()) - _DAY_ZERO


FORMAT = Format(lambda file: is_workbook(file.stream), _open)
