"""How likely an answer is to be wrong, for any confidence, and which class it then is. It only plans; tests decide."""

from dataclasses import dataclass

import numpy as np

from surecut.classifiers.boosted.entry import CHANCE
from surecut.promise.answers import Answers

MOST_BINS, FEWEST_BINS, MOST_CELLS = 200, 20, 4_000
# How firmly each class's curve is drawn to the one that all share, and that to a classifier's own chances.
CLASS_PULL, OWN_PULL = 4.0, 10.0
STEPS = 25


@dataclass(frozen=True)
class ErrorChances:
    """The answered rows in cells, by predicted class and a bin of confidence."""

    labels: np.ndarray
    low: np.ndarray  # a cell's confidences are from `low` to below `high`
    high: np.ndarray
    rows: np.ndarray
    wrong: np.ndarray  # the chance of it, which falls with the confidence within a class
    instead: np.ndarray  # [predicted class, true class]: the shares of its errors

    @classmethod
    def fit(cls, answers: Answers, confidence: str) -> "ErrorChances":
        size, answered = len(answers.classes), answers.decided(-np.inf, confidence)
        values, labels, truth = (
            each[answered] for each in (answers.confidences[confidence], answers.labels, answers.truth)
        )
        bins = int(np.clip(MOST_CELLS // size, FEWEST_BINS, MOST_BINS))
        edges = np.unique(np.quantile(values, np.arange(1, bins) / bins, method="lower")) if len(values) else values
        step = np.searchsorted(edges, values, side="right")
        keys, cell, rows = np.unique(labels * np.int64(bins) + step, return_inverse=True, return_counts=True)
        is_chance = confidence == CHANCE.name
        if is_chance:
            sureness = np.clip(np.bincount(cell, values) / rows, 1e-6, 1 - 1e-6)
        else:  # only its order means anything
            in_bin = np.bincount(step, minlength=bins)
            sureness = ((np.cumsum(in_bin) - in_bin / 2) / max(len(values), 1))[keys % bins]
            sureness = (1 + sureness) / 2
        right = _logistic(
            np.log(sureness / (1 - sureness)), keys // bins, rows, np.bincount(cell, labels == truth), size, is_chance
        )
        confusion = np.bincount(labels * np.int64(size) + truth, minlength=size * size).reshape(size, size)
        instead = (confusion + (np.bincount(answers.truth, minlength=size) + 1) / len(answers)) * (1 - np.eye(size))
        bounds = np.concatenate([[min(0.0, values.min(initial=0))], edges, [np.inf]])
        shares = instead / instead.sum(axis=1, keepdims=True)
        return cls(keys // bins, bounds[keys % bins], bounds[keys % bins + 1], rows, 1 - right, shares)

    def expected(self, outcome: np.ndarray, answer_to: np.ndarray) -> np.ndarray:
        """The mean, in each cell, of `outcome[true class, answer]`, if predicted classes are answered as given."""
        classes = np.arange(len(answer_to))
        if_right, if_wrong = outcome[classes, answer_to], (self.instead * outcome[:, answer_to].T).sum(axis=1)
        return (1 - self.wrong) * if_right[self.labels] + self.wrong * if_wrong[self.labels]


def _logistic(
    odds: np.ndarray, labels: np.ndarray, rows: np.ndarray, right: np.ndarray, size: int, is_chance: bool
) -> np.ndarray:
    """Platt's scaling of the log odds: one line for all cells, and then each class's own, drawn towards it."""
    shared = _lines(odds, np.zeros_like(labels), rows, right, np.array([[0.0, 1.0]]), OWN_PULL if is_chance else 0.1)
    lines = _lines(odds, labels, rows, right, shared.repeat(size, axis=0), CLASS_PULL)[labels]
    return _sigmoid(lines[:, 0] + np.maximum(lines[:, 1], 0.01) * odds)


def _lines(
    odds: np.ndarray, labels: np.ndarray, rows: np.ndarray, right: np.ndarray, prior: np.ndarray, pull: float
) -> np.ndarray:
    """An intercept and a slope for each label, by Newton's method with bounded steps."""
    lines, terms = prior.copy(), np.column_stack([np.ones(len(odds)), odds])
    for _ in range(STEPS):
        chance = _sigmoid((lines[labels] * terms).sum(axis=1))
        slope, curvature = pull * (prior - lines), np.tile(pull * np.eye(2), (len(lines), 1, 1))
        np.add.at(slope, labels, (right - rows * chance)[:, None] * terms)
        np.add.at(curvature, labels, (rows * chance * (1 - chance))[:, None, None] * terms[:, None] * terms[..., None])
        step = np.linalg.solve(curvature, slope[..., None])[..., 0]
        lines += step / np.maximum(np.abs(step).max(axis=1, keepdims=True), 1)
    return lines


def _sigmoid(odds: np.ndarray) -> np.ndarray:
    return 0.5 + np.tanh(odds / 2) / 2
