"""The support vector machine as a voter, on tables small enough to train it several times."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from surecut.classifiers.auto.voter import Voter
from surecut.classifiers.base import Training
from surecut.classifiers.catalog import find_algorithm
from surecut.classifiers.trial import Trial, encoded_cells_a_row
from surecut.runtime.jobs import Job
from surecut.runtime.state import State
from surecut.table.features import Features

SETTINGS = {"C": 3, "gamma": "scale", "scaling": "standard"}
MOST_ROWS, MOST_CLASSES, MOST_PAIR_CELLS = 4_000, 30, 1e9


@dataclass(frozen=True)
class Margins(Voter):
    machine: Any

    name, title = "svm", "Support vectors"
    usual_weights = (1.5,)
    holds_rows = True

    @classmethod
    def suits(cls, training: Training, trial: Trial) -> bool:
        pair_cells = len(training) ** 2 * encoded_cells_a_row(training.features)
        small = len(training) <= MOST_ROWS and len(training.classes) <= MOST_CLASSES and pair_cells <= MOST_PAIR_CELLS
        return small and not training.features.is_sparse

    @classmethod
    def fit(cls, training: Training, job: Job, *, seed: int) -> Self:
        machine = find_algorithm("svm").create(SETTINGS)
        machine.fit(replace(training, features=replace(training.features, texts={})), job)
        return cls(machine)

    def signals(self, features: Features, job: Job) -> np.ndarray:
        return self.machine.class_margins(features, job)[np.newaxis]

    def without_evidence(self) -> Self:
        return type(self)(self.machine.without_evidence())

    def state(self) -> State:
        return self.machine.state()

    @classmethod
    def restore(cls, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> Self:
        machine = find_algorithm("svm").create(SETTINGS)
        machine.restore(state, levels, classes, training_rows)
        return cls(machine)
