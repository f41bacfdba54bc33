"""Davi's two normalisations, reconstructed from his prose. Each gives a multiplier for every column."""

import numpy as np

from surecut.preprocessing.scaling import moments
from surecut.runtime.jobs import Job
from surecut.search.index import NeighbourIndex
from surecut.search.sort.order import canonical_order, evenly_spaced
from surecut.table.features import Features, Matrix

NEAR_ZERO = 1e-3  # of the column's standard deviation
DIGIT_TRIAL_ROWS = 2000
MOST_DIGIT_TRIALS = 12
LARGEST_FACTOR = 1e300


def factors_of_means(means: np.ndarray, deviations: np.ndarray) -> np.ndarray:
    """Every column's mean becomes plus or minus G, the geometric mean of the means' sizes.

    A mean that all but cancels gives way to the deviation. A column with neither has no say in G and is multiplied
    by it, which suits the 0-or-1 columns of a category too.
    """
    sizes = np.where(np.abs(means) > NEAR_ZERO * deviations, np.abs(means), deviations)
    used = sizes > 0
    logs = np.log(np.where(used, sizes, 1.0))
    return np.exp(np.minimum(logs.sum() / max(used.sum(), 1) - logs, np.log(LARGEST_FACTOR)))


def digit_factors(rows: Matrix, labels: np.ndarray, job: Job | None = None) -> np.ndarray:
    """Shift every column with more than D digits down to D, for the D that suits the nearest neighbour best."""
    job = job or Job()
    magnitudes = np.hypot(*moments(Features.of_numbers(rows), job)[:2])
    used = magnitudes > 0
    if not used.any():
        return np.ones(len(used))
    digits = np.floor(np.log10(magnitudes, where=used, out=np.zeros(len(used))))
    limits = np.unique(np.linspace(digits[used].min(), digits[used].max(), MOST_DIGIT_TRIALS).round())
    trials = [np.where(used, 10.0 ** np.clip(limit - digits, -300, 0), 1.0) for limit in limits]
    sample = canonical_order(rows, labels, job)[evenly_spaced(len(rows), DIGIT_TRIAL_ROWS)]
    return max(trials, key=lambda factors: _leave_one_out_hits(rows[sample] * factors, labels[sample], job))


def _leave_one_out_hits(rows: np.ndarray, labels: np.ndarray, job: Job) -> int:
    nearest = NeighbourIndex(rows, job=job).neighbours(rows, 2, job)[0]
    other = np.where(nearest[:, 0] == np.arange(len(rows)), nearest[:, -1], nearest[:, 0])
    return int(np.count_nonzero(labels[other] == labels))
