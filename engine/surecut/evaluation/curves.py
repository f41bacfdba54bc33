"""Accuracy and surviving share against confidence, over the pooled answers of every split."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surecut.classifiers.aurc import aurc_of_steps

Z_95 = 1.959964


@dataclass(frozen=True)
class Reading:
    """The curves at one threshold. There is no accuracy where nothing survives."""

    threshold: float
    surviving: float
    accuracy: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Curve:
    """At most about 1,000 points by rising confidence, each exact; none when every row was rejected."""

    confidence: np.ndarray
    rows: np.ndarray  # int64: answers with at least that confidence
    errors: np.ndarray  # int64: the wrong ones among them
    tested: int  # all answers and rejections; a row that five splits tested counts five times
    distinct: int  # the rows, or groups, behind them

    def __len__(self) -> int:
        return len(self.confidence)

    @cached_property
    def accuracy(self) -> np.ndarray:
        return (self.rows - self.errors) / self.rows

    @cached_property
    def surviving(self) -> np.ndarray:
        return self.rows / self.tested

    @cached_property
    def band(self) -> tuple[np.ndarray, np.ndarray]:
        """Wilson's 95% interval for the surviving share of the distinct rows, as repeats bring no new ones."""
        accuracy, pull = self.accuracy, Z_95**2 / (self.surviving * self.distinct)
        middle = (accuracy + pull / 2) / (1 + pull)
        half = np.sqrt(accuracy * (1 - accuracy) * pull + pull**2 / 4) / (1 + pull)
        return np.clip(middle - half, 0, accuracy), np.clip(middle + half, accuracy, 1)

    @property
    def low(self) -> np.ndarray:
        return self.band[0]

    @property
    def high(self) -> np.ndarray:
        return self.band[1]

    @cached_property
    def aurc(self) -> float | None:
        """Over the answered rows, so read it beside their share."""
        if not len(self):
            return None
        return aurc_of_steps(np.diff(self.rows[::-1], prepend=0), np.diff(self.errors[::-1], prepend=0))

    def at(self, threshold: float) -> Reading:
        """The first point that is at least as strict as the threshold."""
        i = int(np.searchsorted(self.confidence, threshold))
        if i == len(self):
            return Reading(threshold, 0.0)
        return Reading(threshold, *(float(values[i]) for values in (self.surviving, self.accuracy, *self.band)))

    def loosest_at(self, target: float) -> Reading | None:
        """With hindsight, so not a promise: the point that keeps the most rows at this accuracy or better."""
        enough = self.accuracy >= target
        return self.at(float(self.confidence[enough.argmax()])) if enough.any() else None


@dataclass(frozen=True)
class Peak:
    """The highest point of an accuracy curve. It is picked with hindsight, so new rows will do worse."""

    confidence: str
    threshold: float
    accuracy: float
    surviving: float
    distinct_rows: int  # that reached the threshold in any split
