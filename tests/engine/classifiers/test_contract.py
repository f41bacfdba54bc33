"""What every algorithm of the catalog must do. A new entry is tested here without another line."""

import pickle
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import surecut
from surecut.api.model import Model
from surecut.classifiers.base import REJECTED, Training
from surecut.classifiers.catalog import ALGORITHMS
from surecut.evaluation.spec import RunSpec
from surecut.evaluation.study import lay_out
from surecut.model.explain import Explainer
from surecut.presentation.promise_words import statement
from surecut.project.project import Project, SavedRun, load_project, save_project
from surecut.runtime.errors import Cancelled, SurecutError
from surecut.runtime.jobs import Job
from surecut.table.features import Features
from surecut.table.reading import table_from_frame
from tests.engine.model.tables import (
    CHOICES,
    accounts,
    accounts_table,
    assert_same_result,
    finish,
    word_counts,
    word_table,
)

pytestmark = pytest.mark.parametrize("name", ALGORITHMS)

ROWS = 240


@cache
def ran(name):
    table = accounts_table(rows=ROWS)
    return table, finish(table, name, repeats=1)


def fitted(name, training):
    classifier = ALGORITHMS[name].create()
    classifier.fit(training, Job())
    return classifier


def answers(classifier, features):
    predictions = classifier.predict(features, Job())
    return np.column_stack([predictions.labels, *predictions.confidences.values()])


def new_rows(name, rows=60):
    return ran(name)[0].schema().apply(accounts(rows, seed=1))


def test_the_entry_describes_itself(name):
    entry = ALGORITHMS[name]
    assert all(part.title and part.help for part in (*entry.parameters, *entry.confidences)) and entry.summary
    assert entry.settings({key: str(value) for key, value in entry.settings().items()}) == entry.settings()
    assert all(entry.default_repeats(rows) >= 1 for rows in (2, 1000, 10**8))
    with pytest.raises(SurecutError, match="no setting 'colour'"):
        entry.settings({"colour": 1})


def test_it_learns_and_gives_every_confidence(name):
    new = new_rows(name, 200)
    predictions = ran(name)[1].final.classifier.predict(new.features, Job())
    answered = predictions.labels != REJECTED
    assert answered.mean() > 0.5 and (predictions.labels == new.labels)[answered].mean() > 0.8
    assert predictions.labels.dtype == np.int32
    assert list(predictions.confidences) == [confidence.name for confidence in ALGORITHMS[name].confidences]
    assert all(values.dtype == np.float64 and np.isfinite(values).all() for values in predictions.confidences.values())


def test_an_answer_depends_on_neither_the_batch_nor_the_threads(name, monkeypatch):
    classifier, features = ran(name)[1].final.classifier, new_rows(name).features
    together = answers(classifier, features)
    assert (answers(classifier, features.take(slice(None, None, -1))) == together[::-1]).all()
    assert all((answers(classifier, features.take(slice(i, i + 1))) == together[i]).all() for i in range(0, 60, 6))
    assert len(answers(classifier, features.take(slice(0)))) == 0
    monkeypatch.setenv("SURECUT_THREADS", "1")
    assert (answers(classifier, features) == together).all()


def test_held_out_rows_inform_nothing(name):
    """Other calibration rows change no curve and no model, and a split answers as if it had no test rows."""
    table, result = ran(name)
    frame, locked = accounts(ROWS), result.calibration.answers.rows
    frame.loc[locked, ["PAY_0", "b"]] = 50 - 7 * frame.loc[locked, ["b", "PAY_0"]].to_numpy()
    frame.loc[locked, ["region", "label"]] = "north", "late"
    other = finish(table_from_frame(frame).with_choices(CHOICES), name, repeats=1)
    assert_same_result(replace(result, calibration=None), replace(other, calibration=None))
    features = new_rows(name).features
    assert (answers(other.final.classifier, features) == answers(result.final.classifier, features)).all()

    data, tested = lay_out(table, result.spec).training(0), result.tested
    alone = replace(data.features, matrix=data.features.values(), rows=np.arange(len(data)))
    expected = answers(fitted(name, replace(data, features=alone)), table.features().take(tested.rows))
    assert (np.column_stack([tested.labels, *tested.confidences.values()]) == expected).all()


def test_the_evidence_names_training_rows(name):
    table, result = ran(name)
    for evidence in result.final.classifier.explain(new_rows(name, 10).features, Job()):
        assert len(set(evidence.rows)) == len(evidence.distances) == len(evidence.weights)
        assert set(evidence.rows) <= set(range(len(result.final.rows))) and (np.diff(evidence.distances) >= 0).all()
        assert evidence.weights.sum() == pytest.approx(1) if len(evidence.rows) else evidence.note
    why = Explainer(table, result).explain(result.tested.rows[0], Job())
    assert "fitted again" not in why.note and not {n.row for n in why.neighbours} & set(result.tested.rows)


def test_without_evidence_it_answers_the_same_and_its_state_comes_back(name):
    final, features = ran(name)[1].final, new_rows(name).features
    whole, bare, restored = final.classifier, final.classifier.without_evidence(), ALGORITHMS[name].create()
    restored.restore(bare.state(), features.levels, ran(name)[1].tested.classes, len(final.rows))
    for classifier in whole, bare, restored:
        assert (answers(classifier, features) == answers(whole, features)).all()
        assert any(len(each.rows) for each in classifier.explain(features, Job())) == classifier.names_rows
    assert (restored.holds_rows, restored.names_rows) == (bare.holds_rows, bare.names_rows)
    assert whole.holds_rows == whole.names_rows == (name != "boosted")


def test_a_saved_model_scores_identically(name, tmp_path):
    model, frame = Model.from_run(*ran(name), keep_evidence=True), accounts(80, seed=1)
    frame.loc[0, "region"], frame.loc[1, "b"] = "west", 1e9
    model.save(path := tmp_path / "m.surecut-model")
    neighbours = 3 * model.pipeline.names_neighbours
    expected = model.score_with_summary(frame, neighbours)
    for copy in (surecut.load_model(path), pickle.loads(pickle.dumps(model))):
        scored, summary = copy.score_with_summary(frame, neighbours)
        pd.testing.assert_frame_equal(scored, expected[0], check_exact=True)
        assert summary == expected[1]
    assert b"secret" not in path.read_bytes() and b"hunter2" not in path.read_bytes()
    assert ("your training rows" in model.privacy_note) == (name != "boosted")


def test_a_saved_run_comes_back_whole(name, tmp_path):
    table, result = accounts_table(tmp_path / "a.csv", rows=ROWS), replace(ran(name)[1], seconds=60.0)
    save_project(tmp_path / "p.surecut", Project(table, (SavedRun(result, table),)))
    (run,) = load_project(tmp_path / "p.surecut").runs
    assert_same_result(run.result, result)
    assert statement(run.result, run.result.promise()).headline == statement(result, result.promise()).headline
    row = result.tested.rows[3]
    assert Explainer(run.table, run.result).explain(row, Job()) == Explainer(table, result).explain(row, Job())


def test_a_cancelled_job_stops_it(name):
    job, data = Job(), lay_out(ran(name)[0], RunSpec(name)).data
    job.cancel()
    with pytest.raises(Cancelled):
        classifier = ALGORITHMS[name].create()
        classifier.fit(data, job)
        classifier.predict(data.features, job)


@pytest.mark.parametrize(
    ("rows", "labels"),
    [
        ([[1.0, 2]], [1]),
        ([[0.0, 5], [1, 5], [2, 5]], [2, 2, 2]),
        ([[3.0, 3]] * 6, [0, 2] * 3),
        ([[np.nan, -1e300], [np.nan, 1e-300], [np.nan, 0], [np.nan, 1e300]], [0, 0, 2, 2]),
    ],
    ids=["one row", "one class", "identical rows", "blank and huge"],
)
def test_awkward_training_rows_give_answers_among_their_classes(name, rows, labels):
    classifier = fitted(name, Training(Features.of_numbers(np.array(rows)), np.array(labels, np.int32), tuple("abc")))
    found = answers(classifier, Features.of_numbers(np.array([*rows, [np.nan, np.nan], [1e308, -1e308]])))
    assert np.isfinite(found).all() and set(found[:, 0]) <= {*labels, REJECTED}


def test_sparse_rows_are_taken_or_refused_by_name(name, tmp_path):
    table = word_table(tmp_path / "words.svm")
    if not ALGORITHMS[name].takes_sparse:
        with pytest.raises(SurecutError, match=f"is sparse, which the algorithm {name} cannot take"):
            finish(table, name)
        return
    model, (rows, labels) = Model.from_run(table, finish(table, name, repeats=1, target=None)), word_counts(seed=1)
    model.save(tmp_path / "m.surecut-model")
    scored = surecut.load_model(tmp_path / "m.surecut-model").score(rows)
    assert scored.equals(model.score(rows)) and (scored.prediction.astype(int) == labels).mean() > 0.85
