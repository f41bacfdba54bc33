"""Which of a table's rows a run works with, and how they hang together.

A run keeps its layout, so its splits can be made again whatever a later release would make of the table.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surecut.evaluation.spec import RunSpec
from surecut.evaluation.splits import Splits, Units, forward_splits, random_splits, stratified_folds
from surecut.runtime.state import Damaged, State, checked_array, optional_array


@dataclass(frozen=True)
class Layout:
    """Each array has an entry for each of `rows`."""

    rows: np.ndarray  # int64, rising: the labelled rows that are not locked away
    groups: np.ndarray | None = None  # int32: rows of one group stay on one side of a split
    windows: np.ndarray | None = None  # int32, for a test by time: 0 for the latest rows, and higher for earlier ones

    @cached_property
    def units(self) -> Units:
        return Units(len(self.rows), self.groups)

    def splits(self, spec: RunSpec, labels: np.ndarray) -> Splits:
        if self.windows is not None:
            return forward_splits(self.windows)
        if spec.protocol == "kfold":
            return stratified_folds(self.units, labels, spec.folds, spec.repeats or 1, spec.seed)
        return random_splits(self.units, spec.test_share, spec.repeats or 1, spec.seed)

    def state(self) -> State:
        return {"rows": self.rows, "groups": self.groups, "windows": self.windows}

    @classmethod
    def restore(cls, state: State, table_rows: int) -> "Layout":
        rows = checked_array(state, "rows", np.int64, (None,), within=(0, table_rows - 1))
        groups = optional_array(state, "groups", np.int32, rows.shape, within=(0, table_rows))
        windows = optional_array(state, "windows", np.int32, rows.shape, within=(0, len(rows)))
        if not len(rows) or (np.diff(rows) <= 0).any() or (windows is not None and not np.bincount(windows).all()):
            raise Damaged("layout")
        return cls(rows, groups, windows)
