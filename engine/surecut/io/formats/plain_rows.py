"""The quick way to read delimited text: Arrow takes a block of lines in which each is one complete row."""

from collections.abc import Collection, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.csv

from surecut.io.cells import TextCells, columns_of, texts_of
from surecut.io.formats.dialect import Dialect
from surecut.io.options import SPACES

_SPELLINGS = pa.dictionary(pa.int32(), pa.string())


def varied_columns(cells: Sequence[TextCells]) -> set[int]:
    return {place for place, column in enumerate(cells) if len(column.texts) > len(column) / 2}


def read_plain_rows(
    block: str, lines: range, dialect: Dialect, width: int, length: int, varied: Collection[int]
) -> tuple[Sequence[TextCells], np.ndarray] | None:
    """The columns and each row's line, or None if the block needs more care.

    A line has `length` cells, of which those after `width` are empty. The `varied` columns repeat too seldom to be
    worth a search for equal spellings.
    """
    separator, quote = dialect.separator, dialect.quote
    is_quoted = quote is not None and quote in block
    if separator == SPACES and not is_quoted:
        separator = " "
        if block.startswith(" ") or any(gap in block for gap in ("\t", "  ", " \n", "\n ")):
            block = "\n".join(" ".join(line.split()) for line in block.split("\n"))
    if not block.strip("\n"):
        return columns_of(texts_of([]), width), np.empty(0, np.int64)
    if len(separator.encode()) > 1:
        return None
    last_line = block[block.rfind("\n", 0, -1) + 1 :]
    if quote and is_quoted and (f"{separator} {quote}" in block or last_line.count(quote) % 2):
        return None
    data = block.encode()
    types = {str(place): pa.string() if place in varied else _SPELLINGS for place in range(length)}
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=list(types), block_size=2**30, use_threads=False),
            pyarrow.csv.ParseOptions(
                delimiter=separator, quote_char=quote or False, escape_char=dialect.escape or False
            ),
            pyarrow.csv.ConvertOptions(column_types=types, check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    numbers = np.arange(lines.start, lines.stop, dtype=np.int64)
    if len(table) < len(numbers):  # Arrow passes over empty lines
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        numbers = numbers[np.diff(ends, prepend=-1) > 1]
    if len(table) != len(numbers):
        return None
    places = np.arange(len(table), dtype=np.int32)
    arrays = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in table.columns]
    cells = [TextCells(array, places) if j in varied else TextCells.of(array) for j, array in enumerate(arrays)]
    return (cells[:width], numbers) if all(spare.blank().all() for spare in cells[width:]) else None
