"""Which rows learn and which are tested.

A split depends only on the seed and its own number, so any one can be made again. Randomness is the raw PCG64 stream,
which NumPy keeps the same from release to release, unlike its shuffles.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, lru_cache

import numpy as np

from surecut.runtime.errors import SurecutError

Split = tuple[np.ndarray, np.ndarray]  # rising positions of the training rows and of the test rows


class SeedStream(IntEnum):
    """Independent streams of one seed."""

    SPLITS = 0
    CALIBRATION = 1
    PLAIN = 2
    NEWCOMERS = 3


def _keys(count: int, *seed: int) -> np.ndarray:
    return np.random.PCG64(seed).random_raw(count)


def random_shares(count: int, *seed: int) -> np.ndarray:
    """Evenly spread from 0 to below 1."""
    return (_keys(count, *seed) >> np.uint64(11)) / 2.0**53


def _sides(held_out: np.ndarray) -> Split:
    return np.flatnonzero(~held_out), np.flatnonzero(held_out)


def _some_but_not_all(count: int, share: float) -> int:
    return min(max(round(count * share), 1), count - 1)


class Units:
    """What a split moves as one: a group, or a row where there are no groups."""

    def __init__(self, rows: int, groups: np.ndarray | None) -> None:
        self.rows, self.are_groups = rows, groups is not None
        self.of_row = self.first_rows = np.arange(rows)
        if groups is not None:
            alone = groups.max(initial=0) + 1 + np.arange(rows)
            _, self.first_rows, self.of_row = np.unique(np.where(groups < 0, alone, groups), True, True)
        self.count, self.noun = len(self.first_rows), "group" if self.are_groups else "row"

    @cached_property
    def has_relatives(self) -> np.ndarray:
        return (np.bincount(self.of_row) > 1)[self.of_row]

    def any_of(self, marked: np.ndarray) -> np.ndarray:
        """For each unit, whether any of its rows is marked."""
        return np.bincount(self.of_row[marked], minlength=self.count) > 0

    def require(self, count: int, purpose: str) -> None:
        if self.count < count:
            raise SurecutError(f"{purpose} needs at least {count:,} labelled {self.noun}s, and has {self.count:,}.")

    def draw(self, share: float, *seed: int) -> Split:
        keys = _keys(self.count, *seed)
        last = _some_but_not_all(self.count, share) - 1
        drawn = keys <= np.partition(keys, last)[last]
        return _sides(drawn[self.of_row] if self.are_groups else drawn)


@dataclass(frozen=True)
class Splits:
    count: int
    make: Callable[[int], Split]
    # The rows that a split also holds out for the plain check of related rows; see `strata`.
    plain: Callable[[int], np.ndarray | None] = lambda _: None

    def __iter__(self) -> Iterator[Split]:
        return map(self.make, range(self.count))


def random_splits(units: Units, share: float, repeats: int, seed: int) -> Splits:
    units.require(2, "Splitting")
    return Splits(repeats, lambda number: units.draw(share, seed, SeedStream.SPLITS, number))


def stratified_folds(units: Units, labels: np.ndarray, folds: int, repeats: int, seed: int) -> Splits:
    """Deal the units out, class by class. A group counts with the class of its first row."""
    units.require(folds, f"A test with {folds:,} folds")

    @lru_cache(maxsize=2)
    def fold_of_rows(repeat: int) -> np.ndarray:
        shuffled = np.argsort(_keys(units.count, seed, SeedStream.SPLITS, repeat))
        fold = np.empty(units.count, np.int32)
        fold[shuffled[np.argsort(labels[units.first_rows][shuffled], kind="stable")]] = np.arange(units.count) % folds
        return fold[units.of_row]

    return Splits(folds * repeats, lambda number: _sides(fold_of_rows(number // folds) == number % folds))


def calibration_draw(units: Units, share: float, seed: int) -> np.ndarray:
    """Which rows are in the units that the seed locks away."""
    locked = np.zeros(units.rows, bool)
    locked[units.draw(share, seed, SeedStream.CALIBRATION)[1]] = True
    return locked
