"""The main window. It needs only Qt to show; the controller, with the engine and the plots, loads behind it."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QByteArray, QEvent, QMimeData, QObject, QSize, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QFileOpenEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from surecut_app.menu_bar import MENU_BAR, WindowAction
from surecut_app.state.preferences import Preferences
from surecut_app.tasks import GarbageCollector, Tasks
from surecut_app.theme import Theme
from surecut_app.views.dialogs import Dialogs
from surecut_app.views.menus import Action, Menus
from surecut_app.views.status import Status
from surecut_app.views.welcome import Welcome
from surecut_app.views.widgets.basic import having

if TYPE_CHECKING:
    from surecut_app.controller import Controller

FIRST_SIZE = QSize(1440, 880)
ENGINE = (
    "surecut_app.state.workspace",
    "surecut.evaluation.run",
    "surecut.api.loading",
    "surecut.api.scoring",
    "surecut_app.state.desk",
)


class Window(QMainWindow):
    def __init__(self, dialogs: type[Dialogs] = Dialogs) -> None:
        super().__init__()
        having(self, windowTitle="Surecut", acceptDrops=True)
        self.preferences = Preferences.load()
        self.theme = Theme(self.preferences.theme, self)
        self.tasks = Tasks(self)
        self.dialogs = dialogs(self, self.preferences)
        self.controller: Controller | None = None
        self._garbage = GarbageCollector(self.tasks, self)
        self._waiting: list[Callable[[Controller], object]] = []
        self._may_close = False

        self.menus = Menus(self, MENU_BAR, self.preferences.theme)
        self.menus.chosen.connect(self._perform)
        self.menus.file_chosen.connect(self.open)
        self.menus.theme_chosen.connect(self.choose_theme)
        self.welcome = Welcome(self.windowIcon(), self.menus.actions["open"].trigger)
        self.welcome.chosen.connect(self.open)
        self.pages = QStackedWidget()
        self.pages.addWidget(self.welcome)
        self.setCentralWidget(self.pages)
        self.status = Status(self.tasks)
        self.statusBar().addPermanentWidget(self.status, 1)
        self.statusBar().setSizeGripEnabled(False)
        self.preferences.recent_changed.connect(self._show_recent)
        self._show_recent()
        if not self.restoreGeometry(QByteArray.fromHex(self.preferences.layout.get("window", "").encode())):
            self.resize(FIRST_SIZE.boundedTo(self.screen().availableSize() - QSize(8, 36)))

    def start(self, path: Path | None = None) -> None:
        """Call once the window is shown."""
        self.when_ready(lambda controller: controller.offer_earlier_work(path))
        if path:
            self.status.say(f"Opening {path.name}…")
        self.tasks.start(lambda _: [import_module(name) for name in ENGINE], done=self._engine_loaded)

    def when_ready(self, act: "Callable[[Controller], object]") -> None:
        if self.controller:
            act(self.controller)
        else:
            self._waiting.append(act)

    def open(self, path: Path) -> None:
        self.when_ready(lambda controller: controller.opening.open(path))

    def choose_theme(self, theme: str) -> None:
        self.preferences.theme = theme
        self.theme.choose(theme)

    def _engine_loaded(self, _: object) -> None:
        from surecut_app.controller import Controller

        self.controller = controller = Controller(self.tasks, self.dialogs, self.preferences, self.status, self.menus)
        self.pages.addWidget(controller.bench)
        self.pages.addWidget(controller.desk_page)
        self.theme.changed.connect(controller.bench.recolour)
        self.theme.changed.connect(controller.desk_page.recolour)
        self.tasks.changed.connect(self._enable_actions)
        controller.workspace.edited.connect(partial(self._show_project, controller))
        controller.reviewing.switched.connect(partial(self._show_project, controller))
        controller.desk_page.refreshing.connect(self._enable_actions)
        self._garbage.exempt_all_so_far()
        while self._waiting:
            self._waiting.pop(0)(controller)

    def _perform(self, action: Action[Any]) -> None:
        if isinstance(action, WindowAction):
            action.callback(self.dialogs)
        elif action.enabled is None or action.enabled(self.controller):  # its menu may be a moment behind
            self.when_ready(action.callback)

    def _enable_actions(self) -> None:
        self.menus.enable_for(self.controller)

    def _show_project(self, controller: "Controller") -> None:
        workspace, bench, name = controller.workspace, controller.bench, controller.workspace.name
        if desk := controller.reviewing.desk:
            name = desk.table.name
        self.setWindowTitle(f"{name.replace('[*]', '[*][*]')}[*] – Surecut" if name else "Surecut")
        self.setWindowModified(workspace.unsaved)
        self._enable_actions()
        page = controller.desk_page if desk else bench if workspace.table else self.welcome
        if self.pages.currentWidget() is not page:
            self.pages.setCurrentWidget(page)
            if desk:
                controller.desk_page.take_focus()
            else:
                (bench.sidebar.run if workspace.table else self.welcome.open_button).setFocus()

    def _show_recent(self) -> None:
        paths = self.preferences.recent_files()
        self.welcome.show_recent(paths)
        self.menus.show_recent(paths)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self.open(Path(event.file()))
        return False

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if _dropped_file(event.mimeData()):
            event.acceptProposedAction()
            self.welcome.show_hovering(True)

    def dragLeaveEvent(self, event: QEvent) -> None:
        self.welcome.show_hovering(False)

    def dropEvent(self, event: QDropEvent) -> None:
        self.welcome.show_hovering(False)
        if path := _dropped_file(event.mimeData()):
            event.acceptProposedAction()
            self.open(path)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.controller and not self._may_close:
            self.controller.before_quitting(self._allow_closing)
            if not self._may_close:
                event.ignore()
                return
        self.preferences.layout["window"] = bytes(self.saveGeometry().toHex().data()).decode()
        self.hide()  # a kernel that is being compiled cannot be stopped, and the user need not watch it
        self.shut_down()
        if self.controller:
            self.controller.close()
        self.preferences.save()

    def shut_down(self) -> None:
        """Stop every thread. Unsaved work stays on disk, to be recovered."""
        self.tasks.shut_down()
        self._garbage.stop()

    def _allow_closing(self) -> None:
        self._may_close = True
        QTimer.singleShot(0, self, lambda: self.isVisible() and self.close())  # if a save had to come first


def _dropped_file(data: QMimeData) -> Path | None:
    return next((Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()), None)
