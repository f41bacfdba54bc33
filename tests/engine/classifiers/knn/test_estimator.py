import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.metrics.pairwise import cosine_distances
from sklearn.neighbors import KNeighborsClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from surecut import KNNClassifier, SurecutError
from surecut.classifiers.knn.entry import METHODS
from tests.engine.search.oracle import scan_votes
from tests.engine.search.tables import make_table

every_method = pytest.mark.parametrize("method", METHODS)


@parametrize_with_checks([KNNClassifier(), KNNClassifier(3, "kns1", "distance"), KNNClassifier(5, "kns3")])
def test_scikit_learn_accepts_it(estimator, check):
    check(estimator)


def answer(rows, labels, query, **settings):
    model = KNNClassifier(**settings).fit(np.array(rows, float)[:, None], labels)
    return model.predict([[query]])[0], model.predict_proba([[query]])[0].tolist()


@every_method
def test_identical_rows_share_the_votes_in_any_order(method):
    for seed in range(3):
        labels = np.random.default_rng(seed).permutation(["a"] * 5 + ["b"] * 10)
        assert answer([2] * 15, labels, 2, k=5, method=method) == ("b", [1 / 3, 2 / 3])


@every_method
def test_rows_equally_far_share_one_vote(method):
    assert answer([-1, 1], ["a", "b"], 0, k=1, method=method) == ("a", [0.5, 0.5])
    assert answer([1, -1], ["b", "a"], 0, k=1, method=method) == ("a", [0.5, 0.5])


@every_method
def test_a_tied_vote_goes_to_the_nearer_row_and_then_the_larger_class(method):
    assert answer([1, 5], ["z", "a"], 0, k=2, method=method)[0] == "z"
    assert answer([1, -1, 9], ["z", "a", "z"], 0, k=2, method=method)[0] == "z"


@every_method
def test_a_huge_offset_loses_no_digit(method):
    model = KNNClassifier(1, method).fit([[1700000000], [1700000003]], ["a", "b"])
    assert model.predict([[1700000002]]) == ["b"]
    assert [part.tolist() for part in model.kneighbors([[1700000002]])] == [[[1.0]], [[1]]]


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_without_ties_it_agrees_with_scikit_learn(weights):
    train, labels, queries = make_table("clusters", 1, 3000, 7, classes=4, queries=600)
    theirs = KNeighborsClassifier(9, weights=weights, algorithm="kd_tree").fit(train, labels).predict_proba(queries)
    np.testing.assert_allclose(
        KNNClassifier(weights=weights).fit(train, labels).predict_proba(queries), theirs, atol=1e-9
    )


@every_method
@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_q_votes_for_one_class_against_the_rest(method, form):
    train, labels, queries = make_table("ties", 2, 600, 4, classes=3)
    for positive, q in ((2, 1), (2, 3), (0, 7), (1, 8)):
        votes = scan_votes(train, (labels == positive).astype(int), 2, queries, 8)[1][:, 1] * 8
        model = KNNClassifier(8, method, positive=positive, q=q).fit(form(train), labels)
        np.testing.assert_array_equal(model.predict(form(queries)), votes >= q - 1e-12)


@every_method
def test_q_counts_either_of_two_classes(method):
    train, labels, queries = make_table("duplicates", 4, 900, 3)
    votes = scan_votes(train, labels, 2, queries, 9)[1] * 9
    for positive, counted in ((None, 1), (0, 0), (1, 1)):
        answers = KNNClassifier(9, method, positive=positive, q=3).fit(train, labels).predict(queries)
        np.testing.assert_array_equal(answers == counted, votes[:, counted] >= 3 - 1e-12)


@every_method
def test_answers_depend_on_neither_order_nor_batch_nor_threads(method, monkeypatch):
    train, labels, queries = make_table("rounded ties", 5, 5000, 6, queries=700)
    expected = KNNClassifier(12, method, "distance").fit(train, labels).predict_proba(queries)
    order = np.random.default_rng(0).permutation(len(train))
    for threads in ("1", "3"):
        monkeypatch.setenv("SURECUT_THREADS", threads)
        model = KNNClassifier(12, method, "distance").fit(train[order], labels[order])
        parts = [model.predict_proba(part) for part in np.split(queries, [1, 3, 70])]
        np.testing.assert_array_equal(np.concatenate(parts), expected)


@pytest.mark.parametrize("form", [np.asarray, csr_array])
def test_cosine_keeps_empty_rows_away_from_the_others(form):
    rng = np.random.default_rng(0)
    rows = rng.random((300, 40)) * (rng.random((300, 40)) < 0.1)
    rows[:3] = 0
    queries = rows[-40:][rows[-40:].any(axis=1)]
    distances, _ = KNNClassifier(5, metric="cosine").fit(form(rows[:260]), np.arange(260) % 2).kneighbors(form(queries))
    np.testing.assert_allclose(distances**2 / 2, np.sort(cosine_distances(queries, rows[:260]))[:, :5], atol=1e-12)


def test_frames_and_pickles():
    train, labels, queries = make_table("clusters", 0, 200, 3)
    model = KNNClassifier().fit(pd.DataFrame(train, columns=list("abc")), pd.Series(labels).map({0: "no", 1: "yes"}))
    answers = pickle.loads(pickle.dumps(model)).predict(pd.DataFrame(queries, columns=list("abc")))
    np.testing.assert_array_equal(answers == "yes", scan_votes(train, labels, 2, queries, 9)[0])


@every_method
@pytest.mark.parametrize(("value", "cause"), [(np.nan, "NaN"), (-np.inf, "infinity"), (1e200, "beyond 1e150")])
def test_unusable_values_are_named(method, value, cause):
    train, labels, queries = make_table("clusters", 0, 100, 3)
    model = KNNClassifier(method=method).fit(train, labels)
    queries[5, 1] = value
    with pytest.raises(SurecutError, match=cause):
        model.predict(queries)
    with pytest.raises(SurecutError, match=cause):
        model.fit(queries, labels[:70])


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"k": 0}, "k cannot be '0'"),
        ({"method": "fast"}, "auto or scan"),
        ({"method": "kns2"}, "Choose a positive class"),
        ({"positive": 7}, "not among the labels"),
        ({"positive": 1, "q": 10}, "more than k"),
    ],
)
def test_bad_settings_are_named(settings, cause):
    with pytest.raises(SurecutError, match=cause):
        KNNClassifier(**settings).fit(*make_table("clusters", 0, 100, 3, classes=3)[:2])


def test_the_labels_are_copied():
    rows, labels = np.arange(6.0)[:, None], np.array([0, 0, 0, 1, 1, 1], np.int32)
    model = KNNClassifier(1).fit(rows, labels)
    labels[:] = 0
    assert model.predict(rows).tolist() == [0, 0, 0, 1, 1, 1]
