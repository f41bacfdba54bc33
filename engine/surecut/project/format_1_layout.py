"""The layout of a run that was saved in format 1, which held none: it is made again by the rules of that format."""

import numpy as np

from surecut.evaluation.layout import Layout
from surecut.evaluation.spec import RunSpec
from surecut.evaluation.splits import Units, calibration_draw
from surecut.table.table import Table


def format_1_layout(table: Table, spec: RunSpec) -> Layout:
    """`table` must read as it did for the run, so that its groups are those of the group column alone."""
    rows, all_groups = np.flatnonzero(table.labels()[0] >= 0), table.groups()
    times = None
    if spec.protocol == "ordered":
        times = np.arange(table.row_count, dtype=float) if spec.order_by is None else table.numbers(spec.order_by)

    def units_of(rows: np.ndarray) -> Units:
        return Units(len(rows), None if all_groups is None else all_groups[rows])

    if spec.calibration_share and times is None:
        rows = rows[~calibration_draw(units_of(rows), spec.calibration_share, spec.seed)]
    elif spec.calibration_share and times is not None:
        rows = rows[~_latest(units_of(rows), spec.calibration_share, times[rows])]
    windows = None if times is None else (~_latest(units_of(rows), spec.test_share, times[rows])).astype(np.int32)
    return Layout(rows, None if all_groups is None else all_groups[rows].astype(np.int32), windows=windows)


def _latest(units: Units, share: float, times: np.ndarray) -> np.ndarray:
    """A group was as late as its first row. Equal times stayed together, and a blank time counted as the earliest."""
    starts = np.full(units.count, np.nan)
    np.fmin.at(starts, units.of_row, times)
    starts[np.isnan(starts)] = -np.inf
    boundary = np.sort(starts)[-min(max(round(units.count * share), 1), units.count - 1)]
    return (starts >= boundary if boundary > starts.min() else starts > boundary)[units.of_row]
