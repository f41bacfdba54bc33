"""Simulated sources of answers, for which it is known whether a promise is true.

A source is a finite population of (predicted class, confidence, chance of being wrong). Rows are drawn from it, so the
true share of failures under any rule is a weighted mean.
"""

from dataclasses import dataclass, replace

import numpy as np

from surecut.classifiers.base import REJECTED
from surecut.evaluation.pooling import curve_of
from surecut.promise.answers import Answers
from surecut.promise.certify import Calibration
from surecut.promise.goal import Goal
from surecut.promise.promise import certify_goal
from surecut.promise.refusal import Refusal
from surecut.promise.rules import Rule

CLASSES = ("a", "b", "c")
POPULATION = 2000
EVEN = (np.arange(POPULATION) + 0.5) / POPULATION
ALL_A = np.zeros(POPULATION, np.int32)
RARE = np.resize([0] * 15 + [1] * 4 + [2], POPULATION).astype(np.int32)
SMOOTH, NINETY, EACH = 0.4 * (1 - EVEN), Goal(0.9), Goal(0.9, per_class=True)


def single_rows(rows, rng):
    """Each structure gives the population member of each row, a factor on its chance of error, groups and times."""
    return rng.integers(POPULATION, size=rows), np.ones(rows), None, None


def identical_visits(rows, rng):
    groups = np.arange(rows) // 8
    return rng.integers(POPULATION, size=rows)[groups], None, groups, None


def large_and_bad_groups(rows, rng):
    """Sizes are heavy-tailed, and groups of over 20 rows have thrice the errors of the others."""
    sizes = np.minimum(np.ceil(rng.pareto(1.3, 4 * rows) + 1e-9), 300).astype(int)
    usual = 1 / (1 + 2 * 0.3388)  # the share of rows in the large groups, by this law
    groups = np.repeat(np.arange(len(sizes)), sizes)[:rows]
    return rng.integers(POPULATION, size=rows), np.where(sizes[groups] > 20, 3, 1) * usual, groups, None


def easy_and_hard_days(rows, rng):
    days = np.arange(rows) // 200
    return rng.integers(POPULATION, size=rows), rng.uniform(0.3, 1.7, rows)[days], None, days.astype(float)


def plain_days(rows, rng):
    return rng.integers(POPULATION, size=rows), np.ones(rows), None, (np.arange(rows) // 20).astype(float)


@dataclass(frozen=True)
class Source:
    confidence: np.ndarray
    error: np.ndarray
    rows: int
    least_promised: float = 0.0  # the share of trials that must give a promise, lest refusing pass for keeping it
    labels: np.ndarray = None
    goal: Goal = NINETY
    structure: object = single_rows


TIED = np.floor(5 * EVEN), np.array([0.4, 0.2, 0.161, 0.1, 0.04])[(5 * EVEN).astype(int)]
SOURCES = {
    "smooth": Source(EVEN, SMOOTH, 2000, 0.95),
    "small sample": Source(EVEN, 0.4 * (1 - EVEN) ** 2, 100, 0.25),
    "tiny sample": Source(EVEN, np.full(POPULATION, 0.101), 30),
    "just short everywhere": Source(EVEN, np.full(POPULATION, 0.1001), 2000),
    "tied confidences": Source(*TIED, 1000, 0.8),
    "surest rows are worst": Source(EVEN, np.where(EVEN > 0.9, 0.3, 0.2 * (1 - EVEN)), 2000),
    "rejections": Source(EVEN, SMOOTH, 2000, 0.9, np.resize([0, 0, REJECTED], POPULATION).astype(np.int32)),
    "target of 99%": Source(EVEN, 0.1 * (1 - EVEN) ** 3, 2000, 0.6, goal=Goal(0.99)),
    "groups of like rows": Source(EVEN, SMOOTH, 3200, 0.4, structure=identical_visits),
    "heavy-tailed groups": Source(EVEN, SMOOTH, 4000, 0.8, structure=large_and_bad_groups),
    "easy and hard days": Source(EVEN, SMOOTH, 2400, 0.7, structure=easy_and_hard_days),
    "days without luck": Source(EVEN, SMOOTH, 2400, 0.85, structure=plain_days),
    "rare classes, each promised": Source(
        EVEN, np.choose(RARE, [0.3 * (1 - EVEN), 0.101, 0.101]), 2000, 0.9, RARE, EACH
    ),
    "every class just short": Source(EVEN, np.full(POPULATION, 0.1001), 2000, 0, RARE, EACH),
    "a miss limit": Source(EVEN, SMOOTH, 2000, 0.95, RARE, Goal(max_miss={"b": 0.05})),
    "two miss limits and a target": Source(EVEN, SMOOTH, 4000, 0.7, RARE, Goal(0.9, max_miss={"b": 0.1, "c": 0.2})),
    "costs and a target": Source(EVEN, SMOOTH, 2000, 0.9, RARE, Goal(0.88, costs={"b": 6}, review_cost=1)),
}


@dataclass
class Outcome:
    trials: int
    promised: int = 0
    broken: int = 0
    decided: float = 0.0  # the true share, averaged over the trials

    def add(self, goal, classes, chances, answers, decided):
        """`chances` are each row's true chances of the classes."""
        if not decided.any():
            return
        errors = decided * (1 - chances[np.arange(len(answers)), answers])
        parts = [decided & (answers == label) for label in set(answers[decided])] if goal.per_class else [decided]
        broken = [errors[part].mean() > 1 - goal.target for part in parts if goal.target]
        for label, limit in goal.max_miss:
            own = chances[:, classes.index(label)]
            broken.append(own[decided & (answers != classes.index(label))].sum() > limit * own.sum())
        self.promised += 1
        self.broken += any(broken)
        self.decided += decided.mean() / self.trials


def _drawn(source, labels, rows, rng):
    members, luck, groups, times = source.structure(rows, rng)
    draws = rng.random(rows)
    wrong = draws[groups] < source.error[members] if luck is None else draws < source.error[members] * luck
    truth = (labels[members] + wrong) % len(CLASSES)
    confidences = {"c": source.confidence[members]}
    return Answers(CLASSES, np.arange(rows), truth, labels[members], confidences, groups=groups, times=times)


def simulate(source, trials, pooled=False, with_hindsight=False, as_single_rows=False):
    outcome, labels = Outcome(trials), ALL_A if source.labels is None else source.labels
    chances = np.eye(3)[labels] * (1 - source.error[:, None]) + np.eye(3)[(labels + 1) % 3] * source.error[:, None]
    for trial in range(trials):
        rng = np.random.default_rng([1, trial])
        answers = _drawn(source, labels, source.rows, rng)
        if as_single_rows:
            answers = replace(answers, groups=None, times=None)
        planning = None if pooled else _drawn(source, labels, 2 * source.rows, rng)
        certified = certify_goal(Calibration(answers, None, planning), source.goal, "c")
        if with_hindsight:
            curve = curve_of(answers.confidences["c"], answers.labels == answers.truth)
            certified = Rule.of(np.full(3, curve.loosest_at(source.goal.target).threshold)), False
        if not isinstance(certified, Refusal):
            outcome.add(source.goal, CLASSES, chances, *certified[0].decide(labels, source.confidence))
    return outcome
