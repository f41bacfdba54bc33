import threading
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from surecut.evaluation import pooling
from surecut.evaluation.run import run
from surecut.evaluation.spec import RunSpec
from surecut.evaluation.study import lay_out
from surecut.presentation.run_words import peak_table, protocol_text, run_notes, summary_text
from surecut.promise.goal import Goal
from surecut.runtime.errors import Cancelled, SurecutError
from surecut.runtime.jobs import Job
from surecut.table.reading import table_from_frame
from tests.engine.model.tables import CHOICES, accounts, accounts_table, finish


@pytest.mark.parametrize("spec", [{"repeats": 6}, {"protocol": "kfold", "folds": 4}, {"protocol": "ordered"}])
def test_the_accuracy_is_that_of_scikit_learn_on_the_same_splits(spec):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(300, 3))
    labels = np.where(rows.sum(axis=1) + rng.normal(size=300) > 0, "yes", "no")
    rows *= [1, 100, 0.01]
    table = table_from_frame(pd.DataFrame(rows, columns=list("abc")).assign(label=labels))
    result = finish(table, target=None, **spec)
    peer = make_pipeline(StandardScaler(), KNeighborsClassifier(9, weights="distance"))
    splits = lay_out(table, result.spec).splits
    right = [peer.fit(rows[train], labels[train]).predict(rows[test]) == labels[test] for train, test in splits]
    assert (result.accuracy, result.answered) == (np.concatenate(right).mean(), 1)


def test_a_seed_gives_the_same_result_on_any_number_of_threads(monkeypatch):
    table = accounts_table()
    first, other = finish(table, repeats=12), finish(table, repeats=12, seed=1)
    monkeypatch.setenv("SURECUT_THREADS", "1")
    again = finish(table, repeats=12)
    np.testing.assert_equal(vars(again.curve()), vars(first.curve()))
    assert again.promise().policy.thresholds == first.promise().policy.thresholds and other.aurc != first.aurc


def test_snapshots_grow_and_calibration_rows_are_never_tested():
    snapshots = list(run(accounts_table(), RunSpec("knn", repeats=5, goal=Goal(0.9)), Job()))
    result = snapshots[-1].result
    assert [s.result for s in snapshots[:-1]] == [None] * (len(snapshots) - 1) and snapshots[0].curves
    assert [s.progress for s in snapshots] == sorted(s.progress for s in snapshots) and snapshots[-1].progress == 1
    assert sorted([*result.final.rows, *result.calibration.answers.rows]) == list(range(400))
    assert set(result.tested.rows) <= set(result.final.rows)


def stopped_after_one_split(stop):
    job = Job()
    for snapshot in run(accounts_table(), RunSpec("knn", repeats=500, goal=Goal(0.9)), job):
        if snapshot.result:
            return snapshot.result
        stop(job)
    raise AssertionError


def test_cancel_keeps_the_curves_and_promises_nothing():
    result = stopped_after_one_split(Job.cancel)
    assert (result.cancelled, result.splits_done, result.final, result.promise().promised) == (True, 1, None, False)
    assert len(result.curve())
    (job := Job()).cancel()
    with pytest.raises(Cancelled):
        list(run(accounts_table(), RunSpec("knn"), job))


def test_stopping_early_still_calibrates():
    result = stopped_after_one_split(Job.finish_early)
    assert result.splits_done == 1 and result.promise().promised and protocol_text(result).startswith("1 random")


def test_a_test_file_has_no_say_in_the_promise():
    table, other = accounts_table(), accounts(100, seed=1)
    other.loc[:4, "label"], other.loc[5:6, "label"] = "lost", None
    results = [
        finish(table, test_table=table_from_frame(frame), protocol="file")
        for frame in (other, other.assign(label=other.label[::-1].to_numpy()))
    ]
    assert len(results[0].tested) == 98 and 0.85 < results[0].accuracy <= 93 / 98 and results[1].accuracy < 0.7
    assert results[0].promise().policy.thresholds == results[1].promise().policy.thresholds
    assert "2 rows left out" in run_notes(results[0])[0] and "5 rows of a class" in run_notes(results[0])[1]


def test_repeated_visits_of_a_patient_do_not_pass_for_skill():
    rng, patient = np.random.default_rng(0), np.repeat(np.arange(200), 5)
    frame = pd.DataFrame(rng.normal(size=(200, 6))[patient] + rng.normal(scale=0.01, size=(1000, 6))).add_prefix("m")
    table = table_from_frame(frame.assign(patient=patient, diagnosis=rng.choice(["ill", "well"], 200)[patient]))
    result = finish(table, repeats=20, target=0.8)
    assert 0.35 < result.accuracy < 0.65 and not result.promise().promised and "related rows" in protocol_text(result)
    assert finish(table.with_choices({"splits": {"group": "off"}}), target=None).accuracy > 0.9


def test_rejected_rows_are_neither_right_nor_wrong_and_peaks_are_hindsight():
    result = finish(accounts_table(overlap=2.5), "sort-supervised", protocol="kfold", repeats=1, target=None)
    tested = result.tested
    answered = tested.labels >= 0
    assert result.answered == answered.mean() < 0.9 and "rejected" in summary_text(result)
    assert result.accuracy == (tested.labels == tested.truth)[answered].mean()
    assert [peak.confidence for peak in result.peaks] == ["size", "information", "share"]
    assert all(peak.distinct_rows == round(400 * peak.surviving) for peak in result.peaks)
    assert "hindsight" in peak_table(result).title


def test_davis_methods_repeat_300_times_in_flat_memory(monkeypatch):
    def peak_memory(repeats):
        tracemalloc.start()
        result = finish(table, "sort-supervised", repeats=repeats, target=None, test_share=0.9)
        peak = result.aurc and tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return result.splits_done, peak

    monkeypatch.setattr(pooling, "KEPT_ANSWERS", 5000)
    monkeypatch.setenv("SURECUT_THREADS", "1")
    table = table_from_frame(accounts(2000).fillna(0)).with_choices(CHOICES)
    peak_memory(2)
    (_, few), (splits, many) = peak_memory(60), peak_memory(None)
    assert splits == 300 and many < 1.2 * few


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"target": 95}, "For 95%, give 0.95"),
        ({"target": 1}, "No number of rows can prove 100%"),
        ({"repeats": 0}, "repeats cannot be '0'"),
        ({"protocol": "kfold", "folds": 500}, "500 folds needs at least 500 labelled rows"),
        ({"protocol": "ordered", "order_by": "region"}, "neither dates nor numbers"),
        ({"protocol": "file"}, "Choose a test file"),
    ],
)
def test_a_bad_request_names_its_cause(spec, cause):
    with pytest.raises(SurecutError, match=cause):
        finish(accounts_table(), **spec)


@pytest.mark.parametrize("stop", [Job.cancel, Job.finish_early])
def test_splits_that_run_side_by_side_leave_no_thread(monkeypatch, stop):
    monkeypatch.setenv("SURECUT_THREADS", "2")
    job = Job()
    for snapshot in run(accounts_table(), RunSpec("knn", repeats=100_000), job):
        if snapshot.splits_done > 10:
            stop(job)
    assert 10 < snapshot.result.splits_done < 100_000
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("surecut-split")]
