"""Amounts and measurements."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surecut.io.cells import Cells, NumberCells, TextCells, matches
from surecut.io.numbers import common_unit, hundred_percent, parse_numbers, plain_numbers, read_numbers, without_unit
from surecut.io.options import ReadOptions
from surecut.runtime.state import Damaged, State, checked
from surecut.table.faults import Cause
from surecut.table.types.base import EVERY_ROW, GLANCE, NO_ROWS, ColumnType, Field, Gaps, Rows

_STRAY_SHARE = 0.05  # of the rows may hold slips of the keyboard
_FEW_NUMBERS = 10  # so few may be the codes of a category, such as 0, 1, 2 and 3+
_CODE_SHARE = 0.005  # beside those, a word in more of the rows than this is one more code
_FEW_WORDS = 5  # beside many numbers, so few different words are ways to say that there is none, however common
_EXACT_DIGITS = 15  # that a float tells apart


class Number(ColumnType):
    name = "number"
    summary = "Amounts and measurements"
    is_ordered = aligns_right = True

    @cached_property
    def unit(self) -> str:
        if not isinstance(self.cells, TextCells) or plain_numbers(self.cells.texts[:50]) is not None:
            return ""
        return common_unit(self.content.glance.texts)

    @cached_property
    def _spelled(self) -> tuple[np.ndarray, np.ndarray]:
        """Each spelling's number, and whether it is unreadable."""
        assert isinstance(self.cells, TextCells)
        cells = without_unit(self.cells, self.unit) if self.unit else self.cells
        return parse_numbers(cells.texts, self.options.decimal)

    @cached_property
    def _with_texts(self) -> tuple[np.ndarray, np.ndarray]:
        return read_numbers(self.cells, self.options.decimal)

    def fits(self) -> bool:
        return self._fits

    @cached_property
    def _fits(self) -> bool:
        cells = self.cells
        if isinstance(cells, NumberCells):
            return True
        is_long = len(cells.texts) > GLANCE and not self.unit
        if is_long and parse_numbers(self.content.glance.texts, self.options.decimal)[1].mean() > 0.5:
            return False
        numbers, unreadable = self._spelled
        readable = ~np.isnan(numbers)
        if not unreadable.any():
            return bool(readable.any()) or not matches(cells.texts, r"(?i)none|nil|unknown|missing|^NA$").any()
        counts = cells.counts()
        good, bad = counts[readable].sum(), counts[unreadable].sum()
        if bad == 1:
            return bool(good > 1)
        if readable.sum() <= _FEW_NUMBERS:
            return bool(bad <= _STRAY_SHARE * good and counts[unreadable].max() <= max(2, _CODE_SHARE * good))
        has_few_words = unreadable.sum() <= min(_FEW_WORDS, readable.sum() / _FEW_NUMBERS)
        return bool(bad <= max(2, _STRAY_SHARE * good) or (bad < good and has_few_words))

    def values(self, rows: Rows = EVERY_ROW) -> np.ndarray:
        if isinstance(self.cells, TextCells):
            return self._spelled[0].take(self.cells.codes[rows])
        values = self._with_texts[0] if len(self.cells.text_rows) else self.cells.values
        return values[rows].astype(np.float64, copy=False)

    @cached_property
    def gaps(self) -> Gaps:
        cells = self.cells
        if isinstance(cells, NumberCells):
            return Gaps(int(np.isnan(self.values()).sum()), self._with_texts[1] if len(cells.text_rows) else NO_ROWS)
        numbers, unreadable = self._spelled
        if not np.isnan(numbers).any():
            return Gaps(0, NO_ROWS)
        return Gaps(int(np.isnan(numbers)[cells.codes].sum()), np.flatnonzero(unreadable[cells.codes]))

    @property
    def _pool(self) -> np.ndarray:
        """Every number of the column at least once."""
        return self._spelled[0] if isinstance(self.cells, TextCells) else self.values()

    @cached_property
    def some_numbers(self) -> np.ndarray:
        """Distinct finite numbers of the column, in order: all of them, or at least enough to show that it has many."""
        values = self._pool
        if isinstance(self.cells, TextCells):
            values = values[: 10 * GLANCE]
        elif len(glance := np.unique(values[:: len(values) // (5 * GLANCE) + 1])) > 2 * GLANCE:
            values = glance
        return np.unique(values[np.isfinite(values)])

    @cached_property
    def is_whole(self) -> bool:
        return bool((self.some_numbers % 1 == 0).all())

    @cached_property
    def fits_floats(self) -> bool:
        """Not so if it is written with more digits than a float tells apart, as long IDs are."""
        if isinstance(self.cells, NumberCells) or not (np.abs(self.some_numbers) > 10**_EXACT_DIGITS).any():
            return True
        return not matches(self.cells.texts, rf"^\s*\d{{{_EXACT_DIGITS + 1},}}\s*$").any()

    @cached_property
    def distinct(self) -> int:
        if not self.fits_floats:
            return len(self.content.categories.names)
        values = np.sort(self._pool)
        return int((values[1:] > values[:-1]).sum() + (~np.isnan(values[:1])).sum())

    def codes(self) -> np.ndarray:
        """For each row, its number's place among the column's numbers, or -1."""
        values = self._pool
        codes = np.where(np.isnan(values), -1, np.unique(values, return_inverse=True)[1]).astype(np.int32)
        return codes.take(self.cells.codes) if isinstance(self.cells, TextCells) else codes

    def first_infinity(self) -> int | None:
        return int(np.isinf(self.values()).argmax()) if np.isinf(self._pool).any() else None

    def field(self) -> Field:
        percent = hundred_percent(self.some_numbers)
        if percent > 1 and isinstance(self.cells, TextCells) and matches(self.cells.texts[:100], "%").mean() > 0.9:
            percent = 1.0  # as these were read themselves
        return NumberField(self.content.name, percent, self.unit)

    @staticmethod
    def restore_field(state: State) -> Field:
        percent, unit = state.get("percent"), checked(state, "unit", str)
        if percent not in (1, 100) or "\\" in unit:
            raise Damaged("fields")
        return NumberField(checked(state, "name", str), percent, unit)


@dataclass(frozen=True)
class NumberField(Field):
    percent: float = 1.0  # what 100% is: 1 or 100
    unit: str = ""  # that its numbers may be followed by

    type = Number.name

    def read(self, cells: Cells, options: ReadOptions) -> tuple[np.ndarray, dict[Cause, np.ndarray]]:
        cells = without_unit(cells.coded(), self.unit) if self.unit else cells
        values, strays = read_numbers(cells, options.decimal, self.percent)
        if (infinite := np.isinf(values)).any():
            values, strays = np.where(infinite, np.nan, values), np.union1d(strays, np.flatnonzero(infinite))
        return values, {Cause.NOT_A_NUMBER: strays}

    def describe(self, value: float, feature: int = 0) -> str:
        return f"{value:.12g}"

    def state(self) -> State:
        return {"percent": self.percent, "unit": self.unit}
