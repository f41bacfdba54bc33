"""Which date says when a row arose, which features dates give, and which columns only follow the calendar.

Later rows have later dates than any in training, so a model may learn only from what recurs.
"""

from collections.abc import Collection, Sequence

import numpy as np

from surecut.table.content import ColumnContent
from surecut.table.roles.names import says_afterwards, says_birth, says_event
from surecut.table.types import ColumnType, Date, Number
from surecut.table.types.date import DAY, YEAR_DAYS, DateField

_LIFETIME_DAYS = 15 * YEAR_DAYS  # the births of a table's people spread wider than this, and its events seldom do
_FULLER = 0.05  # a row's own date is seldom blank, so one with this much more of the rows blank came later
_FOLLOWS = 0.4  # the concordance of two dates of one process, such as opened and closed
_TRACKS = 0.98  # the concordance with time of a column that says nothing else; exports may overlap a little
_GLIMPSE_ROWS, _COMPARED_ROWS = 64, 500  # whose pairs rule out most columns, and then settle the rest
_FEWEST_ROWS = 20  # fewer may be in order by luck
_FEWEST_PAIRS = 0.05  # as may a value that is so rare that fewer of the pairs differ


def is_lifetime_date(content: ColumnContent) -> bool:
    """Such as a birth date or the day of hiring: it describes a subject, and later rows will have such dates too."""
    return says_birth(content.name) or (content.read_as(Date).span > _LIFETIME_DAYS and not says_event(content.name))


def find_event_date(dates: Sequence[ColumnContent], ids: Sequence[ColumnContent]) -> ColumnContent | None:
    def days(content: ColumnContent) -> np.ndarray:
        return content.read_as(Date).values()

    def blank(content: ColumnContent) -> float:
        return content.read_as(Date).gaps.missing / len(content.cells)

    dates = [date for date in dates if blank(date) < 0.5 and date.read_as(Date).span >= 1]
    dates = [date for date in dates if not date.read_as(Date).why_unusable() and not is_lifetime_date(date)]
    dates = [date for date in dates if blank(date) <= min(map(blank, dates)) + _FULLER]
    if len(dates) <= 1:
        return next(iter(dates), None)
    # Rows are numbered as they arise.
    numbers = [column.typed.values() for column in ids if column.type is Number]
    dates = [date for date in dates if any(_concordance(days(date), n) >= _TRACKS for n in numbers)] or dates
    dates = [date for date in dates if not says_afterwards(date.name)] or dates
    # An export covers a range of its rows' own dates, and their other dates spread beyond it, or follow from it.
    narrowest = min(dates, key=lambda date: date.read_as(Date).span)
    process = [date for date in dates if date is narrowest or _concordance(days(date), days(narrowest)) >= _FOLLOWS]
    return min(process, key=lambda date: float(np.nanmedian(days(date))))


def date_fields(dates: Sequence[ColumnContent], event: str | None, wanted: Collection[str]) -> dict[str, DateField]:
    """The dates that give a feature. Those that are `wanted` give their day if they have nothing better."""
    origin = next((date for date in dates if date.name == event), None)
    fields = {}
    for content in dates:
        date = content.read_as(Date)
        if origin and content is not origin and _varies(date.values() - origin.read_as(Date).values()):
            fields[content.name] = date.field((), origin.name)
        elif is_lifetime_date(content) and not origin:
            fields[content.name] = date.field((DAY,))
        elif (content is origin or not origin) and date.recurring_parts:
            fields[content.name] = date.field(date.recurring_parts)
        elif content.name in wanted:
            fields[content.name] = date.field((DAY,))
    if origin and any(field.since for field in fields.values()):
        fields[origin.name] = origin.read_as(Date).field(origin.read_as(Date).recurring_parts)
    return fields


def _varies(values: np.ndarray) -> bool:
    """Being blank in some rows is to vary too."""
    blank = np.isnan(values)
    return not blank.all() if blank.any() else bool(np.ptp(values.round(6)))


def tracks_time(column: ColumnType, days: np.ndarray) -> bool:
    """Whether its values never come back once their time is over, as with the names of exports or a batch number."""
    if len(days) < _FEWEST_ROWS:
        return False
    if column.is_ordered:
        rows = slice(None, None, len(days) // _GLIMPSE_ROWS + 1)
        # The glimpse depends on the order of the rows, so it only rules out what is far from the mark.
        if abs(_agreement(days[rows], column.values(rows), 0)) < _TRACKS / 2:
            return False
        return abs(_concordance(days, column.values())) >= _TRACKS
    codes = column.content.categories.codes + 1
    dated = ~np.isnan(days)
    usual_day = np.bincount(codes, np.where(dated, days, 0)) / np.maximum(np.bincount(codes, dated), 1)
    usual_day[0] = np.nan
    places = usual_day.round(3)[codes]
    rows = slice(None, None, len(days) // _GLIMPSE_ROWS + 1)
    return _agreement(days[rows], places[rows], 0) >= _TRACKS / 2 and _concordance(days, places) >= _TRACKS


def _concordance(days: np.ndarray, values: np.ndarray) -> float:
    """From 1 if the values rise with the days to -1 if they fall, on rows that do not depend on the file's order."""
    known = ~np.isnan(days) & ~np.isnan(values)
    pairs = np.sort(days[known] + 1j * np.nan_to_num(values[known]))[:: int(known.sum()) // _COMPARED_ROWS + 1]
    return _agreement(pairs.real, pairs.imag, _FEWEST_PAIRS) if len(pairs) >= _FEWEST_ROWS else 0.0


def _agreement(first: np.ndarray, second: np.ndarray, fewest_pairs: float) -> float:
    """Goodman and Kruskal's gamma. With nothing to compare, nothing speaks against it."""
    rises, also_rises = first[:, None] > first, second[:, None] > second
    agree, disagree = np.count_nonzero(rises & also_rises), np.count_nonzero(rises & also_rises.T)
    if agree + disagree < fewest_pairs * rises.size / 2:
        return 0.0
    return (agree - disagree) / (agree + disagree) if agree + disagree else 1.0
