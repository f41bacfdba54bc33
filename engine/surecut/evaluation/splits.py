"""Which rows learn and which are tested.

A split depends only on the seed and its own number, so any one can be made again. Randomness is the raw PCG64 stream,
which NumPy keeps the same from release to release, unlike its shuffles.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from surecut.runtime.errors import SurecutError

Split = tuple[np.ndarray, np.ndarray]  # rising positions of the training rows and of the test rows
_SPLITS, _CALIBRATION, _REPRESENTATIVES = range(3)  # independent streams of one seed


def _keys(count: int, *seed: int) -> np.ndarray:
    return np.random.PCG64(seed).random_raw(count)


def _sides(held_out: np.ndarray) -> Split:
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)


def _some_but_not_all(count: int, share: float) -> int:
    return min(max(round(count * share), 1), count - 1)


class Units:
    """What a split moves as one: a group, or a row where there are no groups."""

    def __init__(self, rows: int, groups: np.ndarray | None) -> None:
        self.rows, self.count, self.noun = rows, rows, "row"
        self.of_row: np.ndarray | slice = slice(None)
        self.first_rows: np.ndarray | slice = slice(None)
        if groups is not None:
            alone = groups.max(initial=0) + 1 + np.arange(rows)
            _, self.first_rows, self.of_row = np.unique(np.where(groups < 0, alone, groups), True, True)
            self.count, self.noun = len(self.first_rows), "group"

    def require(self, count: int, purpose: str) -> None:
        if self.count < count:
            raise SurecutError(f"{purpose} needs at least {count:,} labelled {self.noun}s, and has {self.count:,}.")

    def draw(self, share: float, *seed: int) -> Split:
        keys = _keys(self.count, *seed)
        last = _some_but_not_all(self.count, share) - 1
        return _sides((keys <= np.partition(keys, last)[last])[self.of_row])

    def latest(self, share: float, times: np.ndarray) -> Split:
        """A group is as late as its first row. Equal times stay together, and a blank time counts as the earliest."""
        starts = np.full(self.count, np.nan)
        np.fmin.at(starts, np.arange(self.count)[self.of_row], times)
        starts[np.isnan(starts)] = -np.inf
        cut = self.count - _some_but_not_all(self.count, share)
        boundary = np.partition(starts, cut)[cut]
        late = starts >= boundary if boundary > starts.min() else starts > boundary
        if not late.any():
            raise SurecutError(f"The {self.noun}s cannot be split by time, as too many of them have the same time.")
        return _sides(late[self.of_row])


@dataclass(frozen=True)
class Splits:
    count: int
    make: Callable[[int], Split]

    def __iter__(self) -> Iterator[Split]:
        return map(self.make, range(self.count))


def random_splits(units: Units, share: float, repeats: int, seed: int) -> Splits:
    units.require(2, "Splitting")
    return Splits(repeats, lambda number: units.draw(share, seed, _SPLITS, number))


def stratified_folds(units: Units, labels: np.ndarray, folds: int, repeats: int, seed: int) -> Splits:
    """Deal the units out, class by class. A group counts with the class of its first row."""
    units.require(folds, f"A test with {folds:,} folds")

    @lru_cache(maxsize=2)
    def fold_of_rows(repeat: int) -> np.ndarray:
        shuffled = np.argsort(_keys(units.count, seed, _SPLITS, repeat))
        fold = np.empty(units.count, np.int32)
        fold[shuffled[np.argsort(labels[units.first_rows][shuffled], kind="stable")]] = np.arange(units.count) % folds
        return fold[units.of_row]

    return Splits(folds * repeats, lambda number: _sides(fold_of_rows(number // folds) == number % folds))


def forward_splits(windows: np.ndarray) -> Splits:
    """Each window of time but the earliest is tested after learning from all before it. The latest comes first."""
    return Splits(
        int(windows.max()), lambda number: (np.flatnonzero(windows > number), np.flatnonzero(windows == number))
    )


def calibration_draw(units: Units, share: float, seed: int) -> np.ndarray:
    """Which rows are in the units that the seed locks away."""
    locked = np.zeros(units.rows, bool)
    locked[units.draw(share, seed, _CALIBRATION)[1]] = True
    return locked


def lock_away(units: Units, share: float, seed: int, times: np.ndarray | None) -> Split:
    """The rows left to work with, and the rows that check the promise: one at random from each locked-away group.

    With times, the latest are locked away. The choice never looks at a label.
    """
    units.require(3, "A run with a target")
    kept, locked = units.draw(share, seed, _CALIBRATION) if times is None else units.latest(share, times)
    if isinstance(units.of_row, np.ndarray):
        shuffled = locked[np.argsort(_keys(len(locked), seed, _REPRESENTATIVES))]
        locked = np.sort(shuffled[np.unique(units.of_row[shuffled], return_index=True)[1]])
    return kept, locked
