"""What scaling learns about number columns. No figure here depends on the order of the rows, down to its last bit."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from surecut.kernels import encode
from surecut.kernels.arrays import frozen
from surecut.runtime.jobs import Job
from surecut.runtime.threads import for_chunks
from surecut.table.features import Features

CHUNK_CELLS = 1 << 19  # less work than this is not worth waking another thread for
NORMAL_QUARTILE_RANGE = 1.349  # in standard deviations, so that robust and standard scaling agree on normal columns

Ends = tuple[np.ndarray, np.ndarray]


class Moments(NamedTuple):
    """Of the values that are not blank; 0 where a column has none."""

    means: np.ndarray
    deviations: np.ndarray


def over_rows(work: Callable[[int, int], object], rows: int, columns: int, job: Job | None) -> None:
    for_chunks(work, rows, job, least=max(1, CHUNK_CELLS // max(columns, 1)))


class _Scan:
    """Runs a kernel over the values of some rows, without copying dense ones."""

    def __init__(self, features: Features, job: Job | None) -> None:
        self._features, self._job = features, job
        self.zeros = np.zeros(len(features.levels))  # those that sparse rows do not store
        if features.is_sparse:
            stored = features.values()
            self._stored = stored.indices.astype(np.int64), stored.data
            self.zeros += len(features) - np.bincount(stored.indices, minlength=len(self.zeros))

    def parts(
        self, dense: Callable[..., None], sparse: Callable[..., None], start: np.ndarray, *rest: object
    ) -> np.ndarray:
        """What the kernel makes of `start`, for each chunk of rows."""
        features, parts = self._features, []
        if features.is_sparse:
            sparse(*self._stored, *rest, start)
            return start[np.newaxis]

        def work(first: int, stop: int) -> None:
            parts.append(part := start.copy())
            dense(frozen(features.matrix), features.rows[first:stop], *rest, part)

        over_rows(work, len(features), len(self.zeros), self._job)
        return np.array(parts or [start])

    def ends(self) -> Ends:
        ends = self.parts(encode.dense_ends, encode.sparse_ends, np.where(self.zeros > 0, 0.0, [[np.inf], [-np.inf]]))
        low, high = ends[:, 0].min(axis=0), ends[:, 1].max(axis=0)
        return np.where(low <= high, low, 0.0), np.where(low <= high, high, 0.0)


def column_ends(features: Features, job: Job | None = None) -> Ends:
    """Each column's lowest and highest value; 0 where it has none."""
    return _Scan(features, job).ends()


def moments(features: Features, job: Job | None = None, ends: Ends | None = None) -> Moments:
    """`ends`, if the caller has the `column_ends` already, saves a pass over the rows."""
    scan = _Scan(features, job)
    (low, high), zeros = ends or scan.ends(), scan.zeros
    # A power of two that brings each column's range within 1, so that multiplying by it rounds nothing.
    unit = np.ldexp(1.0, np.minimum(-1 - np.frexp(high / 2 - low / 2)[1], 1000))
    offset = low * unit
    coarse = 3.0 * 2.0 ** len(features).bit_length()
    fine = coarse * coarse * 2.0**-53
    start = np.zeros((5, len(low)))
    sums = scan.parts(encode.dense_sums, encode.sparse_sums, start, unit, offset, coarse, fine).sum(axis=0)
    count = np.maximum(sums[encode.COUNT] + zeros, 1)
    mean = (sums[encode.SUM_COARSE] + sums[encode.SUM_FINE] - zeros * offset) / count
    square = (sums[encode.SQUARES_COARSE] + sums[encode.SQUARES_FINE] + zeros * offset * offset) / count
    return Moments((mean + offset) / unit, np.sqrt(np.maximum(square - mean * mean, 0)) / unit)


def reciprocals(spreads: np.ndarray) -> np.ndarray:
    """The factors that bring these spreads to 1. A column that does not vary is left as it is."""
    return 1 / np.where(spreads > 1e-300, spreads, 1.0)


def _sorted_columns(features: Features, columns: np.ndarray, job: Job | None) -> Iterator[np.ndarray]:
    for column in columns:
        if job:
            job.check()
        values = features.matrix[:, column][features.rows]
        values.sort()
        present = values[: np.searchsorted(values, np.nan)] if len(values) and np.isnan(values[-1]) else values
        yield np.clip(present, -encode.LARGEST, encode.LARGEST, out=present) if len(present) else np.zeros(1)


def _quantiles(ordered: np.ndarray, shares: np.ndarray) -> np.ndarray:
    places = shares * (len(ordered) - 1)
    below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
    return below + (above - below) * (places % 1)


def medians_and_spreads(features: Features, columns: np.ndarray, job: Job | None) -> tuple[np.ndarray, np.ndarray]:
    """Where the middle half of a column is one value, its standard deviation stands in for the quartile range."""
    shares = np.array([0.25, 0.5, 0.75])
    quartiles = np.reshape([_quantiles(values, shares) for values in _sorted_columns(features, columns, job)], (-1, 3))
    spreads = (quartiles[:, 2] - quartiles[:, 0]) / NORMAL_QUARTILE_RANGE
    if not spreads.all():
        spreads = np.where(spreads > 0, spreads, moments(features, job).deviations[columns])
    return quartiles[:, 1], spreads


def rank_knots(features: Features, columns: np.ndarray, job: Job | None) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each column's median, evenly spaced values, and their mid-ranks, which have variance 1 if nothing is tied."""
    medians = np.empty(len(columns))
    knots, ranks = np.empty((2, len(columns), encode.KNOTS))
    for c, values in enumerate(_sorted_columns(features, columns, job)):
        medians[c] = _quantiles(values, np.array([0.5]))[0]
        knots[c] = values[np.arange(encode.KNOTS) * (len(values) - 1) // (encode.KNOTS - 1)]
        twice_rank = np.searchsorted(values, knots[c]) + np.searchsorted(values, knots[c], side="right")
        ranks[c] = (twice_rank / len(values) - 1) * np.sqrt(3)
    return medians, knots, ranks
