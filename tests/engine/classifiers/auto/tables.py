"""Small made-up tables whose truth is known."""

import numpy as np
from scipy import sparse

from surecut.classifiers.base import Training
from surecut.table.features import Features


def training_of(matrix, labels, levels=None, class_count=None, groups=None):
    features = Features.of_numbers(matrix)
    if levels is not None:
        features = Features(matrix, features.names, np.array(levels, np.int64), features.rows)
    classes = tuple(f"c{i}" for i in range(class_count or max(labels) + 1))
    return Training(features, np.array(labels, np.int32), classes, groups)


def mixed(rows, classes=2, seed=0):
    """The label follows a number with blanks and a category of 40 codes; three more columns are noise."""
    random = np.random.default_rng(seed)
    matrix = random.normal(size=(rows, 5))
    matrix[:, 1] = random.integers(0, 40, rows)
    labels = np.where(matrix[:, 1] % 3 == 0, classes - 1, matrix[:, 0] > 0)
    matrix[random.random(rows) < 0.05, 0] = np.nan
    matrix[random.random(rows) < 0.02, 1] = np.nan
    return training_of(matrix, labels, [0, 40, 0, 0, 0], classes)


def words(rows, width=200_000, classes=3, seed=0):
    """Each class has ten words of its own; every row has four of them and six others."""
    random = np.random.default_rng(seed)
    labels = random.integers(0, classes, rows)
    own = 7 * (labels[:, None] * 10 + random.integers(0, 10, (rows, 4)))
    columns = np.column_stack([own, random.integers(0, width, (rows, 6))])
    matrix = sparse.csr_array((np.ones(rows * 10), (np.arange(rows).repeat(10), columns.ravel())), (rows, width))
    return training_of(matrix, labels)


def halves(training):
    middle = len(training) // 2
    return training.take(np.arange(middle)), training.take(np.arange(middle, len(training)))
