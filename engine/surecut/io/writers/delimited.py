"""CSV that a spreadsheet cannot run.

A cell that starts like a formula gets a leading apostrophe. Numbers, signed or not, stay as typed, and so does all
other text. Whole columns are tested through their bytes, so the slow steps run only where a cell needs them.
"""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surecut.runtime.atomic import atomic_write
from surecut.runtime.jobs import Job

# A list, a NumPy array, a pandas Series or an Arrow array, of text or of numbers. None and NaN are blanks.
Cells = Any

CELLS_AT_ONCE = 500_000

_FORMULA = r"^[\s\p{Z}]*[=+\-@＝＋－＠]"
_SIGNED_NUMBER = r"^ *(-+|\+|-inf|[+-]\p{Sc}? ?[.,]?\d[\d.,'’\p{Z}]*([eE][+-]?\d+)?\p{Z}?[%\p{Sc}]?) *$"

# First bytes of a cell that may be a formula: signs, white space, and the lead bytes of wide signs and spaces.
_SUSPECT_START = np.zeros(256, bool)
_SUSPECT_START[list(b"=+-@ \t\n\f\r\xc2\xe1\xe2\xe3\xef")] = True


def as_text(cells: Cells) -> pa.LargeStringArray:
    """Numbers in their shortest form that reads back exactly; blanks as empty text."""
    if not isinstance(cells, pa.Array | pa.ChunkedArray):
        try:
            cells = pa.array(cells, from_pandas=True)
        except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):  # text and numbers mixed
            cells = pa.array([None if cell is None or cell != cell else str(cell) for cell in cells], pa.string())
    text = cells.cast(pa.large_string()).fill_null("")
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


class CsvWriter:
    """UTF-8. The byte-order mark that Excel needs is added when the first rows are not plain ASCII."""

    def __init__(self, stream: BinaryIO, header: Sequence[str], separator: str = ",") -> None:
        self._stream = stream
        self._separator = separator
        names = _safe(as_text(list(header)), separator).to_pylist()
        self._unwritten_header: bytes | None = (separator.join(names) + "\n").encode()

    def write(self, columns: Sequence[Cells]) -> None:
        """Add rows, given as one sequence of cells for each column."""
        cells = [_safe(as_text(column), self._separator) for column in columns]
        cells[-1] = join_text([cells[-1], "\n"])
        self._put(_bytes_and_starts(join_text(cells, self._separator))[0])

    def finish(self) -> None:
        self._put(np.empty(0, np.uint8))

    def _put(self, lines: np.ndarray) -> None:
        if header := self._unwritten_header:
            plain = header.isascii() and lines.max(initial=0) < 128
            self._stream.write(header if plain else codecs.BOM_UTF8 + header)
            self._unwritten_header = None
        self._stream.write(lines.data)


@contextmanager
def csv_writer(path: str | Path, header: Sequence[str], separator: str = ",") -> Iterator[CsvWriter]:
    """Write a file in batches. It appears only if the block ends without an error."""
    with atomic_write(path) as stream:
        writer = CsvWriter(stream, header, separator)
        yield writer
        writer.finish()


def write_csv(path: str | Path, header: Sequence[str], columns: Sequence[Cells], job: Job | None = None) -> None:
    rows, step = len(columns[0]), max(1, CELLS_AT_ONCE // len(columns))
    with csv_writer(path, header) as writer:
        for start in range(0, rows, step):
            if job:
                job.report(f"Writing {Path(path).name}", start / rows)
            writer.write([column[start : start + step] for column in columns])


def clipboard_text(rows: Iterable[Sequence[Any]]) -> str:
    """Rows for pasting into a spreadsheet: tab-separated, and as safe as a file."""
    columns = [_safe(as_text(list(column)), "\t") for column in zip(*rows, strict=True)]
    return "\n".join(join_text(columns, "\t").to_pylist()) if columns else ""


def join_text(parts: Sequence[pa.LargeStringArray | str], separator: str = "") -> pa.LargeStringArray:
    """Row by row; a str stands in every row."""
    typed = [pa.scalar(part, pa.large_string()) if isinstance(part, str) else part for part in (*parts, separator)]
    return pc.binary_join_element_wise(*typed)


def _bytes_and_starts(text: pa.LargeStringArray) -> tuple[np.ndarray, np.ndarray]:
    if not len(text):
        return np.empty(0, np.uint8), np.zeros(1, np.int64)
    _, offsets, content = text.buffers()
    starts = np.frombuffer(offsets, np.int64, len(text) + 1, 8 * text.offset)
    return np.frombuffer(content or b"", np.uint8)[starts[0] : starts[-1]], starts - starts[0]


def _safe(text: pa.LargeStringArray, separator: str) -> pa.LargeStringArray:
    content, starts = _bytes_and_starts(text)
    if not len(content):
        return text
    raw = content.tobytes()
    first_bytes = content.take(starts[:-1], mode="clip")
    if _SUSPECT_START.take(first_bytes).any() and not _only_numbers(text, raw):
        formula = pc.and_not(pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _SIGNED_NUMBER))
        text = pc.if_else(formula, join_text(["'", text]), text)
    # A spreadsheet may split at another separator than ours, so cells that hold any of them are quoted.
    marks = f'"\r\n\t;{separator}'
    if any(mark in raw for mark in marks.encode()):
        quoted = join_text(['"', pc.replace_substring(text, '"', '""'), '"'])
        text = pc.if_else(pc.match_substring_regex(text, f"[{marks}]"), quoted, text)
    return text


def _only_numbers(text: pa.LargeStringArray, raw: bytes) -> bool:
    """True for the common column of plain negative numbers: nothing but digits, points and leading minus signs."""
    signs = raw.translate(None, b"0123456789.")
    return signs.count(b"-") == len(signs) == pc.sum(pc.starts_with(text, "-")).as_py()
