"""What one column holds, whatever its role. Each fact is worked out once, and tables that differ in roles share it."""

from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from surecut.io.cells import Cells, TextCells, Texts
from surecut.io.options import ReadOptions
from surecut.table.spellings import Categories, read_categories
from surecut.table.types import TYPES, ColumnType, Number
from surecut.table.types.base import GLANCE

T = TypeVar("T", bound=ColumnType)


class Glance(NamedTuple):
    texts: Texts
    counts: np.ndarray  # the rows of each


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
        """Some of the column's spellings."""
        cells = self.cells if isinstance(self.cells, TextCells) else self.cells.take(slice(GLANCE)).coded()
        return Glance(cells.texts[:GLANCE], cells.counts()[:GLANCE])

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
