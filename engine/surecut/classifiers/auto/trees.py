"""Boosted trees as a voter."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Self

import numpy as np

from surecut.classifiers.auto.voter import LEAST_SIGNAL, Attempt, Voter
from surecut.classifiers.base import Training
from surecut.classifiers.boosted.forest import Forest
from surecut.classifiers.boosted.growing import grow, try_plan
from surecut.classifiers.boosted.plan import TRIAL_SECONDS, BoostingPlan
from surecut.classifiers.trial import Trial
from surecut.runtime.jobs import Job
from surecut.runtime.state import State
from surecut.table.features import Features

ROUNDS_FOR_RANDOM_CUTS = 150  # they learn slowly, and are no help when fewer rounds can be afforded


@dataclass(frozen=True)
class Trees(Voter):
    forest: Forest
    learned_rows: int = 0

    name, title = "trees", "Boosted trees"
    random_cuts: ClassVar[bool] = False

    @classmethod
    def suits(cls, training: Training, trial: Trial) -> bool:
        return BoostingPlan.for_trial(trial).trial_seconds(trial) <= 2 * TRIAL_SECONDS

    @classmethod
    def attempt(cls, training: Training, trial: Trial, seed: int, job: Job, status: str) -> Attempt:
        tried = try_plan(trial, BoostingPlan.for_trial(trial, cls.random_cuts), seed, job, status)
        recipe = partial(cls.fit, plan=tried.plan.scaled_up(trial, training), seed=seed)
        return Attempt(recipe, _signals(tried.scores), None if cls.random_cuts else tried.gains)

    @classmethod
    def fit(cls, training: Training, job: Job, *, seed: int, plan: BoostingPlan) -> Self:
        return cls(*grow(training, plan, plan.affordable_rows(training), seed, job))

    def signals(self, features: Features, job: Job) -> np.ndarray:
        return _signals(self.forest.scores(features, job))

    def state(self) -> State:
        return self.forest.state()

    @classmethod
    def restore(cls, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> Self:
        return cls(Forest.restore(state, len(levels), len(classes)))


class RandomTrees(Trees):
    name, title = "random_trees", "Randomised boosted trees"
    random_cuts = True

    @classmethod
    def suits(cls, training: Training, trial: Trial) -> bool:
        return BoostingPlan.for_trial(trial, random_cuts=True).rounds >= ROUNDS_FOR_RANDOM_CUTS


def _signals(scores: np.ndarray) -> np.ndarray:
    return np.maximum(scores, LEAST_SIGNAL)[np.newaxis]
