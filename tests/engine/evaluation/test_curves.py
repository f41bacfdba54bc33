import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from surecut.classifiers.aurc import aurc
from surecut.classifiers.base import REJECTED, Predictions
from surecut.evaluation import pooling
from surecut.evaluation.pooling import Pool, curve_of
from surecut.evaluation.splits import Units
from surecut.promise.answers import Answers


def plain_aurc(confidence, wrong):
    """Each row carries the mean error of the rows that tie with it."""
    _, tie = np.unique(confidence, return_inverse=True)
    errors = (np.bincount(tie, wrong) / np.bincount(tie))[tie][np.argsort(-confidence)]
    return np.mean(np.cumsum(errors) / np.arange(1, len(errors) + 1))


@given(st.integers(1, 6000), st.sampled_from([1, 3, 50, 10**9]), st.integers(0, 99))
def test_aurc_is_the_mean_error_among_the_surest_rows(rows, steps, seed):
    rng = np.random.default_rng(seed)
    confidence, wrong = rng.integers(steps, size=rows) / steps, rng.random(rows) < 0.3
    assert aurc(confidence, wrong) == pytest.approx(plain_aurc(confidence, wrong), abs=1e-11)
    assert curve_of(confidence, ~wrong).aurc == pytest.approx(plain_aurc(confidence, wrong), abs=1e-3)


@pytest.mark.parametrize("kept", [50_000, 150])
@pytest.mark.parametrize("steps", [7, 10**9])
def test_every_point_of_a_pooled_curve_is_exact(monkeypatch, kept, steps):
    monkeypatch.setattr(pooling, "KEPT_ANSWERS", kept)
    rng, truth, everything = np.random.default_rng(0), np.arange(500, dtype=np.int32) % 3, []
    pool = Pool(truth, Units(500, None), ("c",))
    for _ in range(30):
        test = np.sort(rng.choice(500, 100, replace=False))
        labels, confidence = rng.integers(REJECTED, 3, 100, np.int32), rng.integers(steps, size=100) / steps
        pool.add(test, Predictions(labels, {"c": confidence}))
        everything.append((test, labels, confidence))
    rows, labels, confidence = map(np.concatenate, zip(*everything, strict=True))
    curves = pool.curves()
    curve, survives = curves["c"], (confidence >= curves["c"].confidence[:, None]) & (labels != REJECTED)
    assert (np.diff(curve.confidence) > 0).all() and curve.surviving[0] == (labels != REJECTED).mean()
    assert (curve.surviving == survives.mean(axis=1)).all()
    assert (curve.accuracy == (survives & (labels == truth[rows])).sum(axis=1) / survives.sum(axis=1)).all()
    (peak,) = pool.peaks(curves)
    assert peak.accuracy == curve.accuracy.max()
    assert peak.distinct_rows == len(set(rows[survives[curve.accuracy.argmax()]]))
    answers, (distinct, first) = pool.answers(tuple("abc"), np.arange(500)), np.unique(rows, return_index=True)
    assert (answers.rows == distinct).all() and (answers.labels == labels[first]).all()
    assert (answers.splits == first // 100).all()


@pytest.mark.parametrize(("repeats", "visits"), [(1, 1), (50, 1), (3, 4)])
def test_the_band_shrinks_with_neither_repeats_nor_visits(repeats, visits):
    subject = np.repeat(np.arange(100), visits)
    pool = Pool(np.zeros(len(subject), np.int32), Units(len(subject), subject if visits > 1 else None), ("c",))
    for _ in range(repeats):
        pool.add(np.arange(len(subject)), Predictions((subject < 20).astype(np.int32), {"c": np.ones(len(subject))}))
    reading = pool.curves()["c"].at(1)
    assert (reading.low, reading.high) == pytest.approx(tuple(binomtest(80, 100).proportion_ci(method="wilson")))


def test_a_tally_counts_each_row_once():
    truth, labels = np.array([0, 0, 0, 0, 1, 1], np.int32), np.array([0, 1, 0, REJECTED, 1, 0], np.int32)
    answers = Answers(("a", "b"), np.arange(6), truth, labels, {"c": np.array([0.9, 0.9, 0.2, 1, 0.6, 0.5])})
    tally = answers.tally((0.5, 0.7), "c")
    assert tally.confusion.tolist() == [[1, 1], [1, 0]]
    assert (tally.review.tolist(), tally.rejected.tolist(), tally.decided) == ([1, 1], [1, 0], 0.5)
