"""Themes, small screens, the keyboard, users' text, faults and the self-test."""

import os
import re
import subprocess
import sys

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QWidget,
)

from surecut.classifiers.catalog import ALGORITHMS
from surecut_app.crash import ErrorHandler
from surecut_app.theme import DARK, LIGHT
from surecut_app.views.menus import COMMANDS
from tests.app.driving import cells, click_cell, run, show_tab, start_endless_run, write_table
from tests.app.storm import storm


def contrast(one, other):
    def luminance(colour):
        channels = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in QColor(colour).getRgbF()[:3]]
        return 0.05 + sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), channels, strict=True))

    return max(luminance(one), luminance(other)) / min(luminance(one), luminance(other))


def test_every_text_colour_is_readable_on_every_ground():
    for c in (LIGHT, DARK):
        grounds = c.window, c.base, c.stripe, c.tint, c.warning_tint
        assert min(contrast(ink, ground) for ink in (c.text, c.muted, c.accent, c.warning) for ground in grounds) >= 4.5
        assert contrast(c.text, c.selection) >= 4.5 and contrast(c.on_accent, c.accent) >= 4.5


def test_going_dark_during_a_run_keeps_text_readable_and_exports_light(user, tmp_path):
    start_endless_run(user)
    user.window.choose_theme("dark")
    user.choose("finish")
    assert user.bench.curves.board.grab().toImage().pixelColor(1, 1) == QColor(DARK.base) and user.curve_pixels() > 300
    for label in user.window.findChildren(QLabel):
        if label.isVisible():
            assert contrast(label.palette().color(label.foregroundRole()), DARK.base) >= 4.5, label.text()
    user.choose("plots", tmp_path / "plots.png")
    assert QImage(str(tmp_path / "plots.png")).pixelColor(1, 1) == QColor("white")


def test_awkward_labels_stay_text_and_forty_columns_fit_a_small_screen(new_user, tmp_path):
    user = new_user(write_table(tmp_path / "<b>wide&.csv", 300, 40, ("<a&b>", "=1+1"), gap=0.4))
    run(user)
    assert [row["Class"] for row in cells(user.bench.tabs.by_class.table)] == ["<a&b>", "=1+1"]
    click_cell(show_tab(user, "rows").view, 0, 0)
    user.bench.sidebar.algorithm.settings_fold.toggle.click()
    user.wait()
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in user.bench.findChildren(QLabel))
    assert user.window.size().toTuple() == (1366, 720) and user.window.minimumSizeHint().width() < 1300


def test_every_control_has_a_name_and_every_setting_a_tooltip(user):
    for name, entry in ALGORITHMS.items():
        user.pick_algorithm(name)
        fields = user.bench.sidebar.algorithm.settings.fields
        assert list(fields) == [p.name for p in entry.parameters] and all(f.toolTip() for f in fields.values())
    for widget in user.window.findChildren(QWidget):
        is_control = isinstance(widget, QAbstractButton | QComboBox | QAbstractSpinBox | QAbstractItemView)
        if is_control and widget.isVisible() and not isinstance(widget, QHeaderView) and widget.focusPolicy().value:
            assert widget.accessibleName(), widget


def test_shortcuts_and_menu_letters_do_not_clash(user):
    keys = [key.toString() for action in user.window.menus.actions.values() for key in action.shortcuts()]
    assert len(keys) == len(set(keys)) and set(user.window.menus.actions) == set(COMMANDS)
    for menu in [*(action.menu() for action in user.window.menuBar().actions()), user.window.menus.export]:
        letters = [letter.lower() for action in menu.actions() for letter in re.findall("&(.)", action.text())]
        assert len(letters) == len(set(letters)), menu.title()


def test_the_keyboard_runs_and_reaches_every_part(user):
    user.pick_algorithm("delta-modal")
    user.bench.sidebar.algorithm.numbers.fields["repeats"].setEditText("2")
    user.window.activateWindow()
    user.wait(user.window.isActiveWindow)
    QTest.keyClick(user.window, Qt.Key.Key_F5)
    user.wait()
    visited, bench = [], user.bench
    for _ in range(40):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        visited.append(QApplication.focusWidget())
    wanted = bench.sidebar.table.label, bench.sidebar.target.percent, bench.curves.board, bench.tabs.by_class.matrix
    assert {*wanted, bench.score, bench.export} <= set(visited)
    QTest.keyClick(user.window, Qt.Key.Key_F1)
    assert user.window.manual.isVisible() and "Surecut" in user.window.manual.page.toPlainText()


def test_the_theme_layout_and_recent_files_are_remembered(user, new_user, table_file):
    user.window.choose_theme("dark")
    user.bench.sidebar.parent().setSizes([420, 900, 0])
    width = user.bench.sidebar.width()
    user.window.close()
    again = new_user(table_file)
    assert again.window.preferences.theme == "dark" and abs(again.bench.sidebar.width() - width) < 30
    assert [action.text() for action in again.window.menus.recent.actions()] == ["blobs.csv"]


def test_a_fault_is_shown_and_logged_and_loses_nothing(user, tmp_path, monkeypatch):
    first = run(user)
    monkeypatch.setattr(sys, "excepthook", ErrorHandler(user.dialogs))
    monkeypatch.setattr("surecut.evaluation.run.run", lambda *_: 1 / 0)
    assert run(user) is first and user.bench.sidebar.run.isEnabled()
    assert "ZeroDivisionError" in user.dialogs.problems[0]
    assert "ZeroDivisionError" in (tmp_path / "home" / "surecut.log").read_text()


def test_a_short_storm_of_random_actions(new_user, tmp_path):
    assert storm(new_user(), tmp_path, actions=120, seed=0, slow_algorithms=False).total() == 120


def test_the_self_test_passes_at_150_percent_and_fails_on_a_bad_file(table_file, tmp_path):
    (tmp_path / "empty.csv").touch()
    command = [sys.executable, "-m", "surecut_app", "self-test", "--algorithm", "knn", "--output", tmp_path / "kept"]
    environment = os.environ | {"QT_SCALE_FACTOR": "1.5"}
    done = subprocess.run(
        [*command, table_file, tmp_path / "empty.csv"], capture_output=True, text=True, env=environment
    )
    good, bad, _ = done.stdout.splitlines()
    assert ": ok." in good and "FAILED" in bad and "is empty" in bad and done.returncode == 1
    assert {".html", ".pdf", ".xlsx", ".surecut"} <= {path.suffix for path in (tmp_path / "kept").iterdir()}
