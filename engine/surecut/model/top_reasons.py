"""The cells that weigh most for a row's answer, whatever the algorithm.

Each of the columns that matter most is given a low, a middle and a high value in turn, and the row is answered again.
A cell's weight is how much support the row's own answer loses on average. In a sparse row, a cell is set to zero.
A text is taken away.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from surecut.classifiers.base import REJECTED, Classifier
from surecut.promise.odd.association import dense_columns
from surecut.promise.odd.reliance import Reliance, features_by_column
from surecut.runtime.batches import batch_rows, batches
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged, State, checked_array
from surecut.table.features import Features
from surecut.table.schema import Schema

MOST_REASONS = 12
STAND_INS = np.array([0.1, 0.5, 0.9])  # quantiles
SAMPLE_ROWS, ROWS_AT_ONCE = 5000, 10_000
LEAST_WEIGHT = 0.05  # of the row's weightiest cell
NONE = -1


@dataclass(frozen=True)
class Contrasts:
    ranked: np.ndarray  # int64 features, the weightiest first
    stand_ins: np.ndarray  # [stand-in, ranked feature]

    @classmethod
    def of(cls, training: Features, schema: Schema, reliance: Reliance) -> Self:
        ranked = reliance.ranked(schema)
        rows = np.random.default_rng(0).choice(len(training), min(len(training), SAMPLE_ROWS), replace=False)
        sample = dense_columns(training.take(rows), ranked)
        return cls(ranked, np.array(list(map(_stand_ins, sample.T, schema.levels[ranked]))).T)

    def top_reasons(
        self, classifier: Classifier, features: Features, schema: Schema, most: int, job: Job
    ) -> np.ndarray:
        """[row, reason]: the first feature of each reason's column, the weightiest first, then NONE."""
        reasons = np.full((len(features), most), NONE)
        size = min(ROWS_AT_ONCE, batch_rows(len(self.ranked if features.is_sparse else features.levels)))
        for rows in batches(len(features), size, job):
            found = self._of_batch(classifier, features.take(rows), schema, job)[:, :most]
            reasons[rows, : found.shape[1]] = found
        return reasons

    def _of_batch(self, classifier: Classifier, features: Features, schema: Schema, job: Job) -> np.ndarray:
        own, blamed, kept, sure = classifier.predict(features, job), [], [], []
        confidence = next(iter(own.confidences))
        for feature, variants in self._zeroed(features) if features.is_sparse else self._replaced(features, schema):
            answers = [classifier.predict(variant, job) for variant in variants]
            blamed.append(feature)
            kept.append([answer.labels == own.labels for answer in answers])
            sure.append([answer.confidences[confidence] for answer in answers])
        # Support is the confidence above the lowest that the row showed, and counts against it for another answer.
        floor = np.minimum(np.min(sure, axis=(0, 1)), own.confidences[confidence])
        weights = (own.confidences[confidence] - floor - np.where(kept, sure - floor, floor - sure)).mean(axis=1)
        weights += 1e-9 * np.mean(np.logical_not(kept), axis=1)  # where all confidences are equal
        order = np.argsort(-weights, axis=0, kind="stable")
        counts = (weights > LEAST_WEIGHT * weights.max(axis=0).clip(min=0)) & (own.labels != REJECTED)
        return np.take_along_axis(np.where(counts, blamed, NONE), order, axis=0).T

    def _replaced(self, features: Features, schema: Schema) -> Iterator[tuple[np.ndarray, list[Features]]]:
        for places in list(features_by_column(schema, self.ranked.tolist()).values())[:MOST_REASONS]:
            own, variants = np.flatnonzero(np.isin(self.ranked, places)), []
            for stand_in in self.stand_ins:
                variant = features.with_values(features.values())
                variant.matrix[:, self.ranked[own]] = stand_in[own]
                blanked = {place: messages.blanked() for place, messages in variant.texts.items() if place in places}
                variants.append(replace(variant, texts={**variant.texts, **blanked}))
            yield np.full(len(features), places[0]), variants

    def _zeroed(self, features: Features) -> Iterator[tuple[np.ndarray, list[Features]]]:
        """First each row's weightiest cell that is not zero, then its second, and so on."""
        present = dense_columns(features, self.ranked) != 0
        turns = np.where(present, present.cumsum(axis=1), 0)
        for turn in range(1, np.clip(turns.max(), 1, MOST_REASONS) + 1):
            blamed = np.where((turns == turn).any(axis=1), self.ranked[(turns == turn).argmax(axis=1)], NONE)
            values = features.values()
            values.data[values.indices == np.repeat(blamed, np.diff(values.indptr))] = 0
            values.eliminate_zeros()
            yield blamed, [features.with_values(values)]

    def state(self) -> State:
        return {"ranked": self.ranked, "stand_ins": self.stand_ins}

    @classmethod
    def restore(cls, state: State, levels: np.ndarray) -> Self:
        ranked = checked_array(state, "ranked", np.int64, (None,), within=(0, len(levels) - 1))
        stand_ins = checked_array(state, "stand_ins", np.float64, (len(STAND_INS), len(ranked)))
        codes, limits = stand_ins[:, levels[ranked] > 0], levels[ranked][levels[ranked] > 0]
        if not len(ranked) or (codes < 0).any() or (codes >= limits).any():
            raise Damaged("stand_ins")
        return cls(ranked, stand_ins)


def cell_texts(reasons: np.ndarray, features: Features, schema: Schema) -> np.ndarray:
    """Each reason as its column and the row's value there, such as `age = 41`."""
    texts, widths = np.full(reasons.shape, "", object), Counter(schema.sources)
    blamed = np.unique(reasons[reasons != NONE])
    for feature, values in zip(blamed.tolist(), dense_columns(features, blamed).T, strict=True):
        rows, places = np.nonzero(reasons == feature)
        name = schema.sources[feature]
        if widths[name] > 1 or feature in schema.texts:  # a date has no one value among the features, nor has a text
            texts[rows, places] = name
            continue
        distinct, codes = np.unique(values[rows], return_inverse=True)
        cells = [f"{schema.feature_names[feature]} = {_shown(schema, feature, value)}" for value in distinct.tolist()]
        texts[rows, places] = np.array(cells, object)[codes]
    return texts


def _shown(schema: Schema, feature: int, value: float) -> str:
    if np.isnan(value):
        return "(blank)"
    return "(new)" if schema.levels[feature] and value == Features.UNSEEN else schema.describe(feature, value)


def _stand_ins(values: np.ndarray, levels: int) -> np.ndarray:
    """Quantiles of a number, or the commonest categories."""
    if not len(values := np.sort(values[values >= 0 if levels else ~np.isnan(values)])):
        return np.zeros(len(STAND_INS))
    if not levels:
        return values[(STAND_INS * len(values)).astype(int)]
    codes, counts = np.unique(values, return_counts=True)
    return np.resize(codes[np.argsort(-counts, kind="stable")], len(STAND_INS))
