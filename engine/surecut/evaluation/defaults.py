"""How a run tests and calibrates where the user has not said: the check must imitate use, and waste no row."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from surecut.classifiers.algorithm import Algorithm
from surecut.evaluation.spec import LOCKED_SHARE, RunSpec
from surecut.evaluation.timeline import times_of, windows_of
from surecut.table.table import Table

MOST_POOLED_ROWS = 20_000  # with more, a locked-away quarter proves nearly as much, and takes fewer fits
FEWEST_FOLDS, MOST_FOLDS = 3, 10
FORWARD_SHARE = 0.2  # a long window, so that the check sees a model as old as it will get in use
LATEST_SHARES = 0.05, 0.6  # the dates must part the rows about as asked, to be of use


def settled(spec: RunSpec, table: Table, rivals: Sequence[Algorithm] = ()) -> RunSpec:
    """With every automatic choice made. `rivals` are algorithms that are to be tested on the same splits."""
    labelled, entries = table.labels()[0] >= 0, (spec.entry, *rivals)
    rows = int(labelled.sum())
    if table.only_trains is not None:
        labelled &= ~table.only_trains
    may_pool = bool(spec.goal) and spec.calibration_share is None and all(entry.pooled_worth for entry in entries)

    def affordable_splits(rows: float) -> int:
        return min(entry.default_repeats(max(1, round(rows))) for entry in entries)

    if spec.protocol in ("auto", "file") and (date := _usable_date(table, labelled)):
        spec = replace(spec, order_by=date)
    if spec.protocol == "auto":
        untouched = spec.repeats is None and spec.test_share == RunSpec.test_share
        if spec.order_by:
            share = FORWARD_SHARE if spec.test_share == RunSpec.test_share else spec.test_share
            spec = replace(spec, protocol="ordered", test_share=share)
        elif may_pool and untouched and rows <= MOST_POOLED_ROWS:
            groups = table.groups()
            units = rows if groups is None else len(np.unique(groups[labelled]))
            folds = min(int(np.clip(affordable_splits(rows), FEWEST_FOLDS, MOST_FOLDS)), max(units, 2))
            spec = replace(spec, protocol="kfold", folds=folds)
        else:
            spec = replace(spec, protocol="random")
    pools = may_pool and (spec.protocol == "ordered" or (spec.protocol == "kfold" and rows <= MOST_POOLED_ROWS))
    if spec.goal and not pools:
        spec = replace(spec, calibration_share=spec.calibration_share or LOCKED_SHARE)
    if spec.protocol in ("ordered", "file"):
        return replace(spec, repeats=1)
    return replace(spec, repeats=spec.repeats or (affordable_splits(rows) if spec.protocol == "random" else 1))


def _usable_date(table: Table, labelled: np.ndarray) -> str | None:
    if (date := table.event_date) is None:
        return None
    times = times_of(table, date)[labelled]
    if times.min() == times.max():
        return None
    least, most = LATEST_SHARES
    return date if least <= np.mean(windows_of(times, FORWARD_SHARE, 1) == 0) <= most else None
