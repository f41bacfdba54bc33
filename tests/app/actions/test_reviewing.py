"""The desk, worked by its keys."""

import csv

import pandas as pd
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from surecut_app.views.review.dialogs import AnswerSetDialog, BacklogDialog, ConflictsDialog
from surecut_app.views.review.history import HistoryDialog
from surecut_app.views.scoring.dialogs import ScoredDialog
from tests.app.driving import cells, read_rows, run, write_table

CONTROL = Qt.KeyboardModifier.ControlModifier


def without_labels(path, **shape):
    """The true classes of a new file."""
    rows = read_rows(write_table(path, **shape))
    truth = [row.pop("class") for row in rows]
    write_rows(path, rows)
    return truth


def write_rows(path, rows):
    with path.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)


def desk_of(user):
    return user.controller.reviewing.desk


def press(user, key, modifier=Qt.KeyboardModifier.NoModifier):
    QTest.keyClick(user.controller.desk_page.picker.finder, key, modifier)


def give(user, name):
    press(user, next(choice.key for choice in user.controller.desk_page.picker.choices if choice.name == name))


def answer(user, truth, most=10**6):
    """The rows that were asked for."""
    asked = []
    while len(asked) < most:
        user.wait(lambda: not desk_of(user).is_learning)
        if desk_of(user).row is None:
            break
        asked.append(desk_of(user).row)
        give(user, truth[asked[-1]])
    return asked


def start_backlog(user, classes):
    user.dialogs.on_dialog = lambda dialog: isinstance(dialog, BacklogDialog) and dialog.classes.setPlainText(classes)
    user.choose("backlog")


@pytest.fixture
def week(user, tmp_path):
    """A run, and a new file at the desk. Gives the file and its true classes."""
    truth = without_labels(path := tmp_path / "week.csv", rows=400, seed=1)
    user.set_target(85)
    run(user)
    user.dialogs.on_dialog = lambda dialog: isinstance(dialog, ScoredDialog) and dialog.review.click()
    user.choose("score", path, tmp_path / "scored.csv")
    return path, truth


@pytest.fixture
def tickets(new_user, tmp_path):
    """A backlog at the desk, with no labels."""
    rows = [
        {"id": f"T{row:03}", "text": f"<b>{'card' if row % 3 else 'post'}</b> & ticket {row} " * 3} for row in range(60)
    ]
    write_rows(path := tmp_path / "tickets.csv", [row | {"size": place % 7} for place, row in enumerate(rows)])
    user = new_user(path)
    start_backlog(user, "\n".join(f"<i>topic</i> {number}" for number in range(200)))
    return user


def test_a_scored_file_is_finished_by_keys_and_ends_in_one_file_a_report_and_a_history(user, week, tmp_path):
    path, truth = week
    before, page = path.read_bytes(), user.controller.desk_page
    assert page.isVisible() and not user.window.menus.actions["run"].isEnabled()
    similar, past = cells(page.similar)[0], {row["id"]: row for row in read_rows(user.workspace.table.path)}
    assert similar["Its class"] == past[similar["Similar row"]]["class"]
    asked = answer(user, truth)
    assert desk_of(user).progress.cover == "promise" and not desk_of(user).progress.open
    user.choose("audit_further")
    asked += answer(user, truth)
    user.choose("finished_file", tmp_path / "complete.csv")
    user.choose("review_report", tmp_path / "report.html")
    rows = read_rows(tmp_path / "complete.csv")
    assert [place for place, row in enumerate(rows) if row["decision"] != "auto"] == sorted(asked) != list(range(400))
    assert all((rows[place]["decision"], rows[place]["prediction"]) == ("person", truth[place]) for place in asked)
    assert "week.csv" in (tmp_path / "report.html").read_text() and path.read_bytes() == before
    listed = []
    user.dialogs.on_dialog = lambda dialog: isinstance(dialog, HistoryDialog) and listed.extend(cells(dialog.table))
    user.choose("history")
    assert [(each["File"], each["Audit"]) for each in listed] == [("week.csv", "confirmed")]
    user.choose("finished_file", path)
    assert "Nothing was saved" in user.dialogs.problems.pop() and path.read_bytes() == before
    user.choose("relearn", tmp_path / "new.surecut-model")
    assert "the old one" in user.dialogs.messages[-1]
    user.choose("close")
    assert user.bench.isVisible() and not user.dialogs.problems


def test_a_saved_model_reviews_a_file_on_hold_and_the_audit_releases_it(new_user, tmp_path):
    user = new_user(write_table(tmp_path / "past.csv", gap=2))
    run(user)
    user.choose("save_model", tmp_path / "m.surecut-model")
    rows = read_rows(write_table(tmp_path / "new.csv", rows=400, gap=2, seed=1))
    truth = [row.pop("class") for row in rows]
    write_rows(tmp_path / "new.csv", [row | {"x0": float(row["x0"]) / 10 + 1} for row in rows])
    user = new_user(answers=[None])
    user.dialogs.answers = ["Review a file…"]
    user.choose("open", tmp_path / "m.surecut-model", tmp_path / "new.csv")
    assert "on hold" in user.controller.desk_page.banner.text() and desk_of(user).progress.auto == 0
    answer(user, truth)
    assert desk_of(user).progress.auto > 200 and "confirmed" in user.controller.desk_page.banner.text()


def test_the_next_launch_resumes_a_review_that_a_second_window_cannot_share(new_user, user, week):
    asked = answer(user, week[1], 7)
    second = new_user()
    assert "another window" in second.dialogs.problems[0] and not desk_of(second)
    user.controller.reviewing.leave()  # as its process ends
    week[0].rename(week[0].with_name("renamed.csv"))
    third = new_user()
    assert "Carry on" in third.dialogs.messages[-1] and desk_of(third).progress.answers == 7
    assert [desk_of(third).session.label_of(row) for row in asked] == [week[1][row] for row in asked]


def test_typing_finds_a_class_and_skip_and_undo_work_from_the_keyboard(tickets):
    user, desk, page = tickets, desk_of(tickets), tickets.controller.desk_page
    user.window.activateWindow()
    user.wait(user.window.isActiveWindow)
    first = desk.row
    assert page.picker.finder.hasFocus() and desk.table.text([first], ["text"])[0][0] in page.card.toPlainText()
    press(user, Qt.Key.Key_Return)
    assert desk.row == first  # nothing is marked before anything has been learnt
    QTest.keyClicks(page.picker.finder, "top 147")
    press(user, Qt.Key.Key_Return)
    assert desk.session.label_of(first) == "<i>topic</i> 147" and not page.picker.finder.text()
    second = desk.row
    press(user, Qt.Key.Key_K, CONTROL)
    assert desk.progress.skipped == 1 and desk.row not in (first, second)
    for row in (second, first):
        press(user, Qt.Key.Key_Z, CONTROL)
        assert desk.row == row
    QTest.keyClicks(page.picker.finder, "fraud")
    press(user, Qt.Key.Key_N, CONTROL)
    press(user, Qt.Key.Key_Return)
    assert desk.session.label_of(first) == "fraud"


def test_a_filtered_set_is_answered_and_undone_at_once(tickets):
    def fill_in(dialog):
        assert isinstance(dialog, AnswerSetDialog) and not dialog.confirm.isEnabled()
        dialog.text.setText("POST")
        dialog.answer.setCurrentIndex(5)
        tickets.wait(dialog.confirm.isEnabled)

    tickets.dialogs.on_dialog = fill_in
    tickets.choose("answer_set")
    session = desk_of(tickets).session
    assert [row for row in range(60) if session.label_of(row) == "<i>topic</i> 5"] == list(range(0, 60, 3))
    tickets.choose("undo")
    assert desk_of(tickets).progress.answers == 0


def test_a_backlog_without_labels_is_learnt_in_the_background_and_finished(new_user, tmp_path):
    truth = without_labels(tmp_path / "backlog.csv", rows=400, gap=3)
    user = new_user(tmp_path / "backlog.csv")
    start_backlog(user, "no\nyes")
    while not desk_of(user).is_learning:
        give(user, truth[desk_of(user).row])
    give(user, truth[desk_of(user).row])  # without waiting
    row = desk_of(user).row
    user.wait()
    assert desk_of(user).row == row and "to go" in user.controller.desk_page.banner.text()
    answer(user, truth)
    assert desk_of(user).progress.finished and desk_of(user).progress.auto > 200


def test_a_corrected_mistake_counts_in_the_next_run_and_is_saved_with_the_project(new_user, tmp_path):
    rows = read_rows(write_table(path := tmp_path / "slips.csv", gap=4))
    truth = [row["class"] for row in rows]
    for row in rows[:200:20]:
        row["class"] = "yes" if row["class"] == "no" else "no"
    write_rows(path, rows)
    before, user = path.read_bytes(), new_user(path)
    first = run(user)
    user.choose("correct")
    asked = answer(user, truth)
    assert asked and set(asked) <= set(range(0, 200, 20))
    user.choose("close")
    user.choose("save_as", tmp_path / "p.surecut")
    user = new_user(tmp_path / "p.surecut")
    codes, classes = run(user).table.labels()
    assert all(classes[codes[row]] == truth[row] for row in asked) and path.read_bytes() == before
    assert (user.workspace.runs[0].table.labels()[0] == first.table.labels()[0]).all()


@pytest.mark.parametrize("takes_theirs", [False, True])
def test_a_colleagues_workbook_comes_back_and_a_conflict_is_shown_not_overwritten(tickets, tmp_path, takes_theirs):
    user, desk, listed = tickets, desk_of(tickets), []
    user.choose("hand_out", tmp_path / "out.xlsx")
    sheet = pd.read_excel(tmp_path / "out.xlsx", engine="calamine").sort_values("id").head(10)
    sheet.assign(**{"your answer": "<i>topic</i> 9"}).to_excel(tmp_path / "back.xlsx", index=False)
    desk.session.answer({0: "<i>topic</i> 1"})

    def settle(dialog):
        if isinstance(dialog, ConflictsDialog):
            listed.extend((each["Row"], each["Ours"], each["Theirs"]) for each in cells(dialog.table))
            dialog.table.selectAll() if takes_theirs else dialog.table.clearSelection()

    user.dialogs.on_dialog = settle
    user.choose("take_back", tmp_path / "back.xlsx")
    assert listed == [("T000", "<i>topic</i> 1", "<i>topic</i> 9")] and desk.progress.answers == 10 and desk.row >= 10
    assert desk.session.label_of(0) == ("<i>topic</i> 9" if takes_theirs else "<i>topic</i> 1")
