"""What one column holds, whatever its role. Each fact is worked out once, and tables that differ in roles share it."""

from functools import cached_property

import numpy as np
import pyarrow.compute as pc

from surecut.io.cells import Cells, NumberCells, TextCells, Texts, flags, matches
from surecut.io.dates import could_be_dates, parse_dates, read_dates
from surecut.io.names import says_date
from surecut.io.numbers import (
    common_unit,
    has_figures,
    hundred_percent,
    is_marker,
    parse_numbers,
    plain_numbers,
    read_numbers,
    without_unit,
)
from surecut.io.options import ReadOptions
from surecut.table.types.categories import Categories, read_categories

TYPES = ("number", "category", "date", "text")
_GLANCE = 2000  # spellings that are enough to rule a type out


class Content:
    def __init__(self, name: str, cells: Cells, options: ReadOptions, declared_type: str | None = None) -> None:
        self.name, self.cells, self.options, self.declared_type = name, cells, options, declared_type
        self._gaps: dict[str, tuple[int, np.ndarray]] = {}

    @cached_property
    def _parsed(self) -> tuple[np.ndarray, np.ndarray]:
        assert isinstance(self.cells, TextCells)
        cells = without_unit(self.cells, self.unit) if self.unit else self.cells
        return parse_numbers(cells.texts, self.options.decimal)

    @cached_property
    def unit(self) -> str:
        if not isinstance(self.cells, TextCells) or plain_numbers(self.cells.texts[:50]) is not None:
            return ""
        return common_unit(self.cells.texts[:_GLANCE])

    @property
    def _numbers(self) -> tuple[np.ndarray, np.ndarray]:
        assert isinstance(self.cells, NumberCells)
        return self._with_typed if len(self.cells.text_rows) else (self.cells.values, self.cells.text_rows)

    @cached_property
    def _with_typed(self) -> tuple[np.ndarray, np.ndarray]:
        return read_numbers(self.cells, self.options.decimal)

    @cached_property
    def _dates(self) -> tuple[np.ndarray, np.ndarray]:
        return read_dates(self.cells, self.options.day_first)

    @cached_property
    def categories(self) -> Categories:
        return read_categories(self.cells, self.options.keep)

    def values(self, kind: str) -> np.ndarray:
        return self.sample(kind, slice(None))

    def sample(self, kind: str, rows: np.ndarray | slice) -> np.ndarray:
        """These rows as floats, read as this type: numbers, days, or codes. NaN where there is none. Read only."""
        if kind == "date":
            return self._dates[0][rows]
        if kind != "number":
            codes = self.categories.codes[rows]
            return np.where(codes < 0, np.nan, codes)
        if isinstance(self.cells, TextCells):
            return self._parsed[0].take(self.cells.codes[rows])
        return self._numbers[0][rows].astype(np.float64, copy=False)

    def first_infinity(self) -> int | None:
        if isinstance(self.cells, TextCells) and not np.isinf(self._parsed[0]).any():
            return None
        infinite = np.isinf(self.values("number"))
        return int(infinite.argmax()) if infinite.any() else None

    def number_codes(self) -> np.ndarray:
        """For each row, its number's place among the column's numbers, or -1."""
        values = self._parsed[0] if isinstance(self.cells, TextCells) else self.values("number")
        codes = np.where(np.isnan(values), -1, np.unique(values, return_inverse=True)[1]).astype(np.int32)
        return codes.take(self.cells.codes) if isinstance(self.cells, TextCells) else codes

    def gaps(self, kind: str) -> tuple[int, np.ndarray]:
        """How many rows have no value of this type, and which of those hold something unreadable."""
        if kind not in self._gaps:
            self._gaps[kind] = self._find_gaps(kind)
        return self._gaps[kind]

    def _find_gaps(self, kind: str) -> tuple[int, np.ndarray]:
        none = np.empty(0, np.int64)
        if kind == "category":
            return int((self.categories.codes < 0).sum()), none
        if kind == "text":
            cells = self.cells
            blank = is_marker(cells.texts)[cells.codes] if isinstance(cells, TextCells) else cells.blank()
            return int(blank.sum()), none
        if kind == "number" and isinstance(self.cells, TextCells):
            numbers, unreadable = self._parsed
            if not np.isnan(numbers).any():
                return 0, none
            return int(np.isnan(numbers)[self.cells.codes].sum()), np.flatnonzero(unreadable[self.cells.codes])
        values, strays = self._dates if kind == "date" else self._numbers
        return int(np.isnan(values).sum()), strays

    @cached_property
    def some_numbers(self) -> np.ndarray:
        """Distinct finite numbers of the column, in order: all of them, or at least enough to show that it has many."""
        if isinstance(self.cells, TextCells):
            values = self._parsed[0][: 10 * _GLANCE]
        else:
            values = self.values("number")
            glance = np.unique(values[:: len(values) // (5 * _GLANCE) + 1])
            values = glance if len(glance) > 2 * _GLANCE else values
        return np.unique(values[np.isfinite(values)])

    @property
    def hundred_percent(self) -> float:
        """What a percent sign means in rows that are read against this column."""
        percent = hundred_percent(self.some_numbers)
        if percent > 1 and isinstance(self.cells, TextCells) and matches(self.cells.texts[:100], "%").mean() > 0.9:
            return 1.0  # as these were read themselves
        return percent

    @cached_property
    def fits_floats(self) -> bool:
        """Not so if it is written with more digits than a float tells apart, as long IDs are."""
        is_huge = isinstance(self.cells, TextCells) and (np.abs(self.some_numbers) > 1e15).any()
        return not (is_huge and matches(self.cells.text(slice(_GLANCE)), r"^\s*\d{16,}\s*$").any())

    @cached_property
    def is_whole(self) -> bool:
        return self.type == "number" and bool((self.some_numbers % 1 == 0).all())

    @cached_property
    def distinct(self) -> int:
        cells = self.cells
        if isinstance(cells, NumberCells):
            values = np.sort(self.values("number"))
            return int((np.diff(values) > 0).sum() + (~np.isnan(values[:1])).sum())
        if len(cells.texts) > 10 * _GLANCE or self.type == "text":
            return len(cells.texts) - int(cells.blank().any())
        if self.type == "number" and self.fits_floats:
            return len(self.some_numbers)
        return len(self.categories.names)

    @property
    def present(self) -> int:
        return len(self.cells) - self.gaps(self.type)[0]

    @cached_property
    def has_ambiguous_dates(self) -> bool:
        if self.type != "date" or not len(self._dates[1]):
            return False
        return bool(parse_dates(self.cells.coded().texts, self.options.day_first)[1].any())

    @cached_property
    def type(self) -> str:
        if self.declared_type:
            return self.declared_type
        cells = self.cells
        if isinstance(cells, NumberCells):
            return "date" if self._are_dates(cells.text(slice(_GLANCE))) else "number"
        glance = cells.texts[:_GLANCE]
        many = len(cells.texts) > _GLANCE
        are_words = many and not self.unit and parse_numbers(glance, self.options.decimal)[1].mean() > 0.5
        if not are_words and self._is_number(cells):
            return "date" if self._are_dates(glance) else "number"
        counts = np.where(is_marker(cells.texts), 0, cells.counts())
        seen = counts[:_GLANCE]
        if has_figures(glance) and seen[could_be_dates(glance)].sum() > 0.5 * seen.sum():
            days, ambiguous = parse_dates(glance, self.options.day_first)
            if (
                seen[np.isnan(days) & ~ambiguous].sum() <= max(1, 0.05 * seen.sum())
                and (ambiguous | (days == days)).any()
            ):
                return "date"
        distinct, present = np.count_nonzero(counts), counts.sum()
        words = flags(pc.count_substring(pc.utf8_trim_whitespace(glance), " ")).mean() + 1
        mostly_new = distinct > 20 and distinct > (0.2 if words >= 6 else 0.5) * present
        return "text" if mostly_new or (distinct == present and (distinct >= 8 or words >= 4)) else "category"

    def _are_dates(self, numbers: Texts) -> bool:
        """Whether these are dates such as 20240131, or a spreadsheet's day numbers, under a name that says so."""
        if not says_date(self.name) or (blank := is_marker(numbers)).all():
            return False
        return not np.isnan(parse_dates(numbers.filter(~blank), None)[0]).any()

    def _is_number(self, cells: TextCells) -> bool:
        """A few strays do not make numbers into categories, but `3+` beside 0, 1 and 2 does."""
        numbers, unreadable = self._parsed
        readable = ~np.isnan(numbers)
        if not unreadable.any():
            return bool(readable.any()) or not matches(cells.texts, r"(?i)none|nil|unknown|missing|^NA$").any()
        counts = cells.counts()
        good, bad = counts[readable].sum(), counts[unreadable].sum()
        if bad == 1:
            return bool(good > 1)
        if readable.sum() <= 10:
            return bool(bad <= 0.05 * good and counts[unreadable].max() <= max(2, 0.005 * good))
        return bool(bad <= max(2, 0.05 * good) or (bad < good and unreadable.sum() <= min(5, readable.sum() / 10)))
