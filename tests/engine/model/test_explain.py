import numpy as np
import pandas as pd
import pytest

from surecut.evaluation.study import lay_out
from surecut.model import mistakes
from surecut.model.explain import Explainer
from surecut.model.mistakes import likely_mistakes
from surecut.model.profile import MOST_COLUMNS
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.table.reading import table_from_frame
from tests.engine.model.tables import CHOICES, accounts, finish, read_rows, trained, word_table


def test_the_voters_are_the_nearest_rows_of_the_split_that_answered():
    frame = accounts().dropna()[["id", "PAY_0", "b", "label"]].reset_index(drop=True)
    table, points = table_from_frame(frame), frame[["PAY_0", "b"]].to_numpy()
    result = finish(table, settings={"k": 5, "scaling": "none"}, repeats=4)
    study, explainer = lay_out(table, result.spec), Explainer(table, result)
    for row, split in zip(result.tested.rows[::7], result.tested.splits[::7], strict=True):
        why, training = explainer.explain(row, Job()), study.training(split).features.rows
        distances = np.linalg.norm(points[training] - points[row], axis=1)
        nearest = frame.iloc[training[np.argsort(distances)[:5]]]
        assert [(n.id, n.label, float(n.values[1])) for n in why.neighbours] == list(
            zip(nearest.id, nearest.label, nearest.b, strict=True)
        )
        assert [n.distance for n in why.neighbours] == pytest.approx(np.sort(distances)[:5])
        assert sum(n.weight for n in why.neighbours if n.label == why.prediction) > 0.5
        assert (why.id, why.truth, why.columns, why.note) == (frame.id[row], frame.label[row], ("PAY_0", "b"), "")
        low, high, profile = points[training, 0].min(), points[training, 0].max(), why.profile[0]
        assert (float(profile.low), float(profile.high), float(profile.nearest)) == (low, high, nearest.PAY_0.iloc[0])
        assert profile.position == pytest.approx((points[row, 0] - low) / (high - low))


def test_a_row_that_was_not_tested_has_no_explanation():
    table, result, _ = trained()
    with pytest.raises(SurecutError, match="did not test"):
        Explainer(table, result).explain(result.calibration.answers.rows[0], Job())


def test_a_test_files_row_is_shown_as_it_was_typed():
    table, other = trained()[0], accounts(30, seed=1).rename(columns={"PAY_0": "pay_0"}).assign(region=" NORTH")
    test_table = table_from_frame(other)
    why = Explainer(table, finish(table, test_table=test_table, protocol="file"), test_table).explain(4, Job())
    assert (why.id, why.values[0], why.values[2]) == (other.id[4], str(other.pay_0[4]), " NORTH")
    assert why.profile[2].position is None and all(n.id.startswith("0-") for n in why.neighbours)


def test_a_date_has_one_line_with_the_range_of_its_first_feature():
    table = table_from_frame(accounts(100).assign(day=np.resize(["2021-03-05", "2024-12-31", "2022-01-09"], 100)))
    result = finish(table, target=None)
    (day,) = [c for c in Explainer(table, result).explain(result.tested.rows[0], Job()).profile if "day" in c.name]
    assert (day.low, day.high) == ("January", "March")


def test_a_wide_table_shows_the_columns_that_the_rows_use():
    cells = (np.random.default_rng(0).random((80, 300)) < 0.05).astype(int)
    cells[np.arange(300) % 80, np.arange(300)] = 1
    table = table_from_frame(pd.DataFrame(cells).add_prefix("w").assign(label=list("ab") * 40))
    result = finish(table, target=None)
    why = Explainer(table, result).explain(row := result.tested.rows[0], Job())
    assert len(why.columns) == MOST_COLUMNS and why.values.count("1") >= 0.8 * cells[row].sum()


def test_sparse_rows_are_explained(tmp_path):
    table = word_table(tmp_path / "words.svm")
    result = finish(table, target=None)
    why = Explainer(table, result).explain(row := result.tested.rows[0], Job())
    assert list(map(float, why.values)) == table.features().matrix[[row]].toarray()[0].tolist()


def test_a_whole_cluster_is_exported(tmp_path):
    table = trained()[0]
    result = finish(table, "sort-modal", settings={"window": 100})
    explainer, row = Explainer(table, result), result.tested.rows[0]
    why = explainer.explain(row, Job())
    explainer.write_voters(row, tmp_path / "voters.csv", Job())
    written = read_rows(tmp_path / "voters.csv")
    assert len(written) == why.voter_count >= 100 == len(why.neighbours)
    assert [(line["id"], int(line["row"])) for line in written[:100]] == [(n.id, n.row + 1) for n in why.neighbours]


@pytest.mark.parametrize("most_searched", [10_000, 100])
def test_flipped_labels_are_found_but_never_among_the_calibration_rows(monkeypatch, most_searched):
    monkeypatch.setattr(mistakes, "MOST_SEARCHED", most_searched)
    frame, flipped = accounts(600, overlap=0.3).fillna(1.5), np.arange(5, 600, 50)
    truth = frame.label.copy()
    frame.loc[flipped, "label"] = truth[flipped].map({"late": "pays", "pays": "late"})
    table = table_from_frame(frame).with_choices(CHOICES)
    result = finish(table, protocol="kfold", calibration_share=0.25, repeats=1)
    found = likely_mistakes(table, result, Job())
    assert {mistake.row for mistake in found} == set(flipped) - set(result.calibration.answers.rows) != set(flipped)
    assert all((m.id, m.label, m.suggested) == (frame.id[m.row], frame.label[m.row], truth[m.row]) for m in found)
    assert [m.share for m in found] == sorted((m.share for m in found), reverse=True)


def test_a_small_class_that_keeps_together_is_no_mistake():
    frame = pd.DataFrame({"x": [*np.linspace(0, 1, 50), 9.1, 9.2], "label": ["common"] * 50 + ["rare"] * 2})
    table = table_from_frame(frame).with_role("x", "feature")
    assert likely_mistakes(table, finish(table, target=None), Job()) == ()
