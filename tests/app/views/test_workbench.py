"""How the panels share the window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from surecut.promise.goal import Goal
from tests.app.driving import cells, click_cell, run, show_tab, write_table


def test_awkward_labels_stay_text_and_forty_columns_fit_a_small_screen(new_user, tmp_path):
    user = new_user(write_table(tmp_path / "<b>wide&.csv", 300, 40, ("<a&b>", "=1+1"), gap=0.4))
    run(user)
    assert [row["True class"] for row in cells(user.bench.tabs.by_class.table)] == ["<a&b>", "=1+1"]
    click_cell(show_tab(user, "rows").view, 0, 0)
    user.bench.sidebar.algorithm.settings_fold.toggle.click()
    user.wait()
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in user.bench.findChildren(QLabel))
    assert user.window.size().toTuple() == (1366, 720) and user.window.minimumSizeHint().width() < 1300


def settle(user):
    for _ in range(4):  # each layout tells the next through an event
        user.wait()


@pytest.mark.parametrize("goal", [Goal(0.9), Goal(0.999), Goal(0.8, False, {"yes": 0.1}, {"yes": 5}, 0.5, "minutes")])
def test_the_headline_is_whole_at_every_width_with_the_why_panel_open(user, goal):
    user.workspace.set_goal(goal)
    run(user)
    click_cell(show_tab(user, "rows").view, 0, 0)
    headline = user.bench.headline
    for threshold in (None, 0.8):
        user.workspace.set_threshold(threshold)
        for width in range(1366, 900, -9):
            user.window.resize(width, 720)
            settle(user)
            lines = [line for line in headline.lines if line.text()]
            assert all(line.height() >= line.heightForWidth(line.width()) for line in lines), width
            assert headline.verticalScrollBar().maximum() == 0, width


@pytest.mark.parametrize("algorithm", ["knn", "sort-supervised"])
def test_selecting_a_row_does_not_enlarge_a_small_window(user, algorithm):
    user.window.resize(800, 550)
    run(user, algorithm)
    bench = user.bench
    click_cell(show_tab(user, "rows").view, 0, 0)
    settle(user)
    assert user.window.size().toTuple() == (800, 550) and bench.why.isVisible() and not bench.sidebar.isVisible()
    for part in (bench.why, bench.headline, bench.tabs):
        assert part.visibleRegion().boundingRect() == part.rect()
    assert bench.headline.verticalScrollBar().maximum() == 0 and bench.curves.visibleRegion().isEmpty()
    user.window.resize(1366, 720)
    settle(user)
    assert bench.sidebar.isVisible()
    user.window.resize(800, 550)
    bench.why.dismiss()
    settle(user)
    assert user.window.size().toTuple() == (800, 550) and bench.sidebar.isVisible()
    assert bench.curves.visibleRegion().boundingRect() == bench.curves.rect()


def test_the_tables_can_take_the_full_height_until_the_next_launch(user, new_user, table_file):
    run(user)
    bench = user.bench
    settle(user)
    plots, tables = bench.curves.height(), bench.tabs.height()
    bench.plots_toggle.click()
    assert bench.tabs.height() == plots + tables
    user.choose("toggle_plots")
    assert (bench.curves.height(), bench.tabs.height()) == (plots, tables)
    user.choose("toggle_plots")
    user.window.close()
    again = new_user(table_file)
    run(again)
    assert again.bench.curves.height() >= again.bench.tabs.height()
