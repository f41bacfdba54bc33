import numpy as np
import pandas as pd
import pytest

from surecut import SurecutError
from surecut.evaluation.run import run_to_end
from surecut.evaluation.spec import RunSpec
from surecut.presentation.exports import write_curves, write_predictions
from surecut.runtime.jobs import Job
from tests.engine.presentation.runs import run_of


def predictions(path, table, result, **options):
    write_predictions(path, table, result, Job(), **options)
    return pd.read_csv(path, dtype={"id": str})


def test_predictions_name_their_rows_and_hold_no_formula(table, tmp_path):
    written = predictions(tmp_path / "p.csv", table, run_of(table))
    source = pd.read_csv(table.path, dtype=str).iloc[written["row"] - 1]
    assert list(written["id"]) == list(source["id"])
    assert list(written["actual"]) == list(source["class"].replace("=1+1", "'=1+1"))
    assert list(written["outcome"] == "right") == list(written["actual"] == written["prediction"])
    assert "decision" not in written


def test_a_row_at_the_threshold_is_decided(table, tmp_path):
    result = run_of(table)
    threshold = float(np.sort(result.tested.confidences[result.default_confidence])[50])
    written = predictions(tmp_path / "p.csv", table, result, policy=result.hand_set(threshold).policy)
    assert list(written["decision"] == "auto") == list(written["confidence"] >= threshold)
    assert (written["confidence"] == threshold).any()


def test_rejected_rows_are_told_from_wrong_ones(table, tmp_path):
    result = run_of(table, "sort-supervised")
    written = predictions(tmp_path / "p.csv", table, result, policy=result.hand_set(-1).policy)
    rejected = written[written["outcome"] == "rejected"]
    assert set(written["outcome"]) == {"right", "wrong", "rejected"}
    assert rejected.filter(regex="prediction|confidence").isna().all(axis=None)
    assert list(written["decision"] == "review") == list(written["outcome"] == "rejected")


def test_every_point_of_every_curve_follows_from_the_predictions(table, tmp_path):
    result = run_to_end(table, RunSpec("sort-supervised", protocol="kfold", folds=3, repeats=1))
    write_curves(tmp_path / "c.csv", result, Job())
    curves = pd.read_csv(tmp_path / "c.csv")
    assert set(curves["kind"]) == {confidence.name for confidence in result.spec.entry.confidences}
    for kind, points in curves.groupby("kind"):
        rows = predictions(tmp_path / "p.csv", table, result, confidence=kind)
        for point in points.itertuples():
            kept = rows["outcome"][rows["confidence"] >= point.confidence]
            assert (point.right, point.wrong) == ((kept == "right").sum(), (kept == "wrong").sum())
            assert point.rejected == (rows["outcome"] == "rejected").sum()
            assert point.right + point.wrong + point.below_threshold + point.rejected == len(rows)
            assert (point.accuracy, point.surviving) == pytest.approx((point.right / len(kept), len(kept) / len(rows)))


def test_predictions_never_replace_the_data(table):
    before = table.path.read_bytes()
    with pytest.raises(SurecutError, match="overwritten"):
        write_predictions(table.path, table, run_of(table), Job())
    assert table.path.read_bytes() == before
