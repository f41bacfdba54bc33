"""What the window writes and reads back: exports, models, projects and unsaved work."""

import errno
import os
from pathlib import Path
from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QGuiApplication, QImage

import surecut
from surecut.project import recovery
from tests.app.driving import read_rows, run, write_table
from tests.shared_data import shared_file

WRITERS = {
    "html": "a.html",
    "xlsx": "a.xlsx",
    "predictions": "a.csv",
    "plots": "a.png",
    "save_model": "a.surecut-model",
    "save_as": "a.surecut",
}


def test_tables_and_plots_export_what_is_shown(user, tmp_path):
    result = run(user).result
    user.workspace.set_threshold(0.75)
    for command, name in (("predictions", "p.csv"), ("curves", "c.csv"), ("plots", "p.png"), ("plots", "p.svg")):
        user.choose(command, tmp_path / name)
    decisions = [row["decision"] == "auto" for row in read_rows(tmp_path / "p.csv")]
    assert decisions == list(result.tested.confidences["vote"] >= 0.75)
    assert len(read_rows(tmp_path / "c.csv")) == len(result.curve())
    assert "#0072b2" in ElementTree.tostring(ElementTree.parse(tmp_path / "p.svg").getroot(), "unicode")
    user.choose("copy_plots")
    assert QGuiApplication.clipboard().image().size() == QImage(str(tmp_path / "p.png")).size()
    QGuiApplication.clipboard().clear()


def test_a_saved_model_comes_with_a_notice_and_scores_as_the_run_does(user, table_file, tmp_path):
    run(user)
    user.set_target(75)
    user.choose("save_model", tmp_path / "m.surecut-model")
    assert "contains your training rows" in user.dialogs.messages[0]
    assert surecut.load_model(tmp_path / "m.surecut-model").policy.target == 0.75
    user.choose("score", table_file, tmp_path / "by-run.csv")
    user.choose("open_model", tmp_path / "m.surecut-model", table_file, tmp_path / "by-file.csv")
    assert read_rows(tmp_path / "by-run.csv") == read_rows(tmp_path / "by-file.csv") and user.workspace.runs


def test_a_libsvm_model_is_imported(new_user, tmp_path):
    model, data, answers = (shared_file(f"files/heart_scale{ending}") for ending in (".model", "", "_out"))
    new_user().choose("open_model", model, data, tmp_path / "out.csv")
    assert [int(row["prediction"]) for row in read_rows(tmp_path / "out.csv")] == list(
        map(int, answers.read_text().split())
    )


def test_unlabelled_rows_are_scored_with_their_neighbours(new_user, tmp_path):
    user = new_user(write_table(tmp_path / "part.csv", unlabelled=25))
    run(user)
    user.dialogs.on_dialog = lambda dialog: hasattr(dialog, "name_neighbours") and dialog.name_neighbours.click()
    user.choose("score_unlabelled", tmp_path / "out.csv")
    rows = read_rows(tmp_path / "out.csv")
    assert [row["id"] for row in rows] == [f"A{n:05}" for n in range(25)]
    assert list(rows[0].values())[-1].startswith("A0")


def test_cancelled_scoring_leaves_no_file(user, tmp_path, monkeypatch):
    from surecut.model.model import Model

    def judge_until_cancelled(self, grid, job, neighbours):
        while True:
            job.report("Judging", 0.5)

    run(user)
    monkeypatch.setattr(Model, "judge", judge_until_cancelled)
    (folder := tmp_path / "out").mkdir()
    user.choose("score", user.workspace.table.path, folder / "scored.csv", wait=False)
    user.wait(lambda: user.window.status.text.text() == "Judging")
    user.window.status.cancel.click()
    user.wait()
    assert not list(folder.iterdir()) and not user.dialogs.problems


@pytest.mark.parametrize("command", ["curves", "plots", "save_as"])
def test_no_output_replaces_the_data(user, table_file, command):
    before = table_file.read_bytes()
    run(user)
    user.choose(command, table_file)
    assert "would be overwritten" in user.dialogs.problems[0] and table_file.read_bytes() == before


@pytest.mark.parametrize(
    ("owner", "name", "code", "words"),
    [(os, "fsync", errno.ENOSPC, "disk is full"), (Path, "touch", errno.EROFS, "read-only")],
)
def test_a_full_disk_or_read_only_folder_loses_nothing(user, tmp_path, monkeypatch, owner, name, code, words):
    def refuse(*args, **options):
        raise OSError(code, os.strerror(code))

    run(user)
    (folder := tmp_path / "out").mkdir()
    for file in WRITERS.values():
        (folder / file).write_text("old")
    monkeypatch.setattr(owner, name, refuse)
    for command, file in WRITERS.items():
        user.choose(command, folder / file)
        assert words in user.dialogs.problems.pop()
    assert {path.name: path.read_text() for path in folder.iterdir()} == dict.fromkeys(WRITERS.values(), "old")
    user.dialogs.answers, user.dialogs.files = ["Save"], [folder / "a.surecut"]
    user.window.close()
    user.wait()
    assert user.window.isVisible() and user.workspace.unsaved


def test_a_project_comes_back_as_it_was(user, new_user, tmp_path):
    user.bench.tabs.data.edit({"roles": {"x3": "ignored"}})
    user.wait()
    first = run(user)
    user.workspace.overlay(run(user, "sort-modal"), True)
    user.set_target(82.5)
    user.workspace.select(first)
    user.workspace.set_threshold(0.7)
    assert user.window.isWindowModified()
    user.choose("save", tmp_path / "work.surecut")
    assert not user.window.isWindowModified()

    again = new_user(tmp_path / "work.surecut")
    assert again.bench.headline.text() == user.bench.headline.text() and not again.workspace.unsaved
    assert again.workspace.aim == user.workspace.aim and again.workspace.setup.spec(0.9, False).repeats == 3
    assert again.bench.sidebar.target.percent.text() == "82.5%"
    assert again.workspace.table.column("x3").role == "ignored" and len(again.bench.curves.board.picture.traces) == 2
    assert again.window.preferences.recent[0].endswith("work.surecut")


def test_moved_data_can_be_found_and_changed_data_is_noticed(user, table_file, tmp_path):
    project = tmp_path / "work.surecut"
    run(user)
    user.choose("save", project)
    (tmp_path / "away").mkdir()
    moved = table_file.rename(tmp_path / "away" / "renamed.csv")
    user.choose("open", project, moved)
    assert "no longer at" in user.dialogs.messages[-1] and user.workspace.current.table.path == moved
    write_table(table_file, seed=5)
    user.choose("open", project)
    assert "has changed" in user.dialogs.messages[-1] and not user.workspace.runs and user.workspace.path is None


def test_unsaved_work_is_not_discarded_without_asking(user, tmp_path):
    first = run(user)
    user.dialogs.answers = [None, None]
    user.drop(write_table(tmp_path / "other.csv", 90))
    assert not user.window.close() and user.workspace.current is first
    user.dialogs.answers, user.dialogs.files = ["Save"], [tmp_path / "kept.surecut"]
    user.window.close()
    user.wait(user.window.isHidden)
    assert (tmp_path / "kept.surecut").exists() and not list((tmp_path / "home").glob("unsaved/*"))


def test_work_is_recovered_after_a_crash(user, new_user, tmp_path, monkeypatch):
    run(user)
    user.workspace.set_threshold(0.7)
    user.wait(lambda: list((tmp_path / "home").glob("unsaved/*.view")) and user.window.tasks.idle)
    assert not new_user().dialogs.messages  # its owner still lives

    monkeypatch.setattr(recovery, "_is_running", lambda *_: False)
    assert new_user(answers=[None]).workspace.table is None
    again = new_user(answers=["Recover"])
    assert again.bench.headline.text() == user.bench.headline.text() and again.workspace.unsaved
