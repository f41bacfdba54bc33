"""Boosted trees as a voter."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from surecut.classifiers.auto.voter import LEAST_SIGNAL, Voter
from surecut.classifiers.base import Training
from surecut.classifiers.boosted.forest import Forest
from surecut.classifiers.boosted.growing import grow
from surecut.classifiers.boosted.plan import BoostingPlan
from surecut.runtime.jobs import Job
from surecut.runtime.state import State
from surecut.table.features import Features


@dataclass(frozen=True)
class Trees(Voter):
    forest: Forest
    learned_rows: int = 0

    @classmethod
    def fit(cls, training: Training, job: Job, *, plan: BoostingPlan, seed: int) -> Self:
        return cls(*grow(training, plan, plan.affordable_rows(training), seed, job))

    @staticmethod
    def signals_from(scores: np.ndarray) -> np.ndarray:
        return np.maximum(scores, LEAST_SIGNAL)[np.newaxis]

    def signals(self, features: Features, job: Job) -> np.ndarray:
        return self.signals_from(self.forest.scores(features, job))

    def state(self) -> State:
        return self.forest.state()

    @classmethod
    def restore(cls, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> Self:
        return cls(Forest.restore(state, len(levels), len(classes)))
