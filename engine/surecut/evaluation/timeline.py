"""When each row happened, and the windows of time that are tested in turn."""

import numpy as np

from surecut.runtime.errors import SurecutError
from surecut.table.table import Table
from surecut.table.types import Date

FEWEST_DAYS = 8  # a table that spans fewer is cut by the hour


def times_of(table: Table, column: str | None) -> np.ndarray:
    """By a date or number column, or by the order of the rows. A blank counts as the earliest."""
    if column is None:
        return np.arange(table.row_count, dtype=np.float64)
    kind = table.column(column).type_class
    if not kind.is_ordered:
        raise SurecutError(f"The rows cannot be ordered by '{column}', which holds neither dates nor numbers.")
    times = table.numbers(column)
    known = times[np.isfinite(times)]
    if kind is Date and len(known) and np.ptp(known) >= FEWEST_DAYS:
        times = np.floor(times)  # a day's rows share their luck, so no cut goes through one
    return np.where(np.isfinite(times), times, -np.inf)


def windows_of(times: np.ndarray, share: float, count: int, only_trains: np.ndarray | None = None) -> np.ndarray:
    """0 for about this share of the latest rows, 1 for those before, and so on. Equal times stay together.

    The highest number is that of the earliest rows, which are never tested. Few distinct times give fewer windows.
    """
    distinct, rows = np.unique(times if only_trains is None else times[~only_trains], return_counts=True)
    if len(distinct) < 2:
        raise SurecutError("The rows cannot be split by time, as they all have the same time.")
    later = np.cumsum(rows[::-1])[::-1][1:] / rows.sum()
    starts = np.unique([distinct[1 + np.abs(later - share * (window + 1)).argmin()] for window in range(count)])
    return (len(starts) - np.searchsorted(starts, times, side="right")).astype(np.int32)
