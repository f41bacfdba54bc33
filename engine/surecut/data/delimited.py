"""CSV and its relatives.

Arrow reads a block of lines if each is one plain row. Any other block goes through the `csv` module a row at a time,
which is slower but knows the line of every fault.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from surecut.data import limits
from surecut.data.cells import Cells, TextCells, columns_of, texts_of
from surecut.data.grid import Grid, Source
from surecut.data.layout import HEAD_ROWS, Row, extent, find_layout
from surecut.data.notes import Note, counted, quoted
from surecut.data.options import SPACES, ReadOptions
from surecut.data.streams import Lines
from surecut.data.tidy import is_remark
from surecut.errors import SurecutError
from surecut.jobs import Job

BLOCK_CHARACTERS = 2**22
_SPELLINGS = pa.dictionary(pa.int32(), pa.string())

csv.field_size_limit(limits.LINE_CHARACTERS)


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'
    escape: str | None = None

    def split(self, lines: Iterator[str], strict: bool = False) -> Iterator[list[str]]:
        if self.separator == SPACES:
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        separator = " " if self.separator == SPACES else self.separator
        return csv.reader(
            lines,
            delimiter=separator,
            quotechar=self.quote,
            escapechar=self.escape,
            skipinitialspace=True,
            strict=strict,
        )


def find_dialect(head: str, separator: str | None) -> Dialect:
    import clevercsv

    lines = [line for line in head.split("\n")[:60] if line.strip(' \t,;"') and not line.startswith("#")]
    if declared := re.match(r'"?sep=(.)"?\s*\n', head):
        separator = separator or declared[1]
    # Titles are at the top, and long lines and padding only slow and mislead the detector.
    lines = lines[-max(3, min(20, 4000 // max(map(len, lines), default=1))) :]
    sample = "\n".join(re.sub(r" *([,;\t|]) *| +", lambda gap: gap[1] or " ", line.strip(" "))[:4000] for line in lines)
    candidates = [" " if separator == SPACES else separator] if separator else [",", ";", "\t", "|", " "]
    found = clevercsv.Detector().detect(sample, delimiters=candidates) if sample else None
    separator = separator or (found and found.delimiter) or ","
    if separator == "\t" and len({line.count("\t") for line in lines}) > 1 == len({len(x.split()) for x in lines}):
        separator = SPACES  # tabs that only line the columns up
    quote = (
        "'" if found and found.quotechar == "'" and re.search(r"(?m)(^|[,;\t| ])'[^'\n]*'([,;\t| ]|$)", sample) else '"'
    )
    return Dialect(
        SPACES if separator == " " else separator, quote, "\\" if found and found.escapechar == "\\" else None
    )


def open_delimited(lines: Lines, options: ReadOptions, known: Collection[str], job: Job) -> Source:
    head = lines.block(2**18)
    while head.count("\n") < 12 + (options.header_row or 0) and (more := lines.block(2**18)):
        head += more
    dialect = find_dialect(head, options.separator)
    rows = list(islice(_head_rows(head, dialect), HEAD_ROWS + (options.header_row or 0)))
    limits.check_count(lines.name, max((len(cells) for _, cells in rows), default=0), limits.COLUMNS, "columns")
    layout = find_layout(lines.name, rows, options.header_row, "line", known)
    lines.put_back("".join(head.split("\n", layout.first_row - 1)[layout.first_row - 1 :]))
    found = replace(options, separator=dialect.separator, header_row=layout.header_row, encoding=lines.encoding)
    lengths = Counter(len(cells) for line, cells in rows if line >= layout.first_row and cells)
    reader = RowReader(lines, dialect, layout.names, found, layout.notes, job)
    return Source(
        reader.chunks(max(lengths, key=lengths.__getitem__, default=0)), layout.notes, layout.types, layout.roles
    )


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

    def chunks(self, usual_length: int) -> Iterator[Grid]:
        """`usual_length` counts the empty cells that trailing separators add."""
        size, sent = BLOCK_CHARACTERS * (1 + min(self._width // 200, 3)), False
        while True:
            first = self._lines.count + 1
            block = self._lines.block(size)
            if not block and sent:
                break
            read = self._read_quickly(block, first, max(usual_length, self._width))
            cells, lines = read or self._read_carefully(block, first)
            yield replace(self._blank, cells=tuple(cells), lines=lines, fraction=self._lines.stream.fraction)
            sent = True
        if self._remarks:
            line, remark = self._remarks[0]
            text = (
                f"Skipped {counted(len(self._remarks), 'line')} of remarks, from line {line}: {quoted(remark[0], 40)}."
            )
            self._notes.append(Note(text, undo={"keep": "totals"}))

    def _read_quickly(self, block: str, first: int, length: int) -> tuple[Sequence[Cells], np.ndarray] | None:
        separator, quote = self._dialect.separator, self._dialect.quote
        if separator == SPACES and block and quote not in block:
            block, separator = "\n".join(" ".join(line.split()) for line in block.split("\n")), " "
        if not block or len(separator.encode()) > 1 or self._footnote:
            return None
        if quote in block and (f"{separator} {quote}" in block or block[:-1].rpartition("\n")[2].count(quote) % 2):
            return None
        names = [str(place) for place in range(length)]
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(block.encode()),
                pyarrow.csv.ReadOptions(column_names=names, block_size=2**30, use_threads=False),
                pyarrow.csv.ParseOptions(
                    delimiter=separator, quote_char=quote, escape_char=self._dialect.escape or False
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, _SPELLINGS), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return None
        cells = [TextCells.of(column.combine_chunks()) for column in table.columns]
        if len(table) != self._lines.count + 1 - first or not all(c.blank().all() for c in cells[self._width :]):
            return None
        return cells[: self._width], np.arange(first, first + len(table), dtype=np.int64)

    def _read_carefully(self, block: str, first: int) -> tuple[Sequence[Cells], np.ndarray]:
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
            while taken and (text := self._lines.block(1)):  # a quoted cell runs on past the block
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
