"""The rule that sends odd rows to review, whatever the classifier says of them.

A number is out of range when it lies beyond the training range by more than that range's width. A row is far when
it lies well outside each of a few balls that together hold every training row; this finds odd combinations of
ordinary values, costs little, and keeps no training row. A blank is odd in a column that training always had filled.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

import numpy as np

from surecut.classifiers.base import Training
from surecut.promise.cover import Cover
from surecut.runtime.jobs import Job
from surecut.runtime.state import State, checked, checked_array
from surecut.runtime.threads import for_chunks
from surecut.table.faults import Faults
from surecut.table.features import Features, Matrix
from surecut.table.schema import Applied

CELLS_AT_ONCE = 100_000  # a block and its temporaries stay in the CPU's cache
SAMPLE_CELLS = 400_000
SAMPLE_ROWS = 2048


class Oddity(IntEnum):
    NONE = 0
    EMPTY = 1
    MOSTLY_BLANK = 2
    UNSEEN = 3
    OUT_OF_RANGE = 4
    FAR = 5
    NEVER_BLANK = 6
    UNREADABLE = 7


@dataclass(frozen=True)
class Oddities:
    kinds: np.ndarray  # int8 Oddity for each row
    columns: np.ndarray  # int32: the Features column to blame, or -1
    faults: tuple[Faults, ...] = ()  # those of the reading that count

    @property
    def flagged(self) -> np.ndarray:
        return self.kinds != Oddity.NONE


class Screen:
    """By itself it knows no training rows, and flags only what could not be read."""

    @staticmethod
    def fit(training: Training, job: Job) -> "Screen":
        features = training.features
        return (SparseScreen if features.is_sparse else DenseScreen).learn(features, job)

    @staticmethod
    def restore(state: State, levels: np.ndarray, sparse: bool) -> "Screen":
        return (SparseScreen if sparse else DenseScreen).from_state(state, levels)

    def reasons(self, features: Features, job: Job) -> Oddities:
        found = Oddities(np.zeros(len(features), np.int8), np.full(len(features), -1, np.int32))
        step = _block_rows(features)

        def work(start: int, stop: int) -> None:
            for first in range(start, stop, step):
                part = slice(first, min(stop, first + step))
                self._judge(features.take(part).values(), found.kinds[part], found.columns[part])

        for_chunks(work, len(features), job, least=step)
        return found

    def examine_read(self, read: Applied, sources: Sequence[str], job: Job) -> Oddities:
        found = self.reasons(read.features, job)
        found.kinds[read.empty] = Oddity.EMPTY
        for faults in read.faults:
            found.kinds[faults.rows] = Oddity.UNREADABLE
        found.kinds[list(read.asides)] = Oddity.EMPTY
        return replace(found, faults=read.faults)

    def state(self) -> State | None:
        return None

    def _judge(self, values: Matrix, kinds: np.ndarray, columns: np.ndarray) -> None:
        pass


def _block_rows(features: Features) -> int:
    return 4096 if features.is_sparse else max(1, CELLS_AT_ONCE // len(features.levels))


class DenseScreen(Screen):
    def __init__(
        self, levels: np.ndarray, ranges: np.ndarray, seen: np.ndarray, full: np.ndarray, blanks: int, cover: Cover
    ) -> None:
        self.ranges = ranges  # the lowest and highest training value of each column
        self._seen = seen  # one flag for each code of each category, column after column
        self._full = full  # the columns that no training row left blank
        self._most_blanks = blanks
        self._cover = cover
        self._numbers, self._categories = np.flatnonzero(levels == 0), np.flatnonzero(levels)
        self._first_code = (np.cumsum(levels) - levels)[self._categories]
        low, high = ranges
        with np.errstate(over="ignore"):
            width = np.where(high > low, high - low, np.maximum(np.abs(low), 1))
            self._floor = np.where(levels == 0, low - width, -np.inf)
            self._ceiling = np.where(levels == 0, high + width, np.inf)

    @classmethod
    def learn(cls, features: Features, job: Job) -> Self:
        levels, step = features.levels, _block_rows(features)
        numbers, categories = np.flatnonzero(levels == 0), np.flatnonzero(levels)
        first_code = (np.cumsum(levels) - levels)[categories]
        low, high = np.full((2, len(levels)), np.nan)
        seen, full = np.zeros(levels.sum(), bool), np.ones(len(levels), bool)
        most_blanks = 0
        blocks = [features.take(slice(start, start + step)) for start in range(0, len(features), step)]
        for block in blocks:
            job.check()
            values = block.values()
            low, high = np.fmin(low, np.fmin.reduce(values)), np.fmax(high, np.fmax.reduce(values))
            if (blank := np.isnan(values)).any():
                most_blanks = max(most_blanks, int(blank.sum(axis=1).max()))
                full &= ~blank.any(axis=0)
            codes = values[:, categories]
            seen[(codes + first_code)[codes >= 0].astype(np.int64)] = True
        ranges = np.nan_to_num(np.array([low, high]))
        size = min(len(features), SAMPLE_ROWS, max(16, SAMPLE_CELLS // len(levels)))
        sample = features.take(np.random.default_rng(0).choice(len(features), size, replace=False)).values()
        cover = Cover.around(sample[:, numbers], ranges[:, numbers])
        for block in blocks:
            job.check()
            cover.stretch_to(block.values()[:, numbers] if len(categories) else block.values())
        return cls(levels, ranges, seen, full, most_blanks, cover)

    @classmethod
    def from_state(cls, state: State, levels: np.ndarray) -> Self:
        ranges = checked_array(state, "ranges", np.float64, (2, len(levels)))
        seen = checked_array(state, "seen", bool, (int(levels.sum()),))
        full = checked_array(state, "full", bool, levels.shape)
        cover = Cover.restore(checked(state, "cover", dict), int((levels == 0).sum()))
        return cls(levels, ranges, seen, full, checked(state, "most_blanks", int), cover)

    def state(self) -> State:
        blanks = {"full": self._full, "most_blanks": self._most_blanks}
        return {"ranges": self.ranges, "seen": self._seen, **blanks, "cover": self._cover.state()}

    def _judge(self, values: Matrix, kinds: np.ndarray, columns: np.ndarray) -> None:
        """From the vaguest reason to the plainest, so that the plainest stands."""

        def blame(odd_cells: np.ndarray, kind: Oddity, places: np.ndarray | None = None) -> None:
            if odd_cells.any():
                rows = np.flatnonzero(odd_cells.any(axis=1))
                first = odd_cells[rows].argmax(axis=1)
                kinds[rows], columns[rows] = kind, first if places is None else places[first]

        kinds[self._cover.outside(values[:, self._numbers] if len(self._categories) else values)] = Oddity.FAR
        if (blank := np.isnan(values)).any():
            blanks, width = blank.sum(axis=1), values.shape[1]
            blame(blank & self._full, Oddity.NEVER_BLANK)
            mostly = (blanks > max(self._most_blanks, width // 2)) | (blanks == width)
            kinds[mostly], columns[mostly] = np.where(blanks[mostly] == width, Oddity.EMPTY, Oddity.MOSTLY_BLANK), -1
        blame((values < self._floor) | (values > self._ceiling), Oddity.OUT_OF_RANGE)
        if len(self._categories):
            codes = values[:, self._categories]
            places = np.where(codes >= 0, codes + self._first_code, 0).astype(np.int64)
            blame((codes < 0) | ((codes >= 0) & ~self._seen[places]), Oddity.UNSEEN, self._categories)


class SparseScreen(Screen):
    """A sparse row is far when it is twice as long as any training row, or shares no column with them."""

    def __init__(self, used: np.ndarray, longest: float) -> None:
        self._used = used
        self._longest = longest

    @classmethod
    def learn(cls, features: Features, job: Job) -> Self:
        used, longest, step = np.zeros(len(features.levels), bool), 0.0, _block_rows(features)
        for start in range(0, len(features), step):
            job.check()
            values = features.take(slice(start, start + step)).values()
            used[values.indices[values.data != 0]] = True
            longest = max(longest, float(_row_sums(values, np.nan_to_num(values.data) ** 2).max()))
        return cls(used, min(longest**0.5, 1e150))

    @classmethod
    def from_state(cls, state: State, levels: np.ndarray) -> Self:
        return cls(checked_array(state, "used", bool, (len(levels),)), checked(state, "longest", float))

    def state(self) -> State:
        return {"used": self._used, "longest": self._longest}

    def _judge(self, values: Matrix, kinds: np.ndarray, columns: np.ndarray) -> None:
        cells = np.nan_to_num(values.data)
        with np.errstate(over="ignore"):
            kinds[np.sqrt(_row_sums(values, cells**2)) > 2 * self._longest] = Oddity.FAR
        kinds[_row_sums(values, (cells != 0) & self._used[values.indices]) == 0] = Oddity.FAR
        kinds[_row_sums(values, cells != 0) == 0] = Oddity.EMPTY


def _row_sums(matrix: Matrix, cells: np.ndarray) -> np.ndarray:
    rows = matrix.shape[0]
    return np.bincount(np.repeat(np.arange(rows), np.diff(matrix.indptr)), cells, rows)
