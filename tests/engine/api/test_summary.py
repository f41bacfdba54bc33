"""Whether the promise held on a scored file, and whether it still applies."""

import numpy as np
import pandas as pd
import pytest

from surecut.api.model import Model
from surecut.api.scoring import score_file
from surecut.api.summary import PromiseWarning
from surecut.promise.goal import Goal
from surecut.table.reading import table_from_frame
from tests.engine.model.tables import CHOICES, accounts, finish, trained


def summary_of(frame, model=None):
    return (model or trained()[2]).score_with_summary(frame)[1]


def test_the_promise_holds_on_rows_of_the_same_source():
    frame = accounts(2000, seed=1)
    scored, summary = trained()[2].score_with_summary(frame)
    decided = scored[scored.decision == "auto"]
    assert summary.accuracy == pytest.approx((decided.prediction == decided.label).mean())
    assert (summary.held, summary.shifted, summary.warnings, summary.checked) == (True, False, (), len(decided))
    assert "The promise held" in str(summary)


def test_a_broken_promise_is_a_warning():
    frame = accounts(300, seed=1)
    frame["label"] = frame.label[::-1].to_numpy()
    with pytest.warns(PromiseWarning, match="did not hold.*too far off to be chance"):
        trained()[2].score(frame)


def test_without_usable_labels_nothing_is_claimed():
    frame = accounts(50, seed=1)
    assert summary_of(frame.drop(columns="label")).held is None
    assert summary_of(frame.assign(label="to do")).held is None


def test_shifted_confidences_are_reported_without_labels():
    frame = accounts(500, seed=1).drop(columns="label")
    frame[["PAY_0", "b"]] = 1.5 + 0.2 * (frame[["PAY_0", "b"]] - 1.5)
    summary = summary_of(frame)
    assert summary.shifted and "the confidences are lower" in summary.warnings[0]


def test_chance_and_empty_rows_are_no_shift():
    assert not any(summary_of(accounts(rows, seed)).shifted for rows in (1, 10, 300) for seed in range(1, 15))
    assert not summary_of(accounts(300, seed=1).reindex(range(900))).shifted


def test_a_refused_promise_sends_every_row_to_review():
    table, result, _ = trained()
    scored = Model.from_run(table, result, result.promise(Goal(0.999))).score(accounts(20, seed=1))
    assert set(scored.decision) == {"review"} and set(scored.reason) == {"no promise could be made"}


def test_a_hand_set_threshold_promises_nothing():
    table, result, _ = trained()
    summary = summary_of(accounts(20, seed=1), Model.from_run(table, result, result.promise(), threshold=0.6))
    assert summary.held is None and summary.accuracy and "Not promised" in str(summary)


def test_labels_are_checked_as_one_class_against_the_rest():
    frame = accounts()
    frame["label"] = np.where(frame.label == "late", "late", frame.region)
    table = table_from_frame(frame).with_choices(CHOICES)
    model = Model.from_run(table, finish(table, settings={"positive": "late"}))
    assert model.classes == ("not late", "late")
    assert summary_of(accounts(200, seed=1), model).accuracy > 0.9  # even `pays`, a new class, is not late


def test_the_training_table_itself_proves_nothing(tmp_path):
    accounts().sample(frac=1, random_state=0).reindex(range(403)).to_csv(tmp_path / "copy.csv", index=False)
    for summary in (summary_of(accounts()), score_file(trained()[2], tmp_path / "copy.csv", tmp_path / "out.csv")):
        assert (summary.held, summary.accuracy, summary.shifted) == (None, None, False)
        assert "that the model learned from" in str(summary)


def test_two_rows_are_too_few_to_tell_even_if_they_are_copied():
    for frame in (accounts(2, seed=1), pd.concat([accounts(2, seed=1)] * 200)):
        summary = summary_of(frame)
        assert (summary.held, summary.verdict, summary.accuracy) == (None, "too few to tell", 1)


def test_any_part_of_the_training_table_is_left_out_of_the_verdict():
    summary = summary_of(accounts()[50:350])
    assert (summary.held, summary.verdict, summary.checked) == (None, "too few to tell", 0)
    fresh = accounts(20, seed=1).assign(label=lambda frame: frame.label.map({"late": "pays", "pays": "late"}))
    summary = summary_of(pd.concat([accounts(), fresh]))
    assert (summary.held, summary.verdict) == (False, "failed") and 15 < summary.checked <= 20


def test_the_rows_of_one_customer_are_one_piece_of_evidence():
    table = table_from_frame(accounts().assign(customer=np.arange(400) // 2)).with_choices(CHOICES)
    table = table.with_role("customer", "group")
    model, new = Model.from_run(table, finish(table)), accounts(400, seed=1)
    assert summary_of(new.assign(customer=np.arange(400) // 2), model).verdict == "confirmed"
    assert summary_of(new.assign(customer=np.arange(400) // 100), model).verdict == "too few to tell"
