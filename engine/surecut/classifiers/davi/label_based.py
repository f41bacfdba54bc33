"""Davi's label-based method: natural sub-classes, found without labels, each standing for the class of its seed row."""

from collections.abc import Iterator

import numpy as np

from surecut.classifiers.base import REJECTED, Finding
from surecut.classifiers.davi.delta import EMPTY_BALL, RadiusClassifier
from surecut.classifiers.davi.entry import SUB_CLASS_CONFIDENCES
from surecut.classifiers.shortlist import favouring
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked_array
from surecut.search.clusters import Clusters
from surecut.table.features import Features

MOST_LISTED = 200
MOST_LABELS_IN_A_MIX = 4


class LabelBased(RadiusClassifier):
    """Sub-classes are numbered from the largest down, and those of one size in the order of their seeds' turns."""

    confidence_names = tuple(confidence.name for confidence in SUB_CLASS_CONFIDENCES)

    def _learn(self, job: Job) -> None:
        super()._learn(job)
        # Turns in sorted order would put every seed at the edge of its cluster; random ones favour dense places.
        shuffle = np.random.default_rng(self.seed).permutation(len(self._order))
        job.check()
        turns = self._order[shuffle]
        seeds = self._index.seeds(turns, self._bound, job)
        self._naive += len(turns) ** 2
        seeds_by_turn = seeds[turns]
        job.check()
        first_turn = np.full(len(turns), len(turns))
        np.minimum.at(first_turn, seeds_by_turn, np.arange(len(turns)))
        job.check()
        sizes = np.bincount(seeds, minlength=len(turns))
        used = np.flatnonzero(sizes)
        job.check()
        used = used[np.argsort(first_turn[used] - (sizes[used] << 32))]
        numbers = np.empty(len(turns), np.int32)
        numbers[used] = np.arange(len(used))
        job.check()
        self._keep(numbers[seeds], self._training.labels[used], job)

    def _keep(self, tags: np.ndarray, seed_labels: np.ndarray, job: Job) -> None:
        self._tags, labels, class_count = tags, self._training.labels, len(self._training.classes)
        sizes = np.bincount(tags)
        job.check()
        pairs, counts = np.unique(tags.astype(np.int64) * class_count + labels, return_counts=True)
        job.check()
        self._mixes = pairs, counts
        shares = counts / sizes[pairs // class_count]
        entropy = np.bincount(pairs // class_count, -shares * np.log2(shares))
        job.check()
        self._sub_classes = Clusters(seed_labels, sizes, np.bincount(tags, labels == seed_labels[tags]), entropy)

    def _winners(self, queries: np.ndarray, job: Job) -> np.ndarray:
        return self._index.vote(queries, self._bound, self._tags, self._sub_classes.sizes, job).winners

    def _clusters(self, queries: np.ndarray, job: Job) -> Clusters:
        winners = self._winners(queries, job)
        clusters = Clusters(*(values[winners] for values in self._sub_classes))
        clusters.labels[winners == REJECTED] = REJECTED
        return clusters

    def class_weights(self, features: Features, job: Job) -> np.ndarray:
        from scipy.sparse import csr_array

        winners, (pairs, sizes) = self._winners(self._encoder.transform(features, job), job), self._mixes
        counts = csr_array((sizes, np.divmod(pairs, len(self._training.classes))))[winners].toarray()
        counts[winners == REJECTED] = 0
        return favouring(counts, self._sub_classes.labels[winners])

    def _members(self, features: Features, job: Job) -> Iterator[tuple[np.ndarray, str]]:
        for tag in self._winners(self._encoder.transform(features, job), job):
            job.check()
            note = EMPTY_BALL.format(radius=self._radius)
            if tag != REJECTED:
                name = self._training.classes[self._sub_classes.labels[tag]]
                note = (
                    f"Sub-class {tag + 1:,}, the commonest within {self._radius:.3g} of this row. Its seed is {name}."
                )
            yield np.flatnonzero(self._tags == tag), note

    def describe(self) -> str:
        sizes = self._sub_classes.sizes
        return f"{super().describe()} It found {len(sizes):,} sub-classes; {np.sum(sizes == 1):,} hold a single row."

    def findings(self) -> tuple[Finding, ...]:
        classes, (seed_labels, sizes, _, _) = self._training.classes, self._sub_classes
        listed, shown = min(len(sizes), MOST_LISTED), self._tags < MOST_LISTED
        mixes = np.zeros((listed, len(classes)), np.int64)
        np.add.at(mixes, (self._tags[shown], self._training.labels[shown]), 1)
        rows = tuple((i + 1, int(sizes[i]), classes[seed_labels[i]], _mix(mixes[i], classes)) for i in range(listed))
        title = "Natural sub-classes" + (f": the largest {listed} of {len(sizes):,}" if listed < len(sizes) else "")
        return (Finding(title, ("Sub-class", "Rows", "Predicts", "Label mix"), rows),)

    def state(self) -> State:
        return super().state() | {"tags": self._tags, "seed_labels": self._sub_classes.labels}

    def restore(self, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> None:
        seed_labels = checked_array(state, "seed_labels", np.int32, (None,), within=(0, len(classes) - 1))
        tags = checked_array(state, "tags", np.int32, (training_rows,), within=(0, len(seed_labels) - 1))
        if not np.bincount(tags, minlength=len(seed_labels)).all():
            raise Damaged("tags")
        super().restore(state, levels, classes, training_rows)
        self._keep(tags, seed_labels, Job())


def _mix(counts: np.ndarray, classes: tuple[str, ...]) -> str:
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    parts = [f"{classes[label]}: {counts[label]:,}" for label in order[:MOST_LABELS_IN_A_MIX]]
    if others := counts[order[MOST_LABELS_IN_A_MIX:]].sum():
        parts.append(f"others: {others:,}")
    return "; ".join(parts)
