"""Scored rows as Parquet. Columns that came from Parquet keep their types, and the rest are text as typed."""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa

from surecut.io.grid import Grid, WriteRows
from surecut.runtime.atomic import atomic_write
from surecut.runtime.jobs import Job


@contextmanager
def open_output(path: Path, header: Sequence[str], job: Job) -> Iterator[WriteRows]:
    from pyarrow.parquet import ParquetWriter

    writer = None

    def write(grid: Grid, added: Sequence[Any]) -> None:
        nonlocal writer
        stored = grid.typed() if grid.arrow is None else grid.arrow
        rows = pa.table([*stored.columns, *added], list(header))
        if writer is None:
            schema = rows.schema.with_metadata(_pandas_metadata(stored.schema, header))
            repeating = [column.name for column in schema if not pa.types.is_floating(column.type)]
            writer = closing.enter_context(ParquetWriter(file, schema, use_dictionary=repeating))
        writer.write_table(rows)

    with atomic_write(path) as file, ExitStack() as closing:
        yield write


def _pandas_metadata(source: pa.Schema, header: Sequence[str]) -> dict[str, str]:
    """What gives pandas its index and its own types back, with each column under the name that it now has."""
    renamed = dict(zip(source.names, header, strict=False))
    try:
        described = source.pandas_metadata
        for column in described["columns"]:
            if (name := renamed[column["field_name"]]) != column["field_name"]:
                column["name"] = column["field_name"] = name
        indexes = [renamed[index] if isinstance(index, str) else index for index in described["index_columns"]]
    except (KeyError, TypeError, ValueError):  # there is none, or it is of other columns
        return {}
    # The added columns have plain names, which would not fit names that are numbers or have several levels.
    return {"pandas": json.dumps(described | {"index_columns": indexes, "column_indexes": []})}
