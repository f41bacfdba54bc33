"""Which of a table's rows a run works with, how they hang together, and the splits that follow from that.

A run keeps its layout, so its splits can be made again whatever a later release would make of the table.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from surecut.evaluation.spec import RunSpec
from surecut.evaluation.splits import Split, Splits, Units, random_splits, stratified_folds
from surecut.evaluation.strata import Strata, forward_strata, plain_folds, strata_of
from surecut.runtime.state import Damaged, State, checked_array, optional_array


@dataclass(frozen=True)
class Layout:
    """Each array has an entry for each of `rows`."""

    rows: np.ndarray  # int64, rising: the labelled rows that are not locked away
    groups: np.ndarray | None = None  # int32: related rows, which stay on one side of a split
    copies: np.ndarray | None = None  # bool: rows that repeat another, and so are never tested
    windows: np.ndarray | None = None  # int32, for a test by time: 0 for the latest rows, and higher for earlier ones
    only_trains: np.ndarray | None = None  # bool: picked rows, which are never tested; no project has any

    @cached_property
    def units(self) -> Units:
        return Units(len(self.rows), self.groups)

    def testable(self, positions: np.ndarray) -> np.ndarray:
        return positions if self.only_trains is None else positions[~self.only_trains[positions]]

    def _without_picked(self, training: np.ndarray, test: np.ndarray) -> Split:
        return training, self.testable(test)

    def splits(self, spec: RunSpec, labels: np.ndarray) -> Splits:
        units, windows, pools = self.units, self.windows, spec.pools
        if windows is not None:
            count = int(windows.max())
        elif spec.protocol == "kfold":
            drawn = stratified_folds(units, labels, spec.folds, spec.repeats or 1, spec.seed)
        else:
            drawn = random_splits(units, spec.test_share, spec.repeats or 1, spec.seed)
        if windows is None and (self.groups is None or (self.copies is None and not pools)):
            return Splits(drawn.count, lambda number: self._without_picked(*drawn.make(number)))
        plain_fold = plain_folds(units, spec.folds, spec.seed) if pools and windows is None else None

        @lru_cache(maxsize=2)
        def strata(number: int) -> Strata:
            if windows is not None:
                return forward_strata(units, self.copies, windows > number, windows == number, spec.seed)
            held = np.zeros(units.rows, bool)
            held[drawn.make(number)[1]] = True
            if plain_fold is None or number >= spec.folds:
                return strata_of(units, self.copies, held, None)
            return strata_of(units, self.copies, held, plain_fold == number)

        def make(number: int) -> Split:
            return self._without_picked(strata(number).training, strata(number).unrelated)

        def plain(number: int) -> np.ndarray | None:
            rows = strata(number).plain if pools else None
            return None if rows is None else self.testable(rows)

        return Splits(drawn.count if windows is None else count, make, plain)

    def state(self) -> State:
        return {"rows": self.rows, "groups": self.groups, "copies": self.copies, "windows": self.windows}

    @classmethod
    def restore(cls, state: State, table_rows: int) -> "Layout":
        rows = checked_array(state, "rows", np.int64, (None,), within=(0, table_rows - 1))
        groups = optional_array(state, "groups", np.int32, rows.shape, within=(0, table_rows))
        windows = optional_array(state, "windows", np.int32, rows.shape, within=(0, len(rows)))
        if not len(rows) or (np.diff(rows) <= 0).any() or (windows is not None and not np.bincount(windows).all()):
            raise Damaged("layout")
        return cls(rows, groups, optional_array(state, "copies", bool, rows.shape), windows)
