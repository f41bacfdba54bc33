"""The space in which Auto measures distances: a scaling, and a weight for each column."""

from dataclasses import dataclass

import numpy as np

from surecut.preprocessing.encoding import Encoder
from surecut.runtime.jobs import Job
from surecut.runtime.state import State, checked, checked_array
from surecut.search.cosine import unit_rows
from surecut.table.features import Features, Matrix

# Sparse rows are usually counts of words: damp large counts, favour rare columns, and compare directions.
TF_IDF = "tf-idf"
DENSE_SCALINGS = ("standard", "robust", "rank")
SPARSE_SCALINGS = (TF_IDF, "standard")


@dataclass(frozen=True)
class Space:
    encoder: Encoder
    weights: np.ndarray  # of each encoded column
    is_tf_idf: bool

    @classmethod
    def fit(cls, features: Features, scaling: str, weights: np.ndarray | None, job: Job) -> "Space":
        """`weights` has one entry, from 0 to 1, for each Features column."""
        encoder = Encoder.fit(features, "none" if scaling == TF_IDF else scaling, job=job)
        weights = np.ones(len(encoder.sources)) if weights is None else weights[encoder.sources]
        if scaling == TF_IDF:
            rows_with = np.bincount(features.values().indices, minlength=len(weights))
            rarity = 1 + np.log((1 + len(features)) / (1 + rows_with))
            weights = weights * rarity / rarity.max()
        return cls(encoder, weights, scaling == TF_IDF)

    @classmethod
    def of_words(cls, features: Features, job: Job) -> "Space":
        """In which only the text counts."""
        encoder = Encoder.fit(features, "standard", job=job).reading_words(features, job)
        return cls(encoder, (np.arange(encoder.width) >= len(encoder.sources)).astype(np.float64), False)

    def transform(self, features: Features, job: Job) -> Matrix:
        rows = self.encoder.transform(features, job)
        if isinstance(rows, np.ndarray):
            rows *= self.weights
            return rows
        if self.is_tf_idf:
            rows.data = np.arcsinh(rows.data)
        rows.data *= self.weights[rows.indices]
        return unit_rows(rows) if self.is_tf_idf else rows

    def state(self) -> State:
        return {"encoder": self.encoder.state(), "weights": self.weights, "is_tf_idf": self.is_tf_idf}

    @classmethod
    def restore(cls, state: State, levels: np.ndarray) -> "Space":
        encoder = Encoder.restore(checked(state, "encoder", dict), levels)
        weights = checked_array(state, "weights", np.float64, (encoder.width,), within=(0, 1))
        return cls(encoder, weights, checked(state, "is_tf_idf", bool))
