"""Sentence vectors as a voter. Each message gets a kernel ridge regression of its own, on its nearest training rows.

That is as accurate as one regression on all the rows, and there is nothing to train.
"""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np

from surecut.classifiers.auto.voter import Attempt, Voter
from surecut.classifiers.base import Training
from surecut.classifiers.trial import Trial, sample_of
from surecut.encoders.encoder import SentenceEncoder
from surecut.encoders.installed import encoder_in_use, find_encoder
from surecut.encoders.record import EncoderRecord
from surecut.preprocessing.sentence_vectors import LENGTH, sentence_vectors
from surecut.runtime.blas import one_blas_thread
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked, checked_array
from surecut.runtime.threads import for_chunks
from surecut.table.features import Features

REACH, CLOSEST = 56, 3  # neighbours: in the regression, and of each class in its likeness
SHARPNESS, PENALTY = 2.0, 0.2
MOST_ROWS, ROWS_AT_ONCE = 25_000, 96


@dataclass(frozen=True)
class Meanings(Voter):
    """Its signals are the regression's estimate for each class, and the cosine of the class's closest rows."""

    record: EncoderRecord
    vectors: np.ndarray  # int16
    labels: np.ndarray
    class_count: int
    learned_rows: int = 0

    name, title = "meanings", "Sentence vectors"
    usual_weights = (4.0, 10.0)
    weak_claims = (0.42, 0.53)
    holds_rows = reads_text = True
    least_gain = 0.03  # the encoder makes scoring slow, and must be installed wherever the model goes

    @classmethod
    def suits(cls, training: Training, trial: Trial) -> bool:
        return bool(training.features.prose) and encoder_in_use() is not None

    @classmethod
    def attempt(cls, training: Training, trial: Trial, seed: int, job: Job, status: str) -> Attempt:
        encoder = encoder_in_use()
        assert encoder
        sentence_vectors(trial.training.features, encoder, job)  # all at once, for a steady progress bar
        job.report(status)
        return cls.cross_validated(lambda _: partial(cls.fit, seed=seed, encoder=encoder), trial, job)

    @classmethod
    def fit(cls, training: Training, job: Job, *, seed: int, encoder: SentenceEncoder) -> Self:
        training = sample_of(training, MOST_ROWS, seed)
        codes = [messages.codes[training.features.rows] for messages in training.features.prose]
        # Copies would crowd out the other neighbours. The order is random, as tables are often sorted by class.
        distinct = np.sort(np.unique([*codes, training.labels], axis=1, return_index=True)[1])
        kept = training.take(np.random.default_rng(seed).permutation(distinct))
        vectors = sentence_vectors(kept.features, encoder, job)
        return cls(encoder.record, vectors, kept.labels, len(training.classes), len(training))

    @cached_property
    def _encoder(self) -> SentenceEncoder:
        return find_encoder(self.record)

    @cached_property
    def _rows(self) -> np.ndarray:
        return self.vectors.astype(np.float32) / LENGTH

    def signals(self, features: Features, job: Job) -> np.ndarray:
        if len(features.prose) * self.record.width != self.vectors.shape[1]:
            raise Damaged("vectors")
        asked = sentence_vectors(features, self._encoder, job)
        signals = np.empty((2, len(features), self.class_count))

        def work(start: int, stop: int) -> None:
            for first in range(start, stop, ROWS_AT_ONCE):
                part = slice(first, first + ROWS_AT_ONCE)
                signals[:, part] = self._signals_of(asked[part].astype(np.float32) / LENGTH)

        with one_blas_thread():
            for_chunks(work, len(asked), job, ROWS_AT_ONCE)
        return signals

    def _signals_of(self, asked: np.ndarray) -> np.ndarray:
        cosines, reach = asked @ self._rows.T, min(REACH, len(self.vectors))
        rows = np.arange(len(asked))[:, None]
        nearest = np.argpartition(cosines, -reach, axis=1)[:, -reach:]
        nearest = nearest[rows, np.argsort(-cosines[rows, nearest], axis=1, kind="stable")]
        cosines, near, labels = cosines[rows, nearest].astype(np.float64), self._rows[nearest], self.labels[nearest]
        among = _kernel((near @ near.transpose(0, 2, 1)).astype(np.float64)) + PENALTY * np.eye(reach)
        votes = np.linalg.solve(among, _kernel(cosines)[..., None])[..., 0]
        # A class with too few rows within reach is taken to have the rest just beyond it.
        nearer_of_class = np.tril(labels[:, :, None] == labels[:, None, :], -1).sum(axis=2)
        leads = np.where(nearer_of_class < CLOSEST, cosines - cosines[:, -1:], 0) / CLOSEST
        signals = np.zeros((2, len(asked), self.class_count))
        signals[1] = cosines[:, -1:]
        np.add.at(signals[0], (rows, labels), votes)
        np.add.at(signals[1], (rows, labels), leads)
        return signals

    def state(self) -> State:
        return {"encoder": self.record.state(), "vectors": self.vectors, "labels": self.labels}

    @classmethod
    def restore(cls, state: State, levels: np.ndarray, classes: tuple[str, ...], training_rows: int) -> Self:
        vectors = checked_array(state, "vectors", np.int16, (None, None), within=(-LENGTH, LENGTH))
        if not len(vectors) or np.einsum("ij,ij->i", vectors, vectors, dtype=np.int64).max() > 2 * LENGTH**2:
            raise Damaged("vectors")
        labels = checked_array(state, "labels", np.int32, (len(vectors),), within=(0, len(classes) - 1))
        return cls(EncoderRecord.restore(checked(state, "encoder", dict)), vectors, labels, len(classes))


def _kernel(cosines: np.ndarray) -> np.ndarray:
    return np.exp(SHARPNESS * (cosines - 1))
