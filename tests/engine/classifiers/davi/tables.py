"""Small tables full of ties, and short ways to run a classifier on them."""

import numpy as np
from hypothesis import Phase, settings
from hypothesis import strategies as st

from surecut.classifiers.base import Training
from surecut.classifiers.catalog import find_algorithm
from surecut.runtime.jobs import Job
from surecut.table.features import Features

SCALINGS = ("none", "standard", "robust", "rank", "mean", "digits")
seeds = st.integers(0, 2**32 - 1)


def examples(count):
    """A smaller seed is no simpler a table, so failures are not shrunk."""
    return settings(max_examples=count, phases=[Phase.generate])


def numbers(rows, labels, classes=None):
    labels = np.asarray(labels, np.int32)
    classes = classes or tuple("abcdefgh"[: max(2, labels.max() + 1)])
    return Training(queries_of(rows), labels, classes)


def queries_of(rows):
    return Features.of_numbers(np.array(rows, float).reshape(len(rows), -1))


def random_table(seed, most_rows=150, untidy=False):
    """Labels follow the first column, with noise. `untidy` adds blanks and a category."""
    rng = np.random.default_rng(seed)
    count, width = rng.integers(4, most_rows), rng.integers(1, 7)
    makers = (
        lambda: rng.integers(-2, 4, count),
        lambda: rng.integers(0, 30, count),
        lambda: rng.normal(1, 1, count) * 10.0 ** rng.integers(-2, 3),
        lambda: 1.7e9 + rng.integers(0, 5, count),
        lambda: np.full(count, rng.choice([0.0, -0.0, 7.0])),
    )
    rows = np.column_stack([makers[i]() for i in rng.choice(5, width, p=(0.4, 0.2, 0.2, 0.1, 0.1))]).astype(float)
    classes = rng.integers(2, 5)
    labels = np.searchsorted(np.sort(rows[:, 0]), rows[:, 0]) * classes // count
    labels = np.where(rng.random(count) < rng.choice([0, 0.1, 0.6]), rng.integers(0, classes, count), labels)
    levels = np.zeros(width, np.int64)
    if untidy:
        rows = np.column_stack([rows, np.minimum(rng.geometric(0.5, count) - 1, 5)])
        rows[rng.random(rows.shape) < rng.choice([0, 0.1])] = np.nan
        levels = np.append(levels, 6)
    features = Features(rows, Features.of_numbers(rows).names, levels, np.arange(count))
    return Training(features, labels.astype(np.int32), tuple("abcd"[:classes]))


def random_split(count, seed):
    order = np.random.default_rng(seed).permutation(count)
    return order[: -(-count * 3 // 5)], order[-(-count * 3 // 5) :]


def fitted(name, training, **settings):
    classifier = find_algorithm(name).create(settings)
    classifier.fit(training, Job())
    return classifier


def assert_same(ours, theirs):
    np.testing.assert_array_equal(ours.labels, theirs.labels)
    assert list(ours.confidences) == list(theirs.confidences)
    for name, values in ours.confidences.items():
        np.testing.assert_array_equal(values, theirs.confidences[name])
