"""Which columns go with the class when each is taken by itself. It needs no model, and sees redundant columns too."""

from dataclasses import dataclass

import numpy as np

from surecut.classifiers.base import Training
from surecut.runtime.batches import batch_rows
from surecut.table.features import Features, Matrix

MOST_ROWS, FEWEST_ROWS = 5000, 1000
MOST_TESTED = 200  # features; those of a wider table are shortlisted by their class means
BINS = 8
CHANCE = 0.005
LEAST_STRENGTH = 0.004
# With fewer independent rows, or fewer outside the commonest class, a weak column would pass for a useless one.
TELLING_ROWS, TELLING_MINORITY = 400, 80


@dataclass(frozen=True)
class Association:
    strength: np.ndarray  # for each feature: chi-squared per row beyond chance, and -inf if it was not tested
    found: np.ndarray  # bool: significant, and strong enough to matter
    ruled_out: np.ndarray  # bool: not found, on enough rows to have found it


def balanced_sample(labels: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Rising positions, shared among the classes as evenly as their sizes allow."""
    counts = np.bincount(labels)
    quotas = np.arange(size + 1)
    quota = quotas[np.minimum(quotas[:, None], counts).sum(axis=1) <= size][-1]
    parts = (np.flatnonzero(labels == label) for label in np.flatnonzero(counts))
    return np.sort(np.concatenate([rng.choice(part, min(len(part), max(quota, 1)), replace=False) for part in parts]))


def dense_columns(features: Features, places: np.ndarray) -> np.ndarray:
    if features.is_sparse:
        return features.values()[:, places].toarray()
    return features.matrix[np.ix_(features.rows, places)]


def measure_association(training: Training) -> Association:
    from scipy.special import chdtrc

    if training.groups is not None:
        training = training.take(np.unique(training.groups, return_index=True)[1])
    levels, is_sparse = training.features.levels, training.features.is_sparse
    size = MOST_ROWS if is_sparse else int(np.clip(batch_rows(len(levels)), FEWEST_ROWS, MOST_ROWS))
    sample = training.take(balanced_sample(training.labels, size, np.random.default_rng(0)))
    labels, tested = np.unique(sample.labels, return_inverse=True)[1], np.arange(len(levels))
    if len(levels) > MOST_TESTED:
        tested = np.argsort(-_between_classes(sample.features.values(), labels), kind="stable")[:MOST_TESTED]
    columns = dense_columns(sample.features, tested).T
    binned = map(_bins, columns, levels[tested])
    statistic, freedom = np.array([_chi_squared(bins, labels) for bins in binned]).T
    strength, found = np.full(len(levels), -np.inf), np.zeros(len(levels), bool)
    strength[tested] = (statistic - freedom) / len(labels)
    found[tested] = (chdtrc(np.maximum(freedom, 1), statistic) < CHANCE) & (strength[tested] >= LEAST_STRENGTH)
    telling = len(labels) >= TELLING_ROWS and len(labels) - np.bincount(labels).max() >= TELLING_MINORITY
    return Association(strength, found, np.isfinite(strength) & ~found & telling)


def _between_classes(values: Matrix, labels: np.ndarray) -> np.ndarray:
    """The share of each column's variance that lies between the classes."""
    from scipy.sparse import csr_array

    cells = values if isinstance(values, np.ndarray) else values.data
    np.nan_to_num(cells, copy=False).clip(-1e100, 1e100, out=cells)
    members = csr_array((np.ones(len(labels)), (labels, np.arange(len(labels)))))
    of_mean = values.sum(axis=0) ** 2 / len(labels)
    between = ((members @ values) ** 2).T @ (1 / np.bincount(labels)) - of_mean
    total = (values**2).sum(axis=0) - of_mean
    return np.divide(between, total, out=np.zeros(len(total)), where=total > 1e-12 * of_mean)


def _bins(values: np.ndarray, levels: int) -> np.ndarray:
    """Blanks have the first bin. Rare categories share one, and a common number has one to itself."""
    present = ~np.isnan(values)
    bins, known = np.zeros(len(values), np.intp), values[present]
    if levels:
        _, codes, counts = np.unique(known, return_inverse=True, return_counts=True)
        bins[present] = 1 + np.where(counts[codes] >= 10, 1 + codes, 0)
    elif len(known):
        edges = np.unique(np.sort(known)[np.arange(1, BINS) * len(known) // BINS])
        is_common = np.array([(known == edge).mean() > 1 / BINS for edge in edges])
        edges = np.union1d(edges, np.nextafter(edges[is_common], np.inf))
        bins[present] = 1 + np.searchsorted(edges, known, side="right")
    return bins


def _chi_squared(bins: np.ndarray, labels: np.ndarray) -> tuple[float, int]:
    """With its degrees of freedom."""
    classes = int(labels.max()) + 1
    counts = np.bincount(bins * classes + labels, minlength=(bins.max() + 1) * classes).reshape(-1, classes)
    counts = counts[counts.any(axis=1)]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(labels)
    return float(((counts - expected) ** 2 / expected).sum()), (len(counts) - 1) * (classes - 1)
