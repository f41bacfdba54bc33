"""Which column the sort reads first, which next, and so on."""

from dataclasses import replace

import numpy as np

from surecut.preprocessing.encoding import NUMBER, Encoder
from surecut.preprocessing.normalisation import NEAR_ZERO, factors_of_means
from surecut.preprocessing.scaling import Ends, moments, reciprocals
from surecut.runtime.jobs import Job
from surecut.table.features import Features

FORESEEN_SCALINGS = ("none", "standard", "mean")
OUTER_ROWS = 12  # kept for each end of a column; a split's training rows nearly always have one of them
ORDINARY = 1e100  # no scaling cuts a value off within this magnitude, or its reciprocal


def rank_columns(encoder: Encoder, features: Features, ends: Ends) -> np.ndarray:
    """The encoded columns by falling scaled range."""
    low, high = encoder.transform(replace(features, matrix=np.array(ends), rows=np.arange(2)))
    category_varies = np.bincount(encoder.sources)[encoder.sources] > 1
    return _widest_first(np.where(encoder.codes == NUMBER, high - low, encoder.factors * category_varies))


def _widest_first(ranges: np.ndarray) -> np.ndarray:
    """Ranges equal to nine digits keep the table's order."""
    with np.errstate(divide="ignore"):
        return np.argsort(-np.log2(np.abs(ranges)).round(9), kind="stable")


class RankingForecast:
    """What `rank_columns` would give for a split's training rows, from the whole table's sums less the other rows'.

    That reads a sixth as many rows, but rounds differently, so it declines wherever rounding could change the ranking.
    For numbers without blanks.
    """

    def __init__(self, rows: np.ndarray, scaling: str, job: Job) -> None:
        self._rows, self._scaling = rows, scaling
        self._means, self._deviations = moments(Features.of_numbers(rows), job)
        depth = min(OUTER_ROWS, len(rows))
        self._outer_rows = np.empty((2, depth, rows.shape[1]), np.int64)
        for column, values in enumerate(rows.T):
            job.check()
            order = np.argpartition(values, (depth - 1, len(rows) - depth))
            self._outer_rows[:, :, column] = order[:depth], order[-depth:]
        self._outer_values = rows[self._outer_rows, np.arange(rows.shape[1])]
        self._reach = np.abs(self._outer_values).max(axis=(0, 1))

    def ranking(self, is_training: np.ndarray) -> np.ndarray | None:
        present = is_training[self._outer_rows]
        if not present.any(axis=1).all() or self._reach.max() > ORDINARY:
            return None
        lows, highs = np.where(present, self._outer_values, np.nan)
        ranges = np.fmax.reduce(highs) - np.fmin.reduce(lows)
        if self._scaling == "none":
            return _widest_first(ranges)
        varying = np.flatnonzero(ranges)
        means, deviations = (values[varying] for values in self._moments_without(np.flatnonzero(~is_training)))
        if not len(varying) or deviations.min() < 1 / ORDINARY:
            return None
        # Each figure, ours or the encoder's, is off by a multiple of 2 ** -53 (largest value / deviation) ** 2.
        doubt = 1e-8 + 1e-11 * min(float((self._reach[varying] / deviations).max()), ORDINARY) ** 2
        ranges[varying] *= factors_of_means(means, deviations) if self._scaling == "mean" else reciprocals(deviations)
        close_ranges = (np.diff(np.log2(np.sort(ranges[varying]))) < doubt).any()
        close_to_zero_rule = (np.abs(np.abs(means) / (NEAR_ZERO * deviations) - 1) < doubt).any()
        return None if close_ranges or close_to_zero_rule else _widest_first(ranges)

    def _moments_without(self, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        gaps, count = self._rows.take(others, axis=0), len(self._rows) - len(others)
        gaps -= self._means
        shift = np.einsum("ij->j", gaps) / count
        squares = len(self._rows) * self._deviations**2 - np.einsum("ij,ij->j", gaps, gaps)
        return self._means - shift, np.sqrt(np.maximum(squares / count - shift**2, 0))
