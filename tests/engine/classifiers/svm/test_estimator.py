import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array, random_array
from sklearn.datasets import load_digits, load_svmlight_file
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, NuSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from surecut import SurecutError, SVMClassifier
from tests.engine.classifiers.svm.machines import blobs
from tests.shared_data import shared_file


@parametrize_with_checks([SVMClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("classes", [2, 7])
@pytest.mark.parametrize("options", [{}, {"C": 1000, "gamma": 0.5}, {"gamma": "auto", "class_weight": "balanced"}])
def test_labels_equal_svcs(form, classes, options):
    rows, codes = blobs(1500, 5, classes, spread=3)
    rows, labels = form(np.maximum(rows, 0)), np.array(list("gfedcba"))[codes]
    expected = SVC(**options).fit(rows[:300], labels[:300]).predict(rows)
    ours = SVMClassifier(**options).fit(rows[:300], labels[:300])
    np.testing.assert_array_equal(ours.predict(rows), expected)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(ours)).predict(rows), expected)


def test_two_points_give_a_confidence_that_agrees_with_the_label():
    ours = SVMClassifier().fit([[-1, -1], [1, 1]], [0, 1])
    assert ours.predict([[1, 1]]) == [1]
    assert ours.decision_function([[1, 1]]) > 0
    assert ours.confidence([[1, 1]]) > ours.confidence([[0.1, 0.1]]) > ours.confidence([[0, 0]]) == 0.5


def test_a_margin_of_exactly_zero_goes_svcs_way():
    rows, tied = [[-1, -1], [1, 1]], [[0, 0], [3, -3], [1e6, 0]]
    for labels in [0, 1], [1, 0]:
        expected = SVC().fit(rows, labels).predict(tied)
        np.testing.assert_array_equal(SVMClassifier().fit(rows, labels).predict(tied), expected)


@pytest.mark.parametrize("kind", [SVC, NuSVC])
def test_from_sklearn_keeps_labels_margins_and_column_names(kind):
    rows, labels = load_digits(return_X_y=True, as_frame=True)
    many, two = kind().fit(rows[:400], labels[:400]), kind().fit(rows[:400], labels[:400] > 4)
    np.testing.assert_array_equal(SVMClassifier.from_sklearn(many).predict(rows), many.predict(rows))
    ours = SVMClassifier.from_sklearn(two)
    np.testing.assert_allclose(ours.decision_function(rows), two.decision_function(rows), atol=1e-4)
    assert ours.count_work(rows).naive == len(rows) * len(two.support_)
    with pytest.raises(ValueError, match="feature names"):
        ours.predict(pd.DataFrame(rows).iloc[:, ::-1])


def test_from_sklearn_names_what_it_refuses():
    rows, labels = blobs(30, 2, 3)
    for fitted, cause in [
        (SVC(kernel="poly"), "kernel 'poly'"),
        (SVC(kernel="linear"), "kernel 'linear'"),
        (SVC(break_ties=True), "break_ties"),
        (LogisticRegression(), "not a LogisticRegression"),
    ]:
        with pytest.raises(SurecutError, match=cause):
            SVMClassifier.from_sklearn(fitted.fit(rows, labels))
    with pytest.raises(NotFittedError):
        SVMClassifier.from_sklearn(SVC())


def test_a_million_sparse_columns_are_never_made_dense():
    rows = random_array((600, 1_000_000), density=2e-5, format="lil", rng=0)
    labels = np.arange(600) % 3
    rows[np.arange(600), labels * 400_000] = 1
    rows = rows.tocsr()
    SVMClassifier().fit(rows[:9], labels[:9]).predict(rows[:9])
    tracemalloc.start()
    predicted = SVMClassifier().fit(rows[:300], labels[:300]).predict(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_array_equal(predicted, SVC().fit(rows[:300], labels[:300]).predict(rows))
    assert peak < 100e6


def test_libsvms_own_model_gives_libsvms_own_labels():
    ours = SVMClassifier.from_libsvm(shared_file("files/heart_scale.model"))
    rows, expected = load_svmlight_file(shared_file("files/heart_scale"))[0], shared_file("files/heart_scale_out")
    for form in rows, rows.toarray():
        np.testing.assert_array_equal(ours.predict(form), np.loadtxt(expected))
    np.testing.assert_array_equal(ours.classes_[(ours.decision_function(rows) > 0) * 1], np.loadtxt(expected))
