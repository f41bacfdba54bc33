"""What one column holds, whatever its role. Each fact is worked out once, and tables that differ in roles share it."""

from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from surecut.io.cells import Cells, Texts, flags
from surecut.io.options import ReadOptions
from surecut.table.spellings import Categories, read_categories
from surecut.table.types import TYPES, ColumnType, Number
from surecut.table.types.base import GLANCE

T = TypeVar("T", bound=ColumnType)


class Glance(NamedTuple):
    texts: Texts
    counts: np.ndarray  # the rows of each


def _hashes(texts: Texts) -> np.ndarray:
    """Of each text's length and first 24 bytes."""
    heads = pc.ascii_rpad(pc.binary_slice(texts.view(pa.binary()), 0, 24).view(pa.string()), 24)
    hashes = flags(pc.binary_length(texts)).astype(np.uint64)
    for word in np.frombuffer(heads.buffers()[2], np.uint64, 3 * len(texts)).reshape(-1, 3).T:
        hashes = stirred(hashes, word)
    return hashes


def stirred(hashes: np.ndarray, bits: np.ndarray) -> np.ndarray:
    hashes = hashes ^ bits
    return (hashes ^ (hashes >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)


class ColumnContent:
    def __init__(self, name: str, cells: Cells, options: ReadOptions, declared_type: str | None = None) -> None:
        self.name, self.cells, self.options = name, cells, options
        self.declared_type = TYPES[declared_type] if declared_type else None
        self._readings: dict[type[ColumnType], Any] = {}

    def read_as(self, kind: type[T]) -> T:
        if kind not in self._readings:
            self._readings[kind] = kind(self)
        return self._readings[kind]

    @cached_property
    def type(self) -> type[ColumnType]:
        """As the file declares it or the cells suggest. The user may choose another."""
        return self.declared_type or next(kind for kind in TYPES.values() if self.read_as(kind).fits())

    @property
    def typed(self) -> ColumnType:
        return self.read_as(self.type)

    @cached_property
    def glance(self) -> Glance:
        """Some of the column's spellings: the same ones in any order of the rows."""
        cells = self.cells.coded()
        if len(cells.texts) <= GLANCE:
            return Glance(cells.texts, cells.counts())
        hashes = _hashes(cells.texts)
        chosen = np.flatnonzero(hashes <= np.partition(hashes, GLANCE)[GLANCE])
        chosen = chosen[flags(pc.sort_indices(cells.texts.take(chosen))[:GLANCE])]
        return Glance(cells.texts.take(chosen), cells.counts()[chosen])

    @cached_property
    def categories(self) -> Categories:
        return read_categories(self.cells, self.options.keep)

    @property
    def is_whole(self) -> bool:
        return self.type is Number and self.read_as(Number).is_whole

    @property
    def distinct(self) -> int:
        return self.typed.distinct

    @property
    def present(self) -> int:
        return len(self.cells) - self.typed.gaps.missing
