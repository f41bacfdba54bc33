"""Recognising a table's rows at the start of a longer file, however a spreadsheet has spelled them since."""

import hashlib
from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surecut.io.grid import Grid
from surecut.runtime.batches import batches
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked, checked_items
from surecut.table.content import ColumnContent
from surecut.table.table import Table
from surecut.table.types import TYPES

TEXTS_AT_ONCE = 50_000


@dataclass(frozen=True)
class RowPrint:
    types: tuple[str, ...]  # what each column was read as
    digest: str

    @classmethod
    def of(cls, table: Table, job: Job) -> "RowPrint":
        if table.grid not in _KNOWN:
            types = tuple(content.type.name for content in table.contents.values())
            _KNOWN[table.grid] = cls(types, _digest(table, types, job))
        return _KNOWN[table.grid]

    def matches(self, table: Table, job: Job) -> bool:
        return len(self.types) == len(table.contents) and _digest(table, self.types, job) == self.digest

    def state(self) -> State:
        return {"types": self.types, "digest": self.digest}

    @classmethod
    def restore(cls, state: State) -> "RowPrint":
        types = checked_items(state, "types", str)
        if not set(types) <= set(TYPES):
            raise Damaged("types")
        return cls(types, checked(state, "digest", str))


_KNOWN: WeakKeyDictionary[Grid, RowPrint] = WeakKeyDictionary()  # unsaved work is copied after every run


def first_rows(table: Table, count: int) -> Table:
    grid = replace(table.grid.take(np.arange(count)), notes=())
    declared = [content.declared_type for content in table.contents.values()]
    contents = {
        name: ColumnContent(name, cells, grid.options, kind.name if kind else None)
        for name, cells, kind in zip(grid.names, grid.cells, declared, strict=True)
    }
    return Table(grid, contents, table.path, table.options, table.sheets, declared_roles=table.declared_roles)


def _digest(table: Table, types: tuple[str, ...], job: Job) -> str:
    digest = hashlib.sha256(repr(table.grid.names).encode())
    for content, name in zip(table.contents.values(), types, strict=True):
        job.check()
        if TYPES[name].is_ordered:
            digest.update(_amounts(content.read_as(TYPES[name]).values()))
        else:
            for part in batches(table.row_count, TEXTS_AT_ONCE):
                digest.update(_words(content.cells.text(part)))
    if sparse := table.grid.sparse:
        digest.update(
            sparse.matrix.indptr.astype(np.int64).tobytes() + sparse.matrix.indices.astype(np.int64).tobytes()
        )
        digest.update(_amounts(sparse.matrix.data))
    return digest.hexdigest()


def _amounts(values: np.ndarray) -> bytes:
    """A spreadsheet drops the last digits of a long fraction, so only whole numbers must agree in full."""
    values = values.astype(np.float64)
    with np.errstate(over="ignore"):
        rounded = np.where(values == np.floor(values), values, values.astype(np.float32))
    return np.where(np.isnan(rounded), np.nan, rounded + 0.0).tobytes()  # one kind of blank, and one zero


def _words(texts: Any) -> bytes:
    """A spreadsheet writes TRUE for true, and may change the ends of lines within a cell."""
    plain = pc.replace_substring(pc.utf8_lower(pc.utf8_trim_whitespace(texts)), "\r", "")
    return pc.binary_join(pa.ListArray.from_arrays([0, len(plain)], plain), "\0")[0].as_py().encode() + b"\0"
