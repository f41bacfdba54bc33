"""The headline, the tables under the plots, and why a row got its answer."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from surecut.classifiers.base import REJECTED
from surecut.promise.goal import Goal
from tests.app.driving import (
    cells,
    click_cell,
    read_rows,
    run,
    show_tab,
    write_table,
)


def test_a_new_target_changes_the_sentence_without_a_new_run(user):
    first = run(user)
    for percent, per_class in ((75, False), (70, True)):
        user.set_target(percent)
        user.bench.sidebar.goal.per_class.setChecked(per_class)
        user.wait()
        assert user.workspace.outcome.promise.policy == first.result.promise(Goal(percent / 100, per_class)).policy
        assert f"at least {percent}% right" in user.bench.headline.text()
    assert user.workspace.runs == [first]


def test_without_a_promise_the_estimate_is_offered_as_not_promised(new_user, tmp_path):
    user = new_user(write_table(tmp_path / "small.csv", 60, gap=2))
    run(user)
    assert user.bench.headline.text().startswith("No promise at 90%")
    user.bench.headline.switch.click()
    assert user.bench.headline.text().startswith("Not promised") and user.workspace.outcome.shown.tally.decided_rows


def test_the_row_list_filters_sorts_and_copies(user):
    tested, rows = run(user).result.tested, show_tab(user, "rows")
    rows.filter.setCurrentIndex(rows.filter.findData("wrong"))
    rows.view.sortByColumn(3, Qt.SortOrder.DescendingOrder)
    user.wait()
    wrong = np.flatnonzero(tested.labels != tested.truth)
    order = wrong[np.argsort(-tested.confidences["vote"][wrong], kind="stable")]
    assert [row["id"] for row in cells(rows.view)] == [f"A{row:05}" for row in tested.rows[order]]
    rows.view.copy()
    user.wait()
    copied = [line.split("\t") for line in QGuiApplication.clipboard().text().splitlines()]
    assert copied[1:] == [list(row.values()) for row in cells(rows.view)]


def test_a_row_is_explained_by_the_rows_that_voted_and_they_can_be_exported(user, table_file, tmp_path):
    run(user)
    view, why = show_tab(user, "rows").view, user.bench.why
    click_cell(view, 2, 0)
    user.wait()
    source = {row["id"]: row for row in read_rows(table_file)}
    voters = cells(why.neighbours)[1:]
    assert why.isVisible() and cells(view)[2]["id"] in why.title.text() and len(voters) == 9
    assert all((row["Label"], row["x0"]) == (source[row["Row"]]["class"], source[row["Row"]]["x0"]) for row in voters)
    assert [row["Column"] for row in cells(why.profile)] == ["x0", "x1", "x2", "x3"]
    user.dialogs.files = [tmp_path / "voters.csv"]
    why.export.click()
    user.wait()
    assert [row["id"] for row in read_rows(tmp_path / "voters.csv")] == [row["Row"] for row in voters]
    run(user)
    assert why.isHidden()


def test_neighbours_without_a_share_are_not_said_to_have_voted(user, monkeypatch):
    classifier = type(run(user).result.final.classifier)
    explain = classifier.explain
    monkeypatch.setattr(classifier, "explain", lambda *asked: [replace(explain(*asked)[0], rows_voted=False)])
    click_cell(show_tab(user, "rows").view, 2, 0)
    user.wait()
    why = user.bench.why
    assert why.caption.text() == "Similar rows; they did not vote"
    assert list(cells(why.neighbours)[0])[:4] == ["Row", "Label", "Distance", "x0"]


def test_a_planted_labelling_mistake_is_listed(new_user, tmp_path):
    path = write_table(tmp_path / "planted.csv", 200, gap=6)
    path.write_text(path.read_text() + "".join(f"B{n},{n}.1,{n}.2,-0.1,0.1,yes\n" for n in (0, -1)))
    user = new_user(path)
    user.bench.sidebar.goal.wanted.setChecked(False)
    run(user)
    assert {row["id"] for row in cells(show_tab(user, "mistakes").table)} == {"B0", "B-1"}


def test_rejections_and_confidences_of_the_sort_method(user):
    result, curves = run(user, "sort-supervised", 5).result, user.bench.curves
    rejected = int((result.tested.labels == REJECTED).sum())
    user.workspace.set_threshold(0.5)
    by_class = show_tab(user, "by_class")
    assert 0 < rejected == sum(int(row["Rejected"]) for row in cells(by_class.table))
    for fate in ("To review", "Rejected"):
        assert [row[fate] for row in cells(by_class.table)] == [row[fate] for row in cells(by_class.matrix)]
    count = int(cells(by_class.matrix)[0]["Rejected"])
    click_cell(by_class.matrix, 0, 3)
    assert [row["Decision"] for row in cells(user.bench.tabs.rows.view)] == ["rejected"] * count
    rows = show_tab(user, "rows")
    rows.filter.setCurrentIndex(rows.filter.findData("rejected"))
    assert [row["Result"] for row in cells(rows.view)] == [""] * rejected

    curves.confidence.setCurrentIndex(1)
    curves.confidence.activated.emit(1)
    assert curves.board.picture.main.curve is list(result.curves.values())[1]
    curves.overlay.click()
    assert len(curves.board.picture.traces) == len(result.curves) > 1
    details = show_tab(user, "details")
    details.contents.setCurrentItem(details.contents.findItems("hindsight", Qt.MatchFlag.MatchContains)[0])
    assert len(cells(details.table)) == len(result.curves)


def test_label_based_lists_its_sub_classes(user):
    (finding, *_), details = run(user, "label-based", 1).result.findings, show_tab(user, "details")
    details.contents.setCurrentRow(details.contents.count() - 1)
    assert details.contents.currentItem().text() == finding.title and len(cells(details.table)) == len(finding.rows)
