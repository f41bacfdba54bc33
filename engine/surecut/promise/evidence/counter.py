"""Held-out answers under each rule of a path, and what they are worth as evidence."""

from typing import Any

import numpy as np

from surecut.classifiers.base import REJECTED
from surecut.promise.answers import Answers
from surecut.promise.conditions import Condition
from surecut.promise.evidence.binomial import Counts
from surecut.promise.evidence.clustering import Clustering
from surecut.promise.rules import Rule

# In pooled folds each group is also learned from, and a misleading one draws its neighbours' answers wrong too.
# Set by simulation: without it, k-NN on returning customers breaks 7% of its promises.
POOLED_SPILL = 1.6


class RuleCounter:
    """Rows that every rule treats alike are counted as one kind, so a million cost little more than a thousand."""

    def __init__(self, answers: Answers, confidence: str, path: Rule) -> None:
        values, size = answers.confidences[confidence], len(answers.classes)
        labels = answers.labels if answers.screened is None else np.where(answers.screened, REJECTED, answers.labels)
        steps = np.searchsorted(np.union1d(path.thresholds, path.switch_below), values, side="right")
        keys = (steps * (size + 1) + labels + 1) * size + answers.truth
        _, first, self._kind_of_row, self._kinds = np.unique(keys, True, True, True)
        self._outcomes = answers.truth[first], *path.decide(labels[first], values[first])
        wrong = (labels[first] != REJECTED) & (labels[first] != answers.truth[first])
        self._clusterings, self._periods = [], answers.periods
        if answers.groups is not None:
            members = self._members(answers.groups)
            members, spill = members[members.sum(axis=1) > 1], 1 if answers.splits is None else POOLED_SPILL
            self._clusterings.append(Clustering(members, self._kinds, wrong, presumed=1, spill=spill))
        if self._periods:
            self._by_period = self._members(self._periods.of_row)
            if self._by_period.shape[0] > 1:
                self._clusterings.append(Clustering(self._by_period, self._kinds, wrong, presumed=0))

    def counts(self, condition: Condition) -> Counts:
        counted, failed = condition.counts(*self._outcomes), condition.fails(*self._outcomes)
        rows, failures = counted @ self._kinds, failed @ self._kinds
        worth = np.min([rows, *(clustering.worth(counted, failed) for clustering in self._clusterings)], axis=0)
        share, decays = failures / np.maximum(rows, 1), np.zeros(len(rows), bool)
        if self._periods:
            rise, widening, decays = self._periods.projected(self._by_period @ counted.T, self._by_period @ failed.T)
            share, worth = np.minimum(share + rise, 1), worth / widening
        return Counts(rows, failures, worth, share, decays)

    def _members(self, units: np.ndarray) -> Any:
        from scipy.sparse import csr_array

        return csr_array((np.ones(len(units)), (units, self._kind_of_row)), (units.max() + 1, len(self._kinds)))
