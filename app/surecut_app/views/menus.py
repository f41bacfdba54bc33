"""The menus that a declared menu bar becomes. Buttons and shortcuts trigger the same actions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QPushButton

from surecut.table.samples import SAMPLES
from surecut_app.theme import THEMES
from surecut_app.views.widgets.basic import button, literal

Target = TypeVar("Target")
SEPARATOR = None


@dataclass(frozen=True)
class Action(Generic[Target]):
    """Something that the user can ask for. Its functions are handed the target, so declaring it loads nothing."""

    name: str
    title: str
    tip: str
    callback: Callable[[Target], object]
    enabled: Callable[[Target], object] | None = None  # always, if there is no condition
    keys: Sequence[str | QKeySequence.StandardKey] = ()


@dataclass(frozen=True)
class Menu:
    name: str
    title: str
    entries: Sequence["Action[Any] | Menu | None"] = ()


class Menus(QObject):
    chosen = Signal(Action)
    file_chosen = Signal(Path)
    theme_chosen = Signal(str)

    def __init__(self, window: QMainWindow, bar: Sequence[Menu], theme: str) -> None:
        super().__init__(window)
        self.menus: dict[str, QMenu] = {}
        self.actions: dict[str, QAction] = {}
        self._conditions: dict[QAction, Callable[[Any], object]] = {}
        for menu in bar:
            window.menuBar().addMenu(self._menu(menu, window))
        self._list_files(self.menus["samples"], [(sample.title, sample.path) for sample in SAMPLES])
        self._list_themes(self.menus["theme"], theme)

    def enable_for(self, target: object) -> None:
        for action, holds in self._conditions.items():
            action.setEnabled(bool(holds(target)))

    def button(self, name: str, style: str = "", title: str = "") -> QPushButton:
        action = self.actions[name]
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        tip = f"{action.toolTip()} ({keys})" if keys else action.toolTip()
        result = button(title or action.text().replace("&", ""), tip, action.trigger, style)
        result.setEnabled(action.isEnabled())
        action.enabledChanged.connect(result.setEnabled)
        return result

    def show_recent(self, paths: Sequence[Path]) -> None:
        self._list_files(self.menus["recent"], [(path.name, path) for path in paths])

    def _menu(self, declared: Menu, window: QMainWindow) -> QMenu:
        menu = self.menus[declared.name] = QMenu(declared.title, window, toolTipsVisible=True)
        for entry in declared.entries:
            if entry is SEPARATOR:
                menu.addSeparator()
            elif isinstance(entry, Menu):
                menu.addMenu(self._menu(entry, window))
            else:
                menu.addAction(self.actions.get(entry.name) or self._action(entry))
        return menu

    def _action(self, declared: Action[Any]) -> QAction:
        action = self.actions[declared.name] = QAction(declared.title, self, toolTip=declared.tip)
        action.setShortcuts([QKeySequence(key) for key in declared.keys])
        action.triggered.connect(lambda: self.chosen.emit(declared))
        if declared.enabled:
            self._conditions[action] = declared.enabled
            action.setEnabled(False)
        return action

    def _list_files(self, menu: QMenu, files: Sequence[tuple[str, Path]]) -> None:
        menu.clear()
        menu.setEnabled(bool(files))
        for title, path in files:
            menu.addAction(literal(title)).triggered.connect(lambda _=False, path=path: self.file_chosen.emit(path))

    def _list_themes(self, menu: QMenu, current: str) -> None:
        group = QActionGroup(self)
        for theme in THEMES:
            action = QAction(f"&{theme.capitalize()}", group, checkable=True, checked=theme == current)
            action.triggered.connect(lambda _=False, theme=theme: self.theme_chosen.emit(theme))
            menu.addAction(action)
