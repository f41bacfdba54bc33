"""Exact k-nearest-neighbour voting on a table's encoded rows."""

from typing import Any

import numpy as np

from surecut.classifiers.base import Classifier, Evidence, Predictions, Training, Work
from surecut.classifiers.knn.voting import NeighbourVoting
from surecut.classifiers.shortlist import favouring
from surecut.preprocessing.encoding import Encoder
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked, checked_array
from surecut.search.sparse.rows import restore_rows, rows_state
from surecut.table.features import Features


class NearestNeighbours(Classifier):
    def fit(self, training: Training, job: Job) -> None:
        encoder = Encoder.fit(training.features, self.settings["scaling"], training.labels, job)
        self.encoder = encoder.reading_words(training.features, job)
        self._index(self.encoder.transform(training.features, job), training.labels, training.classes, job)

    def predict(self, features: Features, job: Job) -> Predictions:
        votes = self.voting.decide(self.encoder.transform(features, job), job)
        work = Work(votes.distances, len(features) * self.voting.index.count)
        return Predictions(votes.winners, {"vote": votes.confidences}, work)

    def class_weights(self, features: Features, job: Job) -> np.ndarray:
        votes = self.voting.shares(self.encoder.transform(features, job), job)
        return favouring(votes, votes.argmax(axis=1))

    def explain(self, features: Features, job: Job) -> list[Evidence]:
        everyone = self.voting.voters(self.encoder.transform(features, job), job)
        return [Evidence(voters.rows, voters.distances, voters.weights) for voters in everyone]

    def state(self) -> State:
        return {"encoder": self.encoder.state(), "rows": rows_state(self._rows), "labels": self.voting.index.labels}

    def restore(self, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> None:
        self.encoder = Encoder.restore(checked(state, "encoder", dict), levels)
        rows = restore_rows(checked(state, "rows", dict), self.encoder.width)
        labels = checked_array(state, "labels", np.int32, (training_rows,), within=(0, len(classes) - 1))
        if not 0 < training_rows == rows.shape[0]:
            raise Damaged("rows")
        self._index(rows, labels, classes, Job())

    def _index(self, rows: Any, labels: np.ndarray, classes: tuple[str, ...], job: Job) -> None:
        self._rows = rows
        positive = self.settings["positive"]
        chosen = classes.index(positive) if positive in classes else None
        self.voting = NeighbourVoting(rows, labels, len(classes), self.settings, chosen, job)
