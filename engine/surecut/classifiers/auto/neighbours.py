"""The nearest rows as a voter. It gives two signals: their vote, and how near each class's nearest row is.

Copies of a training row count as one neighbour with all their votes, so a row with thousands of copies cannot hide
the other classes around it.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from surecut.classifiers.auto.space import Space
from surecut.classifiers.auto.voter import Voter
from surecut.classifiers.base import Evidence, Training
from surecut.classifiers.trial import encoded_cells_a_row
from surecut.kernels.arrays import frozen
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked, checked_array
from surecut.runtime.threads import for_chunks
from surecut.search.duplicates import merge_duplicates
from surecut.search.index import NeighbourIndex
from surecut.search.sparse.rows import restore_rows, rows_state
from surecut.table.features import Features, Matrix

KS = (1, 3, 7, 15, 31, 63, 127)
MOST_ROWS, MOST_CELLS, MOST_SPARSE_CELLS = 200_000, 24_000_000, 4_000_000  # past these, a sample of the rows is kept
SOFTENING = 0.05  # of the farthest distance, added to each one, so that an exact match does not silence the rest
WIDE_VOTES = 0.9  # the wider neighbourhood's votes: enough to rank unanimous votes


def reach_of(k: int) -> int:
    """How many neighbours to find: the k that vote, and a wider neighbourhood."""
    return int(np.clip(4 * k, 31, KS[-1]))


@dataclass(frozen=True)
class Neighbourhoods:
    """The nearest rows of some queries, nearest first; each array but the last is (queries, neighbours)."""

    labels: np.ndarray
    copies: np.ndarray
    distances: np.ndarray
    class_shares: np.ndarray

    def softened(self, k: int) -> np.ndarray:
        """The distances within the reach of k, as shares of the farthest."""
        near = np.minimum(self.distances[:, : reach_of(k)], 1e300)
        return near / np.maximum(near[:, -1:], 1e-300) + SOFTENING

    def votes(self, k: int) -> np.ndarray:
        """The k nearest share k votes, and all within reach share a little less than one more."""
        weights = self.copies[:, : reach_of(k)] / self.softened(k)
        reach, nearest = weights.shape[1], weights[:, :k]
        votes = weights * (WIDE_VOTES * reach / (reach + 1) / weights.sum(axis=1, keepdims=True))
        votes[:, :k] += nearest * (k / nearest.sum(axis=1, keepdims=True))
        return votes

    def chances(self, k: int) -> np.ndarray:
        votes = self.votes(k)
        shape = len(votes), len(self.class_shares)
        sums = np.bincount(self._cells(votes.shape[1]), votes.ravel(), shape[0] * shape[1]).reshape(shape)
        return (sums + self.class_shares * WIDE_VOTES / (votes.shape[1] + 1)) / (k + WIDE_VOTES)

    def signals(self, k: int) -> np.ndarray:
        softened = self.softened(k)
        nearest = np.full((len(softened), len(self.class_shares)), 1 + SOFTENING)
        np.minimum.at(nearest.ravel(), self._cells(softened.shape[1]), softened.ravel())
        return np.log([self.chances(k), 1 / nearest])

    def _cells(self, neighbours: int) -> np.ndarray:
        """Each neighbour's place in a flat table of queries by classes."""
        return (np.arange(len(self.labels))[:, None] * len(self.class_shares) + self.labels[:, :neighbours]).ravel()


@dataclass
class Neighbours(Voter):
    space: Space
    k: int
    rows: Matrix
    positions: np.ndarray | None  # int64: each row's place in the Training, which only the evidence needs
    labels: np.ndarray
    copies: np.ndarray  # int32
    class_count: int
    learned_rows: int = 0
    _index: NeighbourIndex | None = None  # built for the first search

    name, title = "neighbours", "Nearest neighbours"
    usual_weights = (1.0, 0.0)
    holds_rows = True

    @staticmethod
    def rows_kept(training: Training) -> int:
        room = (MOST_SPARSE_CELLS if training.features.is_sparse else MOST_CELLS) / encoded_cells_a_row(
            training.features
        )
        return int(np.clip(room, 1, min(MOST_ROWS, len(training))))

    @classmethod
    def fit(
        cls,
        training: Training,
        job: Job,
        *,
        fit_space: Callable[[Features], Space],
        k: int,
        seed: int,
        most: int = MOST_ROWS,
    ) -> Self:
        count = min(cls.rows_kept(training), most)
        # In random order, as a tie for the last place goes to the earlier row and tables are often sorted by class.
        positions = np.random.default_rng(seed).choice(len(training), count, replace=False)
        kept = training.take(positions)
        space = fit_space(kept.features)
        rows, copies = space.transform(kept.features, job), np.ones(count, np.int32)
        if isinstance(rows, np.ndarray):
            merged = merge_duplicates(frozen(rows), frozen(kept.labels, np.int32), job)
            if len(merged.distinct) < count:
                rows, positions, copies = (each[merged.distinct] for each in (rows, positions, merged.counts))
        return cls(space, k, rows, positions, training.labels[positions], copies, len(training.classes), count)

    def search(self, features: Features, reach: int, job: Job) -> tuple[np.ndarray, np.ndarray]:
        self._index = self._index or NeighbourIndex(self.rows, job=job)
        return self._index.neighbours(self.space.transform(features, job), reach, job)

    def neighbourhoods(self, nearest: np.ndarray, distances: np.ndarray) -> Neighbourhoods:
        return Neighbourhoods(self.labels[nearest], self.copies[nearest], distances, self._class_shares)

    @cached_property
    def _class_shares(self) -> np.ndarray:
        sizes = np.bincount(self.labels, self.copies, self.class_count) + 0.5
        return sizes / sizes.sum()

    def signals(self, features: Features, job: Job) -> np.ndarray:
        nearest, distances = self.search(features, reach_of(self.k), job)
        signals = np.empty((2, len(features), self.class_count))

        def work(start: int, stop: int) -> None:
            signals[:, start:stop] = self.neighbourhoods(nearest[start:stop], distances[start:stop]).signals(self.k)

        for_chunks(work, len(features), job, 512)
        return signals

    def evidence(self, features: Features, job: Job) -> list[Evidence]:
        """Every row within reach, with its true share of the vote."""
        if self.positions is None:
            return [Evidence.without_rows()] * len(features)
        nearest, distances = self.search(features, reach_of(self.k), job)
        votes = self.neighbourhoods(nearest, distances).votes(self.k)
        evidence = []
        for rows, apart, vote in zip(nearest, distances, votes, strict=True):
            note = "Identical rows are listed once, with all their votes." if self.copies[rows].max() > 1 else ""
            evidence.append(Evidence(self.positions[rows], apart, vote / vote.sum(), note=note))
        return evidence

    def without_evidence(self) -> Self:
        return replace(self, positions=None)

    def state(self) -> State:
        arrays = {"rows": rows_state(self.rows), "labels": self.labels, "copies": self.copies}
        evidence = {} if self.positions is None else {"positions": self.positions}
        return {"space": self.space.state(), "k": self.k, **arrays, **evidence}

    @classmethod
    def restore(cls, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> Self:
        space = Space.restore(checked(state, "space", dict), levels)
        rows = restore_rows(checked(state, "rows", dict), len(space.weights))
        k, shape = checked(state, "k", int), rows.shape[:1]
        if not 1 <= k <= KS[-1] or not shape[0]:
            raise Damaged("neighbours")
        positions = None
        if "positions" in state:
            positions = checked_array(state, "positions", np.int64, shape, within=(0, training_rows - 1))
        labels = checked_array(state, "labels", np.int32, shape, within=(0, len(classes) - 1))
        copies = checked_array(state, "copies", np.int32, shape, within=(1, training_rows))
        return cls(space, k, rows, positions, labels, copies, len(classes))
