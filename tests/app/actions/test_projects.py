"""Saving projects, and recovering unsaved work."""

from surecut.project import recovery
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
