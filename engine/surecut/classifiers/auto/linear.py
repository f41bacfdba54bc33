"""Ridge regression as a voter. It suits tables where many columns each say a little, which trees learn poorly."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from surecut.classifiers.auto.space import TF_IDF, Space
from surecut.classifiers.auto.voter import Voter
from surecut.classifiers.base import Training
from surecut.classifiers.trial import Trial, encoded_cells_a_row, sample_of
from surecut.runtime.jobs import Job
from surecut.runtime.state import State, checked, checked_array
from surecut.search.sparse.rows import canonical
from surecut.table.features import Features, Matrix

SPARSE_PENALTY, DENSE_PENALTY = 0.5, 10  # the second grows by one with each column
STEPS, CLASSES_AT_ONCE = 20, 8
MOST_COEFFICIENTS = 16_000_000
MOST_DENSE_ROWS = 6_000  # with more, the trees learn all that it can
MOST_CELLS, MOST_WORK = 10_000_000, 100_000_000  # stored values, and those times the classes
LARGEST = 1e9


@dataclass(frozen=True)
class Linear(Voter):
    space: Space
    columns: np.ndarray  # int64, rising
    coefficients: np.ndarray  # (columns, classes)
    intercepts: np.ndarray
    learned_rows: int = 0

    name, title = "linear", "Linear scores"
    usual_weights = (5.0,)

    @classmethod
    def suits(cls, training: Training, trial: Trial) -> bool:
        return training.features.is_sparse or len(training) <= min(MOST_DENSE_ROWS, _affordable_rows(training))

    @classmethod
    def fit(cls, training: Training, job: Job, *, seed: int) -> Self:
        training = sample_of(training, _affordable_rows(training), seed)
        is_sparse, class_count = training.features.is_sparse, len(training.classes)
        space = Space.fit(training.features, TF_IDF if is_sparse else "rank", None, job)
        rows = canonical(space.transform(training.features, job))
        rows_with = np.bincount(rows.indices, minlength=1)
        kept = int(np.clip(np.count_nonzero(rows_with), 1, MOST_COEFFICIENTS // class_count))
        columns = np.sort(np.argsort(-rows_with, kind="stable")[:kept])
        rows, penalty = rows[:, columns], SPARSE_PENALTY if is_sparse else DENSE_PENALTY + kept
        blocks = np.array_split(np.arange(class_count), -(-class_count // CLASSES_AT_ONCE))
        fits = [ridge(rows, training.labels[:, None] == block, penalty, job) for block in blocks]
        coefficients, intercepts = (np.hstack(parts) for parts in zip(*fits, strict=True))
        return cls(space, columns, coefficients, intercepts, len(training))

    def signals(self, features: Features, job: Job) -> np.ndarray:
        rows = canonical(self.space.transform(features, job))
        return (rows[:, self.columns] @ self.coefficients + self.intercepts)[np.newaxis]

    def state(self) -> State:
        arrays = {"columns": self.columns, "coefficients": self.coefficients, "intercepts": self.intercepts}
        return {"space": self.space.state(), **arrays}

    @classmethod
    def restore(cls, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> Self:
        space, sane = Space.restore(checked(state, "space", dict), levels), (-LARGEST, LARGEST)
        columns = checked_array(state, "columns", np.int64, (None,), within=(0, len(space.weights) - 1))
        return cls(
            space,
            columns,
            checked_array(state, "coefficients", np.float64, (len(columns), len(classes)), within=sane),
            checked_array(state, "intercepts", np.float64, (len(classes),), within=sane),
        )


def _affordable_rows(training: Training) -> int:
    return max(1, int(min(MOST_CELLS, MOST_WORK / len(training.classes)) / encoded_cells_a_row(training.features)))


def ridge(rows: Matrix, targets: np.ndarray, penalty: float, job: Job) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients and the intercept for each column of `targets`, by conjugate gradients.

    The rows are sparse even for a dense table. That keeps BLAS out, whose rounding depends on its number of threads.
    """
    means = targets.mean(axis=0)
    residual = rows.T @ (targets - means)
    found, direction, size = np.zeros_like(residual), residual.copy(), (residual**2).sum(axis=0)
    for _ in range(STEPS):
        job.check()
        moved = rows @ direction
        bent = rows.T @ (moved - moved.mean(axis=0)) + penalty * direction
        step = size / ((direction * bent).sum(axis=0) + 1e-300)
        found += step * direction
        residual -= step * bent
        last_size, size = size, (residual**2).sum(axis=0)
        direction = residual + size / (last_size + 1e-300) * direction
    return found, means - (rows @ found).mean(axis=0)
