"""Davi's delta methods: answer from the training rows in a ball, found exactly on the shared tree."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import chain

import numpy as np

from surecut.classifiers.base import REJECTED, Predictions, Work
from surecut.classifiers.davi.clusters import ClusterClassifier
from surecut.classifiers.davi.entry import LARGEST_RADIUS, MODAL_CONFIDENCES, PURE_CONFIDENCES
from surecut.classifiers.davi.radius_choice import choose_radius
from surecut.classifiers.shortlist import favouring
from surecut.kernels.arrays import frozen
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked
from surecut.search.clusters import Clusters
from surecut.search.duplicates import merge_duplicates
from surecut.search.sort.order import canonical_order
from surecut.search.tree.radius import RadiusIndex
from surecut.table.features import Features

EMPTY_BALL = "Rejected: no training row is within {radius:.3g} of this one."


class TreeClassifier(ClusterClassifier):
    @abstractmethod
    def _clusters(self, queries: np.ndarray, job: Job) -> Clusters: ...

    def _learn(self, job: Job) -> None:
        self._fit_encoder(job)
        self._build(job)

    def _build(self, job: Job) -> None:
        self._index = RadiusIndex(self._encoder.transform(self._training.features, job), self._training.labels, job)
        self._naive = 0  # distances that comparing all pairs would have taken, and that no answer has reported yet

    def _learned_from(self) -> tuple[int, int]:
        return len(self._training), int(np.count_nonzero(self._index.class_sizes))

    def _answer(self, features: Features, job: Job) -> Predictions:
        queries = self._encoder.transform(features, job)
        if not len(queries):
            return self._predictions(Clusters.pure(np.empty(0, np.int32), np.empty(0)))
        merged = merge_duplicates(frozen(queries), frozen(np.zeros(len(queries)), np.int32), job)
        if len(merged.distinct) == len(queries):
            clusters = self._clusters(queries, job)
        else:
            spread = (np.cumsum(merged.counts > 0) - 1)[merged.originals]
            clusters = Clusters(*(values[spread] for values in self._clusters(queries[merged.distinct], job)))
        naive, self._naive = self._naive + len(queries) * len(self._training), 0
        return self._predictions(clusters, Work(self._index.take_distances(), naive))

    def restore(self, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> None:
        super().restore(state, levels, classes, training_rows)
        self._build(Job())


class DeltaSupervised(TreeClassifier):
    """A training row's delta is measured when it is first the nearest row to a query. All distances are squared."""

    confidence_names = tuple(confidence.name for confidence in PURE_CONFIDENCES)

    def _build(self, job: Job) -> None:
        super()._build(job)
        self._deltas, self._sizes = np.full(len(self._training), np.nan), np.zeros(len(self._training), np.int64)

    def _measure(self, rows: np.ndarray, squared: np.ndarray, job: Job) -> None:
        """The deltas of these rows, and the clusters of those whose query lies within the delta."""
        if len(picks := _distinct(rows[np.isnan(self._deltas[rows])])):
            self._deltas[picks] = self._index.deltas(picks, job)
            self._naive += len(picks) * len(self._training)
        if len(picks := _distinct(rows[(squared < self._deltas[rows]) & (self._sizes[rows] == 0)])):
            self._sizes[picks] = self._index.sizes(picks, np.nextafter(self._deltas[picks], 0), job)

    def _anchors(self, queries: np.ndarray, job: Job) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each query's nearest row, its distance, and whether all rows as near agree on the label.

        Of equally near rows, that with the largest delta is taken, then the largest cluster, then the last by value.
        """
        owners, rows, squared = self._index.nearest(queries, job)
        self._measure(rows, squared, job)
        if len(rows) == len(queries):
            return rows, squared, np.ones(len(rows), bool)
        firsts, labels = np.flatnonzero(np.diff(owners, prepend=-1)), self._training.labels[rows]
        agreed = np.minimum.reduceat(labels, firsts) == np.maximum.reduceat(labels, firsts)
        best = np.ones(len(rows), bool)
        columns = (column[rows] for column in self._index.rows.T)
        for merit in chain((self._deltas[rows], self._sizes[rows]), columns):
            best &= merit == np.maximum.reduceat(np.where(best, merit, -np.inf), firsts)[owners]
            if np.count_nonzero(best & agreed[owners]) == np.count_nonzero(agreed):
                break
        return np.maximum.reduceat(np.where(best, rows, -1), firsts), squared[firsts], agreed

    def _clusters(self, queries: np.ndarray, job: Job) -> Clusters:
        rows, squared, agreed = self._anchors(queries, job)
        labels = np.where(agreed & (squared < self._deltas[rows]), self._training.labels[rows], np.int32(REJECTED))
        return Clusters.pure(labels, self._sizes[rows])

    def class_weights(self, features: Features, job: Job) -> np.ndarray:
        """Those of the nearest rows. A cluster has just their one label, and a rejected row has no cluster."""
        owners, rows, _ = self._index.nearest(self._encoder.transform(features, job), job)
        counts = np.zeros((len(features), len(self._training.classes)))
        np.add.at(counts, (owners, self._training.labels[rows]), self._index.merged.counts[rows])
        return counts

    def _members(self, features: Features, job: Job) -> Iterator[tuple[np.ndarray, str]]:
        queries = self._encoder.transform(features, job)
        rows, squared, agreed = self._anchors(queries, job)
        deltas = self._deltas[rows]
        answered = agreed & (squared < deltas)
        # A rejected row shows its nearest rows instead of a cluster.
        centres = np.where(answered[:, np.newaxis], self._index.rows[rows], queries)
        balls = self._index.members(centres, np.where(answered, np.nextafter(deltas, 0), squared), job)
        for i, members in enumerate(balls):
            near, delta = np.sqrt([squared[i], deltas[i]])
            reach = f"the nearest training row is {near:.3g} away, and is itself {delta:.3g} from another class"
            if answered[i]:
                yield members, f"Here {reach}. The cluster is every row nearer to it than that."
            else:
                yield members, f"Rejected: {reach if agreed[i] else 'the nearest training rows have different labels'}."


def _distinct(rows: np.ndarray) -> np.ndarray:
    """As np.unique, which hashes, and takes several times as long."""
    rows = np.sort(rows)
    return rows[np.diff(rows, prepend=-1) > 0]


class RadiusClassifier(TreeClassifier):
    """One radius for all rows."""

    confidence_names = tuple(confidence.name for confidence in MODAL_CONFIDENCES)

    def _learn(self, job: Job) -> None:
        super()._learn(job)
        self._radius: float = self.settings["radius"]
        self._order = canonical_order(self._index.rows, self._training.labels, job)
        if self.settings["radius"] == "auto":
            self._radius = choose_radius(self._index, self._order, job)
            self._index.take_distances()  # choosing is tuning, and no part of the comparison with a naive search

    @property
    def _bound(self) -> float:
        return self._radius * self._radius

    def describe(self) -> str:
        return f"The radius is {self._radius:.4g}, after scaling."

    def state(self) -> State:
        return super().state() | {"radius": self._radius}

    def restore(self, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> None:
        self._radius = checked(state, "radius", float)
        if not 0 <= self._radius <= LARGEST_RADIUS:
            raise Damaged("radius")
        super().restore(state, levels, classes, training_rows)


class DeltaModal(RadiusClassifier):
    def _clusters(self, queries: np.ndarray, job: Job) -> Clusters:
        voted = self._index.vote(queries, self._bound, self._index.labels, self._index.class_sizes, job)
        return Clusters(voted.winners, voted.sizes, voted.votes, voted.entropy)

    def class_weights(self, features: Features, job: Job) -> np.ndarray:
        clusters = self._clusters(queries := self._encoder.transform(features, job), job)
        return favouring(self._index.class_counts(queries, self._bound, clusters.sizes, job), clusters.labels)

    def _members(self, features: Features, job: Job) -> Iterator[tuple[np.ndarray, str]]:
        queries = self._encoder.transform(features, job)
        for members in self._index.members(queries, np.full(len(queries), self._bound), job):
            note = "The training rows within {radius:.3g} of this one." if len(members) else EMPTY_BALL
            yield members, note.format(radius=self._radius)
