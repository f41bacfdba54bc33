"""The rule that sends odd rows to review, whatever the classifier says of them.

A number is out of range when it lies beyond the training range by more than that range's width. A row is far when
it lies well outside each of a few balls that together hold every training row; this finds odd combinations of
ordinary values, costs little, and keeps no training row. A blank is odd in a column that training always had filled.
Nothing is odd in an idle column: a wild value there is replaced by a usual one, so that it cannot sway the answer.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Self

import numpy as np

from surecut.classifiers.base import Training
from surecut.promise.odd.cover import Cover
from surecut.promise.odd.reliance import Reliance
from surecut.runtime.batches import CACHED_CELLS, batch_rows, batches
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked, checked_array
from surecut.runtime.threads import for_chunks
from surecut.table.faults import Cause, Faults
from surecut.table.features import Features, Matrix
from surecut.table.schema import Applied, Schema

COVER_CELLS, COVER_ROWS = 400_000, 2048
RANGE_CELLS, FEWEST_RANGE_ROWS = 4_000_000, 10_000
# At each end of a column, so many training values may be left out of its range as slips of the keyboard.
SLIPS, SLIP_SHARE = 3, 0.001
SPARSE_BLOCK_ROWS = 4096


class Oddity(IntEnum):
    NONE = 0
    EMPTY = 1
    MOSTLY_BLANK = 2
    UNSEEN = 3
    OUT_OF_RANGE = 4
    FAR = 5
    NEVER_BLANK = 6
    UNREADABLE = 7
    LATE = 8  # dated after the promise's horizon
    OFF_TOPIC = 9  # its message, as the classifier tells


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
    def fit(training: Training, reliance: Reliance | None, job: Job) -> "Screen":
        """Without a reliance, every column that varies is taken to matter."""
        features = training.features
        return SparseScreen.learn(features, job) if features.is_sparse else DenseScreen.learn(features, reliance, job)

    @staticmethod
    def restore(state: State, levels: np.ndarray, sparse: bool) -> "Screen":
        return (SparseScreen if sparse else DenseScreen).from_state(state, levels)

    def examine(self, features: Features, job: Job) -> Oddities:
        found = Oddities(np.zeros(len(features), np.int8), np.full(len(features), -1, np.int32))
        step = _block_rows(features)

        def work(start: int, stop: int) -> None:
            for batch in batches(stop - start, step):
                part = slice(start + batch.start, start + batch.stop)
                self._judge(features.take(part).values(), found.kinds[part], found.columns[part])

        for_chunks(work, len(features), job, least=step)
        return found

    def examine_read(self, read: Applied, schema: Schema, job: Job) -> Oddities:
        """Also by what the cells were before they became features."""
        found, counted = self.examine(read.features, job), list[Faults]()
        for faults in reversed(read.faults):
            places = _features_from(faults.column, schema)
            if any(self._minds(place, faults.cause) for place in places):
                found.kinds[faults.rows], found.columns[faults.rows] = Oddity.UNREADABLE, places[0]
                counted.insert(0, faults)
        no_data = np.append(np.flatnonzero(read.empty), list(read.asides)).astype(np.intp)
        found.kinds[no_data], found.columns[no_data] = Oddity.EMPTY, -1
        return replace(found, faults=tuple(counted))

    def tamed(self, features: Features) -> Features:
        """The rows as the classifier should see them."""
        return features

    def state(self) -> State | None:
        return None

    def _minds(self, feature: int, cause: Cause) -> bool:
        return True

    def _judge(self, values: Matrix, kinds: np.ndarray, columns: np.ndarray) -> None:
        pass


def _features_from(column: str, schema: Schema) -> list[int]:
    """The column's own, then those of any date that is counted from it."""
    names = [column, *(field.name for field in schema.fields if column in field.needs)]
    return [place for name in names for place, source in enumerate(schema.sources) if source == name]


def _block_rows(features: Features) -> int:
    return SPARSE_BLOCK_ROWS if features.is_sparse else batch_rows(len(features.levels), CACHED_CELLS)


def _reach(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """How far beyond a range a number is still ordinary."""
    with np.errstate(over="ignore"):
        return np.where(high > low, high - low, np.maximum(np.abs(low), 1))


def _ranges_and_medians(sample: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each range starts at two quantiles, and takes in the values beyond for as long as the next would not be odd."""
    ordered, present = np.sort(sample, axis=0), (~np.isnan(sample)).sum(axis=0)
    slips = np.minimum(present // 10, np.maximum(SLIPS, SLIP_SHARE * present)).astype(np.intp)

    def at(places: np.ndarray) -> np.ndarray:
        return np.nan_to_num(ordered[places, np.arange(len(places))])

    low, high = at(slips), at(present - 1 - slips)
    for step in range(1, slips.max() + 1):
        left_out = np.maximum(slips - step, 0)
        lower, higher, reach = at(left_out), at(present - 1 - left_out), _reach(low, high)
        with np.errstate(over="ignore"):
            low, high = np.where(low - lower <= reach, lower, low), np.where(higher - high <= reach, higher, high)
    return np.array([low, high]), at(present // 2)


@dataclass(eq=False)
class DenseScreen(Screen):
    levels: np.ndarray
    ranges: np.ndarray  # the low and the high end of each column
    usual: np.ndarray  # each column's median, or its commonest category
    seen: np.ndarray  # one flag for each code of each category, column after column
    full: np.ndarray  # the columns that no training row left blank
    idle: np.ndarray  # the columns in which nothing is odd
    open: np.ndarray  # the categories in which a new value is ordinary
    most_blanks: int  # in a training row, outside the idle columns
    cover: Cover

    def __post_init__(self) -> None:
        is_number, (low, high) = self.levels == 0, self.ranges
        self._numbers = np.flatnonzero(is_number)
        self._closed = np.flatnonzero(~is_number & ~self.idle & ~self.open)
        self._first_code = (np.cumsum(self.levels) - self.levels)[self._closed]
        reach = np.where(self.idle & (low == high), 0, _reach(low, high))
        with np.errstate(over="ignore"):
            self._floor = np.where(is_number, low - reach, -np.inf)
            self._ceiling = np.where(is_number, high + reach, np.inf)

    @classmethod
    def learn(cls, features: Features, reliance: Reliance | None, job: Job) -> Self:
        levels, rng = features.levels, np.random.default_rng(0)
        numbers, categories = np.flatnonzero(levels == 0), np.flatnonzero(levels)
        size = min(len(features), max(FEWEST_RANGE_ROWS, batch_rows(len(levels), RANGE_CELLS)), 10 * FEWEST_RANGE_ROWS)
        sample = features.take(rng.choice(len(features), size, replace=False)).values()
        ranges, usual = _ranges_and_medians(sample)
        for place in categories:
            usual[place] = np.bincount(sample[sample[:, place] >= 0, place].astype(np.intp), minlength=1).argmax()
        idle, is_open = (reliance.idle, reliance.open) if reliance else np.zeros((2, len(levels)), bool)
        is_text = np.isin(np.arange(len(levels)), list(features.texts))
        if not (constant := _constant(features, sample, job) & ~is_text).all():
            idle = idle | constant
        low, high = np.where(idle, usual, ranges)[:, numbers]
        few = sample[: min(COVER_ROWS, max(16, batch_rows(len(levels), COVER_CELLS))), numbers]
        cover = Cover.around(few.clip(low, high), np.array([low, high]))
        seen, full, most_blanks = np.zeros(levels.sum(), bool), np.ones(len(levels), bool), 0
        first_code = (np.cumsum(levels) - levels)[categories]
        for rows in batches(len(features), _block_rows(features), job):
            values = features.take(rows).values()
            if (blank := np.isnan(values)).any():
                most_blanks = max(most_blanks, int((blank & ~idle).sum(axis=1).max()))
                full &= ~blank.any(axis=0)
            codes = values[:, categories]
            seen[(codes + first_code)[codes >= 0].astype(np.int64)] = True
            cover.stretch_to((values[:, numbers] if len(categories) else values).clip(low, high))
        return cls(levels, ranges, usual, seen, full, idle, is_open | is_text, most_blanks, cover)

    @classmethod
    def from_state(cls, state: State, levels: np.ndarray) -> Self:
        usual = checked_array(state, "usual", np.float64, levels.shape)
        if ((levels > 0) & ((usual < 0) | (usual >= levels))).any():
            raise Damaged("usual")
        return cls(
            levels,
            ranges=checked_array(state, "ranges", np.float64, (2, len(levels))),
            usual=usual,
            seen=checked_array(state, "seen", bool, (int(levels.sum()),)),
            full=checked_array(state, "full", bool, levels.shape),
            idle=checked_array(state, "idle", bool, levels.shape),
            open=checked_array(state, "open", bool, levels.shape),
            most_blanks=checked(state, "most_blanks", int),
            cover=Cover.restore(checked(state, "cover", dict), int((levels == 0).sum())),
        )

    def state(self) -> State:
        flags = {"seen": self.seen, "full": self.full, "idle": self.idle, "open": self.open}
        numbers = {"ranges": self.ranges, "usual": self.usual, "most_blanks": self.most_blanks}
        return flags | numbers | {"cover": self.cover.state()}

    def tamed(self, features: Features) -> Features:
        """New values of an open category stay as they are, since the check has covered them so."""
        places = np.flatnonzero(self.idle & ~self.open)
        cells = features.matrix[np.ix_(features.rows, places)]
        wild = (cells < self._floor[places]) | (cells > self._ceiling[places]) | (np.isnan(cells) & self.full[places])
        wild |= (cells == Features.UNSEEN) & (self.levels[places] > 0)
        if not wild.any():
            return features
        values = features.values()
        values[:, places] = np.where(wild, self.usual[places], cells)
        return features.with_values(values)

    def _minds(self, feature: int, cause: Cause) -> bool:
        return not self.idle[feature] and not (cause is Cause.UNSEEN and self.open[feature])

    def _judge(self, values: Matrix, kinds: np.ndarray, columns: np.ndarray) -> None:
        """From the vaguest reason to the plainest, so that the plainest stands."""

        def blame(odd_cells: np.ndarray, kind: Oddity, places: np.ndarray | None = None) -> None:
            if odd_cells.any():
                rows = np.flatnonzero(odd_cells.any(axis=1))
                first = odd_cells[rows].argmax(axis=1)
                kinds[rows], columns[rows] = kind, first if places is None else places[first]

        minded = ~self.idle
        kinds[self.cover.outside(values if len(self._numbers) == len(minded) else values[:, self._numbers])] = (
            Oddity.FAR
        )
        if (blank := np.isnan(values)).any():
            blame(blank & (self.full & minded), Oddity.NEVER_BLANK)
            mostly = (blank & minded).sum(axis=1) > max(self.most_blanks, minded.sum() // 2, 1)
            for rows, kind in ((mostly, Oddity.MOSTLY_BLANK), (blank.all(axis=1), Oddity.EMPTY)):
                kinds[rows], columns[rows] = kind, -1
        blame(((values < self._floor) | (values > self._ceiling)) & minded, Oddity.OUT_OF_RANGE)
        if len(self._closed):
            codes = values[:, self._closed]
            places = np.where(codes >= 0, codes + self._first_code, 0).astype(np.int64)
            blame((codes < 0) | ((codes >= 0) & ~self.seen[places]), Oddity.UNSEEN, self._closed)


def _constant(features: Features, sample: np.ndarray, job: Job) -> np.ndarray:
    """The columns with one value in every row, which no classifier can have learned from."""
    constant = (sample == sample[0]).all(axis=0)
    for rows in batches(len(features) if constant.any() else 0, _block_rows(features), job):
        constant &= (features.take(rows).values() == sample[0]).all(axis=0)
    return constant


class SparseScreen(Screen):
    """A sparse row is far when it is twice as long as any training row, or shares no column with them."""

    def __init__(self, used: np.ndarray, longest: float) -> None:
        self._used = used
        self._longest = longest

    @classmethod
    def learn(cls, features: Features, job: Job) -> Self:
        used, longest = np.zeros(len(features.levels), bool), 0.0
        for rows in batches(len(features), SPARSE_BLOCK_ROWS, job):
            values = features.take(rows).values()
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
