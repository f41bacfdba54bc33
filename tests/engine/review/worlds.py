"""Files whose true labels are known, a learner that takes a millisecond, and a person who never errs."""

from dataclasses import dataclass
from functools import cache
from types import SimpleNamespace

import numpy as np
import pandas as pd

from surecut.classifiers.base import Classifier, Evidence, Predictions
from surecut.classifiers.shortlist import Shortlist
from surecut.promise.goal import Goal
from surecut.promise.policy import Policy
from surecut.review.guesses import Guesses
from surecut.review.session import DECISIONS, Session
from surecut.review.sources import ReviewSource, Scored
from surecut.runtime.jobs import Job
from surecut.table.features import Features
from surecut.table.reading import table_from_frame

CLASSES = ("a", "b", "c")
NINETY = Goal(0.9)


class Logistic(Classifier):
    def fit(self, training, job):
        rows, wanted = self._rows(training.features), np.eye(len(training.classes))[training.labels]
        self._weights, step = np.zeros((rows.shape[1], wanted.shape[1])), np.linalg.inv(rows.T @ rows / 4 + np.eye(4))
        for _ in range(40):
            self._weights += step @ (rows.T @ (wanted - self.class_weights(training.features, job)) - self._weights / 9)

    def _rows(self, features):
        return np.column_stack([features.values(), np.ones(len(features))])

    def class_weights(self, features, job):
        odds = np.exp(self._rows(features) @ self._weights)
        return odds / odds.sum(axis=1, keepdims=True)

    def predict(self, features, job):
        chances = self.class_weights(features, job)
        return Predictions(chances.argmax(axis=1), {"chance": chances.max(axis=1)})

    def explain(self, features, job):
        return [Evidence.without_rows()] * len(features)

    state = restore = None


@cache
def numbered_table(rows):
    return table_from_frame(pd.DataFrame({"id": [f"r{row}" for row in range(rows)], "x": np.arange(rows) % 7}))


@dataclass(frozen=True)
class World:
    points: np.ndarray
    chances: np.ndarray  # that a model believes in
    truth: np.ndarray

    def backlog(self, goal=NINETY, seed=0, journal=None):
        return Session(self._source(None), goal, seed, journal, Logistic({}, seed))

    def scored(self, goal=NINETY, seed=0, journal=None, threshold=0.6, on_hold=False):
        answers, confidence = self.chances.argmax(axis=1).astype(np.int32), self.chances.max(axis=1)
        rows, random = np.arange(len(answers)), np.random.default_rng(seed)
        guesses = Guesses.of(answers, 1 - confidence, Shortlist.of(self.chances), rows, random)
        pipeline = SimpleNamespace(policy=Policy("promised", "chance", (threshold,) * 3, goal))
        scored = Scored(pipeline, guesses, confidence >= threshold, on_hold)
        return Session(self._source(scored), goal, seed, journal, Logistic({}, seed))

    def _source(self, scored):
        table, blank = numbered_table(len(self.truth)), np.full(len(self.truth), -1)
        return ReviewSource(table, "class", Features.of_numbers(self.points), CLASSES, blank, None, scored)

    def answer(self, session, count):
        """The next rows, after any lesson that is due."""
        if lesson := session.lesson():
            session.adopt(lesson.run(Job()))
        rows = session.next_rows(count)
        session.answer({row: CLASSES[self.truth[row]] for row in rows})
        return rows

    def finish(self, session, count=40):
        while self.answer(session, count):
            pass
        return session

    def misses_goal(self, session):
        """Counted afresh, from the goal's own words."""
        outcome, goal = session.outcome(), session.goal
        auto = outcome.decisions == DECISIONS.index("auto")
        wrong = auto & (outcome.labels != self.truth)
        sets = [auto & (outcome.labels == label) for label in range(3)] if goal.per_class else [auto]
        if goal.target and any(wrong[rows].sum() > (1 - goal.target) * rows.sum() + 1e-9 for rows in sets):
            return True
        own = {CLASSES[label]: self.truth == label for label in range(3)}
        return any(wrong[own[name]].sum() > share * own[name].sum() + 1e-9 for name, share in goal.max_miss)


def world(seed, rows=1500, sharpness=4.0, rarity=0.0, family=1, noise=0.0, turned=False):
    """`noise` makes that share of the labels random, unknown to the model, and `turned` swaps two classes."""
    random = np.random.default_rng(seed)
    points = random.normal(size=(rows // family, 3))
    odds = np.exp(sharpness * (points - [0, 0, rarity]))
    chances = odds / odds.sum(axis=1, keepdims=True)
    truth = (random.random((len(points), 1)) > chances.cumsum(axis=1)).sum(axis=1).clip(max=2)
    truth = np.where(random.random(len(truth)) < noise, random.integers(3, size=len(truth)), truth)
    truth = np.array([1, 0, 2])[truth] if turned else truth
    return World(*(each.repeat(family, axis=0) for each in (points, chances, truth)))


def sure_and_wrong(seed, rows=1000, share=0.115):
    """The hardest file for an audit: a few too many errors, and no doubt to show where."""
    random = np.random.default_rng(seed)
    answers = random.integers(3, size=rows)
    wrong = random.permutation(rows) < share * rows
    return World(random.normal(size=(rows, 3)), np.eye(3)[answers] * 0.985 + 0.005, (answers + wrong) % 3)


def skipping_errors(file, session):
    """A person who puts off every row on which the model is wrong."""
    while rows := session.next_rows(40):
        session.skip(*(row for row in rows if file.chances[row].argmax() != file.truth[row]))
        session.answer({row: CLASSES[file.truth[row]] for row in rows if file.chances[row].argmax() == file.truth[row]})
    return session


def finishing(file, session):
    return file.finish(session)


RARE = Goal(0.9, max_miss={"c": 0.2})
# The file, how it is opened, its goal, and the person.
SCENES = {
    "a backlog": (world, World.backlog, NINETY, finishing),
    "a backlog with noisy labels": (
        lambda seed: world(seed, sharpness=10, noise=0.06),
        World.backlog,
        NINETY,
        finishing,
    ),
    "a backlog of related rows": (lambda seed: world(seed, family=10), World.backlog, NINETY, finishing),
    "a rare class with a miss limit": (lambda seed: world(seed, rarity=1.8), World.backlog, RARE, finishing),
    "a target for each class": (
        lambda seed: world(seed, sharpness=10),
        World.scored,
        Goal(0.9, per_class=True),
        finishing,
    ),
    "a changed rule": (lambda seed: world(seed, turned=True), World.scored, NINETY, finishing),
    "a slightly changed rule": (lambda seed: world(seed, sharpness=8, noise=0.06), World.scored, NINETY, finishing),
    "sure and a little too often wrong": (sure_and_wrong, World.scored, NINETY, finishing),
    "the same, with the errors skipped": (sure_and_wrong, World.scored, NINETY, skipping_errors),
}


def simulate(scene, trials):
    """How many reviews missed the goal, and the mean share of rows left automatic. Each stops as soon as it may."""
    make, opened, goal, person = SCENES[scene]
    missed, auto = 0, 0.0
    for seed in range(trials):
        file = make(seed)
        session = person(file, opened(file, goal, seed))
        progress = session.progress()
        assert progress.open == progress.skipped and progress.cover != "promise"
        missed, auto = missed + file.misses_goal(session), auto + progress.auto / progress.rows / trials
    return missed, auto
