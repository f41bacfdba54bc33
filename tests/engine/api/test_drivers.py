"""Which columns matter, to a run and to a row, and what follows for odd values."""

import numpy as np
import pandas as pd
import pytest

from surecut.api.model import Model
from surecut.model.explain import Explainer
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.table.reading import table_from_frame
from tests.engine.api.loans import fitted, loans, on_loans
from tests.engine.model.tables import finish, word_counts, word_table

ALGORITHMS = ["knn", "svm", "boosted"]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_the_drivers_are_the_columns_behind_the_label(algorithm):
    result = on_loans(algorithm)[0]
    found = {d.column: (result.classes[d.favours], d.value) for d in result.drivers if d.importance > 0.02}
    assert found == {"debt": ("default", None), "income": ("pays", None), "branch": ("default", "docks")}
    assert result.drivers[0].column == "debt"


def test_columns_that_matter_only_together_are_found_and_have_no_direction():
    frame = loans(2000)
    frame["label"] = np.where((frame.debt > 50) == (frame.income > 50), "same", "other")
    result, model = fitted(frame, "knn")
    assert {(d.column, d.favours) for d in result.drivers[:2]} == {("debt", None), ("income", None)}
    assert "'debt' is 9999" in model.score(frame[:1].assign(debt=9999)).reason[0]


def test_a_column_that_another_stands_in_for_is_still_minded():
    frame = loans().assign(echo=lambda rows: rows.debt + np.random.default_rng(1).normal(0, 3, len(rows)))
    assert "'echo' is 9999" in fitted(frame)[1].score(frame[:1].assign(echo=9999)).reason[0]


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("change", [{"clerk": "cat"}, {"shoe": 1e6}, {"shoe": np.nan}, {"shoe": "huge"}])
def test_nothing_is_odd_in_a_useless_column_or_sways_the_answer(algorithm, change):
    frame, model = loans(400, seed=1), on_loans(algorithm)[1]
    usual, (scored, summary) = model.score(frame), model.score_with_summary(frame.assign(**change))
    assert summary.odd <= 1 and not summary.shifted
    assert (scored.prediction == usual.prediction).mean() > 0.92


@pytest.mark.parametrize(
    ("change", "reason"),
    [({"branch": "moon"}, "'branch' is 'moon'"), ({"income": 999}, "far outside"), ({"debt": np.nan}, "is blank")],
)
def test_the_same_is_odd_in_a_column_that_matters(change, reason):
    scored = on_loans()[1].score(loans(1, seed=1).assign(**change))
    assert scored.decision[0] == "review" and reason in scored.reason[0]


def test_new_values_are_ordinary_where_the_check_met_many():
    def with_towns(frame, seed):
        towns = np.random.default_rng(seed).zipf(1.4, len(frame))
        return frame.assign(town=[f"T{town}" for town in towns], label=frame.label.where(towns != 1, "default"))

    table = table_from_frame(with_towns(loans(), 0)).with_choices({"types": {"town": "category"}})
    model, new = Model.from_run(table, finish(table, "boosted")), with_towns(loans(1000, seed=1), 1)
    assert model.score_with_summary(new)[1].odd < 5
    assert model.score_with_summary(new.assign(town=[f"New {row}" for row in range(1000)]))[1].moved == ("town",)


def test_calibration_screens_the_rows_that_scoring_would():
    frame = loans().astype({"debt": object, "shoe": object})
    frame.loc[::97, "debt"], frame.loc[1::89, "shoe"] = "oops", "oops"
    result, model = fitted(frame, calibration_share=0.4)
    answers = result.calibration.answers
    scored = model.with_threshold(-1).score(frame.iloc[answers.rows])
    assert list(answers.screened) == list(scored.decision == "review")
    assert answers.screened[answers.rows % 97 == 0].all() and 2 < answers.screened.sum() < 14


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_rows_top_reason_is_the_cell_that_decided_it(algorithm):
    usual = {"debt": 50, "income": 50, "branch": "hill", "shoe": 40, "clerk": "ann"}
    frame = pd.DataFrame([usual | {"debt": 68}, usual | {"debt": 51, "income": 28}, usual | {"branch": "docks"}])
    scored = on_loans(algorithm)[1].score(frame, reasons=2)
    cells = [text.split(" | ") for text in scored.top_reasons]
    assert cells[0][0] == "debt = 68" and cells[1][0] == "income = 28" and "branch = docks" in cells[2]
    assert max(map(len, cells)) <= 2 and list(scored.prediction) == ["default"] * 3
    assert on_loans(algorithm)[1].score(frame[1:2], reasons=2).top_reasons[1] == scored.top_reasons[1]


def test_the_why_panel_has_the_reasons_too():
    frame, result = loans(), on_loans()[0]
    row = int(max(result.tested.rows, key=lambda row: frame.debt[row]))
    assert Explainer(table_from_frame(frame), result).explain(row, Job()).reasons[0] == f"debt = {frame.debt[row]}"


def test_a_sparse_rows_reasons_are_cells_that_it_has(tmp_path):
    table, (matrix, _) = word_table(tmp_path / "words.svm"), word_counts(30, seed=1)
    scored = Model.from_run(table, finish(table, "svm")).score(matrix, reasons=3)
    cells = [(row, *cell.split(" = ")) for row, text in enumerate(scored.top_reasons) for cell in text.split(" | ")]
    assert len(cells) > 60 and all(0 < matrix[row, int(name[1:]) - 1] == float(value) for row, name, value in cells)


def test_no_rows_have_no_reasons_and_too_many_reasons_are_refused():
    assert list(on_loans()[1].score(loans(3)[:0], reasons=2).top_reasons) == []
    with pytest.raises(SurecutError, match="from 0 to 12"):
        on_loans()[1].score(loans(3), reasons=13)
