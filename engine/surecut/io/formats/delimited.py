"""CSV and its relatives.

Blocks of plain rows are read by Arrow, on several threads. Any other block goes through the `csv` module a row at a
time, which is slower but knows the line of every fault.
"""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from surecut.io import limits
from surecut.io.cells import TextCells, columns_of, texts_of
from surecut.io.formats.base import HEAD_CHARACTERS, FileToRead, Format
from surecut.io.formats.dialect import Dialect, find_dialect
from surecut.io.formats.plain_rows import read_plain_rows, varied_columns
from surecut.io.grid import Grid, Source
from surecut.io.layout import HEAD_ROWS, TITLE_ROWS, Row, extent, find_layout, is_border, refuse_if_unsplit
from surecut.io.notes import Note
from surecut.io.options import ReadOptions
from surecut.io.streams import Lines
from surecut.io.tidy import is_remark
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.phrases import counted, quoted
from surecut.runtime.threads import background, thread_count

BLOCK_CHARACTERS = 2**22
_MOST_THREADS = 4  # more would only wait for the text to be decoded


def _open(file: FileToRead) -> Source:
    lines, options = file.lines, file.options
    head = lines.block(HEAD_CHARACTERS)
    while head.count("\n") < TITLE_ROWS + (options.header_row or 0) and (more := lines.block(HEAD_CHARACTERS)):
        head += more
    dialect = find_dialect(head, options.separator)
    rows = list(islice(_head_rows(head, dialect), HEAD_ROWS + (options.header_row or 0)))
    limits.check_count(lines.name, max((len(cells) for _, cells in rows), default=0), limits.COLUMNS, "columns")
    refuse_if_unsplit(lines.name, rows)
    layout = find_layout(lines.name, rows, options, "line", file.known, _quotes_first_cells(head))
    lines.put_back("".join(head.split("\n", layout.first_row - 1)[layout.first_row - 1 :]))
    found = replace(options, separator=dialect.separator, header_row=layout.header_row, encoding=lines.encoding)
    lengths = Counter(len(cells) for line, cells in rows if line >= layout.first_row and cells)
    reader = RowReader(lines, dialect, layout.names, found, layout.notes, file.job)
    chunks = reader.chunks(max(lengths, key=lengths.__getitem__, default=0))
    lines.stream.on_closing(chunks.close)  # which stops its threads
    grids = (chunk.with_blanks_for(layout.missing) for chunk in chunks) if layout.missing else chunks
    return Source(grids, layout.notes, layout.types, layout.roles, has_headings=layout.has_headings)


def _quotes_first_cells(head: str) -> bool:
    return all(line.startswith('"') for line in head.split("\n", 3)[:3] if line)


def _head_rows(head: str, dialect: Dialect) -> Iterator[Row]:
    reader, line = dialect.split(io.StringIO(head)), 1
    for cells in reader:
        yield line, cells
        line = reader.line_num + 1  # type: ignore[attr-defined]


class RowReader:
    """Reads the rest of the lines as rows of these columns."""

    def __init__(
        self, lines: Lines, dialect: Dialect, names: Sequence[str], options: ReadOptions, notes: list[Note], job: Job
    ) -> None:
        self._lines, self._dialect, self._notes, self._job = lines, dialect, notes, job
        self._blank = Grid(lines.name, tuple(names), (), np.empty(0), options, "line")
        self._width = len(names)
        self._remarks: list[Row] = []
        self._footnote: Row | None = None  # a short line, which is a fault if more rows follow it
        self._after_gap = False
        self._ahead: deque[tuple[str, int, float, Future[Any]]] = deque()  # blocks, first lines, progress and rows

    def chunks(self, usual_length: int) -> Generator[Grid, None, None]:
        """`usual_length` counts the empty cells that trailing separators add."""
        size, length = BLOCK_CHARACTERS * (1 + min(self._width // 200, 3)), max(usual_length, self._width)
        threads = min(thread_count(), _MOST_THREADS)
        varied: set[int] | None = None  # known after the first block
        with background(threads) as pool:
            while True:
                while len(self._ahead) < threads + (varied is not None):
                    first, block = self._lines.count + 1, self._lines.block(size)
                    if not block and (self._ahead or varied is not None):
                        break
                    if self._width == 1 and (rows := block.rstrip("\n")):  # here an empty line is an empty cell
                        block = re.sub("(?m)^$", 2 * (self._dialect.quote or ""), rows) + block[len(rows) :]
                    span = range(first, self._lines.count + 1)
                    reading = pool.submit(
                        read_plain_rows, block, span, self._dialect, self._width, length, varied or ()
                    )
                    self._ahead.append((block, first, self._lines.stream.fraction, reading))
                if not self._ahead:
                    break
                block, first, fraction, reading = self._ahead.popleft()
                cells, lines = (None if self._footnote else reading.result()) or self._read_carefully(block, first)
                if varied is None:
                    varied = varied_columns(cells)
                yield replace(self._blank, cells=tuple(cells), lines=lines, fraction=fraction)
        if self._remarks:
            line, remark = self._remarks[0]
            text = (
                f"Skipped {counted(len(self._remarks), 'line')} of remarks, from line {line}: {quoted(remark[0], 40)}."
            )
            self._notes.append(Note(text, undo={"keep": "totals"}))

    def _read_carefully(self, block: str, first: int) -> tuple[Sequence[TextCells], np.ndarray]:
        numbers, parts, batch = [], [], []
        for line, cells in self._records(block, first):
            if row := self._fitted(line, cells):
                numbers.append(line)
                batch.append(row)
            if len(batch) * self._width >= 100_000:
                self._job.check()
                parts.append(texts_of([cell for row in batch for cell in row]))
                batch = []
        flat = pa.concat_arrays([*parts, texts_of([cell for row in batch for cell in row])])
        return columns_of(flat, self._width), np.array(numbers, np.int64)

    def _records(self, block: str, line: int) -> Iterator[Row]:
        taken: list[str] = []  # the lines of the record being read
        ran_out = False

        def feed() -> Iterator[str]:
            nonlocal ran_out
            for text in io.StringIO(block):
                taken.append(text)
                yield text
            while taken and self._ahead:  # a quoted cell runs on past the block
                self._lines.put_back(self._ahead.pop()[0])
            while taken and (text := self._lines.block(1)):
                self._job.check()
                taken.append(text)
                yield text
            ran_out = True

        try:
            for cells in self._dialect.split(feed()):
                if len(taken) > 1 or ran_out:  # a stray quote must not swallow rows unnoticed
                    list(self._dialect.split(iter(taken), strict=True))
                yield line, cells
                line += len(taken)
                taken.clear()
        except csv.Error:
            raise SurecutError(
                f"{self._lines.name}, line {line}: a quotation mark is not closed. The file may be cut off."
            ) from None

    def _fitted(self, line: int, cells: list[str]) -> list[str] | None:
        """The row with one cell for each column, or None for a line that is no row."""
        width = self._width
        if len(cells) != width and not extent(cells):
            self._after_gap = True
            return [""] * width if len(cells) > 1 else None
        if len(cells) == width or (len(cells) > width and extent(cells) <= width):
            if self._footnote and extent(cells):
                raise self._ragged(*self._footnote)
            self._after_gap = False
            return cells[:width]
        if is_border(cells):
            return None
        is_comment = cells[0].startswith(("#", "%", "//"))
        if not is_comment and not (len(cells) < width and is_remark(cells, self._after_gap)):
            raise self._ragged(line, cells)
        if "totals" in self._blank.options.keep and len(cells) < width:
            return cells + [""] * (width - len(cells))
        self._remarks.append((line, cells[:1]))
        self._footnote = self._footnote or (None if is_comment else (line, cells))
        return None

    def _ragged(self, line: int, cells: Sequence[str]) -> SurecutError:
        cause = "The row is incomplete, or the file is cut off"
        if len(cells) > self._width:
            cause = "A value may hold the separator without quotes around it"
        return SurecutError(
            f"{self._lines.name}, line {line}: {counted(len(cells), 'value')} where the table has "
            f"{counted(self._width, 'column')}. {cause}."
        )


FORMAT = Format(lambda _: True, _open, is_text=True)
