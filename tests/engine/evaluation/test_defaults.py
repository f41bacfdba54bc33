"""What a run does when it is told nothing but its goal."""

import numpy as np
import pandas as pd
import pytest

from surecut.api.model import Model
from surecut.evaluation import defaults
from surecut.evaluation.run import run_to_end
from surecut.evaluation.spec import RunSpec
from surecut.evaluation.study import study_of
from surecut.promise.goal import Goal
from surecut.table.reading import table_from_frame
from tests.engine.promise.whole_runs import START, oversampled, people


def run_on(frame, target=0.85, **spec):
    table = table_from_frame(frame)
    return table, run_to_end(table, RunSpec("knn", goal=Goal(target), **spec))


def dated(rows, drift=0.0, seed=0):
    rng = np.random.default_rng(seed)
    days = rng.integers(400, size=rows)
    return people(rows, rng, drift * days / 400)[0].assign(created=START + pd.to_timedelta(days, "D"))


def test_a_small_table_calibrates_on_every_row_and_learns_from_all():
    result = run_on(people(500, np.random.default_rng(0))[0])[1]
    assert result.calibration.is_pooled and result.promise().promised
    assert result.calibration.answers.rows.tolist() == result.final.rows.tolist() == list(range(500))


@pytest.mark.parametrize("asked", [{"calibration_share": 0.25}, {"repeats": 2}, {}])
def test_a_given_share_or_a_large_table_locks_rows_away(monkeypatch, asked):
    monkeypatch.setattr(defaults, "MOST_POOLED_ROWS", 20_000 if asked else 499)
    result = run_on(people(500, np.random.default_rng(0))[0], **asked)[1]
    locked = result.calibration.answers.rows
    assert len(locked) == 125 and sorted([*locked, *result.final.rows]) == list(range(500))


@pytest.mark.parametrize("asked", [{}, {"repeats": 3}, {"calibration_share": 0.3}])
def test_with_an_event_date_every_checked_row_is_later_than_its_model(asked):
    frame = dated(1500)
    table, result = run_on(frame, **asked)
    answers, study = result.calibration.answers, study_of(table, result.spec, result.layout)
    assert result.spec.order_by == "created" and result.promise().policy.horizon is None
    if answers.splits is None:
        assert frame.created[result.final.rows].max() < frame.created[answers.rows].min()
    for split in range(result.splits_done):
        tested = result.tested.rows[result.tested.splits == split]
        assert frame.created[study.training(split).features.rows].max() < frame.created[tested].min()


def test_choosing_a_protocol_overrules_the_date():
    assert run_on(dated(400), protocol="kfold")[1].spec.order_by is None


def test_a_decaying_accuracy_is_promised_only_up_to_a_day():
    table, result = run_on(dated(12_000, drift=0.9), target=0.45)
    horizon = result.promise().policy.horizon
    assert horizon.column == "created" and 430 < horizon.day - (START - pd.Timestamp(0)).days < 450
    new = people(60, np.random.default_rng(1))[0].drop(columns="label")
    soon, late = (new.assign(created=START + pd.Timedelta(days=days)) for days in (410, 480))
    model = Model.from_run(table, result)
    assert "auto" in set(model.score(soon, hold=False).decision)
    assert set(model.score_with_summary(late)[0].decision) == {"review"}


def test_an_oversampled_class_is_learned_as_if_it_had_not_been():
    frame = oversampled(1000, 1, np.random.default_rng(0))[0]
    result = run_on(frame)[1]
    assert sorted(map(tuple, frame.iloc[result.final.rows].to_numpy())) == sorted(map(tuple, frame[:500].to_numpy()))
    assert len(result.calibration.answers) == 500


def test_a_few_flags_repeat_by_nature_and_are_still_decided():
    rng = np.random.default_rng(0)
    flags = pd.DataFrame(rng.choice(["yes", "no"], (2000, 3)), columns=list("abc"))
    frame = flags.assign(label=np.where((flags.a == flags.b) ^ (rng.random(2000) < 0.04), "go", "stop"))
    assert run_on(frame, 0.9)[1].promise().decided == 1
