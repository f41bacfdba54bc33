"""What Davi's classifiers share: each answers from a cluster of training rows, which also gives its confidences."""

import math
from abc import abstractmethod
from collections.abc import Iterator

import numpy as np

from surecut.classifiers.base import REJECTED, Classifier, Evidence, Predictions, Training, Work
from surecut.preprocessing.encoding import Encoder
from surecut.preprocessing.scaling import Ends
from surecut.runtime.batches import batch_rows, batches
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked, checked_array
from surecut.search.clusters import Clusters
from surecut.table.features import Features

ROWS_ANSWERED_AT_ONCE, CELLS_ANSWERED_AT_ONCE = 400_000, 16_000_000


class ClusterClassifier(Classifier):
    confidence_names: tuple[str, ...]

    def fit(self, training: Training, job: Job) -> None:
        if training.features.is_sparse:
            raise SurecutError("The sort, delta and label-based methods cannot take sparse data. Use knn or svm.")
        self._training = training
        self._learn(job)

    def predict(self, features: Features, job: Job) -> Predictions:
        size = min(ROWS_ANSWERED_AT_ONCE, batch_rows(len(self._encoder.sources), CELLS_ANSWERED_AT_ONCE))
        parts = [self._answer(features.take(batch), job) for batch in batches(max(len(features), 1), size, job)]
        confidences = {name: np.concatenate([p.confidences[name] for p in parts]) for name in self.confidence_names}
        return Predictions(np.concatenate([p.labels for p in parts]), confidences, sum((p.work for p in parts), Work()))

    @abstractmethod
    def _answer(self, features: Features, job: Job) -> Predictions: ...

    @abstractmethod
    def _learn(self, job: Job) -> None: ...

    @abstractmethod
    def _members(self, features: Features, job: Job) -> Iterator[tuple[np.ndarray, str]]:
        """For each row, the training rows of its cluster and a note."""

    @abstractmethod
    def _learned_from(self) -> tuple[int, int]:
        """How many training rows there are, and how many classes among them."""

    def _fit_encoder(self, job: Job, ends: Ends | None = None) -> None:
        training = self._training
        self._encoder = Encoder.fit(training.features, self.settings["scaling"], training.labels, job, ends)

    def _predictions(self, clusters: Clusters, work: Work | None = None) -> Predictions:
        """Information, n (log2 C - H), is put on a log scale whose 1 is all the training rows in one pure cluster."""
        sizes = np.where(clusters.labels == REJECTED, 0.0, clusters.sizes)
        rows, classes = self._learned_from()
        bits = math.log2(max(2, classes))
        information = np.log1p(sizes * np.maximum(bits - clusters.entropy, 0)) / math.log1p(rows * bits)
        confidences = {
            "size": sizes,
            # Rounded, so that clusters with the same counts in another order survive or fall together.
            "information": information.round(9),
            "share": np.minimum(clusters.agreeing, sizes) / np.maximum(sizes, 1),
        }
        return Predictions(clusters.labels, {name: confidences[name] for name in self.confidence_names}, work or Work())

    def explain(self, features: Features, job: Job) -> list[Evidence]:
        evidence = []
        queries, step = self._encoder.transform(features, job), batch_rows(len(self._encoder.sources))
        for query, (members, note) in zip(queries, self._members(features, job), strict=True):
            distances = np.empty(len(members))
            for part in batches(len(members), step):
                rows = self._encoder.transform(self._training.features.take(members[part]), job)
                distances[part] = np.linalg.norm(rows - query, axis=1)
            order = np.lexsort((members, distances))
            weights = np.full(len(members), 1 / max(len(members), 1))
            evidence.append(Evidence(members[order].astype(np.int64), distances[order], weights, note=note))
        return evidence

    def state(self) -> State:
        training = self._training
        return {"encoder": self._encoder.state(), "rows": training.features.values(), "labels": training.labels}

    def restore(self, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> None:
        self._encoder = Encoder.restore(checked(state, "encoder", dict), levels)
        rows = checked_array(state, "rows", np.float64, (training_rows, len(levels)), finite=False)
        labels = checked_array(state, "labels", np.int32, (training_rows,), within=(0, len(classes) - 1))
        if not rows.size:
            raise Damaged("rows")
        numbers = Features.of_numbers(rows)
        self._training = Training(Features(rows, numbers.names, levels, numbers.rows), labels, classes)
