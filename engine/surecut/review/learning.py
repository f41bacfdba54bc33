"""Learning from the answers so far. A lesson holds all that it needs, so it can run on any thread."""

from dataclasses import dataclass

import numpy as np

from surecut.classifiers.base import Classifier, Training
from surecut.classifiers.shortlist import Shortlist
from surecut.review.guesses import Guesses
from surecut.runtime.jobs import Job
from surecut.table.features import Features

TUNING_GROWTH = 3  # the learner keeps its choices until the labels have grown so many times
FOLDS, STRATA = 3, 10


@dataclass(frozen=True)
class Comparison:
    """Of two models on the same answered rows, which neither had learned from, weighted to stand for the file."""

    rows: int
    old_accuracy: float
    new_accuracy: float
    better: bool  # by more than a standard error


@dataclass(frozen=True)
class Learned:
    classifier: Classifier
    rows: np.ndarray  # that it learned from
    tuned_on: tuple[int, int]  # how many rows and classes
    guesses: Guesses | None  # None if the model that scored the file is as good


@dataclass(frozen=True)
class Lesson:
    learner: Classifier  # not fitted
    features: Features
    labels: np.ndarray  # for each row of the file
    classes: tuple[str, ...]
    groups: np.ndarray | None
    last: Learned | None
    rival: Guesses | None  # of the model that scored the file, until it is beaten

    def run(self, job: Job | None = None) -> Learned:
        job, rows = job or Job(), np.flatnonzero(self.labels >= 0)
        training = Training(self.features, self.labels, self.classes, self.groups).take(rows)
        size, last = (len(rows), len(np.unique(training.labels))), self.last
        if last and size[0] < TUNING_GROWTH * last.tuned_on[0] and (size[1] > 2) == (last.tuned_on[1] > 2):
            classifier, size = last.classifier.refitted(training, job), last.tuned_on
        else:
            classifier = self.learner.refitted(training, job)
        if self.rival:
            is_right = held_out_answers(classifier, training, np.arange(len(rows)), job) == training.labels
            if not compare(self.rival, rows, training.labels, is_right).better:
                return Learned(classifier, rows, size, None)
        job.report("Looking for the rows to ask about")
        likeliest, others = Shortlist.blank(len(self.labels)), np.flatnonzero(self.labels < 0)
        likeliest.put(others, classifier.likeliest(self.features.take(others), len(self.classes), job))
        random = np.random.default_rng([self.learner.seed, 1, len(rows)])
        guesses = Guesses.of(likeliest.labels[:, 0], 1 - likeliest.shares[:, 0], likeliest, others, random)
        return Learned(classifier, rows, size, guesses)


def held_out_answers(classifier: Classifier, training: Training, asked: np.ndarray, job: Job) -> np.ndarray:
    """For some positions of its training rows, the answers of refits that met neither them nor their relatives."""
    units = np.arange(len(training)) if training.groups is None else training.groups
    folds = np.random.default_rng(classifier.seed).integers(FOLDS, size=units.max() + 1)[units]
    answers = np.full(len(asked), -1)
    for fold in range(FOLDS):
        job.report("Comparing the old and the new model", fold / FOLDS)
        own = folds[asked] == fold
        others = training.take(np.flatnonzero(~np.isin(units, units[asked[own]])))
        if own.any() and len(np.unique(others.labels)) > 1:
            answers[own] = classifier.refitted(others, job).predict(training.features.take(asked[own]), job).labels
    return answers


def compare(old: Guesses, rows: np.ndarray, truth: np.ndarray, is_right: np.ndarray) -> Comparison:
    """The old model picked the rows that it doubted, so each row stands for the others of about its doubt."""
    edges = np.quantile(old.doubt[rows], np.arange(1, STRATA) / STRATA, method="lower")
    strata = np.searchsorted(np.unique(edges[edges < old.doubt[rows].max()]), old.doubt)
    weights = np.bincount(strata)[strata[rows]] / np.bincount(strata[rows])[strata[rows]]
    weights /= weights.sum()
    was_right = old.likeliest.labels[rows, 0] == truth
    gains = is_right.astype(float) - was_right
    error = np.sqrt(weights**2 @ (gains - weights @ gains) ** 2)
    return Comparison(len(rows), float(weights @ was_right), float(weights @ is_right), bool(weights @ gains > error))
