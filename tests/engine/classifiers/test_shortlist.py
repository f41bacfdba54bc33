"""Every algorithm's likeliest classes."""

import numpy as np
import pytest

from surecut.classifiers.base import REJECTED, Training
from surecut.classifiers.catalog import ALGORITHMS
from surecut.classifiers.shortlist import NO_CLASS, Shortlist
from surecut.presentation.shortlist_words import shortlist_texts
from surecut.runtime.jobs import Job
from surecut.table.features import Features

CLASSES = ("a", "unseen", "b", "c", "d", "also unseen")
BY_VOTES = [name for name in ALGORITHMS if name not in ("auto", "boosted", "svm")]


def blobs(rows, seed):
    """On a coarse grid, so that there are copies and ties."""
    random = np.random.default_rng(seed)
    labels = random.choice([0, 2, 3, 4], rows).astype(np.int32)
    return Training(Features.of_numbers((random.normal(size=(rows, 2)) + labels[:, None]).round() / 2), labels, CLASSES)


def fitted(name, training, **settings):
    classifier = ALGORITHMS[name].create(ALGORITHMS[name].settings(settings))
    classifier.fit(training, Job())
    return classifier


@pytest.mark.parametrize("name", BY_VOTES)
def test_shares_are_those_of_the_rows_that_voted(name):
    training, new = blobs(200, 0), blobs(60, 1).features
    classifier = fitted(name, training)
    listed, evidence = classifier.likeliest(new, len(CLASSES), Job()), classifier.explain(new, Job())
    for labels, shares, voted in zip(listed.labels, listed.shares, evidence, strict=True):
        votes = np.bincount(training.labels[voted.rows], voted.weights, len(CLASSES))
        assert shares == pytest.approx(np.sort(votes)[::-1][:3])
        assert shares == pytest.approx(np.where(labels == NO_CLASS, 0, votes[labels]))
    assert (listed.labels[:, 1] != NO_CLASS).any()


@pytest.mark.parametrize("name", [name for name in ALGORITHMS if name != "label-based"])
def test_the_answer_leads_and_a_row_does_not_depend_on_the_others(name):
    classifier, new = fitted(name, blobs(150, 0)), blobs(60, 1).features
    listed, predictions = classifier.likeliest(new, len(CLASSES), Job()), classifier.predict(new, Job())
    answered = predictions.labels != REJECTED
    assert (listed.labels[answered, 0] == predictions.labels[answered]).all() and not {1, 5} & set(listed.labels.flat)
    if "chance" in predictions.confidences:
        assert listed.shares[:, 0] == pytest.approx(predictions.confidences["chance"])
    assert classifier.likeliest(new.take(slice(7, 8)), len(CLASSES), Job()).shares[0] == pytest.approx(listed.shares[7])
    assert classifier.likeliest(new.take(slice(0)), len(CLASSES), Job()).labels.shape == (0, 3)


@pytest.mark.parametrize("method", ["kns2", "kns3"])
def test_searches_that_only_count_still_give_the_whole_vote(method):
    training, new = blobs(200, 0), blobs(60, 1).features
    training = Training(training.features, (training.labels > 2).astype(np.int32), ("low", "high"))
    counted, scanned = (
        fitted("knn", training, method=each, weights="uniform", q=3).likeliest(new, 2, Job())
        for each in (method, "scan")
    )
    assert counted.shares == pytest.approx(scanned.shares)


def test_no_share_passes_for_all_or_none():
    weights = np.array([[55, 45, 0, 0], [1, 999, 0, 0], [0, 0, 7, 0], [0, 0, 0, 0], [1, 2, 3, 4.0]])
    assert shortlist_texts(Shortlist.of(weights), ("late", "pays", "x", "y")).to_pylist() == [
        *("late 55% | pays 45%", "pays >99% | late <1%", "x 100%", None, "y 40% | x 30% | pays 20%")
    ]
