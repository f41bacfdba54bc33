import os
import subprocess
import sys
from dataclasses import replace

import pytest

from surecut.api.model import Model
from surecut.classifiers.algorithm import Confidence
from surecut.classifiers.catalog import ALGORITHMS
from surecut.io.options import ReadOptions
from surecut.model.explain import Explainer
from surecut.project.project import DataProblem, Project, SavedRun, load_project, save_project
from surecut.project.project_file import ProjectFile
from surecut.project.recovery import Recovery, abandoned
from surecut.runtime.errors import SurecutError
from surecut.runtime.jobs import Job
from surecut.table.reading import read_pasted, read_table
from tests.engine.model.tables import accounts, accounts_table, assert_same_result, finish

VIEW = {"threshold": 0.75, "overlaid": [1], "$odd": None}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "work" / "data").mkdir(parents=True)
    table = accounts_table(tmp_path / "work" / "data" / "accounts.csv")
    narrower = table.with_role("b", "ignored")
    return Project(table, (SavedRun(finish(narrower), narrower), SavedRun(finish(table, target=None), table)), VIEW)


@pytest.fixture
def saved(project, tmp_path):
    save_project(path := tmp_path / "work" / "accounts.surecut", project)
    return path


def test_a_project_comes_back_whole(project, saved):
    opened, new = load_project(saved), accounts(30, seed=1)
    assert (opened.view, opened.notes, opened.table.choices()) == (VIEW, (), project.table.choices())
    for before, after in zip(project.runs, opened.runs, strict=True):
        assert_same_result(before.result, after.result)
        assert after.table.columns == before.table.columns
        scored = [Model.from_run(run.table, run.result).score(new) for run in (before, after)]
        assert scored[0].equals(scored[1])
    assert opened.runs[1].table is opened.table and opened.runs[0].table.grid is opened.table.grid


def test_the_reading_options_and_a_test_file_are_kept(tmp_path):
    accounts().to_csv(tmp_path / "a.csv", index=False, sep="|")
    accounts(40, seed=1).replace({"label": {"late": "lost"}}).to_csv(tmp_path / "test.csv", index=False)
    table, test = read_table(tmp_path / "a.csv", ReadOptions(separator="|")), read_table(tmp_path / "test.csv")
    run = SavedRun(finish(table, test_table=test, protocol="file"), table, test)
    save_project(path := tmp_path / "p.surecut", Project(table, (run,), {}, test))
    opened = load_project(path)
    assert (opened.table.options, opened.test_table.row_count) == (table.options, 40)
    assert_same_result(run.result, opened.runs[0].result)
    (tmp_path / "test.csv").unlink()
    with pytest.raises(DataProblem, match=r"needs the data file test\.csv") as problem:
        load_project(path)
    assert problem.value.avoidable and load_project(path, accept_changed=True).test_table is None


@pytest.mark.parametrize("move", ["together", "beside", "renamed"])
def test_moved_data_is_found(project, saved, tmp_path, move):
    data = project.table.path
    if move == "together":
        saved = saved.parent.rename(tmp_path / "elsewhere") / saved.name
        data = saved.parent / "data" / data.name
    else:
        data = data.rename(saved.parent / data.name if move == "beside" else data.with_name("2024.csv"))
    opened = load_project(saved)
    assert (opened.table.path, len(opened.runs)) == (data, 2) and "has moved" in opened.notes[0]


def test_missing_data_can_be_located(project, saved, tmp_path):
    moved = project.table.path.rename(tmp_path / "far.csv")
    with pytest.raises(DataProblem, match=r"needs the data file accounts\.csv") as problem:
        load_project(saved, accept_changed=True)
    assert not problem.value.changed and not problem.value.avoidable
    assert len(load_project(saved, located={problem.value.path: moved}).runs) == 2


def test_changed_data_is_never_shown_with_the_old_runs(project, saved):
    accounts(seed=3).drop(columns="code").to_csv(project.table.path, index=False)
    with pytest.raises(DataProblem, match="has changed") as problem:
        load_project(saved)
    opened = load_project(saved, accept_changed=True)
    assert problem.value.changed and (opened.runs, opened.lost_runs) == ((), 2)
    assert opened.table.column("secret").role == "ignored"


def test_a_project_never_replaces_its_data(project):
    with pytest.raises(SurecutError, match="would be overwritten"):
        save_project(project.table.path, project)


def test_pasted_cells_are_kept_in_the_project(tmp_path):
    table = read_pasted(accounts(100).to_csv(sep="\t", index=False))
    save_project(tmp_path / "p.surecut", Project(table, (SavedRun(finish(table), table),)))
    opened = load_project(tmp_path / "p.surecut")
    assert opened.table.text(range(100)) == table.text(range(100)) and len(opened.runs) == 1


def test_only_the_work_of_a_dead_process_is_offered(project, saved, tmp_path, monkeypatch):
    folder = tmp_path / "state" / "recovery"
    Recovery(folder).keep(project, None, Job())
    assert abandoned(folder) == []
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE, stderr=subprocess.PIPE) as other:
        with monkeypatch.context() as patch:
            patch.setattr(os, "getpid", lambda: other.pid)
            recovery = Recovery(folder)
        recovery.keep(project, origin := ProjectFile.as_it_is(saved), Job())
        written = {file: file.stat().st_ino for file in folder.glob("*.surecut")}
        recovery.keep(replace(project, view={"threshold": 0.5}), origin, Job())
        assert written == {file: file.stat().st_ino for file in folder.glob("*.surecut")}
        assert abandoned(folder) == []
        other.kill()
    (work,) = abandoned(folder)
    assert (work.name, work.saved) == (saved.name, origin)
    assert (len(work.load().runs), work.load().view) == (2, {"threshold": 0.5})
    work.discard()
    assert abandoned(folder) == [] and len(list(folder.iterdir())) == 2


def test_discarded_work_leaves_nothing_and_can_be_kept_again(project, tmp_path):
    recovery = Recovery(folder := tmp_path / "recovery")
    for _ in range(2):
        recovery.keep(project, None, Job())
        assert len(load_project(next(folder.glob("*.surecut"))).runs) == 2
        recovery.discard()
        assert not list(folder.iterdir())


def test_a_run_outlives_a_change_in_the_heuristics(project, saved, monkeypatch):
    new = accounts(30, seed=1)
    before = [Model.from_run(run.table, run.result).score(new) for run in project.runs]
    monkeypatch.setattr("surecut.table.roles.assign.is_id", lambda column, *_: column.name in ("id", "region"))
    opened = load_project(saved)
    assert opened.table.column("region").role != "feature" and not opened.lost_runs
    for run, scored in zip(opened.runs, before, strict=True):
        assert run.table.column("region").role == "feature"
        assert Model.from_run(run.table, run.result).score(new).equals(scored)
        assert not Explainer(run.table, run.result).explain(run.result.tested.rows[0], Job()).note


def test_a_run_outlives_a_new_confidence_of_its_algorithm(project, saved, monkeypatch):
    knn = ALGORITHMS["knn"]
    monkeypatch.setitem(ALGORITHMS, "knn", replace(knn, confidences=(Confidence("gap", "Gap", ""), *knn.confidences)))
    result = load_project(saved).runs[0].result
    assert result.confidences == knn.confidences and result.promise().policy == project.runs[0].result.promise().policy
