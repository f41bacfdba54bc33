"""The RBF support vector machine of the catalog: trained by scikit-learn, predicted by SVP1."""

import logging
from collections.abc import Iterator
from typing import Self

import numpy as np

from surecut.classifiers.base import Classifier, Evidence, Predictions, Training, Work
from surecut.classifiers.shortlist import favouring
from surecut.preprocessing.encoding import Encoder
from surecut.preprocessing.ngrams import ngrams_a_row
from surecut.runtime.batches import batch_rows, batches
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked, checked_array
from surecut.search.cosine import unit_rows
from surecut.search.svm.machine import Machine
from surecut.search.svm.svp1 import Predictor, SvmPredictions
from surecut.table.features import Features, Matrix

UNTRAINED_MARGIN = -10.0  # of a class that has no training row
EVIDENCE_ROWS = 15
CELLS_AT_ONCE = 1 << 22

_log = logging.getLogger(__name__)


def confidence_of(margins: np.ndarray) -> np.ndarray:
    """From each class's margin: 0.5 on a boundary, 0.88 at the SVM's own margin of 1, and rising towards 1."""
    return 1 / (1 + np.exp(-2 * margins.max(axis=1)))


class SupportVectorMachine(Classifier):
    def fit(self, training: Training, job: Job) -> None:
        from surecut.classifiers.svm.training import train

        encoder = Encoder.fit(training.features, self.settings["scaling"], training.labels, job)
        self._encoder = encoder.reading_words(training.features, job)
        rows = self._encode(training.features, job)
        present, labels = np.unique(training.labels, return_inverse=True)
        if len(present) == 1:  # a split of a tiny table can do this
            machine = Machine(rows[:0], np.zeros(2, np.int64), np.empty((1, 0)), np.ones(1), 1.0)
            present, support = np.append(present, (present + 1) % len(training.classes)), np.arange(0)
        else:
            options = {name: self.settings[name] for name in ("C", "gamma")}
            fitted = train(rows, labels, options, job, _log.warning)
            machine, support = Machine.from_sklearn(fitted), fitted.support_
        self.adopt(self._encoder, machine, present, support, training.classes)

    def adopt(
        self,
        encoder: Encoder,
        machine: Machine,
        present: np.ndarray,
        support: np.ndarray | None,
        classes: tuple[str, ...],
    ) -> None:
        """`present` places the machine's classes among `classes`; `support`, its vectors among the training rows."""
        self._encoder, self._predictor, self._classes = encoder, Predictor(machine), classes
        self._present, self._vector_count = present.astype(np.int32), machine.vectors.shape[0]
        self._support = None if support is None else support.astype(np.int64)

    @property
    def names_rows(self) -> bool:
        return self._support is not None

    def without_evidence(self) -> Self:
        bare = super().without_evidence()
        bare._support = None
        return bare

    def predict(self, features: Features, job: Job) -> Predictions:
        labels, confidence, distances = np.empty(len(features), np.int32), np.empty(len(features)), 0
        for part in self._parts(features):
            predictions = self._predictions(features.take(part), job)
            labels[part], confidence[part] = self._present[predictions.labels], confidence_of(predictions.margins)
            distances += predictions.distances
        return Predictions(labels, {"margin": confidence}, Work(distances, len(features) * self._vector_count))

    def class_margins(self, features: Features, job: Job) -> np.ndarray:
        """Rows x classes: each class's weakest margin against another, which is positive only for the label."""
        margins = np.full((len(features), len(self._classes)), UNTRAINED_MARGIN)
        for part in self._parts(features):
            margins[part, self._present] = self._predictions(features.take(part), job).margins
        return margins

    def class_weights(self, features: Features, job: Job) -> np.ndarray:
        """A softmax of the margins, which with two classes is the confidence. Where pairs disagree, the label leads."""
        predictions, weights = self._predictions(features, job), np.zeros((len(features), len(self._classes)))
        labels = self._present[predictions.labels]
        weights[:, self._present] = np.exp(predictions.margins - predictions.margins.max(axis=1, keepdims=True))
        weights[np.arange(len(labels)), labels] = 1
        return favouring(weights, labels)

    def explain(self, features: Features, job: Job) -> list[Evidence]:
        """The support vectors that weigh most in the pair of classes that the label came nearest to losing."""
        if self._support is None:
            return [Evidence.without_rows("This model does not name its support vectors.")] * len(features)
        machine, rows = self._predictor.machine, self._encode(features, job)
        vectors, pairs, weights = machine.terms()
        firsts, seconds = np.triu_indices(len(machine.counts), 1)
        evidence = []
        for row, label in enumerate(self._predictor.predict(rows, job, method="scan").labels):
            squared = self._predictor.squared_distances(rows[row : row + 1], job)
            pulls = weights * np.exp(-machine.gamma * squared)[vectors]
            margins = np.bincount(pairs, pulls, len(firsts)) + machine.offsets
            pair = np.where(firsts == label, margins, np.where(seconds == label, -margins, np.inf)).argmin()
            terms = np.flatnonzero((pairs == pair) & (pulls != 0))
            strongest = terms[np.argsort(-np.abs(pulls[terms]), kind="stable")[:EVIDENCE_ROWS]]
            strongest = strongest[np.argsort(squared[vectors[strongest]], kind="stable")]
            sizes, shown = np.abs(pulls[strongest]), vectors[strongest]
            note = "No support vector is near enough to count, so the SVM gives its default answer."
            if len(shown):
                winner, rival = (self._classes[self._present[c]] for c in (label, firsts[pair] + seconds[pair] - label))
                note = (
                    f"The closest call was {winner} against {rival}. These {len(shown)} support vectors weigh most in "
                    f"it, and together carry {sizes.sum() / np.abs(pulls[terms]).sum():.1%} of its weight."
                )
            evidence.append(Evidence(self._support[shown], np.sqrt(squared[shown]), sizes / sizes.sum(), note=note))
        return evidence

    def describe(self) -> str:
        return f"An RBF SVM with gamma {self._predictor.machine.gamma:.3g} and {self._vector_count:,} support vectors."

    def state(self) -> State:
        machine = self._predictor.machine.state()
        evidence = {} if self._support is None else {"support": self._support}
        return {"encoder": self._encoder.state(), "machine": machine, "present": self._present, **evidence}

    def restore(self, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> None:
        encoder = Encoder.restore(checked(state, "encoder", dict), levels)
        machine = Machine.restore(checked(state, "machine", dict), encoder.width)
        present = checked_array(state, "present", np.int32, machine.counts.shape, within=(0, len(classes) - 1))
        if len(np.unique(present)) < len(present):
            raise Damaged("present")
        support, shape = None, machine.vectors.shape[:1]
        if "support" in state:
            support = checked_array(state, "support", np.int64, shape, within=(0, training_rows - 1))
        self.adopt(encoder, machine, present, support, classes)

    def _parts(self, features: Features) -> Iterator[slice]:
        width = len(self._present) + (32 if features.is_sparse else len(self._encoder.sources))
        return batches(len(features), batch_rows(width + ngrams_a_row(features), CELLS_AT_ONCE))

    def _predictions(self, features: Features, job: Job) -> SvmPredictions:
        return self._predictor.predict(self._encode(features, job), job, with_margins=True)

    def _encode(self, features: Features, job: Job) -> Matrix:
        rows = self._encoder.transform(features, job)
        return unit_rows(rows) if self.settings["metric"] == "cosine" else rows
