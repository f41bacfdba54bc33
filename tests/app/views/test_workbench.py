"""How the panels share the window."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from tests.app.driving import cells, click_cell, run, show_tab, write_table


def test_awkward_labels_stay_text_and_forty_columns_fit_a_small_screen(new_user, tmp_path):
    user = new_user(write_table(tmp_path / "<b>wide&.csv", 300, 40, ("<a&b>", "=1+1"), gap=0.4))
    run(user)
    assert [row["Class"] for row in cells(user.bench.tabs.by_class.table)] == ["<a&b>", "=1+1"]
    click_cell(show_tab(user, "rows").view, 0, 0)
    user.bench.sidebar.algorithm.settings_fold.toggle.click()
    user.wait()
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in user.bench.findChildren(QLabel))
    assert user.window.size().toTuple() == (1366, 720) and user.window.minimumSizeHint().width() < 1300
