"""Ridge regression as a voter for sparse rows, where thousands of columns each say a little and trees do poorly."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from surecut.classifiers.auto.space import TF_IDF, Space
from surecut.classifiers.auto.voter import Voter
from surecut.classifiers.base import Training
from surecut.classifiers.trial import cells_a_row
from surecut.data.features import Features
from surecut.jobs import Job
from surecut.state import State, checked, checked_array

DAMPING, STEPS = 0.7, 20
MOST_COEFFICIENTS = 16_000_000
MOST_WORK = 2e9  # stored values times classes


@dataclass(frozen=True)
class Linear(Voter):
    space: Space
    columns: np.ndarray  # int64, rising
    coefficients: np.ndarray  # (columns, classes)
    intercepts: np.ndarray

    usual_weights = (6.0,)

    @staticmethod
    def suits(training: Training) -> bool:
        work = len(training) * cells_a_row(training) * len(training.classes)
        return training.features.is_sparse and work <= MOST_WORK

    @classmethod
    def fit(cls, training: Training, job: Job) -> Self:
        from scipy.sparse.linalg import lsqr

        space = Space.fit(training.features, TF_IDF, None, job)
        rows, class_count = space.transform(training.features, job), len(training.classes)
        rows_with = np.bincount(rows.indices, minlength=1)
        kept = int(np.clip(np.count_nonzero(rows_with), 1, MOST_COEFFICIENTS // class_count))
        columns = np.sort(np.argsort(-rows_with, kind="stable")[:kept])
        rows = rows[:, columns]
        intercepts = np.bincount(training.labels, minlength=class_count) / len(training)
        coefficients = np.empty((kept, class_count))
        for label in range(class_count):
            job.check()
            target = (training.labels == label) - intercepts[label]
            coefficients[:, label] = lsqr(rows, target, DAMPING, atol=1e-3, btol=1e-3, iter_lim=STEPS)[0]
        return cls(space, columns, coefficients, intercepts)

    def signals(self, features: Features, job: Job) -> np.ndarray:
        return (self.space.transform(features, job)[:, self.columns] @ self.coefficients + self.intercepts)[np.newaxis]

    def state(self) -> State:
        return {**vars(self), "space": self.space.state()}

    @classmethod
    def restore(cls, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> Self:
        columns = checked_array(state, "columns", np.int64, (None,), within=(0, len(levels) - 1))
        return cls(
            Space.restore(checked(state, "space", dict), levels),
            columns,
            checked_array(state, "coefficients", np.float64, (len(columns), len(classes)), within=(-1e6, 1e6)),
            checked_array(state, "intercepts", np.float64, (len(classes),), within=(0, 1)),
        )
