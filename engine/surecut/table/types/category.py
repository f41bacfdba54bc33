"""Words or codes that repeat."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surecut.io.cells import Cells
from surecut.io.options import ReadOptions
from surecut.runtime.state import State, checked, checked_items
from surecut.table.faults import Cause
from surecut.table.features import Features
from surecut.table.spellings import BLANK, UNKNOWN, Vocabulary
from surecut.table.types.base import EVERY_ROW, NO_ROWS, ColumnType, Field, Gaps, Rows


class Category(ColumnType):
    name = "category"
    summary = "A few values with no order, such as regions or codes"

    def fits(self) -> bool:
        return True

    def values(self, rows: Rows = EVERY_ROW) -> np.ndarray:
        codes = self.content.categories.codes[rows]
        return np.where(codes == BLANK, np.nan, codes)

    @cached_property
    def gaps(self) -> Gaps:
        return Gaps(int(np.count_nonzero(self.content.categories.codes == BLANK)), NO_ROWS)

    @cached_property
    def distinct(self) -> int:
        return len(self.content.categories.names)

    def field(self) -> Field:
        return CategoryField(self.content.name, tuple(self.content.categories.names.to_pylist()))

    @staticmethod
    def restore_field(state: State) -> Field:
        return CategoryField(checked(state, "name", str), checked_items(state, "vocabulary", str))


@dataclass(frozen=True)
class CategoryField(Field):
    names: tuple[str, ...]

    type = Category.name

    @property
    def vocabulary(self) -> tuple[str, ...]:
        return self.names

    @cached_property
    def _lookup(self) -> Vocabulary:
        return Vocabulary(self.names)

    def read(self, cells: Cells, options: ReadOptions) -> tuple[np.ndarray, dict[Cause, np.ndarray]]:
        codes = self._lookup.codes(cells, options.keep)
        values = np.where(codes == BLANK, np.nan, np.maximum(codes, Features.UNSEEN))
        return values, {Cause.UNSEEN: np.flatnonzero(codes == UNKNOWN)}

    def describe(self, value: float, feature: int = 0) -> str:
        return self.names[int(value)]

    def state(self) -> State:
        return {"vocabulary": list(self.names)}
