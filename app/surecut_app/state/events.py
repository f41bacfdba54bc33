"""How the state tells views that it changed, without Qt."""

import sys
from collections.abc import Callable


class Event:
    def __init__(self) -> None:
        self._listeners: list[Callable[[], object]] = []

    def connect(self, listener: Callable[[], object]) -> None:
        self._listeners.append(listener)

    def emit(self) -> None:
        for listener in self._listeners:
            try:
                listener()
            except Exception:  # as with Qt's signals, a fault in one view must not leave the state half changed
                sys.excepthook(*sys.exc_info())
