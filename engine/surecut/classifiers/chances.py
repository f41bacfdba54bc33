"""From a score for each class to chances, and from chances to answers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from surecut.classifiers.base import Predictions, Training
from surecut.classifiers.trial import encoded_cells_a_row
from surecut.runtime.batches import batches
from surecut.runtime.state import Damaged, State, checked_array
from surecut.table.features import Features

CONFIDENCE = "chance"
BLOCK_ROWS, BLOCK_SCORES, BLOCK_CELLS = 1 << 15, 1 << 19, 1 << 22


def log_chances(scores: np.ndarray) -> np.ndarray:
    """The log of the softmax of each row."""
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def blocks_of(features: Features, class_count: int) -> Iterator[slice]:
    """The rows to answer at a time, so that memory does not grow with rows times classes, or times columns."""
    cells = 1 if features.is_sparse else int(encoded_cells_a_row(features))
    size = max(1, min(BLOCK_ROWS, BLOCK_SCORES // class_count, BLOCK_CELLS // cells))
    return batches(len(features), size)


@dataclass(frozen=True)
class SeenClasses:
    """The classes that have a training row. Models score only these, numbered from 0."""

    positions: np.ndarray  # int32, rising

    @classmethod
    def of(cls, training: Training) -> tuple["SeenClasses", Training]:
        """Also gives the same training rows, renumbered."""
        seen = np.bincount(training.labels) > 0
        positions = np.flatnonzero(seen).astype(np.int32)
        labels = (np.cumsum(seen, dtype=np.int32) - 1)[training.labels]
        return cls(positions), replace(training, labels=labels, classes=tuple(training.classes[i] for i in positions))

    @classmethod
    def restore(cls, state: State, class_count: int) -> "SeenClasses":
        positions = checked_array(state, "seen_classes", np.int32, (None,), within=(0, class_count - 1))
        if not len(positions) or (np.diff(positions) <= 0).any():
            raise Damaged("seen_classes")
        return cls(positions)

    def state(self) -> State:
        return {"seen_classes": self.positions}

    def __len__(self) -> int:
        return len(self.positions)

    def answers(self, logs: np.ndarray) -> Predictions:
        """The likeliest class of each row and its chance, from `log_chances`."""
        return Predictions(self.positions[logs.argmax(axis=1)], {CONFIDENCE: np.exp(logs.max(axis=1))})

    def predict(self, features: Features, logs_of: Callable[[Features], np.ndarray]) -> Predictions:
        labels, chances = np.empty(len(features), np.int32), np.empty(len(features))
        for part in blocks_of(features, len(self)):
            answers = self.answers(logs_of(features.take(part)))
            labels[part], chances[part] = answers.labels, answers.confidences[CONFIDENCE]
        return Predictions(labels, {CONFIDENCE: chances})

    def chances(self, features: Features, logs_of: Callable[[Features], np.ndarray]) -> np.ndarray:
        chances = np.zeros((len(features), self.positions[-1] + 1))
        for part in blocks_of(features, len(self)):
            chances[part, self.positions] = np.exp(logs_of(features.take(part)))
        return chances
