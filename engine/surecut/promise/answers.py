"""One answer for each of some rows, and what a threshold makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surecut.classifiers.base import REJECTED

Thresholds = float | Sequence[float]  # one for all rows, or one for each predicted class


def passes(labels: np.ndarray, confidence: np.ndarray, thresholds: Thresholds) -> np.ndarray:
    """Which rows are answered with at least the confidence that their predicted class needs."""
    bars = np.asarray(thresholds, np.float64)
    needed = bars.flat[0] if (bars == bars.flat[0]).all() else bars.take(labels)
    return (confidence >= needed) & (labels != REJECTED)


def ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None


@dataclass(frozen=True)
class ClassLine:
    name: str
    rows: int  # that truly belong to it; the next four add up to this
    right: int  # decided as it
    waved_through: int  # decided as another class
    review: int  # answered, but not surely enough
    rejected: int  # given no answer
    decided_as: int  # rows of any class that were decided as it

    @property
    def accuracy(self) -> float | None:
        """Of the rows decided as this class."""
        return ratio(self.right, self.decided_as)

    @property
    def decided(self) -> float | None:
        """The share of its own rows that were decided, rightly or not."""
        return ratio(self.right + self.waved_through, self.rows)


@dataclass(frozen=True)
class Tally:
    """Every row counted once, by its true class."""

    classes: tuple[str, ...]
    confusion: np.ndarray  # decided rows: [true class, predicted class]
    review: np.ndarray
    rejected: np.ndarray

    @property
    def rows(self) -> int:
        return self.decided_rows + int(self.review.sum() + self.rejected.sum())

    @property
    def decided_rows(self) -> int:
        return int(self.confusion.sum())

    @property
    def decided(self) -> float:
        return self.decided_rows / max(self.rows, 1)

    @property
    def accuracy(self) -> float | None:
        return ratio(self.confusion.trace(), self.decided_rows)

    def by_class(self) -> tuple[ClassLine, ...]:
        right, decided = self.confusion.diagonal(), self.confusion.sum(axis=1)
        rows = decided + self.review + self.rejected
        counts = np.column_stack([rows, right, decided - right, self.review, self.rejected, self.confusion.sum(axis=0)])
        return tuple(ClassLine(name, *line) for name, line in zip(self.classes, counts.tolist(), strict=True))


@dataclass(frozen=True)
class Answers:
    """No row was among those that the model which answered it had learned from."""

    classes: tuple[str, ...]
    rows: np.ndarray  # int64, rising: rows of the table
    truth: np.ndarray  # int32 positions in `classes`
    labels: np.ndarray  # int32 positions in `classes`, or REJECTED
    confidences: dict[str, np.ndarray]
    splits: np.ndarray | None = None  # int32, for tested rows: the first split that tested each, whose answer this is
    screened: np.ndarray | None = None  # bool, for calibration rows: sent to review whatever the confidence

    def __len__(self) -> int:
        return len(self.rows)

    def joined(self, other: "Answers") -> "Answers":
        """These answers, and the other's for the rows that have none here."""
        rows, first = np.unique(np.append(self.rows, other.rows), return_index=True)
        truth, labels = np.append(self.truth, other.truth)[first], np.append(self.labels, other.labels)[first]
        confidences = {name: np.append(own, other.confidences[name])[first] for name, own in self.confidences.items()}
        return Answers(self.classes, rows, truth, labels, confidences)

    def decided(self, thresholds: Thresholds, confidence: str) -> np.ndarray:
        passed = passes(self.labels, self.confidences[confidence], thresholds)
        return passed if self.screened is None else passed & ~self.screened

    def tally(self, thresholds: Thresholds, confidence: str) -> Tally:
        size = len(self.classes)
        cells, totals = self._cells
        confusion = np.bincount(cells * self.decided(thresholds, confidence), minlength=totals.size).reshape(size, -1)
        return Tally(self.classes, confusion[:, 1:], (totals - confusion)[:, 1:].sum(axis=1), totals[:, 0])

    @cached_property
    def _cells(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row's place in a table of true class by (rejected, predicted classes...), and that table's counts."""
        size = len(self.classes)
        cells = self.truth.astype(np.intp) * (size + 1) + self.labels + 1
        return cells, np.bincount(cells, minlength=size * (size + 1)).reshape(size, -1)
