"""Saving projects, and recovering unsaved work."""

import pytest
from PySide6.QtCore import QLockFile

from surecut.project import recovery
from surecut.project.project import load_project
from surecut.promise.goal import Goal
from tests.app.driving import run, write_table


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
    assert again.workspace.goal == user.workspace.goal and again.workspace.setup.spec(Goal(0.9)).repeats == 3
    assert again.bench.sidebar.goal.percent.text() == "82.5%"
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
    assert "has changed" in user.dialogs.messages[-1] and not user.workspace.runs and user.workspace.file is None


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


def algorithms_in(path):
    return [each.result.spec.algorithm for each in load_project(path).runs]


@pytest.fixture
def second_window(user, new_user, tmp_path):
    """With a run of its own, on a project to which the first window has since added one."""
    user.choose("save", tmp_path / "work.surecut")
    second = new_user(tmp_path / "work.surecut")
    run(user, "knn", 1)
    user.choose("save")
    run(second, "sort-modal", 1)
    assert not user.dialogs.messages
    return second


@pytest.mark.parametrize("command", ["save", "save_as"])
def test_a_second_window_asks_before_it_replaces_the_first_ones_runs(user, second_window, tmp_path, command):
    project = tmp_path / "work.surecut"
    second_window.dialogs.answers = [None]
    second_window.choose(command, project)
    assert "has been changed since" in second_window.dialogs.messages[0]
    assert algorithms_in(project) == ["knn"] and second_window.workspace.unsaved
    second_window.dialogs.answers = ["Replace it"]
    second_window.choose(command, project)
    assert algorithms_in(project) == ["sort-modal"] and not second_window.workspace.unsaved
    user.dialogs.answers = [None]
    user.choose("save")
    assert len(user.dialogs.messages) == 1 and algorithms_in(project) == ["sort-modal"]


def test_quitting_with_the_default_answers_keeps_both_windows_runs(second_window, tmp_path, monkeypatch):
    monkeypatch.setattr(second_window.dialogs, "ask", lambda question, detail, answers: answers[0])
    second_window.dialogs.files = [tmp_path / "mine.surecut"]
    second_window.window.close()
    second_window.wait(second_window.window.isHidden)
    assert [algorithms_in(tmp_path / name) for name in ("work.surecut", "mine.surecut")] == [["knn"], ["sort-modal"]]


@pytest.mark.parametrize("saved_since", [True, False])
def test_recovered_work_knows_which_version_it_came_from(user, new_user, tmp_path, monkeypatch, saved_since):
    project = tmp_path / "work.surecut"
    user.choose("save", project)
    run(user, "knn", 1)
    user.wait(lambda: list((tmp_path / "home").glob("unsaved/*.view")) and user.window.tasks.idle)
    if saved_since:
        other = new_user(project)
        run(other, "sort-modal", 1)
        other.choose("save")
        other.window.close()
    monkeypatch.setattr(recovery, "_is_running", lambda *_: False)
    again = new_user(answers=["Recover", None])
    again.choose("save")
    assert algorithms_in(project) == (["sort-modal"] if saved_since else ["knn"])


def test_saves_take_turns_and_a_windows_own_are_no_conflict(user, tmp_path):
    user.choose("save", tmp_path / "work.surecut")
    lock = QLockFile(str(tmp_path / ".work.surecut.lock"))
    assert lock.tryLock(0)
    run(user, "knn", 1)
    user.choose("save", wait=False)
    user.wait(lambda: "another window" in user.window.status.text.text())
    user.set_target(70)
    user.choose("save", wait=False)
    assert algorithms_in(tmp_path / "work.surecut") == []
    lock.unlock()
    user.wait()
    assert algorithms_in(tmp_path / "work.surecut") == ["knn"] and not user.workspace.unsaved
    assert not user.dialogs.messages and not list(tmp_path.glob(".*"))
