"""What Auto and the boosted trees must both cope with."""

import sys

import numpy as np
import pytest

from surecut.classifiers.catalog import find_algorithm
from surecut.runtime.errors import Cancelled, SurecutError
from surecut.runtime.jobs import Job
from tests.engine.classifiers.auto.tables import halves, mixed, training_of, words


@pytest.fixture(params=["auto", "boosted"])
def algorithm(request):
    return find_algorithm(request.param)


def fit_and_reload(algorithm, training, features):
    """The answers, having checked that a restored copy gives the same, and explains them."""
    classifier, restored = algorithm.create(), algorithm.create()
    classifier.fit(training, Job())
    restored.restore(classifier.state(), training.features.levels, training.classes, len(training))
    answers, again = classifier.predict(features, Job()), restored.predict(features, Job())
    np.testing.assert_array_equal(answers.labels, again.labels)
    np.testing.assert_array_equal(answers.confidences["chance"], again.confidences["chance"])
    assert ((answers.confidences["chance"] > 0) & (answers.confidences["chance"] <= 1)).all()
    assert len(restored.explain(features.take(slice(2)), Job())) == min(2, len(features))
    assert restored.describe()
    return answers


@pytest.mark.parametrize("table", [mixed(1000), mixed(1000, 3), words(400)], ids=["two", "three", "sparse"])
def test_it_learns_and_prints_nothing(algorithm, table, capfd):
    train, test = halves(table)
    assert (fit_and_reload(algorithm, train, test.features).labels == test.labels).mean() > 0.9
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("labels", [[1], [1, 1, 1], [0, 2], [0, 0, 2, 2], [0, 0, 0, 0, 0, 1, 3, 3, 3]])
def test_tiny_tables_with_absent_classes(algorithm, labels):
    training = training_of(np.array(labels, float)[:, None], labels, class_count=5)
    answers = fit_and_reload(algorithm, training, training.features)
    assert answers.labels[0] == labels[0]
    assert answers.labels[-1] == labels[-1]


@pytest.mark.parametrize("value", [0.0, np.nan])
def test_columns_that_say_nothing_give_the_commonest_class(algorithm, value):
    training = training_of(np.full((60, 2), value), [0] * 15 + [1] * 45)
    answers = fit_and_reload(algorithm, training, training.features)
    assert (answers.labels == 1).all()
    np.testing.assert_allclose(answers.confidences["chance"], 0.75, atol=0.1)


def test_one_group_cannot_be_split_but_still_fits(algorithm):
    matrix = np.arange(40.0)[:, None]
    training = training_of(matrix, matrix[:, 0] >= 20, groups=np.zeros(40, np.int32))
    assert (fit_and_reload(algorithm, training, training.features).labels == training.labels).mean() > 0.9


def test_repeated_subjects_do_not_flatter_the_answers_out_of_fold(algorithm):
    random = np.random.default_rng(0)
    groups = np.arange(100, dtype=np.int32).repeat(5)
    matrix = random.normal(size=(100, 4))[groups] + random.normal(0, 0.001, (500, 4))
    training = training_of(matrix, random.integers(0, 2, 100)[groups], groups=groups)
    classifier = algorithm.create()
    classifier.fit(training, Job())
    assert (classifier.out_of_fold.labels == training.labels).mean() < 0.68


def test_a_seed_repeats_exactly_on_any_number_of_threads(algorithm, monkeypatch):
    train, test = halves(mixed(300))
    chances = []
    for threads in "12":
        monkeypatch.setenv("SURECUT_THREADS", threads)
        classifier = algorithm.create(seed=3)
        classifier.fit(train, Job())
        chances.append(classifier.predict(test.features, Job()).confidences["chance"])
    np.testing.assert_array_equal(*chances)
    alone = classifier.predict(test.features.take(slice(7, 8)), Job())
    assert alone.confidences["chance"][0] == chances[0][7]


def test_wild_values_in_new_rows_still_get_an_answer(algorithm):
    wild = training_of(np.array([[1e308, -1, -1e308, 0, 0], [np.nan] * 5]), [0, 0], [0, 40, 0, 0, 0])
    fit_and_reload(algorithm, mixed(60), wild.features)


def test_a_missing_openmp_library_is_named(algorithm, monkeypatch, tmp_path):
    (tmp_path / "lightgbm.py").write_text("raise OSError('cannot open shared object file')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "lightgbm", raising=False)
    with pytest.raises(SurecutError, match="libgomp1"):
        algorithm.create().fit(mixed(60), Job())


def test_cancel_stops_a_fit(algorithm):
    job = Job(lambda status, _: job.cancel() if "trees" in status else None)
    with pytest.raises(Cancelled):
        algorithm.create().fit(mixed(300), job)
