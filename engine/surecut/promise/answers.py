"""One answer for each of some rows, and what a threshold makes of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from surecut.classifiers.base import REJECTED
from surecut.promise.evidence.periods import Periods
from surecut.promise.policy import Policy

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

    @classmethod
    def of(cls, classes: tuple[str, ...], truth: np.ndarray, given: np.ndarray, decided: np.ndarray) -> "Tally":
        size = len(classes)
        fates = np.where(decided, given, np.where(given == REJECTED, size + 1, size))
        counts = np.bincount(truth.astype(np.intp) * (size + 2) + fates, minlength=size * (size + 2)).reshape(size, -1)
        return cls(classes, counts[:, :size], counts[:, size], counts[:, size + 1])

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
    groups: np.ndarray | None = None  # int32, if some rows are related
    times: np.ndarray | None = None  # float64, if every row is later than those that its model learned from

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, chosen: np.ndarray) -> "Answers":
        arrays = {name: value[chosen] for name, value in vars(self).items() if isinstance(value, np.ndarray)}
        return replace(self, confidences={name: each[chosen] for name, each in self.confidences.items()}, **arrays)

    @classmethod
    def merged(cls, parts: Sequence["Answers"]) -> "Answers":
        """Each row once, with the answer of the first part that has it. The splits are kept if every part has them."""
        rows, first = np.unique(np.concatenate([part.rows for part in parts]), return_index=True)

        def joined(arrays: list[Any]) -> Any:
            return None if any(array is None for array in arrays) else np.concatenate(arrays)[first]

        return cls(
            parts[0].classes,
            rows,
            truth=joined([part.truth for part in parts]),
            labels=joined([part.labels for part in parts]),
            confidences={name: joined([part.confidences[name] for part in parts]) for name in parts[0].confidences},
            splits=joined([part.splits for part in parts]),
            screened=joined([part.screened for part in parts]),
        )

    @cached_property
    def periods(self) -> Periods | None:
        return None if self.times is None else Periods.of(self.times, self.splits)

    def under(self, policy: Policy) -> tuple[np.ndarray, np.ndarray]:
        """Each row's answer, which the policy may have switched, and whether it is decided."""
        given, decided = policy.rule.decide(self.labels, self.confidences[policy.confidence])
        if self.screened is None:
            return given, decided
        return np.where(self.screened, self.labels, given), decided & ~self.screened

    def tally_under(self, policy: Policy) -> Tally:
        return Tally.of(self.classes, self.truth, *self.under(policy))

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
