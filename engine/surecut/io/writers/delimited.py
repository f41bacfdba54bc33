"""CSV that a spreadsheet cannot run.

A cell that starts like a formula gets a leading apostrophe. Numbers, signed or not, stay as typed, and so does all
other text. Whole columns are tested through their bytes, so the slow steps run only where a cell needs them.
"""

import codecs
import gzip
import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surecut.io.grid import Grid, WriteRows
from surecut.runtime.atomic import atomic_path
from surecut.runtime.jobs import Job

# A list, a NumPy array, a pandas Series or an Arrow array, of text or of numbers. None and NaN are blanks.
Cells = Any

CELLS_AT_ONCE = 500_000
_BLOCK_BYTES = 2**22

_FORMULA = r"^[\s\p{Z}]*[=+\-@＝＋－＠]"
_SIGNED_NUMBER = r"^ *(-+|\+|-inf|[+-]\p{Sc}? ?[.,]?\d[\d.,'’\p{Z}]*([eE][+-]?\d+)?\p{Z}?[%\p{Sc}]?) *$"

# First bytes of a cell that may be a formula: signs, white space, and the lead bytes of wide signs and spaces.
_SUSPECT_START = np.zeros(256, bool)
_SUSPECT_START[list(b"=+-@ \t\n\f\r\xc2\xe1\xe2\xe3\xef")] = True


def _as_text(cells: Cells) -> pa.LargeStringArray:
    """Numbers in their shortest form that reads back exactly; blanks as empty text."""
    if not isinstance(cells, pa.Array | pa.ChunkedArray):
        try:
            cells = pa.array(cells, from_pandas=True)
        except (pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):  # text and numbers mixed
            cells = pa.array([None if cell is None or cell != cell else str(cell) for cell in cells], pa.string())
    text = cells.cast(pa.large_string()).fill_null("")
    return text.combine_chunks() if isinstance(text, pa.ChunkedArray) else text


class CsvWriter:
    """UTF-8. The byte-order mark that Excel needs is added at the first letter that is not ASCII."""

    def __init__(self, file: BinaryIO, separator: str, pack: Callable[[Any], Any]) -> None:
        self._file, self._separator, self._pack = file, separator, pack
        self._is_marked = False

    def write(self, columns: Sequence[Cells]) -> None:
        """Add rows, given as one sequence of cells for each column."""
        cells = [_safe(_as_text(column), self._separator) for column in columns]
        cells[-1] = _join([cells[-1], "\n"])
        self.write_lines(_bytes_and_starts(_join(cells, self._separator))[0])

    def write_lines(self, lines: np.ndarray) -> None:
        if not self._is_marked and lines.max(initial=0) >= 128:
            _prepend(self._file, self._pack(codecs.BOM_UTF8))
            self._is_marked = True
        self._file.write(self._pack(lines.data))


def _prepend(file: BinaryIO, start: bytes) -> None:
    for offset in reversed(range(0, file.tell(), _BLOCK_BYTES)):
        file.seek(offset)
        block = file.read(_BLOCK_BYTES)
        file.seek(offset + len(start))
        file.write(block)
    file.seek(0)
    file.write(start)
    file.seek(0, io.SEEK_END)


@contextmanager
def csv_writer(path: str | Path, header: Sequence[str]) -> Iterator[CsvWriter]:
    """Write a file in batches, with tabs or gzip if its name says so. It appears only if the block ends well."""
    name = Path(path).name.lower()
    separator = "\t" if name.removesuffix(".gz").endswith(".tsv") else ","
    # Packed pieces, end to end, are one gzip file.
    pack = partial(gzip.compress, compresslevel=1) if name.endswith(".gz") else memoryview
    with atomic_path(path) as draft, draft.open("wb+") as file:
        writer = CsvWriter(file, separator, pack)
        names = _safe(_as_text(list(header)), separator).to_pylist()
        writer.write_lines(np.frombuffer(f"{separator.join(names)}\n".encode(), np.uint8))
        yield writer


@contextmanager
def open_output(path: Path, header: Sequence[str], job: Job) -> Iterator[WriteRows]:
    def write(grid: Grid, added: Sequence[Any]) -> None:
        writer.write([*grid.typed().columns, *added])

    with csv_writer(path, header) as writer:
        yield write


def clipboard_text(rows: Iterable[Sequence[Any]]) -> str:
    """Rows for pasting into a spreadsheet: tab-separated, and as safe as a file."""
    columns = [_safe(_as_text(list(column)), "\t") for column in zip(*rows, strict=True)]
    return "\n".join(_join(columns, "\t").to_pylist()) if columns else ""


def _join(parts: Sequence[pa.LargeStringArray | str], separator: str = "") -> pa.LargeStringArray:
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
        text = pc.if_else(formula, _join(["'", text]), text)
    # A spreadsheet may split at another separator than ours, so cells that hold any of them are quoted.
    marks = f'"\r\n\t;{separator}'
    if any(mark in raw for mark in marks.encode()):
        quoted = _join(['"', pc.replace_substring(text, '"', '""'), '"'])
        text = pc.if_else(pc.match_substring_regex(text, f"[{marks}]"), quoted, text)
    return text


def _only_numbers(text: pa.LargeStringArray, raw: bytes) -> bool:
    """True for the common column of plain negative numbers: nothing but digits, points and leading minus signs."""
    signs = raw.translate(None, b"0123456789.")
    return signs.count(b"-") == len(signs) == pc.sum(pc.starts_with(text, "-")).as_py()
