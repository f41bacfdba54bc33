"""A column of numbers as a model remembers it: the same quantity in any spelling is one value, and no other is read."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pyarrow.compute as pc

from surecut.io import units
from surecut.io.cells import Cells, Kind, NumberCells, Texts
from surecut.io.numbers import hundred_percent, parse_numbers
from surecut.io.options import ReadOptions
from surecut.runtime.state import Damaged, State, checked, checked_items
from surecut.table.faults import Cause
from surecut.table.spellings import as_flags
from surecut.table.types.base import NO_ROWS, Field

_BEYOND = 0.001  # how far <3 lies below 3, as a share of it: enough to tell the two apart
_UNUSUAL = 0.02  # of the values at each end
_MOST_PERCENT = 200  # columns that are usually larger are no percentages
_NEARLY_ALL = 0.9
_ENOUGH_VALUES = 3  # different ones, so that they are not all unusual by chance


class Spelled(NamedTuple):
    values: np.ndarray
    unreadable: np.ndarray  # bool
    foreign: np.ndarray  # bool: those of them that are in another unit


def usual_sizes(numbers: np.ndarray) -> tuple[float, ...]:
    """The smallest size but zero, and the range of the usual ones, if these may be shares or percentages."""
    sizes = np.sort(np.abs(numbers[numbers != 0]))
    if len(sizes) < _ENOUGH_VALUES or sizes[-1 - (skipped := int(_UNUSUAL * len(sizes)))] > _MOST_PERCENT:
        return ()
    return float(sizes[0]), float(sizes[skipped]), float(sizes[-1 - skipped])


@dataclass(frozen=True)
class NumberField(Field):
    percent: float | None = 1.0  # what 100% is: 1 or 100. While a table is read, None lets its bare numbers decide.
    unit: str = ""  # that its numbers may be followed by, or its form of clock
    currency: str = ""  # if training showed none, any is taken
    is_flag: bool = False  # it held only 0 and 1, which TRUE and FALSE may stand for
    sizes: tuple[float, ...] = ()  # see usual_sizes
    is_format_1: bool = False  # those models read no limits such as <3, and every clock as hours

    type = "number"

    @property
    def expected_unit(self) -> str:
        return self.unit or self.currency

    def read(self, cells: Cells, options: ReadOptions) -> tuple[np.ndarray, dict[Cause, np.ndarray]]:
        values, unreadable, foreign = self.read_cells(cells, options.decimal)
        if (infinite := np.isinf(values)).any():
            values, unreadable = np.where(infinite, np.nan, values), unreadable | infinite
        faults = {Cause.OTHER_SCALE: self._rows_on_another_scale(values)}
        if unreadable.any():
            faults[Cause.NOT_A_NUMBER] = np.flatnonzero(unreadable & ~foreign)
            faults[Cause.OTHER_UNIT] = np.flatnonzero(foreign)
        return values, faults

    def read_cells(self, cells: Cells, decimal: str | None) -> Spelled:
        """Do not write to the result."""
        is_clock = self.unit in units.CLOCKS
        kinds = (
            (Kind.DURATION,) if self.unit == units.HOURS_SECONDS else () if is_clock else (Kind.NUMBER, Kind.PERCENT)
        )
        if not isinstance(cells, NumberCells) or cells.kind not in kinds:
            coded = cells.coded()
            return Spelled(*(part.take(coded.codes) for part in self.read_texts(coded.texts, decimal)))
        values = cells.values.astype(np.float64, copy=len(cells.text_rows) > 0)
        # Format 1 learned from cells that show 150% as from 1.5, and so took them for percentages.
        is_as_learned = self.is_format_1 and cells.kind == Kind.PERCENT and hundred_percent(values) == 100
        if cells.kind == Kind.PERCENT and self.percent == 100 and not is_as_learned:
            values = np.round(100 * values, 12)
        spelled = Spelled(values, np.zeros(len(cells), bool), np.zeros(len(cells), bool))
        if len(cells.text_rows):
            typed = replace(self, percent=self.percent or hundred_percent(values)).read_cells(cells.rest, decimal)
            for whole, part in zip(spelled, typed, strict=True):
                whole[cells.text_rows] = part
        return spelled

    def read_texts(self, texts: Texts, decimal: str | None) -> Spelled:
        if self.unit in units.CLOCKS:
            return self._read_clocks(texts, decimal)
        texts = units.without_unit(texts, self.unit) if self.unit else texts
        if self.is_flag:
            texts = as_flags(pc.utf8_lower(pc.utf8_trim_whitespace(texts)))
        values, unreadable = parse_numbers(texts, decimal, self.percent)
        foreign = np.zeros(len(texts), bool)
        if unreadable.any():
            bare, sides = units.without_limits(texts)
            if not self.is_format_1 and not bare.equals(texts):
                values, unreadable = parse_numbers(bare, decimal, self.percent)
                values = values + sides * _BEYOND * np.where(values == 0, 1, np.nan_to_num(np.abs(values)))
            foreign[unreadable] = units.has_unit(texts.filter(unreadable))
        if self.currency:
            names, places = units.currencies(texts)
            other = np.array([*(name != self.currency for name in names), False])[places] & ~np.isnan(values)
            return Spelled(np.where(other, np.nan, values), unreadable | other, foreign | other)
        return Spelled(values, unreadable, foreign)

    def _read_clocks(self, texts: Texts, decimal: str | None) -> Spelled:
        clocks, others = units.Clocks(texts), np.ones(len(texts), bool)
        others[clocks.rows] = False
        values, unreadable, foreign = np.full(len(texts), np.nan), np.zeros_like(others), np.zeros_like(others)
        bare, unreadable[others] = parse_numbers(texts.filter(others), decimal, self.percent)
        if self.is_format_1:
            values[others], values[clocks.rows] = bare, np.round(clocks.values, 8)
            return Spelled(values, unreadable, foreign)
        foreign[others] = ~np.isnan(bare)  # they could count days, hours or seconds
        values[clocks.rows] = clocks.values
        if self.unit == units.MINUTES_SECONDS:
            values[clocks.rows[clocks.is_long]] *= 60
            # A spreadsheet takes 56:25 for hours, and saves it as 56:25:00.
            if not clocks.has_seconds.any() and (clocks.is_long.all() or (clocks.values[clocks.is_long] >= 24).any()):
                foreign[clocks.rows] = clocks.is_long
        elif clocks.shows_minutes:
            foreign[clocks.rows] = clocks.is_long != (self.unit == units.HOURS_SECONDS)
        return Spelled(np.where(foreign, np.nan, values), unreadable | foreign, foreign)

    def _rows_on_another_scale(self, values: np.ndarray) -> np.ndarray:
        """Many files hold 0.375 for a cell that shows 37.5%, and do not say so. Only the column as a whole shows it."""
        if not self.sizes:
            return NO_ROWS
        smallest, low, high = self.sizes
        glimpse = np.abs(values[:: len(values) // 100 + 1])
        if np.count_nonzero((low <= glimpse) & (glimpse <= high)) > len(glimpse) / 2:
            return NO_ROWS
        rows = np.flatnonzero(np.abs(values) > 0)
        sizes = np.abs(values[rows])
        for factor, unusual in ((100, sizes < low), (0.01, sizes > high)):
            off = sizes[unusual & (low / 2 / factor <= sizes) & (sizes <= 2 * high / factor)]
            if not len(off) or len(off) < _NEARLY_ALL * len(sizes):
                continue
            if len(np.unique(off)) >= _ENOUGH_VALUES or off.max() <= 1 < smallest:
                return rows
        return NO_ROWS

    def describe(self, value: float, feature: int = 0) -> str:
        return f"{value:.12g}"

    def state(self) -> State:
        plain = {name: getattr(self, name) for name in ("percent", "unit", "currency", "is_flag", "is_format_1")}
        return plain | {"sizes": list(self.sizes)}

    @classmethod
    def restore(cls, state: State) -> Self:
        percent, unit, sizes = state.get("percent"), checked(state, "unit", str), checked_items(state, "sizes", float)
        if percent not in (1, 100) or "\\" in unit or len(sizes) not in (0, 3):
            raise Damaged("fields")
        currency, is_flag = checked(state, "currency", str), checked(state, "is_flag", bool)
        return cls(
            checked(state, "name", str), percent, unit, currency, is_flag, sizes, checked(state, "is_format_1", bool)
        )
