"""The training rows on which a classifier tries out its choices, and their folds."""

from dataclasses import dataclass

import numpy as np

from surecut.classifiers.base import Training
from surecut.preprocessing.encoding import MOST_LEVELS
from surecut.table.features import Features

MOST_ROWS = 40_000
MOST_CELLS = 8_000_000
MOST_SCORES = 600_000  # rows times classes
ENOUGH_ROWS = 6_000  # wide tables and those with many classes still get this many
SMALL_TABLE, LARGE_TABLE = 1_000, 6_000  # the fewer the rows, the more each counts, and the cheaper a fold is


def cells_a_row(features: Features) -> float:
    """How many values a row stores, on average."""
    if not features.is_sparse:
        return len(features.levels)
    return max(1.0, float(np.diff(features.matrix.indptr)[features.rows].mean()))


def encoded_cells_a_row(features: Features) -> float:
    """About how many it stores once each category has become several columns."""
    return cells_a_row(features) if features.is_sparse else int(np.clip(features.levels, 1, MOST_LEVELS).sum())


def sample_of(training: Training, most: int, seed: int) -> Training:
    if len(training) <= most:
        return training
    return training.take(np.sort(np.random.default_rng(seed).choice(len(training), most, replace=False)))


@dataclass(frozen=True)
class Trial:
    training: Training
    fold: np.ndarray  # of each row; all 0 when the rows cannot be split
    is_sample: bool

    @classmethod
    def of(cls, training: Training, seed: int) -> "Trial":
        room = min(MOST_CELLS / cells_a_row(training.features), MOST_SCORES / len(training.classes))
        rows = sample_of(training, int(np.clip(room, ENOUGH_ROWS, MOST_ROWS)), seed)
        folds = 5 if len(rows) < SMALL_TABLE else 4 if len(rows) < LARGE_TABLE else 3
        return cls(rows, _deal(rows, folds, np.random.default_rng([seed, 1])), len(rows) < len(training))

    def __len__(self) -> int:
        return len(self.fold)

    @property
    def fold_count(self) -> int:
        return int(self.fold.max()) + 1

    @property
    def can_split(self) -> bool:
        return self.fold_count > 1 and len(self.training.classes) > 1

    @property
    def folds(self) -> range:
        return range(self.fold_count)

    def split(self, fold: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows to learn from and the rows to answer."""
        return np.flatnonzero(self.fold != fold), np.flatnonzero(self.fold == fold)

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
