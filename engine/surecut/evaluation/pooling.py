"""Pooling the answers of any number of splits in memory that does not grow with them.

The first answers are kept, and choose the points of each curve. Later answers are only counted between those points,
which leaves every point exact.
"""

import numpy as np

from surecut.classifiers.base import REJECTED, Predictions, Work
from surecut.evaluation.curves import Curve, Peak
from surecut.evaluation.splits import Units
from surecut.kernels.tally import count_steps
from surecut.promise.answers import Answers

KEPT_ANSWERS = 50_000
EVEN_POINTS, TOP_POINTS = 850, 150  # the extra points follow the surest rows, where accuracy moves most
UNTESTED = -1


def _choose_edges(confidence: np.ndarray) -> np.ndarray:
    ordered = np.sort(confidence)
    distinct = ordered[np.diff(ordered, prepend=-np.inf) > 0]
    if len(distinct) <= EVEN_POINTS + TOP_POINTS:
        return distinct
    rows = len(ordered)
    from_top = np.append(np.linspace(1, rows, EVEN_POINTS), np.geomspace(1, rows, TOP_POINTS))
    return np.unique(ordered[rows - from_top.round().astype(int)])


class _ConfidenceSteps:
    """Right and wrong answers by one confidence."""

    def __init__(self) -> None:
        self._kept: list[tuple[np.ndarray, np.ndarray]] = []
        self._kept_answers = 0
        self._edges, self._counts = np.empty(0), np.zeros((0, 2), np.int64)

    def add(self, confidence: np.ndarray, wrong: np.ndarray) -> None:
        if not len(confidence):
            return
        if self._kept_answers >= KEPT_ANSWERS:
            self._edges[0] = min(self._edges[0], confidence.min())
            count_steps(self._edges, confidence, wrong, self._counts)
            return
        self._kept.append((confidence, wrong))
        self._kept_answers += len(confidence)
        if self._kept_answers >= KEPT_ANSWERS:
            self._count_kept()
            self._kept = []

    def _count_kept(self) -> None:
        confidence, wrong = map(np.concatenate, zip(*self._kept, strict=True))
        self._kept = [(confidence, wrong)]
        self._edges = _choose_edges(confidence)
        self._counts = np.zeros((len(self._edges), 2), np.int64)
        count_steps(self._edges, confidence, wrong, self._counts)

    def curve(self, tested: int, distinct: int) -> Curve:
        if self._kept:
            self._count_kept()
        right, errors = self._counts[::-1].cumsum(axis=0)[::-1].T
        return Curve(self._edges.copy(), right + errors, errors.copy(), tested, distinct)


def curve_of(confidence: np.ndarray, correct: np.ndarray) -> Curve:
    """For rows that were each answered once."""
    steps = _ConfidenceSteps()
    steps.add(np.array(confidence, np.float64), np.logical_not(correct))
    return steps.curve(len(correct), len(correct))


class Pool:
    """The answers so far for the rows that may be tested, which are given with their true classes."""

    def __init__(self, truth: np.ndarray, units: Units, confidences: tuple[str, ...]) -> None:
        self._truth, self._units = truth, units
        self._steps = {name: _ConfidenceSteps() for name in confidences}
        self._surest = {name: np.full(len(truth), -np.inf) for name in confidences}
        self._first_split = np.full(len(truth), UNTESTED, np.int32)
        self._first_labels = np.zeros(len(truth), np.int32)
        self._first_confidences = {name: np.zeros(len(truth)) for name in confidences}
        self._first_off_topic = np.zeros(len(truth), bool)
        self._untested = len(truth)
        self._tested = 0
        self.splits = 0
        self.work = Work()

    def add(self, test: np.ndarray, predictions: Predictions) -> bool:
        """Whether the split was the first to test any row."""
        labels, confidences = predictions.labels, predictions.confidences
        answered = np.flatnonzero(labels != REJECTED)
        rows = test[answered]
        wrong = labels[answered] != self._truth[rows]
        for name, steps in self._steps.items():
            confidence = confidences[name][answered]
            steps.add(confidence, wrong)
            np.maximum.at(self._surest[name], rows, confidence)
        fresh = np.flatnonzero(self._first_split[test] == UNTESTED) if self._untested else test[:0]
        if len(fresh):
            rows = test[fresh]
            self._first_split[rows], self._first_labels[rows] = self.splits, labels[fresh]
            for name, first in self._first_confidences.items():
                first[rows] = confidences[name][fresh]
            if predictions.off_topic is not None:
                self._first_off_topic[rows] = predictions.off_topic[fresh]
        self._untested -= len(fresh)
        self._tested += len(test)
        self.splits += 1
        self.work += predictions.work
        return len(fresh) > 0

    def curves(self) -> dict[str, Curve]:
        if not self.splits:
            return {}
        distinct = len(self._truth) - self._untested
        if self._units.are_groups:
            distinct = int(np.count_nonzero(np.bincount(self._units.of_row, self._first_split != UNTESTED)))
        return {name: steps.curve(self._tested, distinct) for name, steps in self._steps.items()}

    def peaks(self, curves: dict[str, Curve]) -> tuple[Peak, ...]:
        def peak(name: str, curve: Curve) -> Peak:
            top = curve.accuracy.argmax()
            threshold, accuracy, surviving = (
                float(a[top]) for a in (curve.confidence, curve.accuracy, curve.surviving)
            )
            return Peak(name, threshold, accuracy, surviving, int(np.count_nonzero(self._surest[name] >= threshold)))

        return tuple(peak(name, curve) for name, curve in curves.items() if len(curve))

    def off_topic(self) -> np.ndarray:
        """For each of the `answers`."""
        return self._first_off_topic[self._first_split != UNTESTED]

    def answers(self, classes: tuple[str, ...], table_rows: np.ndarray) -> Answers:
        at = np.flatnonzero(self._first_split != UNTESTED)
        confidences = {name: values[at] for name, values in self._first_confidences.items()}
        labels, splits = self._first_labels[at], self._first_split[at]
        return Answers(classes, table_rows[at], self._truth[at], labels, confidences, splits)
