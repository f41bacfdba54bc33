"""Works the real window as a user would, for the self-test, the tests and the benchmarks."""

import time
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QColor, QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication, QDialog, QWidget

from surecut_app.controller import Controller
from surecut_app.state.preferences import Preferences
from surecut_app.theme import colours
from surecut_app.views.dialogs import Dialogs, Kinds
from surecut_app.views.scoring.dialogs import ScoreDialog
from surecut_app.window import Window


class ScriptedDialogs(Dialogs):
    """Gives the files and answers that it was handed, and notes what the user would have seen."""

    def __init__(self, parent: QWidget, preferences: Preferences) -> None:
        super().__init__(parent, preferences)
        self.files: list[Path] = []
        self.answers: list[str | None] = []  # when there is none, the last answer on offer is given
        self.messages: list[str] = []
        self.problems: list[str] = []
        self.on_dialog: Callable[[QDialog], object] = lambda _: None

    def run(self, dialog: QDialog) -> bool:
        dialog.show()
        if isinstance(dialog, ScoreDialog):
            dialog.choose_output()
        self.on_dialog(dialog)
        dialog.accept()
        dialog.deleteLater()
        return True

    def file_to_open(self, title: str, kinds: Kinds | None = None) -> Path | None:
        return self.files.pop(0) if self.files else None

    def file_to_save(self, title: str, stem: str, kinds: Kinds) -> Path | None:
        return self.file_to_open(title)

    def ask(self, question: str, detail: str, answers: Sequence[str], refusal: str = "Cancel") -> str | None:
        self.messages.append(f"{question} {detail}")
        return self.answers.pop(0) if self.answers else answers[-1]

    def tell(self, headline: str, detail: str) -> None:
        self.messages.append(f"{headline} {detail}")
        super().tell(headline, detail)

    def refuse(self, headline: str, cause: str, remedy: str = "") -> bool:
        self.problems.append(f"{headline} {cause}")
        return False

    def apologise(self, details: str, log: Path | None) -> None:
        self.problems.append(details)


class User:
    def __init__(self, patience: float = 3600) -> None:
        self._patience = patience
        self.window = Window(ScriptedDialogs)
        assert isinstance(self.window.dialogs, ScriptedDialogs)
        self.dialogs = self.window.dialogs
        self.window.show()

    def start(self, path: Path | None = None) -> "User":
        self.window.start(path)
        self.wait()
        assert self.window.controller
        self.controller: Controller = self.window.controller
        self.workspace, self.bench = self.controller.workspace, self.controller.bench
        return self

    def wait(self, until: Callable[[], object] | None = None) -> None:
        """By default, until all work has ended."""
        until = until or (lambda: self.window.tasks.idle)
        deadline, tick = time.monotonic() + self._patience, QTimer(interval=20)
        tick.start()
        while not until():
            if time.monotonic() > deadline:
                raise TimeoutError(f"The window is still at: {self.window.status.text.text()}")
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def drop(self, path: Path) -> None:
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        for kind in (QDragEnterEvent, QDropEvent):
            keys = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
            QApplication.sendEvent(self.window, kind(QPointF(9, 9), Qt.DropAction.CopyAction, data, *keys))
        self.wait()

    def choose(self, command: str, *files: Path, wait: bool = True) -> None:
        """A menu command, and the files to pick in its dialogs."""
        self.dialogs.files = list(files)
        self.window.menus.actions[command].trigger()
        if wait:
            self.wait()

    def set_target(self, percent: float) -> None:
        self.bench.sidebar.goal.percent.setValue(percent)

    def pick_algorithm(self, name: str) -> None:
        choice = self.bench.sidebar.algorithm.choice
        choice.setCurrentIndex(choice.findData(name))

    def run(self, algorithm: str | None = None, wait: bool = True) -> None:
        if algorithm:
            self.pick_algorithm(algorithm)
        self.bench.sidebar.run.click()
        if wait:
            self.wait()

    def curve_pixels(self) -> int:
        """How many pixels of the plots have the colour of the shown run's curves."""
        import numpy as np

        shown = self.workspace.shown
        if shown is None:
            return 0
        image = self.bench.curves.board.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
        return int(
            np.count_nonzero(
                np.frombuffer(image.constBits(), np.uint32) == QColor(colours().of(shown.number - 1)).rgb()
            )
        )

    def quit(self) -> None:
        self.dialogs.answers = []
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
