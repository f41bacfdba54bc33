"""A file that has changed is put on hold, and one from the same source is not."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from surecut import load_model
from surecut.api import model as model_module
from surecut.api.scoring import score_file
from surecut.api.summary import PromiseWarning
from surecut.promise.policy import Horizon
from tests.engine.api.loans import fitted, loans, on_loans
from tests.engine.model.formats import FOLDER
from tests.engine.model.tables import accounts


def changed(rows=500):
    """Every value is still within the training range."""
    return loans(rows, seed=1).drop(columns="label").assign(income=lambda frame: frame.income / 2 + 15)


def test_a_changed_file_is_held_alike_from_a_file_and_from_a_frame(tmp_path):
    model = on_loans()[1]
    changed().to_csv(tmp_path / "new.csv", index=False)
    with pytest.warns(PromiseWarning, match="on hold.*'income' has moved"):
        scored = model.score(changed())
    summary = score_file(model, tmp_path / "new.csv", tmp_path / "out.csv")
    assert (summary.on_hold, summary.shifted, summary.moved, summary.decided) == (True, True, ("income",), 0)
    assert set(scored.decision) == {"review"} and scored.reason.str.startswith("on hold").mean() > 0.8
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "out.csv"), scored)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["new.csv", "out.csv"]


def test_released_rows_are_decided_and_marked():
    held, (scored, summary) = (on_loans()[1].score_with_summary(changed(), hold=hold) for hold in (True, False))
    decided = scored.decision == "auto"
    assert list(decided) == list(held[0].reason.str.startswith("on hold"))
    assert scored.reason[decided].str.startswith("not promised").all()
    assert (summary.on_hold, summary.shifted, summary.decided) == (False, True, decided.sum())
    assert summary.warnings[0].startswith("Not promised") and "It is promised" not in str(summary)


def test_the_labels_of_a_held_file_confirm_nothing():
    summary = on_loans()[1].score_with_summary(changed().assign(label=loans(500, seed=1).label))[1]
    assert (summary.held, summary.checked, summary.accuracy) == (None, 0, None)
    assert "If the rows were released" in str(summary) and "The promise held" not in str(summary)


def test_a_column_that_is_out_of_range_in_most_rows_holds_the_rest():
    frame = loans(100, seed=1)
    frame.loc[5:, "debt"] += 150
    summary = on_loans()[1].score_with_summary(frame)[1]
    assert (summary.on_hold, summary.moved, summary.odd) == (True, ("debt",), 95)


def test_odd_rows_among_ordinary_ones_hold_nothing():
    frame = loans(600, seed=1)
    frame.loc[::2, "branch"] = "moon"
    summary = on_loans()[1].score_with_summary(frame)[1]
    assert not summary.shifted and summary.decided > 250 and "(see 'branch')" in summary.sentences[0]


def test_a_new_class_is_held_although_no_column_has_moved_much():
    def beans(rows, seed, shares):
        rng = np.random.default_rng(seed)
        kind = rng.choice(3, rows, p=shares)
        length = rng.normal(10, 1, rows) + 4 * (kind == 1)
        width = length * np.where(kind == 2, 0.55, 0.5) + rng.normal(0, 0.1, rows)
        return pd.DataFrame({"length": length, "width": width, "label": np.array(["a", "b", "c"])[kind]})

    model = fitted(beans(1500, 0, [0.5, 0.5, 0]), "knn")[1]
    assert not model.score_with_summary(beans(2000, 1, [0.5, 0.5, 0]))[1].shifted
    summary = model.score_with_summary(beans(2000, 1, [0.46, 0.46, 0.08]).drop(columns="label"))[1]
    assert summary.on_hold and "a new class" in summary.warnings[0]


def test_a_month_of_its_own_is_no_change():
    def dated(rows, seed, months):
        frame, month = loans(rows, seed), np.random.default_rng(seed).choice(months, rows)
        return frame.assign(month=month, debt=frame.debt - 8 * (month == "dec"))

    result, model = fitted(dated(1500, 0, ["oct", "nov", "dec"]))
    assert {driver.column: driver.importance for driver in result.drivers}["month"] > 0.02
    assert not model.score_with_summary(dated(500, 1, ["nov"]))[1].shifted


def test_copies_of_a_few_rows_are_no_evidence_of_change():
    model, frame = on_loans()[1], loans(3, seed=1)
    assert not model.score_with_summary(pd.concat([frame] * 200))[1].shifted


def test_how_a_long_file_is_cut_up_changes_nothing(monkeypatch):
    model, frame = on_loans()[1], pd.concat([loans(12_000, seed=2), changed(24_000)])
    whole = model.score_with_summary(frame)[1]
    monkeypatch.setattr(model_module, "batch_rows", lambda _: 5000)
    assert model.score_with_summary(frame)[1] == whole and whole.on_hold


def test_without_a_promise_a_changed_file_only_warns():
    scored, summary = on_loans()[1].with_threshold(0.6).score_with_summary(changed())
    assert summary.shifted and not summary.on_hold and summary.decided == (scored.decision == "auto").sum() > 0
    assert "were still decided" in summary.warnings[0]


def test_a_model_of_format_1_only_warns():
    frame = accounts(500, seed=1).drop(columns="label")
    model = load_model(FOLDER / "1" / "knn.surecut-model")
    assert not model.score_with_summary(frame)[1].shifted
    frame[["PAY_0", "b"]] = 1.5 + 0.2 * (frame[["PAY_0", "b"]] - 1.5)
    summary = model.score_with_summary(frame)[1]
    assert summary.shifted and not summary.on_hold and summary.decided > 0


def test_rows_beyond_the_horizon_go_to_review():
    model, day = on_loans()[1], int(np.datetime64("2025-03-31").astype(int))
    policy = replace(model.policy, horizon=Horizon("Opened", day))
    model = replace(model, pipeline=replace(model.pipeline, policy=policy))
    frame = pd.concat([loans(1, seed=1).assign(debt=70)] * 3).assign(opened=["2025-03-31 23:00", "2025-04-01", None])
    scored, summary = model.score_with_summary(frame)
    assert list(scored.decision) == ["auto", "review", "auto"] and "dated after" in scored.reason.iloc[1]
    assert "1 row is dated after" in summary.sentences[0]


def test_a_table_drawn_with_the_same_seed_as_the_halves_is_halved_fairly():
    def drawn(rows, seed):
        rng = np.random.default_rng(seed)
        late = rng.random(rows) < 0.3
        return pd.DataFrame(rng.normal(size=(rows, 3)) + 1.3 * late[:, None], columns=list("abc")).assign(label=late)

    model = fitted(drawn(2000, 0), "knn", repeats=None, protocol="kfold")[1]
    assert not model.score_with_summary(drawn(6000, 1))[1].shifted
