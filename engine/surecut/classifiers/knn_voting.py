"""What the k-NN settings mean. The catalog's classifier and the scikit-learn estimator both ask through this."""

from typing import Any

import numpy as np

from surecut.classifiers.base import Settings
from surecut.errors import SurecutError
from surecut.jobs import Job
from surecut.search.cosine import unit_rows
from surecut.search.index import NeighbourIndex, Voters, Votes


class NeighbourVoting:
    def __init__(
        self, rows: Any, labels: np.ndarray, class_count: int, settings: Settings, positive: int | None, job: Job
    ) -> None:
        self.k, self.method, self.cosine = settings["k"], settings["method"], settings["metric"] == "cosine"
        self.q = None if settings["q"] == "majority" else settings["q"]
        self.weighted = settings["weights"] == "distance" and self.q is None
        if class_count > 2 and (self.q or self.method in ("kns2", "kns3")):
            raise SurecutError(
                f"Only binary classification is supported with {'q' if self.q else self.method}, and there are "
                f"{class_count} classes. Choose a positive class, to set against the rest."
            )
        if self.q and self.q > self.k:
            raise SurecutError(f"The setting q ({self.q}) cannot be more than k ({self.k}).")
        self.index = NeighbourIndex(self.measured(rows), labels, class_count, self.method, job)
        self.positive = int(np.argmin(self.index.class_sizes[::-1]) == 0) if positive is None else positive

    def measured(self, rows: Any) -> Any:
        return unit_rows(rows) if self.cosine else rows

    def labels(self, queries: Any, job: Job) -> np.ndarray:
        return self.decide(queries, job).winners

    def shares(self, queries: Any, job: Job) -> np.ndarray:
        """The winner of a tied vote leads by one rounding step if need be, so that the largest share names it."""
        votes = self.index.votes(self.measured(queries), self.k, self.weighted, job)
        behind = np.flatnonzero(votes.shares.argmax(axis=1) != votes.winners)
        votes.shares[behind, votes.winners[behind]] = np.nextafter(votes.shares[behind].max(axis=1), 1)
        return votes.shares

    def decide(self, queries: Any, job: Job) -> Votes:
        return self.index.votes(
            self.measured(queries), self.k, self.weighted, job, with_shares=False, graded=self.weighted
        )

    def voters(self, queries: Any, job: Job) -> list[Voters]:
        return self.index.voters(self.measured(queries), self.k, self.weighted, job)
