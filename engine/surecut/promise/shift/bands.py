"""Bands of the signals on which two sets of rows are compared, such as 'an age of 40 or more'."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from surecut.runtime.state import State, checked_array
from surecut.table.features import Features

CONFIDENCE, DISTANCE, FIRST_COLUMN = 0, 1, 2  # the signals
EVERY_CLASS = -1
FALLS, EITHER, RISES = -1, 0, 1
QUANTILES = np.array([0.03, 0.1, 0.25, 0.4, 0.6, 0.75, 0.9, 0.97])
FAR_QUANTILES = np.array([0.5, 0.75, 0.9, 0.97])
MOST_CATEGORIES = 8
FEWEST_OF_CLASS = 20

_Band = tuple[int, int, int, float, float, float]  # as the fields of Bands


@dataclass(frozen=True)
class Bands:
    """Signals come as [signal, row], with -inf for a blank and NaN for a row that is not to be counted."""

    signal: np.ndarray
    scope: np.ndarray  # the answer that a row must have to be inside, or EVERY_CLASS
    side: np.ndarray  # which way its share must move to be of concern
    low: np.ndarray  # both ends are inside
    high: np.ndarray
    least_gap: np.ndarray

    @classmethod
    def of(
        cls, signals: np.ndarray, labels: np.ndarray, levels: np.ndarray, confidence_gap: float, gaps: np.ndarray
    ) -> Self:
        """`levels` and `gaps` are those of the columns."""
        # The final model learns from more rows than those that were checked, and may well be surer.
        edges = _edges(signals[CONFIDENCE], QUANTILES)
        bands: list[_Band] = [(CONFIDENCE, EVERY_CLASS, FALLS, edge, np.inf, confidence_gap) for edge in edges]
        for scope in (EVERY_CLASS, *np.unique(labels[labels >= 0]).tolist()):
            distances = signals[DISTANCE, (labels == scope) | (scope == EVERY_CLASS)]
            if len(distances := distances[distances > 0]) >= FEWEST_OF_CLASS:
                # A little above the quantile, so that rounding cannot move rows that are tied with it.
                edges = np.unique(np.quantile(distances, FAR_QUANTILES)) * (1 + 1e-6)
                bands += [(DISTANCE, scope, RISES, edge, np.inf, 0) for edge in edges]
        for signal, (values, is_category, gap) in enumerate(
            zip(signals[FIRST_COLUMN:], levels, gaps, strict=True), FIRST_COLUMN
        ):
            bands.append((signal, EVERY_CLASS, EITHER, -np.inf, -np.inf, gap))
            if is_category:
                codes, counts = np.unique(values[values >= 0], return_counts=True)
                commonest = codes[np.argsort(-counts, kind="stable")[:MOST_CATEGORIES]]
                bands += [(signal, EVERY_CLASS, EITHER, code, code, gap) for code in commonest]
                bands.append((signal, EVERY_CLASS, RISES, Features.UNSEEN, Features.UNSEEN, gap))
            else:
                bands += [(signal, EVERY_CLASS, EITHER, edge, np.inf, gap) for edge in _edges(values, QUANTILES)]
        table = np.array(bands, np.float64).reshape(-1, 6).T
        signal_of, scope_of, side_of = table[:3].astype(np.int64)
        return cls(signal_of, scope_of, side_of, table[3], table[4], table[5])

    def __len__(self) -> int:
        return len(self.signal)

    def members(self, signals: np.ndarray, labels: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each band, the rows that are inside it, and those that are in its scope."""
        known = ~np.isnan(signals)
        for signal, scope, low, high in zip(self.signal, self.scope, self.low, self.high, strict=True):
            counted = known[signal] if scope == EVERY_CLASS else known[signal] & (labels == scope)
            yield (signals[signal] >= low) & (signals[signal] <= high) & counted, counted

    def counts(self, signals: np.ndarray, labels: np.ndarray) -> np.ndarray:
        """For each band, how many rows are inside it, how many are in its scope, and how many have its signal."""
        counts = [(np.count_nonzero(inside), np.count_nonzero(rows)) for inside, rows in self.members(signals, labels)]
        return np.vstack([np.array(counts).reshape(-1, 2).T, (~np.isnan(signals)).sum(axis=1)[self.signal]])

    def of_scope(self, labels: np.ndarray) -> np.ndarray:
        """How many of these answers are in each band's scope."""
        return np.append(np.bincount(labels, minlength=self.scope.max() + 1), len(labels))[self.scope]

    def state(self) -> State:
        ends = {"low": self.low, "high": self.high, "least_gap": self.least_gap}
        return {"signal": self.signal, "scope": self.scope, "side": self.side, **ends}

    @classmethod
    def restore(cls, state: State, signals: int, classes: int) -> Self:
        signal = checked_array(state, "signal", np.int64, (None,), within=(0, signals - 1))
        return cls(
            signal,
            checked_array(state, "scope", np.int64, signal.shape, within=(EVERY_CLASS, classes - 1)),
            checked_array(state, "side", np.int64, signal.shape, within=(FALLS, RISES)),
            checked_array(state, "low", np.float64, signal.shape, finite=False),
            checked_array(state, "high", np.float64, signal.shape, finite=False),
            checked_array(state, "least_gap", np.float64, signal.shape, within=(0, 1)),
        )


def _edges(values: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """A value that many rows share has an edge on either side."""
    if not len(values := np.sort(values[values > -np.inf])):
        return values
    edges, counts = np.unique(values[(quantiles * len(values)).astype(int)], return_counts=True)
    return np.union1d(edges, np.nextafter(edges[counts > 1], np.inf))
