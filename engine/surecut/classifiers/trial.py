"""The training rows on which a classifier tries out its choices, and their folds."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from surecut.classifiers.base import Training

MOST_ROWS = 40_000
MOST_CELLS = 8_000_000
MOST_SCORES = 600_000  # rows times classes
ENOUGH_ROWS = 6_000  # wide tables and those with many classes still get this many
SMALL_TABLE = 1_000  # gets more folds, as each row counts and folds are cheap


def cells_a_row(training: Training) -> float:
    """How many values a row stores, on average."""
    matrix = training.features.matrix
    if not training.features.is_sparse:
        return matrix.shape[1]
    return max(1.0, float(np.diff(matrix.indptr)[training.features.rows].mean()))


@dataclass(frozen=True)
class Trial:
    training: Training
    fold: np.ndarray  # of each row; all 0 when the rows cannot be split
    is_sample: bool

    @classmethod
    def of(cls, training: Training, seed: int) -> "Trial":
        random = np.random.default_rng(seed)
        room = min(MOST_CELLS / cells_a_row(training), MOST_SCORES / len(training.classes))
        most = int(np.clip(room, ENOUGH_ROWS, MOST_ROWS))
        is_sample = len(training) > most
        if is_sample:
            training = training.take(np.sort(random.choice(len(training), most, replace=False)))
        return cls(training, _deal(training, 6 if len(training) < SMALL_TABLE else 4, random), is_sample)

    def __len__(self) -> int:
        return len(self.fold)

    @property
    def fold_count(self) -> int:
        return int(self.fold.max()) + 1

    @property
    def can_split(self) -> bool:
        return self.fold_count > 1 and len(self.training.classes) > 1

    def splits(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The rows to learn from and the rows to answer, for each fold."""
        for fold in range(self.fold_count):
            yield np.flatnonzero(self.fold != fold), np.flatnonzero(self.fold == fold)

    def fair_rows(self) -> np.ndarray:
        """The rows whose class is also in another fold. No model could get the others right."""
        labels = self.training.labels
        counts = np.zeros((len(self.training.classes), self.fold_count), np.int64)
        np.add.at(counts, (labels, self.fold), 1)
        return np.flatnonzero(counts.sum(axis=1)[labels] > counts[labels, self.fold])


def _deal(training: Training, folds: int, random: np.random.Generator) -> np.ndarray:
    """Deal whole groups, or rows, to the folds in turn, class by class."""
    groups = np.arange(len(training)) if training.groups is None else training.groups
    _, first_row, group = np.unique(groups, return_index=True, return_inverse=True)
    order = np.lexsort((random.random(len(first_row)), training.labels[first_row]))
    return (np.argsort(order) % folds)[group]


def thinned(labels: np.ndarray, most: int, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """About `most` rows, in random order, and how many rows each stands for. Only the largest classes lose rows."""
    random = np.random.default_rng(seed)
    counts = np.bincount(labels)
    rising = np.sort(counts)
    # The size to cut classes down to, if the classes before each one are kept whole.
    caps = (most - (np.cumsum(rising) - rising)) / np.arange(len(rising), 0, -1)
    stands_for = np.maximum(1, counts / max(caps.max(), 1))
    chosen = random.random(len(labels)) * stands_for[labels] < 1
    kept = random.permutation(np.flatnonzero(chosen))
    return kept, stands_for[labels[kept]]
