"""Davi's two normalisations, reconstructed from his prose. Each gives a multiplier for every column."""

import numpy as np

from surecut.data.features import Matrix

NEAR_ZERO = 1e-3  # of the column's mean magnitude
DIGIT_TRIAL_ROWS = 2000
MOST_DIGIT_TRIALS = 12
LARGEST_FACTOR = 1e300


def mean_factors(rows: Matrix) -> np.ndarray:
    """Every column's mean becomes plus or minus G, the geometric mean of the means' sizes."""
    return factors_of_means(_column_means(rows), _column_means(abs(rows)))


def factors_of_means(means: np.ndarray, magnitudes: np.ndarray) -> np.ndarray:
    """A mean that all but cancels gives way to the mean magnitude. A column of zeros is left as it is."""
    sizes = np.where(np.abs(means) > NEAR_ZERO * magnitudes, np.abs(means), magnitudes)
    used = sizes > 0
    factors = np.ones(len(sizes))
    if used.any():
        logs = np.log(sizes[used])
        factors[used] = np.exp(np.minimum(logs.mean() - logs, np.log(LARGEST_FACTOR)))
    return factors


def digit_factors(rows: Matrix, labels: np.ndarray) -> np.ndarray:
    """Shift every column with more than D digits down to D, for the D that suits the nearest neighbour best."""
    magnitudes = _column_means(abs(rows))
    used = magnitudes > 0
    if not used.any():
        return np.ones(len(used))
    digits = np.floor(np.log10(magnitudes, where=used, out=np.zeros(len(used))))
    limits = np.unique(np.linspace(digits[used].min(), digits[used].max(), MOST_DIGIT_TRIALS).round())
    trials = [np.where(used, 10.0 ** np.clip(limit - digits, -300, 0), 1.0) for limit in limits]
    order = np.lexsort((labels, *rows.T))
    sample = order[:: -(-len(order) // DIGIT_TRIAL_ROWS)]
    return max(trials, key=lambda factors: _nearest_row_accuracy(rows[sample] * factors, labels[sample]))


def _column_means(rows: Matrix) -> np.ndarray:
    return np.asarray(rows.mean(axis=0)).ravel()


def _nearest_row_accuracy(rows: np.ndarray, labels: np.ndarray) -> float:
    from scipy.spatial.distance import cdist

    distances = cdist(rows, rows, "sqeuclidean")
    np.fill_diagonal(distances, np.inf)
    return float(np.mean(labels[distances.argmin(axis=1)] == labels))
