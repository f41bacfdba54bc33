"""Amounts and measurements."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from surecut.io import units
from surecut.io.cells import Kind, NumberCells, TextCells, matches
from surecut.io.numbers import hundred_percent, parse_numbers, plain_numbers
from surecut.runtime.phrases import listed
from surecut.runtime.state import State
from surecut.table.types.base import EVERY_ROW, GLANCE, NO_ROWS, STRAY_SHARE, ColumnType, Field, Gaps, Rows
from surecut.table.types.number_field import NumberField, Spelled, usual_sizes

_FEW_NUMBERS = 10  # so few may be the codes of a category, such as 0, 1, 2 and 3+
_CODE_SHARE = 0.005  # beside those, a word in more of the rows than this is one more code
_FEW_WORDS = 5  # beside many numbers, so few different words are ways to say that there is none, however common
_EXACT_DIGITS = 15  # that a float tells apart
_PROBE = 40  # spellings that show whether a program wrote them
_SAMPLE = 10_000  # values that show a column's scale


class Number(ColumnType):
    name = NumberField.type
    summary = "Amounts and measurements"
    is_ordered = aligns_right = True

    @cached_property
    def _looks_plain(self) -> bool:
        """It spares most columns of numbers the closer look."""
        if isinstance(self.cells, NumberCells):
            return True
        texts = self.cells.texts
        if len(texts) > _PROBE:
            texts = texts.take(np.arange(0, len(texts), len(texts) // _PROBE + 1))
        return plain_numbers(texts) is not None

    @cached_property
    def _currencies(self) -> dict[str, int]:
        """The rows in each, commonest first."""
        if self._looks_plain:
            return {}
        names, places = units.currencies(self.content.glance.texts)
        counts = np.bincount(places + 1, self.content.glance.counts, len(names) + 1)[1:]
        return {names[place]: int(counts[place]) for place in np.argsort(-counts, kind="stable")}

    @cached_property
    def _notation(self) -> NumberField:
        """As much of the field as it takes to read the column."""
        name = self.content.name
        if self.cells.kind == Kind.DURATION:
            return NumberField(name, unit=units.HOURS_SECONDS)
        if self._looks_plain:
            return NumberField(name, percent=1.0 if self.cells.kind == Kind.PERCENT else None)
        unit = units.common_unit(self.content.glance.texts)
        return NumberField(name, None, unit, currency="" if unit else next(iter(self._currencies), ""))

    @cached_property
    def _spelled(self) -> Spelled:
        assert isinstance(self.cells, TextCells)
        return self._notation.read_texts(self.cells.texts, self.options.decimal)

    @cached_property
    def _rows(self) -> Spelled:
        return self._notation.read_cells(self.cells, self.options.decimal)

    def fits(self) -> bool:
        return self._fits

    @cached_property
    def _fits(self) -> bool:
        cells = self.cells
        if isinstance(cells, NumberCells):
            return True
        if len(cells.texts) > GLANCE and not self._looks_plain and not self._notation.unit:
            glance = units.without_limits(self.content.glance.texts)[0]
            if parse_numbers(glance, self.options.decimal)[1].mean() > 0.5:
                return False
        numbers, unreadable, foreign = self._spelled
        readable = ~np.isnan(numbers)
        if self._notation.currency:  # amounts in several currencies are numbers, though of no use
            readable, unreadable = readable | foreign, unreadable & ~foreign
        if not unreadable.any():
            return bool(readable.any()) or not matches(cells.texts, r"(?i)none|nil|unknown|missing|^NA$").any()
        counts = cells.counts()
        good, bad = counts[readable].sum(), counts[unreadable].sum()
        if bad == 1:
            return bool(good > 1)
        if readable.sum() <= _FEW_NUMBERS:
            return bool(bad <= STRAY_SHARE * good and counts[unreadable].max() <= max(2, _CODE_SHARE * good))
        has_few_words = unreadable.sum() <= min(_FEW_WORDS, readable.sum() / _FEW_NUMBERS)
        return bool(bad <= max(2, STRAY_SHARE * good) or (bad < good and has_few_words))

    def values(self, rows: Rows = EVERY_ROW) -> np.ndarray:
        cells = self.cells
        if isinstance(cells, TextCells):
            return self._spelled.values.take(cells.codes[rows])
        values = self._rows.values if len(cells.text_rows) or cells.kind == Kind.DATE else cells.values
        return values[rows].astype(np.float64, copy=False)

    @cached_property
    def gaps(self) -> Gaps:
        cells = self.cells
        if isinstance(cells, NumberCells):
            unreadable = np.flatnonzero(self._rows.unreadable) if len(cells.text_rows) else NO_ROWS
            return Gaps(int(np.isnan(self.values()).sum()), unreadable)
        numbers, unreadable, _ = self._spelled
        if not np.isnan(numbers).any():
            return Gaps(0, NO_ROWS)
        return Gaps(int(np.isnan(numbers)[cells.codes].sum()), np.flatnonzero(unreadable[cells.codes]))

    @property
    def _pool(self) -> np.ndarray:
        """Every number of the column at least once."""
        return self._spelled.values if isinstance(self.cells, TextCells) else self.values()

    @cached_property
    def some_numbers(self) -> np.ndarray:
        """Distinct finite numbers of the column, in order: all of them, or at least enough to show that it has many."""
        pool = self._pool
        numbers = np.unique(pool[:: len(pool) // _SAMPLE + 1])
        if len(pool) >= _SAMPLE and len(numbers) <= 2 * GLANCE:
            numbers = np.unique(pool)
        return numbers[np.isfinite(numbers)]

    @cached_property
    def is_whole(self) -> bool:
        if (self.some_numbers > np.floor(self.some_numbers)).any():
            return False
        return len(self.some_numbers) <= GLANCE or not (self._pool > np.floor(self._pool)).any()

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
        if len(self.some_numbers) <= GLANCE:
            return len(self.some_numbers)
        values = np.sort(self._pool)
        return int((values[1:] > values[:-1]).sum()) + 1

    @cached_property
    def is_constant(self) -> bool:
        return len(self.some_numbers) == 1 and not self.gaps.missing and self.first_infinity() is None

    def codes(self) -> np.ndarray:
        """For each row, its number's place among the column's numbers, or -1."""
        values = self._pool
        codes = np.where(np.isnan(values), -1, np.unique(values, return_inverse=True)[1]).astype(np.int32)
        return codes.take(self.cells.codes) if isinstance(self.cells, TextCells) else codes

    def first_infinity(self) -> int | None:
        return int(np.isinf(self.values()).argmax()) if np.isinf(self._pool).any() else None

    def why_unusable(self) -> str | None:
        rows = list(self._currencies.values())
        if self._notation.currency and rows[0] < units.COMMON * sum(rows):
            return f"it mixes the currencies {listed(sorted(self._currencies))}. Convert the amounts to one"
        return super().why_unusable()

    def field(self) -> Field:
        numbers, cells = self.some_numbers, self.cells
        if isinstance(cells, TextCells) and not self._looks_plain:
            numbers = self._spelled.values[~matches(cells.texts, "%")]  # those with the sign were read by the others
        percent = self._notation.percent or hundred_percent(numbers)
        is_flag = len(self.some_numbers) <= 2 and set(self.some_numbers) <= {0, 1} and not len(self.gaps.unreadable)
        return replace(self._notation, percent=percent, is_flag=is_flag, sizes=usual_sizes(self.some_numbers))

    @staticmethod
    def restore_field(state: State) -> Field:
        return NumberField.restore(state)
