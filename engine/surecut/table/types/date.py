"""Dates, with or without a time, and periods such as months and quarters."""

import calendar
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surecut.io.cells import Cells, Kind, NumberCells, Texts
from surecut.io.dates import FIRST_YEAR, could_be_dates, parse_dates
from surecut.io.names import words
from surecut.io.numbers import has_figures, is_marker
from surecut.io.options import ReadOptions
from surecut.runtime.state import Damaged, State, checked, checked_items
from surecut.table.faults import Cause
from surecut.table.types.base import EVERY_ROW, NO_ROWS, STRAY_SHARE, ColumnType, Field, Gaps, Rows
from surecut.table.types.number import Number

YEAR_DAYS = 365.25
DAY, MONTH, WEEKDAY, HOUR = "day", "month", "weekday", "hour"
_CYCLE_DAYS = {MONTH: YEAR_DAYS, WEEKDAY: 7, HOUR: 1}
_CYCLES = 1.8  # a part recurs if the dates cover two of its cycles, less the outliers that their span leaves out
_OUTLIERS = 0.01  # at each end, such as 9999-12-31 for never

_NAMES = {"date", "datum", "fecha", "timestamp", "dob", "birthday", "birthdate", "born", "joined", "created", "opened"}
_PERIOD_NAMES = {"period", "month", "yyyymm"}
_FIGURES = (1900_01, 2099_12_31)  # the least and the greatest date that is written as one number
_FIRST_SERIAL = 10_000  # a spreadsheet's number for a day in 1927
_UNNAMED_DATES = 3  # fewer such numbers may be dates by luck
_WRAPPED_YEARS = 60  # two-digit years that spread wider than this may have been split between centuries


def _says_date(name: str) -> bool:
    parts = words(name)
    return not _NAMES.isdisjoint(parts) or (len(parts) > 1 and parts[-1] in ("at", "on"))


def _calendar(days: np.ndarray) -> np.ndarray:
    return np.floor(np.nan_to_num(days)).astype(np.int64).astype("datetime64[D]")


def _part(days: np.ndarray, part: str) -> np.ndarray:
    if part == HOUR:
        return np.round((days - np.floor(days)) * 24, 6)
    if part == WEEKDAY:
        return (np.floor(days) + 3) % 7 + 1  # Monday is 1
    if part == MONTH:
        return np.where(np.isnan(days), np.nan, _calendar(days).astype("datetime64[M]").astype(np.int64) % 12 + 1)
    return days


def _are_months(days: np.ndarray) -> bool:
    return bool((_calendar(days).astype("datetime64[M]").astype("datetime64[D]").astype(np.int64) == days).all())


def _ends(days: np.ndarray) -> np.ndarray:
    days = days[~np.isnan(days)]
    return np.quantile(days, [_OUTLIERS, 1 - _OUTLIERS], method="nearest") if len(days) else np.zeros(2)


class Date(ColumnType):
    """Its values are days since 1970. A period stands for its first day."""

    name = "date"
    summary = "Dates and times, or periods such as months"
    is_ordered = True

    def fits(self) -> bool:
        if self.cells.kind not in (Kind.TEXT, Kind.NUMBER):
            return self.cells.kind == Kind.DATE
        if self.content.read_as(Number).fits():
            return self._numbers_fit()
        texts, counts = self.content.glance
        counts = np.where(is_marker(texts), 0, counts)
        if not has_figures(texts) or counts[could_be_dates(texts, periods=True)].sum() <= counts.sum() / 2:
            return False
        days, ambiguous = self._glimpse
        strays = np.isnan(days) & ~ambiguous
        return bool(not strays.all() and counts[strays].sum() <= max(1, STRAY_SHARE * counts.sum()))

    def _numbers_fit(self) -> bool:
        """Whether they are dates such as 20240131 and 202401 or, under a name that says so, a spreadsheet's days."""
        numbers = self.content.read_as(Number).some_numbers
        if not len(numbers) or numbers[-1] > _FIGURES[1]:
            return False
        name = self.content.name
        if numbers[0] >= _FIGURES[0]:
            is_likely = len(numbers) >= _UNNAMED_DATES or _says_date(name) or not _PERIOD_NAMES.isdisjoint(words(name))
        else:
            is_likely = numbers[0] >= _FIRST_SERIAL and _says_date(name)
        if not is_likely:
            return False
        return bool((~np.isnan(self._glimpse[0]) | is_marker(self.content.glance.texts)).all())

    @cached_property
    def _glimpse(self) -> tuple[np.ndarray, np.ndarray]:
        return self._parsed(self.content.glance.texts, FIRST_YEAR)

    def _parsed(self, texts: Texts, first_year: int) -> tuple[np.ndarray, np.ndarray]:
        return parse_dates(texts, self.options.day_first, first_year, periods=True)

    @cached_property
    def _notation(self) -> tuple[int, bool]:
        """The century that has these dates in its middle, and whether they are periods."""
        if isinstance(self.cells, NumberCells) and self.cells.kind == Kind.DATE:
            days = self.cells.values[:: len(self.cells) // 10_000 + 1]
        else:
            days = self._glimpse[0]
            if np.ptp(_ends(days)) > _WRAPPED_YEARS * YEAR_DAYS:
                centuries = range(FIRST_YEAR, 1900, -10)
                readings = (self._parsed(self.content.glance.texts, year)[0] for year in centuries)
                days = min(readings, key=lambda reading: np.ptp(_ends(reading)))
        if not len(days := days[~np.isnan(days)]):
            return FIRST_YEAR, False
        low, high = _ends(days)
        middle = (low + high) / 2 if high - low < 100 * YEAR_DAYS else np.median(days)
        return 1970 + round(middle / YEAR_DAYS) - 50, _are_months(days)

    @cached_property
    def _days(self) -> tuple[np.ndarray, dict[Cause, np.ndarray]]:
        return self.field().read(self.cells, self.options)

    def values(self, rows: Rows = EVERY_ROW) -> np.ndarray:
        return self._days[0][rows]

    @cached_property
    def gaps(self) -> Gaps:
        days, faults = self._days
        return Gaps(int(np.isnan(days).sum()), np.sort(np.concatenate([NO_ROWS, *faults.values()])))

    @cached_property
    def distinct(self) -> int:
        days = self.values()
        return len(np.unique(days[~np.isnan(days)]))

    @cached_property
    def is_constant(self) -> bool:
        return not self.gaps.missing and np.ptp(self.values()) == 0

    @cached_property
    def span(self) -> float:
        """In days."""
        return float(np.ptp(_ends(self.values())))

    @cached_property
    def recurring_parts(self) -> tuple[str, ...]:
        days = self.values()
        days = days[~np.isnan(days)] if self.gaps.missing else days

        def varies(part: str) -> bool:
            return bool(np.ptp(_part(days[:100], part)) or np.ptp(_part(days, part)))

        parts = (MONTH,) if self._notation[1] else _CYCLE_DAYS  # the first of a month is no weekday of the row's
        return tuple(part for part in parts if self.span >= _CYCLES * _CYCLE_DAYS[part] and varies(part))

    @staticmethod
    def brief(value: float) -> str:
        return str(np.datetime64(int(np.floor(value)), "D"))

    def why_unusable(self) -> str | None:
        if len(self._days[1].get(Cause.DATE_ORDER, ())):
            return (
                "the dates could have the day or the month first. Say which in the import options, "
                "or with --dates day-first or month-first"
            )
        return super().why_unusable()

    def field(self, parts: tuple[str, ...] = (DAY,), since: str | None = None) -> "DateField":
        return DateField(self.content.name, parts, since, *self._notation)

    @staticmethod
    def restore_field(state: State) -> Field:
        parts, since = checked_items(state, "parts", str), state.get("since")
        first_year, periods = checked(state, "first_year", int), checked(state, "periods", bool)
        if not set(parts) <= {DAY, *_CYCLE_DAYS} or not isinstance(since, str | None) or abs(first_year) > 10**6:
            raise Damaged("fields")
        return DateField(checked(state, "name", str), parts, since, first_year, periods)


@dataclass(frozen=True)
class DateField(Field):
    parts: tuple[str, ...]  # each a feature; there may be none if another date is counted from this one
    since: str | None  # the date that it is counted from, as one more feature
    first_year: int  # of the century that a two-digit year is in
    periods: bool  # whether Oct-25, 2025-Q4 and 202510 are read

    type = Date.name

    @property
    def feature_names(self) -> tuple[str, ...]:
        names = [self.name if part == DAY else f"{self.name} ({part})" for part in self.parts]
        return (*names, f"{self.name} (days after {self.since})") if self.since else tuple(names)

    @property
    def needs(self) -> tuple[str, ...]:
        return (self.since,) if self.since else ()

    def read(self, cells: Cells, options: ReadOptions) -> tuple[np.ndarray, dict[Cause, np.ndarray]]:
        if isinstance(cells, NumberCells) and cells.kind == Kind.DATE:
            if not len(cells.text_rows):
                return cells.values, {}
            days = cells.values.copy()
            days[cells.text_rows], faults = self.read(cells.rest, options)
            return days, {cause: cells.text_rows[rows] for cause, rows in faults.items()}
        coded = cells.coded()
        days, ambiguous = parse_dates(coded.texts, options.day_first, self.first_year, self.periods)
        strays = np.isnan(days) & ~ambiguous
        strays[strays] = ~is_marker(coded.texts.filter(strays))
        faulty = {Cause.NOT_A_DATE: strays, Cause.DATE_ORDER: ambiguous}
        return days[coded.codes], {
            cause: np.flatnonzero(bad[coded.codes]) for cause, bad in faulty.items() if bad.any()
        }

    def features(self, values: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        days = values[self.name]
        return [*(_part(days, part) for part in self.parts), *((days - values[other]).round(6) for other in self.needs)]

    def describe(self, value: float, feature: int = 0) -> str:
        if feature == len(self.parts):
            return f"{value:,.6g} days"
        if self.parts[feature] == MONTH:
            return calendar.month_name[round(value - 1) % 12 + 1]
        if self.parts[feature] == WEEKDAY:
            return calendar.day_name[round(value - 1) % 7]
        return Date.brief(value) if self.parts[feature] == DAY else f"{int(value)}:{int(value * 60 + 1e-3) % 60:02}"

    def state(self) -> State:
        return {"parts": list(self.parts), "since": self.since, "first_year": self.first_year, "periods": self.periods}
