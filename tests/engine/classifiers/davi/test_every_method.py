"""What holds for all five classifiers."""

from dataclasses import replace

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from surecut.classifiers.base import Training
from surecut.classifiers.catalog import find_algorithm
from surecut.classifiers.davi import clusters
from surecut.classifiers.davi import entry as davi
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged
from surecut.table.features import Features
from tests.engine.classifiers.davi.tables import (
    SCALINGS,
    assert_same,
    examples,
    fitted,
    numbers,
    queries_of,
    random_split,
    random_table,
    seeds,
)

pytestmark = pytest.mark.parametrize("name", [entry.name for entry in davi.ENTRIES])


def answers_for_split(name, table, train, test, scaling):
    """By the road that a run takes."""
    shared = find_algorithm(name).create({"scaling": scaling}).predict_splits(table, [(train, test)], Job())
    if shared is not None:
        return next(shared)
    return fitted(name, table.take(train), scaling=scaling).predict(table.features.take(test), Job())


@examples(25)
@given(seeds, st.sampled_from(SCALINGS), st.booleans())
def test_shuffling_the_training_rows_changes_nothing(name, seed, scaling, untidy):
    table = random_table(seed, untidy=untidy)
    train, _ = random_split(len(table), seed)
    one, other = (fitted(name, table.take(rows), scaling=scaling) for rows in (train, np.sort(train)))
    assert_same(one.predict(table.features, Job()), other.predict(table.features, Job()))
    assert (one.findings(), one.describe()) == (other.findings(), other.describe())


@examples(15)
@given(seeds, st.sampled_from(SCALINGS))
def test_neither_test_labels_nor_other_test_rows_change_a_prediction(name, seed, scaling):
    table = random_table(seed, untidy=True)
    train, test = random_split(len(table), seed)
    labels, matrix = table.labels.copy(), table.features.matrix.copy()
    labels[test] = len(table.classes)
    matrix[test[1:], 0] = 1e6
    altered = Training(replace(table.features, matrix=matrix), labels, (*table.classes, "new"))
    before, after = (answers_for_split(name, data, train, test, scaling) for data in (table, altered))
    assert before.labels[0] == after.labels[0]
    assert all(values[0] == after.confidences[key][0] for key, values in before.confidences.items())
    assert_same(before, answers_for_split(name, replace(altered, features=table.features), train, test, scaling))


@examples(15)
@given(seeds, st.sampled_from(SCALINGS))
def test_a_restored_classifier_answers_alike(name, seed, scaling):
    table = random_table(seed, untidy=True)
    train = table.take(random_split(len(table), seed)[0])
    original, copy = fitted(name, train, scaling=scaling), find_algorithm(name).create({"scaling": scaling})
    copy.restore(original.state(), table.features.levels, table.classes, len(train))
    assert_same(original.predict(table.features, Job()), copy.predict(table.features, Job()))


def test_answering_a_few_rows_at_a_time_changes_nothing(name, monkeypatch):
    table = random_table(1)
    whole = fitted(name, table).predict(table.features, Job())
    monkeypatch.setattr(clusters, "ROWS_ANSWERED_AT_ONCE", 7)
    assert_same(fitted(name, table).predict(table.features, Job()), whole)


def test_every_part_of_a_state_is_checked(name):
    table = random_table(1)
    state = fitted(name, table).state()
    for part, value in state.items():
        wrongs = [None, "text", -1]
        if isinstance(value, np.ndarray):
            wrongs += [value[:-1]] + ([value + 10**6, value - 10**6] if value.dtype.kind == "i" else [])
        for wrong in wrongs:
            with pytest.raises(Damaged):
                find_algorithm(name).create().restore(
                    state | {part: wrong}, table.features.levels, table.classes, len(table)
                )


@pytest.mark.parametrize("rows", [[3.0], [3.0, 3.0, 3.0]])
def test_one_distinct_training_row_answers_for_its_equal(name, rows):
    classifier = fitted(name, numbers(rows, [1] * len(rows)))
    answer = classifier.predict(queries_of([3.0]), Job())
    assert (answer.labels[0], answer.confidences["size"][0], answer.confidences["information"][0]) == (1, len(rows), 1)
    assert len(classifier.predict(queries_of([3.0]).take(slice(0)), Job()).labels) == 0


def test_sparse_rows_are_refused_by_name(name):
    sparse = Features.of_numbers(scipy.sparse.csr_array(np.eye(4)))
    with pytest.raises(SurecutError, match="sparse"):
        fitted(name, Training(sparse, np.array([0, 1, 0, 1], np.int32), ("a", "b")))
