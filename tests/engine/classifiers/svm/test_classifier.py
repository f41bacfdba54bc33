"""The catalog's SVM, which also encodes, explains and is saved."""

import numpy as np
import pytest
from scipy.sparse import csr_array
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import SVC

from surecut.classifiers.base import Training
from surecut.classifiers.catalog import find_algorithm
from surecut.runtime.jobs import Job
from surecut.runtime.state import Damaged
from surecut.table.features import Features
from tests.engine.classifiers.svm.machines import blobs

CLASSES = tuple("abcde")


def fitted(rows, labels, **settings):
    classifier = find_algorithm("svm").create(settings)
    classifier.fit(Training(Features.of_numbers(rows), np.asarray(labels, np.int32), CLASSES), Job())
    return classifier


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_labels_equal_those_of_a_scikit_learn_pipeline(form, metric):
    rows, labels = blobs(900, 4, 3, spread=3)
    rows, labels = form(np.maximum(rows, 0) * [1, 100, 0.01, 5]), labels * 2
    scaled = StandardScaler(with_mean=form is np.asarray).fit(rows[:300]).transform(rows)
    scaled = normalize(scaled) if metric == "cosine" else scaled
    ours = fitted(rows[:300], labels[:300], metric=metric).predict(Features.of_numbers(rows), Job())
    np.testing.assert_array_equal(ours.labels, SVC().fit(scaled[:300], labels[:300]).predict(scaled))


def test_two_points_give_a_confidence_and_evidence_that_agree_with_the_label():
    classifier, query = fitted(np.array([[-1.0, -1], [1, 1]]), [0, 1]), Features.of_numbers(np.ones((1, 2)))
    answer, (evidence,) = classifier.predict(query, Job()), classifier.explain(query, Job())
    assert answer.labels == [1]
    assert answer.confidences["margin"] == pytest.approx(1 / (1 + np.exp(-2 * (1 - np.exp(-4)))))
    assert (evidence.rows.tolist(), evidence.distances.tolist()) == ([1, 0], [0, 8**0.5])
    assert evidence.weights == pytest.approx(np.array([1, np.exp(-4)]) / (1 + np.exp(-4)))
    assert "b against a" in evidence.note


def test_one_class_in_training_answers_that_class():
    rows = np.arange(6.0).reshape(3, 2)
    assert fitted(rows, [4] * 3).predict(Features.of_numbers(rows + 9), Job()).labels.tolist() == [4] * 3


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_every_array_of_a_state_is_checked(form):
    rows, labels = blobs(60, 3, 3)
    state = fitted(form(rows), labels).state()
    for part in state, state["machine"], state["machine"]["vectors"]:
        for name, array in [item for item in part.items() if isinstance(item[1], np.ndarray)]:
            for part[name] in None, array[:-1], array + (10**6 if array.dtype.kind == "i" else np.nan):
                with pytest.raises(Damaged):
                    find_algorithm("svm").create().restore(state, np.zeros(3, np.int64), CLASSES, 60)
            part[name] = array
