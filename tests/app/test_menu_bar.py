"""The declared actions, and the keyboard."""

import re

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from surecut_app.scripted import User


def test_shortcuts_and_menu_letters_do_not_clash(user):
    keys = [key.toString() for action in user.window.menus.actions.values() for key in action.shortcuts()]
    assert len(keys) == len(set(keys))
    for menu in user.window.menus.menus.values():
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
    wanted = bench.sidebar.table.label, bench.sidebar.goal.percent, bench.curves.board, bench.tabs.by_class.matrix
    assert {*wanted, bench.score, bench.export} <= set(visited)
    QTest.keyClick(user.window, Qt.Key.Key_F1)
    assert user.dialogs.manual.isVisible() and "Surecut" in user.dialogs.manual.page.toPlainText()


def test_before_the_engine_loads_the_manual_opens_and_other_actions_wait(qapp, table_file, tmp_path, monkeypatch):
    monkeypatch.setenv("SURECUT_HOME", str(tmp_path / "home"))
    user = User()
    try:
        assert not user.window.menus.actions["run"].isEnabled()
        user.choose("manual")
        user.choose("open", table_file)
        assert user.dialogs.manual.isVisible() and user.window.controller is None
        assert user.start().workspace.table.path == table_file and user.window.menus.actions["run"].isEnabled()
    finally:
        user.quit()
