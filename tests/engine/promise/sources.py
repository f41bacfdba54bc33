"""Simulated sources of rows, for which it is known whether a promise is true.

A source is a finite population of (predicted class, confidence, chance of being wrong). Rows are drawn from it, so the
true accuracy of any threshold is a weighted mean.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from surecut.api.model import Model
from surecut.classifiers.base import REJECTED
from surecut.evaluation.pooling import curve_of
from surecut.evaluation.run import run_to_end
from surecut.evaluation.spec import RunSpec
from surecut.evaluation.splits import Units, lock_away
from surecut.promise.answers import Answers, passes
from surecut.promise.goal import Goal
from surecut.promise.promise import Calibration, certify_classes
from surecut.table.reading import table_from_frame

CLASSES = ("a", "b", "c")
POPULATION = 2000
EVEN = (np.arange(POPULATION) + 0.5) / POPULATION
ALL_A = np.zeros(POPULATION, np.int32)
RARE = np.resize([0] * 15 + [1] * 4 + [2], POPULATION).astype(np.int32)


@dataclass(frozen=True)
class Source:
    confidence: np.ndarray
    error: np.ndarray
    units: int  # rows, or groups; a quarter are locked away
    least_promised: float = 0.0  # the share of trials that must give a promise, lest refusing pass for keeping it
    labels: np.ndarray = None
    target: float = 0.9
    per_class: bool = False
    visits: int = 1  # identical rows in each group


SOURCES = {
    "smooth": Source(EVEN, 0.4 * (1 - EVEN), 8000, 0.95),
    "small sample": Source(EVEN, 0.4 * (1 - EVEN) ** 2, 400, 0.3),
    "tiny sample": Source(EVEN, np.full(POPULATION, 0.101), 120),
    "just short everywhere": Source(EVEN, np.full(POPULATION, 0.1001), 8000),
    "tied confidences": Source(
        np.floor(5 * EVEN), np.array([0.4, 0.2, 0.161, 0.1, 0.04])[(5 * EVEN).astype(int)], 4000, 0.8
    ),
    "surest rows are worst": Source(EVEN, np.where(EVEN > 0.9, 0.3, 0.2 * (1 - EVEN)), 8000),
    "rejections": Source(EVEN, 0.4 * (1 - EVEN), 8000, 0.9, np.resize([0, 0, REJECTED], POPULATION).astype(np.int32)),
    "target of 99%": Source(EVEN, 0.1 * (1 - EVEN) ** 3, 8000, 0.6, target=0.99),
    "groups": Source(EVEN, 0.4 * (1 - EVEN), 1600, 0.4, visits=8),
    "rare classes, each promised": Source(
        EVEN, np.choose(RARE, [0.3 * (1 - EVEN), 0.101, 0.101]), 8000, 0.9, RARE, per_class=True
    ),
    "every class just short": Source(EVEN, np.full(POPULATION, 0.1001), 8000, 0, RARE, per_class=True),
}


@dataclass
class Outcome:
    trials: int
    promised: int = 0
    broken: int = 0
    decided: float = 0.0  # the true share, averaged over the trials

    def add(self, decided, labels, error, target, per_class=False):
        if decided.any():
            parts = [decided & (labels == label) for label in set(labels[decided])] if per_class else [decided]
            self.promised += 1
            self.broken += any(error[part].mean() > 1 - target for part in parts)
            self.decided += decided.mean() / self.trials


def simulate(source, trials, with_hindsight=False, ignoring_groups=False):
    outcome, labels = Outcome(trials), ALL_A if source.labels is None else source.labels
    groups = np.repeat(np.arange(source.units), source.visits)
    units = Units(len(groups), None if source.visits == 1 or ignoring_groups else groups)
    for trial in range(trials):
        rng = np.random.default_rng([1, trial])
        drawn = rng.integers(POPULATION, size=source.units)
        drawn, wrong = drawn[groups], (rng.random(source.units) < source.error[drawn])[groups]
        truth = (labels[drawn] + wrong) % len(CLASSES)
        planning, locked = (
            Answers(CLASSES, rows, truth[rows], labels[drawn[rows]], {"c": source.confidence[drawn[rows]]})
            for rows in lock_away(units, 0.25, trial, None)
        )
        thresholds = certify_classes(Calibration(planning, locked, False), Goal(source.target, source.per_class), "c")[
            0
        ]
        if with_hindsight:
            thresholds = curve_of(locked.confidences["c"], ~wrong[locked.rows]).loosest_at(source.target).threshold
        outcome.add(
            passes(labels, source.confidence, thresholds), labels, source.error, source.target, source.per_class
        )
    return outcome


def _patients(count, visits, rng):
    """Their rows, and each row's true chance of the label `ill`."""
    points = rng.normal(size=(count, 3))
    chance = 1 / (1 + np.exp(-5 * points[:, 0] - points[:, 1] * points[:, 2]))
    ill, patient = rng.random(count) < chance, np.repeat(np.arange(count), visits)
    frame = pd.DataFrame(points[patient] + rng.normal(scale=0.01, size=(len(patient), 3)), columns=list("xyz"))
    return frame.assign(patient=patient, label=np.where(ill, "ill", "well")[patient]), chance[patient]


def simulate_whole_runs(algorithm, visits, trials, patients=1200, new_patients=4000):
    """From a table to a model's decisions on new patients, with default settings."""
    outcome, (new, chance) = Outcome(trials), _patients(new_patients, 1, np.random.default_rng(0))
    for trial in range(trials):
        table = table_from_frame(_patients(patients, visits, np.random.default_rng([2, trial]))[0])
        result = run_to_end(table, RunSpec(algorithm, repeats=3, seed=trial, goal=Goal(0.9)))
        scored = Model.from_run(table, result).score_with_summary(new.drop(columns="label"))[0]
        labels = (scored.prediction == "ill").to_numpy()
        outcome.add((scored.decision == "auto").to_numpy(), labels, np.where(labels, 1 - chance, chance), 0.9)
    return outcome
