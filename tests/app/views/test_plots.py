"""The plots and their threshold."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.app.driving import cells, click_cell, drag_threshold, point_on, run, show_tab


def test_dragging_the_threshold_updates_everything_at_once(user):
    user.set_target(80)
    tested, board = run(user).result.tested, user.bench.curves.board
    by_class = show_tab(user, "by_class")
    drag_threshold(board, 0.8)
    threshold = user.workspace.hand_set
    assert threshold == pytest.approx(0.8, abs=0.04)
    assert [plot.line.value() for plot in board.plots] == pytest.approx([threshold] * 2)
    assert user.bench.headline.text().startswith("Not promised")

    decided = tested.confidences["vote"] >= threshold
    assert f"decides {decided.mean():.1%} of the {len(tested)} tested rows" in user.bench.curves.read_out.text()
    counts = [[int((decided & (tested.truth == t) & (tested.labels == p)).sum()) for p in (0, 1)] for t in (0, 1)]
    assert [[int(row["no"]), int(row["yes"])] for row in cells(by_class.matrix)] == counts
    assert [int(row["Missed"]) for row in cells(by_class.table)] == [counts[0][1], counts[1][0]]
    click_cell(by_class.matrix, 1, 1)
    listed = cells(user.bench.tabs.rows.view)
    assert len(listed) == counts[1][1] and {(r["True class"], r["Decision"]) for r in listed} == {("yes", "auto")}

    QTest.keyClick(board, Qt.Key.Key_PageUp)
    assert user.workspace.hand_set > threshold and len(cells(user.bench.tabs.rows.view)) < len(listed)
    user.bench.headline.switch.click()
    assert user.bench.headline.text().startswith("Decides")


def test_plots_read_out_under_the_pointer_and_reset_their_zoom(user):
    curve, board = run(user).result.curve(), user.bench.curves.board
    plot, middle = board.plots[1], len(curve) // 2
    QTest.qWait(15)
    QTest.mouseMove(board.viewport(), point_on(board, 1, curve.confidence[middle], curve.surviving[middle]))
    assert plot.hover_text.isVisible() and "decided" in plot.hover_text.toPlainText()
    whole = plot.vb.viewRange()
    plot.vb.scaleBy((0.5, 0.5))
    plot.vb.sigRangeChangedManually.emit([True, True])
    assert board.plots[0].vb.viewRange()[0] == pytest.approx(plot.vb.viewRange()[0])
    user.choose("reset_zoom")
    assert plot.vb.viewRange() == whole
