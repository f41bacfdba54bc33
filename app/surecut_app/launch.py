"""Opening the window. It shows first; the engine and the plots load behind it."""

import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from surecut.runtime.errors import SurecutError
from surecut.version import __version__
from surecut_app.system_libraries import require_qt_libraries

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

# One repaint enters Python hundreds of times, and waits this long each time while a worker runs Python code.
SWITCH_SECONDS = 0.0002


def application() -> "QApplication":
    platform = os.environ.get("QT_QPA_PLATFORM")
    if sys.platform == "linux" and not (platform or os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise SurecutError("There is no display to open the window on. For the commands that need none: surecut --help")
    require_qt_libraries(display=True)
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from surecut_resources import FOLDER

    app = QApplication.instance() or QApplication(sys.argv[:1])
    assert isinstance(app, QApplication)
    app.setApplicationName("Surecut")
    app.setApplicationVersion(__version__)
    app.setDesktopFileName("surecut")
    app.setWindowIcon(QIcon(str(FOLDER / "icons" / "surecut.svg")))
    sys.setswitchinterval(SWITCH_SECONDS)
    return app


def open_window(path: str | Path | None = None) -> int:
    app = application()
    from surecut_app.crash import ErrorHandler
    from surecut_app.window import Window

    window = Window()
    sys.excepthook = ErrorHandler(window.dialogs)
    signal.signal(signal.SIGINT, lambda *_: app.exit(130))  # unsaved work stays, to be recovered
    window.show()
    window.start(Path(path) if path else None)
    window.when_ready(lambda controller: controller.warming.start())
    if sys.platform == "darwin":
        app.installEventFilter(window)  # a file that is double-clicked comes as an event
    try:
        return app.exec()
    finally:
        sys.excepthook = sys.__excepthook__
        window.shut_down()
