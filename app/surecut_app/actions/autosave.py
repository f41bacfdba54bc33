"""A copy of unsaved work is kept in the user's folder, and offered at the next launch if this one never closed."""

import time
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer

from surecut.project import recovery
from surecut.runtime.user_folder import user_folder
from surecut_app.actions.context import ActionContext
from surecut_app.actions.opening import Opening
from surecut_app.errors import cause_or_raise
from surecut_app.tasks import Task

DELAY_MS = 1500
REST = 8  # after a copy, wait this many times as long as it took


class Autosave(QObject):
    def __init__(self, context: ActionContext, opening: Opening, parent: QObject) -> None:
        super().__init__(parent)
        self._context, self._workspace, self._opening = context, context.workspace, opening
        self._folder = user_folder() / "unsaved"
        self._copy = recovery.Recovery(self._folder)
        self._recovered: recovery.Abandoned | None = None  # stays until its work is safe elsewhere
        self._task: Task | None = None
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self.keep_copy)
        self._workspace.edited.connect(self._schedule)

    def offer(self, path: Path | None) -> None:
        """At launch. `path` is opened unless the user takes back their work."""
        for work in recovery.abandoned(self._folder):
            question, detail = f"Recover your work on {work.name}?", "Surecut was stopped before it was saved."
            answer = self._context.dialogs.ask(question, detail, ["Recover", "Discard"], "Later")
            if answer == "Recover":
                self._opening.open_project(work.name, work.load, work.saved, partial(self._adopt, work))
                return
            if answer:
                work.discard()
        if path:
            self._opening.open(path)

    def close(self) -> None:
        """The user has saved their work or given it up, and no thread is left."""
        self._timer.stop()
        self._forget()

    def keep_copy(self) -> None:
        workspace, began = self._workspace, time.monotonic()

        def kept(_: object) -> None:
            self._timer.setInterval(max(DELAY_MS, round(1000 * REST * (time.monotonic() - began))))
            self._adopt(None)

        if self._task and not self._task.finished:
            self._timer.start()
        elif workspace.unsaved:
            keep = partial(self._copy.keep, workspace.project(), workspace.file)
            self._task = self._context.tasks.start(keep, done=kept, failed=self._failed)
        else:
            self._forget()

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _adopt(self, work: recovery.Abandoned | None) -> None:
        if self._recovered:
            self._recovered.discard()
        self._recovered = work

    def _forget(self) -> None:
        self._copy.discard()
        self._adopt(None)

    def _failed(self, error: BaseException) -> None:
        self._context.say(f"No copy of your work could be kept, so save it yourself. {cause_or_raise(error)}")
