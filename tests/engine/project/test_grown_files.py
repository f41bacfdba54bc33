import shutil
from pathlib import Path

import pandas as pd
import pytest

from surecut.project.project import DataProblem, Project, SavedRun, load_project, save_project
from surecut.table.reading import read_table
from tests.engine.model.tables import accounts, assert_same_result, finish


def dated(frame):
    return frame.assign(day=pd.date_range("2024-01-01", periods=len(frame)), vip=frame["b"] > 0)


@pytest.fixture
def work(tmp_path):
    frame = dated(accounts())
    frame.to_csv(tmp_path / "accounts.csv", index=False)
    table = read_table(tmp_path / "accounts.csv").with_label("label")
    table = table.with_corrected_labels({3: next(name for name in table.labels()[1] if name != frame["label"][3])})
    project = Project(table, (SavedRun(finish(table), table),))
    save_project(tmp_path / "p.surecut", project)
    return frame, project, tmp_path / "accounts.csv", tmp_path / "p.surecut"


def as_a_spreadsheet_saves(frame, path):
    frame = frame.assign(vip=frame["vip"].astype(str).str.upper())
    options = {"float_format": "%.15g", "date_format": "%m/%d/%Y", "lineterminator": "\r\n"}
    frame.to_csv(path, index=False, encoding="utf-8-sig", **options)


@pytest.mark.parametrize("save", [lambda frame, path: frame.to_csv(path, index=False), as_a_spreadsheet_saves])
def test_a_file_that_has_only_grown_keeps_its_runs_and_again_after_saving(work, save):
    frame, project, data, saved = work
    for extra in (20, 35):
        save(pd.concat([frame, dated(accounts(extra, seed=1)).assign(label="new")]), data)
        opened = load_project(saved)
        (run,) = opened.runs
        assert (opened.table.row_count, run.table.row_count) == (len(frame) + extra, len(frame))
        assert_same_result(project.runs[0].result, run.result)
        assert (run.table.labels()[0] == project.table.labels()[0]).all() and "new" in opened.table.labels()[1]
        assert opened.table.corrections == project.table.corrections
        assert any(f"gained {extra} rows" in note for note in opened.notes)
        save_project(saved, Project(run.table, opened.runs))


@pytest.mark.parametrize("column, value", [("b", 0.123), ("label", "other"), ("day", pd.Timestamp("2020-02-20"))])
def test_one_changed_cell_is_no_growth_and_costs_the_corrections_too(work, column, value):
    frame, _, data, saved = work
    frame.loc[len(frame) - 1, column] = value
    pd.concat([frame, frame.head(5)]).to_csv(data, index=False)
    with pytest.raises(DataProblem, match="has changed"):
        load_project(saved)
    assert not load_project(saved, accept_changed=True).table.corrections.labels


def test_a_correction_changes_the_label_and_no_cell(work):
    frame, project, _, _ = work
    codes, classes = project.table.labels()
    assert [row for row, code in enumerate(codes) if classes[code] != frame["label"][row]] == [3]
    assert project.table.text([3], ["label"]) == [[frame["label"][3]]]
    assert "corrections" not in project.table.with_corrected_labels({3: frame["label"][3]}).choices()


def test_a_project_of_format_1_keeps_its_runs_when_lines_are_appended(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "model" / "saved" / "1", tmp_path / "1")
    saved = next((tmp_path / "1").glob("*.surecut"))
    before = load_project(saved)
    text = before.table.path.read_bytes()
    before.table.path.write_bytes(text + text.splitlines(keepends=True)[-1])
    after = load_project(saved)
    assert after.table.row_count == before.table.row_count + 1 and len(after.runs) == len(before.runs) > 0
    assert_same_result(before.runs[0].result, after.runs[0].result)
