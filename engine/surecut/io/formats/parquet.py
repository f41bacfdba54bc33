"""Parquet files, a batch of rows at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from surecut.io import limits
from surecut.io.cells import cells_of
from surecut.io.formats.base import FileToRead, Format
from surecut.io.grid import Grid, Source
from surecut.io.names import unique_names
from surecut.io.options import ReadOptions
from surecut.runtime.batches import batch_rows

_CHUNK_CELLS = 1_000_000
_FEWEST_ROWS = 1000  # in a chunk, as each of its columns has a fixed cost


def _is_parquet(file: FileToRead) -> bool:
    return file.stream.head.startswith(b"PAR1") and b"\0" in file.stream.head


def _open(opening: FileToRead) -> Source:
    from pyarrow.parquet import ParquetFile

    stream, options = opening.stream, opening.options
    # In nanoseconds, Spark's and Hive's timestamps would end in 2262, and 9999-12-31 is their usual open end.
    file = ParquetFile(stream.seekable(), pre_buffer=False, buffer_size=2**16, coerce_int96_timestamp_unit="us")
    names = unique_names(file.schema_arrow.names)
    limits.check_count(stream.name, len(names), limits.COLUMNS, "columns")
    types = {}
    for name, kind in zip(names, file.schema_arrow.types, strict=True):
        if pa.types.is_dictionary(kind):
            types[name] = "category"
        elif pa.types.is_nested(kind):
            types[name] = "text"
    roles = {name: "id" for name in names if name.startswith("__index_level_")}  # pandas' unnamed index
    return Source(_chunks(stream.name, file, names, options), types=types, roles=roles)


def _chunks(name: str, file: Any, names: tuple[str, ...], options: ReadOptions) -> Iterator[Grid]:
    total, done = file.metadata.num_rows, 0
    batches = file.iter_batches(max(batch_rows(len(names), _CHUNK_CELLS), _FEWEST_ROWS), use_threads=False)
    for batch in batches if total else [file.schema_arrow.empty_table()]:
        lines = np.arange(done + 1, done + len(batch) + 1)
        done += len(batch)
        cells, stored = tuple(map(cells_of, batch.columns)), batch.replace_schema_metadata(file.schema_arrow.metadata)
        yield Grid(name, names, cells, lines, options, fraction=done / max(total, 1), arrow=stored)


FORMAT = Format(_is_parquet, _open)
