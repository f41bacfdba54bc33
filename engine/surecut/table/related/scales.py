"""Columns in a compact form for comparing rows: each value as a level, with the share of rows that it has."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from surecut.runtime.jobs import Job
from surecut.table.related.copies import Variable, fingerprints

_MOST_LEVELS, _COARSE_LEVELS = 2**16, 128
# A wide table keeps its richest columns, and the rest are hashed into a few, which agree only if all their parts do.
_MOST_COLUMNS, _BUNDLES = 64, 16


@dataclass(frozen=True, eq=False)
class Scale:
    levels: np.ndarray  # of each row, from 0
    shares: np.ndarray  # of the rows at each level
    values: np.ndarray | None  # of each level, rising, in standard deviations; categories have none

    @classmethod
    def of(cls, column: np.ndarray, is_ordered: bool) -> "Scale":
        values, levels, counts = np.unique(column, return_inverse=True, return_counts=True)
        shares = counts / len(column)
        return cls(levels, shares, _standardised(values, shares) if is_ordered else None).at_most(_MOST_LEVELS)

    def at_most(self, count: int) -> "Scale":
        """With no more levels than this. Neighbouring numbers come to share one, as do some categories."""
        narrow = np.uint8 if min(count, len(self.shares)) <= 256 else np.uint16
        if len(self.shares) <= count:
            return Scale(self.levels.astype(narrow, copy=False), self.shares, self.values)
        if self.values is None:
            wider = np.arange(len(self.shares)) % count
        else:
            wider = np.append(0, np.cumsum(np.diff((self.ranks * count).astype(np.int32)) > 0))
        shares = np.bincount(wider, self.shares)
        values = None if self.values is None else np.bincount(wider, self.shares * self.values) / shares
        return Scale(wider.astype(narrow)[self.levels], shares, values)

    @cached_property
    def coarse(self) -> "Scale":
        """With so few levels that a table of all their pairs fits in the cache."""
        return self.at_most(_COARSE_LEVELS)

    @cached_property
    def ranks(self) -> np.ndarray:
        """The share of rows below the middle of each level."""
        return self.shares.cumsum() - self.shares / 2

    @cached_property
    def surprise(self) -> np.ndarray:
        """What it says that two rows share each level, in nats."""
        return -np.log(self.shares).astype(np.float32)


def _standardised(values: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """A blank, which sorts last, lies one deviation beyond the largest number."""
    known = np.abs(values) < 1e150  # so that the squares are finite
    if not known.any():
        return np.zeros(len(values))
    centred = values[known] - np.average(values[known], weights=shares[known])
    standard = centred / (np.sqrt(np.average(centred**2, weights=shares[known])) or 1)
    placed = np.where(values < 0, standard[0] - 1, standard[-1] + 1)
    placed[known] = standard
    return placed


def scales_of(variables: Sequence[Variable], rows: np.ndarray, row_count: int, job: Job) -> list[Scale]:
    """For these rows of the table, in this order."""
    ranked = sorted(variables, key=lambda variable: -variable.distinct)
    kept = len(ranked) if len(ranked) <= _MOST_COLUMNS else _MOST_COLUMNS - _BUNDLES
    scales = []
    for variable in ranked[:kept]:
        job.check()
        scales.append(Scale.of(variable.read()[rows], variable.is_ordered))
    for start in range(kept, min(kept + _BUNDLES, len(ranked))):
        scales.append(Scale.of(fingerprints(ranked[start::_BUNDLES], row_count, job)[rows], False))
    return [scale for scale in scales if len(scale.shares) > 1]
