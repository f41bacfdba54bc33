"""What happens to an error that nothing else handled: bad input gets its message, and a fault gets a log entry too."""

import platform
import traceback
from datetime import datetime
from pathlib import Path
from types import TracebackType

from surecut.runtime.user_folder import user_folder
from surecut.version import __version__
from surecut_app.errors import cause_of
from surecut_app.views.dialogs import Dialogs

LOG_BYTES = 1_000_000


def write_log(details: str) -> Path | None:
    log = user_folder() / "surecut.log"
    try:
        log.parent.mkdir(parents=True, exist_ok=True)
        if log.exists() and log.stat().st_size > LOG_BYTES:
            log.replace(log.with_suffix(".old.log"))
        with log.open("a", encoding="utf-8", errors="replace") as file:
            file.write(f"{datetime.now():%Y-%m-%d %H:%M:%S} {details}\n")
    except OSError:
        return None
    return log


class ErrorHandler:
    """Stands in for `sys.excepthook`."""

    def __init__(self, dialogs: Dialogs) -> None:
        self._dialogs = dialogs
        self._showing = False

    def __call__(self, kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        if cause := cause_of(error):
            self._dialogs.refuse("That could not be done.", cause)
            return
        system = f"Surecut {__version__}, Python {platform.python_version()}, {platform.platform()}"
        details = "\n".join([system, "".join(traceback.format_exception(kind, error, trace))])
        log = write_log(details)
        if not self._showing:  # a fault in painting would otherwise open dialogs without end
            self._showing = True
            try:
                self._dialogs.apologise(details, log)
            finally:
                self._showing = False
