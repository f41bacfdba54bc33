import math
import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from surecut.api.model import Model
from surecut.presentation.promise_words import statement
from surecut.promise.answers import Answers
from surecut.promise.certify import Calibration
from surecut.promise.evidence import binomial
from surecut.promise.goal import Goal
from surecut.promise.promise import certify_goal
from surecut.promise.refusal import Refusal
from surecut.table.reading import read_table, table_from_frame
from tests.engine.model.tables import CHOICES, accounts, finish, trained, word_counts
from tests.shared_data import shared_file


def answers_of(*steps, **structure):
    """From (confidence, rows, errors)."""
    confidence = np.concatenate([np.full(rows, float(value)) for value, rows, _ in steps])
    truth = np.concatenate([np.arange(rows) < errors for _, rows, errors in steps]).astype(np.int32)
    return Answers(("a", "b"), np.arange(len(truth)), truth, np.zeros_like(truth), {"c": confidence}, **structure)


def threshold_for(planning, answers, target, plain=None):
    certified = certify_goal(Calibration(answers, plain, planning), Goal(target), "c")
    return math.inf if isinstance(certified, Refusal) else certified[0].thresholds[0]


def test_p_values_are_the_binomial_tail():
    decided, errors = np.array([0, 1, 29, 500, 500, 7]), np.array([0, 0, 0, 38, 60, 7])
    assert binomial.p_values(decided, errors, 0.1) == pytest.approx(binom.cdf(errors, decided, 0.1))


@pytest.mark.parametrize(("target", "rows"), [(0.9, 29), (0.95, 59), (0.99, 299)])
def test_the_fewest_rows_that_can_prove_a_target(target, rows):
    assert binomial.faultless_rows_needed(1 - target) == rows
    found = [threshold_for(answers_of((1, 100, 0)), answers_of((1, n, 0)), target) for n in (rows - 1, rows)]
    assert found == [math.inf, 0]


def test_the_walk_starts_where_planned_and_ends_at_the_first_failure():
    planning = answers_of((4, 10, 0), (3, 290, 0), (2, 100, 30), (1, 600, 200))
    assert threshold_for(planning, answers_of((4, 10, 5), (3, 290, 0), (2, 100, 10), (1, 600, 200)), 0.9) == 2
    assert threshold_for(planning, answers_of((4, 10, 0), (3, 290, 0), (2, 100, 50), (1, 600, 0)), 0.9) == 3
    assert threshold_for(planning, answers_of((4, 10, 0), (3, 290, 60), (2, 700, 0)), 0.9) == math.inf


def test_a_rule_must_pass_on_the_plain_split_too():
    good, bad = answers_of((2, 500, 5), (1, 500, 5)), answers_of((2, 500, 5), (1, 500, 200))
    assert [threshold_for(bad, good, 0.9, plain) for plain in (good, bad)] == [0, 2]


def test_faultless_groups_count_as_groups():
    """Nothing shows how their errors would bunch, so they might bunch wholly."""
    found = [threshold_for(None, answers_of((1, 5 * n, 0), groups=np.arange(5 * n) // 5), 0.9) for n in (12, 40)]
    assert found == [math.inf, 0]


def test_large_groups_weigh_as_their_rows_do():
    groups = np.append(np.arange(1000) // 50, 20 + np.arange(2000))
    wrong = np.random.default_rng(0).permutation(1000) < 400
    answers = answers_of((1, 3000, 0), groups=groups)
    answers.truth[:1000] = wrong
    assert [threshold_for(None, answers, target) for target in (0.9, 0.78)] == [math.inf, 0]


def test_advice_on_more_rows_does_not_rest_on_a_few():
    def refusal(rows, errors):
        return certify_goal(Calibration(answers_of((1, rows, errors))), Goal(0.9), "c")

    assert refusal(2, 0).times_more is None
    times = refusal(200, 15).times_more
    assert binom.cdf(15 * times, 200 * times, 0.1) < 0.06 < binom.cdf(15 * (times - 1), 200 * (times - 1), 0.1)


def test_the_model_decides_just_the_calibration_rows_that_were_counted(tmp_path):
    frame = accounts(1200).astype({"b": object})
    frame.loc[::40, "b"], frame.loc[5::200, "PAY_0"] = "pending", 1e6 ** np.arange(6)
    frame.to_csv(tmp_path / "a.csv", index=False)
    table = read_table(tmp_path / "a.csv").with_choices(CHOICES).with_type("b", "number")
    result = finish(table)
    answers, promise = result.calibration.answers, result.promise()
    scored = Model.from_run(table, result).score(frame.iloc[answers.rows])
    assert promise.promised and scored.reason.str.contains("pending").any()
    assert ((scored.decision == "auto") == answers.decided(promise.policy.thresholds, promise.policy.confidence)).all()
    assert (scored.confidence == answers.confidences["vote"]).all()


def test_a_sparse_column_beyond_the_training_rows_counts_for_nothing(tmp_path):
    """A new file's are cut off, so a calibration row's must not count either."""
    from scipy.sparse import csr_array
    from sklearn.datasets import dump_svmlight_file

    def calibrated(rows):
        dump_svmlight_file(csr_array(rows), labels, str(tmp_path / "words.svm"), zero_based=False)
        return finish(read_table(tmp_path / "words.svm")).calibration.answers

    rows, labels = word_counts()
    plain = calibrated(rows)
    wider = calibrated(np.column_stack([rows.toarray(), np.isin(np.arange(len(labels)), plain.rows)]))
    assert (plain.confidences["vote"] == wider.confidences["vote"]).all()


def test_the_headline_has_every_figure_and_a_new_target_needs_no_fit(monkeypatch):
    result = trained()[1]
    monkeypatch.setattr(result.final.classifier, "predict", None)
    promise = result.promise(Goal(0.85))
    decided, guessing = round(100 * promise.decided), round(100 * result.majority_accuracy)
    assert statement(result, promise).headline == (
        f"Decides {decided}% of rows automatically, at least 85% right (95% confidence). {100 - decided}% go to "
        f"review, and always guessing 'pays' would be right {guessing}% of the time."
    )


def test_a_refusal_says_why_and_offers_an_estimate():
    result = trained()[1]
    promise = result.promise(Goal(0.99))
    assert (promise.policy.status, promise.policy.threshold, promise.decided) == ("refused", None, 0)
    assert (
        "at least 299 calibration rows without an error, and there are only 100" in statement(result, promise).headline
    )
    assert result.estimate(promise.policy).accuracy >= 0.99 and "not promised" in statement(result, promise).details[-1]


def test_a_class_that_is_never_decided_is_named_in_the_headline():
    rng = np.random.default_rng(0)
    table = table_from_frame(
        pd.DataFrame({"x": rng.random(2000), "label": rng.choice(["ok", "fraud"], 2000, p=[0.97, 0.03])})
    )
    result = finish(table, settings={"k": 51, "weights": "uniform"})
    answers, promise = result.calibration.answers, result.promise()
    fraud = answers.truth == result.classes.index("fraud")
    waved = (fraud & answers.decided(promise.policy.thresholds, "vote")).sum()
    assert (
        f"Class 'fraud' is seldom recognised automatically, and {waved} of its {fraud.sum()} "
        in statement(result, promise).headline
    )


def test_credit_at_90_percent_says_that_defaulters_are_waved_through():
    result = finish(read_table(shared_file("tables/credit_default.csv.gz")), settings={"k": 101})
    assert re.search(
        r"Class '1' is seldom recognised automatically.* waved through",
        statement(result, result.promise()).headline,
    )


def test_a_promise_for_each_class_gives_each_its_own_threshold():
    frame = accounts(3000)
    frame.loc[(frame.label == "late") & (frame.index % 3 == 0), "label"] = "pays"
    result = finish(table_from_frame(frame).with_choices(CHOICES), per_class=True)
    promise = result.promise()
    thresholds = dict(zip(promise.tally.classes, promise.policy.thresholds, strict=True))
    assert (
        thresholds["pays"] < thresholds["late"] == math.inf
        and "could not be proved for 'late'" in statement(result, promise).details[-1]
    )
