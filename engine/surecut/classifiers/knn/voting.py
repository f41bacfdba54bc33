"""What the k-NN settings mean. The catalog's classifier and the scikit-learn estimator both ask through this."""

from dataclasses import replace
from typing import Any

import numpy as np

from surecut.classifiers.base import Settings
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.search.cosine import directions
from surecut.search.index import NeighbourIndex, Voters, Votes

_GRADING_QUOTAS = 10  # about how many quotas KNS3 tests, to give a confidence
# Shared votes are fractions with a denominator below 2^31, so only a whole number comes this near to one.
_NEARLY_WHOLE = 2e-10


class NeighbourVoting:
    def __init__(
        self, rows: Any, labels: np.ndarray, class_count: int, settings: Settings, positive: int | None, job: Job
    ) -> None:
        self.k, self.method, self.cosine = settings["k"], settings["method"], settings["metric"] == "cosine"
        self.q = None if settings["q"] == "majority" else settings["q"]
        self.weighted = settings["weights"] == "distance" and self.q is None
        self._counting = self.method in ("kns2", "kns3")
        if class_count > 2 and (self.q or self._counting):
            raise SurecutError(
                f"Only binary classification is supported with {'q' if self.q else self.method}, and there are "
                f"{class_count} classes. Choose a positive class, to set against the rest."
            )
        if self.q and self.q > min(self.k, rows.shape[0]):
            most = f"k ({self.k})" if self.q > self.k else f"the number of training rows ({rows.shape[0]})"
            raise SurecutError(f"The setting q ({self.q}) cannot be more than {most}.")
        self.index = NeighbourIndex(self.measured(rows), labels, class_count, self.method, job)
        self.k = min(self.k, self.index.count)
        sizes = self.index.class_sizes
        self.positive = int(sizes[-1] <= sizes[0] and class_count > 1) if positive is None else positive

    def measured(self, rows: Any) -> Any:
        return directions(rows) if self.cosine else rows

    def labels(self, queries: Any, job: Job) -> Votes:
        """Only the winners are sure: the search stops as soon as it knows them."""
        if self.q:
            return self._by_quota(queries, np.array([self.q]), job)
        quotas = None if self.method == "kns2" else self._majority()
        return self.index.votes(self.measured(queries), self.k, self.weighted, job, with_shares=False, quotas=quotas)

    def shares(self, queries: Any, job: Job) -> np.ndarray:
        """The winner of a tied vote leads by one rounding step if need be, so that the largest share names it."""
        votes = self.index.votes(self.measured(queries), self.k, self.weighted, job)
        behind = np.flatnonzero(votes.shares.argmax(axis=1) != votes.winners)
        votes.shares[behind, votes.winners[behind]] = np.nextafter(votes.shares[behind].max(axis=1), 1)
        return votes.shares

    def decide(self, queries: Any, job: Job) -> Votes:
        """Labels with confidences. Grading needs the distances that KNS2 and KNS3 save time by never finding."""
        if self.q or (self.method == "kns3" and not self.weighted):
            return self._by_quota(queries, self._grading_quotas() if self.method == "kns3" else None, job)
        graded = self.weighted and not self._counting
        return self.index.votes(self.measured(queries), self.k, self.weighted, job, with_shares=False, graded=graded)

    def voters(self, queries: Any, job: Job) -> list[Voters]:
        return self.index.voters(self.measured(queries), self.k, self.weighted, job)

    def _majority(self) -> list[int]:
        """The votes that draw, and those that win; the same for either class."""
        return [(self.k + 1) // 2, self.k // 2 + 1]

    def _grading_quotas(self) -> np.ndarray:
        deciding, step = [self.q] if self.q else self._majority(), max(1, self.k // _GRADING_QUOTAS)
        return np.unique([1, *range(deciding[0], 0, -step), *range(deciding[-1], self.k, step), self.k])

    def _by_quota(self, queries: Any, quotas: np.ndarray | None, job: Job) -> Votes:
        """The confidence runs from 1/2 at the line between the two answers to 1 for a unanimous vote."""
        k, asked = self.k, None
        if quotas is not None and self.method != "kns2":
            asked = (quotas if self.positive else k + 1 - quotas).tolist()
        found = self.index.votes(self.measured(queries), k, False, job, quotas=asked)
        votes = found.shares[:, self.positive] * k
        whole = np.floor(votes + _NEARLY_WHOLE)
        wins = whole >= self.q if self.q else found.winners == self.positive
        if quotas is not None:  # of the votes between two quotas, take those nearest the line
            above = np.searchsorted(quotas, whole, "right")
            votes = np.where(wins, np.append(0, quotas)[above], np.append(quotas, k + 1)[above] - 1)
        line = self.q - 0.5 if self.q else k / 2
        lead = np.maximum(np.where(wins, (votes - line) / (k - line), (line - votes) / line), 0)
        winners = np.where(wins, self.positive, (1 - self.positive) % len(self.index.class_sizes))
        return replace(found, winners=winners.astype(np.int32), confidences=(1 + lead) / 2)
