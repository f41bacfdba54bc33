"""What a goal guarantees. Each condition limits the share of some rows that fail.

The tests, the search for a policy and the verdict on a scored file know a condition only by `counts` and `fails`.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surecut.promise.answers import Tally
from surecut.promise.goal import Goal


@dataclass(frozen=True)
class Condition(ABC):
    limit: float

    @abstractmethod
    def counts(self, truth: np.ndarray, answer: np.ndarray, decided: np.ndarray) -> np.ndarray:
        """Which rows it speaks of. The arguments broadcast."""

    def fails(self, truth: np.ndarray, answer: np.ndarray, decided: np.ndarray) -> np.ndarray:
        return self.counts(truth, answer, decided) & decided & (answer != truth)

    def rows_of(self, tally: Tally) -> tuple[int, int]:
        """How many of the rows it speaks of, and how many of those fail."""
        classes = np.arange(len(tally.classes))
        decided = classes[:, None], classes, np.ones(tally.confusion.shape, bool)
        left = (tally.review + tally.rejected)[self.counts(classes, classes, np.zeros(len(classes), bool))].sum()
        return int(tally.confusion[self.counts(*decided)].sum() + left), int(
            tally.confusion[self.fails(*decided)].sum()
        )


@dataclass(frozen=True)
class Accuracy(Condition):
    """Errors among the decided rows, or among those decided as one class."""

    answer: int | None = None

    def counts(self, truth: np.ndarray, answer: np.ndarray, decided: np.ndarray) -> np.ndarray:
        return decided if self.answer is None else decided & (answer == self.answer)


@dataclass(frozen=True)
class Misses(Condition):
    """Rows of one true class that are decided as another."""

    truth: int

    def counts(self, truth: np.ndarray, answer: np.ndarray, decided: np.ndarray) -> np.ndarray:
        return np.broadcast_to(truth == self.truth, decided.shape)


def conditions_of(goal: Goal, classes: Sequence[str]) -> list[Condition]:
    goal.check_classes(classes)
    conditions: list[Condition] = []
    if goal.target is not None:
        answers = range(len(classes)) if goal.per_class else [None]
        conditions += [Accuracy(1 - goal.target, answer) for answer in answers]
    return conditions + [Misses(share, classes.index(label)) for label, share in goal.max_miss]
