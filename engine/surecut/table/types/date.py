"""Dates, with or without a time."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surecut.io.cells import Cells
from surecut.io.dates import DATE_PARTS, could_be_dates, date_part, parse_dates
from surecut.io.names import words
from surecut.io.numbers import has_figures, is_marker
from surecut.io.options import ReadOptions
from surecut.runtime.state import Damaged, State, checked, checked_items
from surecut.table.faults import Cause
from surecut.table.types.base import EVERY_ROW, ColumnType, Field, Gaps, Rows
from surecut.table.types.number import Number

_NAMES = {"date", "datum", "fecha", "timestamp", "dob", "birthday", "birthdate", "born", "joined", "created", "opened"}
_STRAY_SHARE = 0.05  # of the rows may hold slips of the keyboard


def _says_date(name: str) -> bool:
    parts = words(name)
    return not _NAMES.isdisjoint(parts) or (len(parts) > 1 and parts[-1] in ("at", "on"))


def _read(cells: Cells, day_first: bool | None) -> tuple[np.ndarray, dict[Cause, np.ndarray]]:
    coded = cells.coded()
    days, ambiguous = parse_dates(coded.texts, day_first)
    faulty = {Cause.NOT_A_DATE: np.isnan(days) & ~ambiguous & ~is_marker(coded.texts), Cause.DATE_ORDER: ambiguous}
    return days[coded.codes], {cause: np.flatnonzero(texts[coded.codes]) for cause, texts in faulty.items()}


class Date(ColumnType):
    """Its values are days since 1970."""

    name = "date"
    summary = "Dates and times"
    is_ordered = True

    @cached_property
    def _days(self) -> tuple[np.ndarray, dict[Cause, np.ndarray]]:
        return _read(self.cells, self.options.day_first)

    def fits(self) -> bool:
        if self.content.read_as(Number).fits():
            return _says_date(self.content.name) and self._numbers_fit()
        texts, counts = self.content.glance
        counts = np.where(is_marker(texts), 0, counts)
        if not has_figures(texts) or counts[could_be_dates(texts)].sum() <= counts.sum() / 2:
            return False
        days, ambiguous = parse_dates(texts, self.options.day_first)
        strays = np.isnan(days) & ~ambiguous
        return bool(not strays.all() and counts[strays].sum() <= max(1, _STRAY_SHARE * counts.sum()))

    def _numbers_fit(self) -> bool:
        """Whether they are dates such as 20240131, or a spreadsheet's day numbers."""
        texts = self.content.glance.texts
        texts = texts.filter(~is_marker(texts))
        return len(texts) > 0 and not np.isnan(parse_dates(texts, None)[0]).any()

    def values(self, rows: Rows = EVERY_ROW) -> np.ndarray:
        return self._days[0][rows]

    @cached_property
    def gaps(self) -> Gaps:
        days, faults = self._days
        return Gaps(int(np.isnan(days).sum()), np.sort(np.concatenate(list(faults.values()))))

    @cached_property
    def distinct(self) -> int:
        days = self.values()
        return len(np.unique(days[~np.isnan(days)]))

    @staticmethod
    def brief(value: float) -> str:
        return str(np.datetime64(int(np.floor(value)), "D"))

    def why_unusable(self) -> str | None:
        if len(self._days[1][Cause.DATE_ORDER]):
            return (
                "the dates could have the day or the month first. Say which in the import options, "
                "or with --dates day-first or month-first"
            )
        return super().why_unusable()

    def field(self) -> Field:
        days = self.values()
        days = days[~np.isnan(days)]
        return DateField(self.content.name, tuple(p for p in DATE_PARTS if len(days) and np.ptp(date_part(days, p))))

    @staticmethod
    def restore_field(state: State) -> Field:
        if not set(parts := checked_items(state, "parts", str)) <= set(DATE_PARTS):
            raise Damaged("fields")
        return DateField(checked(state, "name", str), parts)


@dataclass(frozen=True)
class DateField(Field):
    parts: tuple[str, ...] = ()  # each a feature after the date itself

    type = Date.name

    @property
    def feature_names(self) -> tuple[str, ...]:
        return self.name, *(f"{self.name} ({part})" for part in self.parts)

    def read(self, cells: Cells, options: ReadOptions) -> tuple[np.ndarray, dict[Cause, np.ndarray]]:
        return _read(cells, options.day_first)

    def features(self, values: Mapping[str, np.ndarray]) -> list[np.ndarray]:
        return [values[self.name], *(date_part(values[self.name], part) for part in self.parts)]

    def describe(self, value: float, feature: int = 0) -> str:
        return f"{value:.12g}" if feature else Date.brief(value)

    def state(self) -> State:
        return {"parts": list(self.parts)}
