"""A copy of unsaved work is kept in the user's folder, and offered at the next launch if this one never closed."""

import json
import os
import time
import uuid
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from surecut.atomic import atomic_write
from surecut.jobs import Job
from surecut.model.project import save_project
from surecut.model.suffixes import PROJECT_SUFFIX
from surecut_app.actions.context import Context
from surecut_app.actions.opening import Opening
from surecut_app.crash import cause_or_raise
from surecut_app.state.preferences import user_folder
from surecut_app.tasks import Task

DELAY_MS = 1500
REST = 8  # after a copy, wait this many times as long as it took


class _Copy:
    """The runs are large and seldom change, so the target, threshold and settings have a small file of their own."""

    def __init__(self, project: Path) -> None:
        self.project, self.notes = project, project.with_suffix(".json")
        self.lock = QLockFile(str(project.with_suffix(".lock")))
        self.lock.setStaleLockTime(0)  # only the death of its owner frees it

    def remove(self) -> None:
        for path in (self.project, self.notes):
            with suppress(OSError):
                path.unlink()
        self.lock.unlock()

    def read_notes(self) -> dict:
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads(self.notes.read_bytes()))
        return {}


class Recovery(QObject):
    def __init__(self, context: Context, opening: Opening, parent: QObject) -> None:
        super().__init__(parent)
        self._context, self._workspace, self._opening = context, context.workspace, opening
        self._folder = user_folder() / "unsaved"
        self._own = _Copy(self._folder / f"{uuid.uuid4().hex}{PROJECT_SUFFIX}")
        self._recovered: _Copy | None = None  # stays until its work is safe elsewhere
        self._copied: object = None  # what the copy's project file holds
        self._task: Task | None = None
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self.keep_copy)
        self._workspace.edited.connect(self._schedule)

    def offer(self, path: Path | None) -> None:
        """At launch. `path` is opened unless the user takes back their work."""
        for copy in map(_Copy, sorted(self._folder.glob(f"*{PROJECT_SUFFIX}"), key=_age)):
            if not copy.lock.tryLock(0):
                continue
            notes = copy.read_notes()
            question = f"Recover your work on {notes.get('name', 'a table')}?"
            detail = "Surecut was stopped before it was saved."
            answer = self._context.dialogs.ask(question, detail, ["Recover", "Discard"], "Later")
            if answer == "Recover":
                show = partial(self._opening.show_recovered, notes.get("view"), partial(self._adopt, copy))
                self._opening.open_project(copy.project, show)
                return
            copy.remove() if answer else copy.lock.unlock()
        if path:
            self._opening.open(path)

    def close(self) -> None:
        """The user has saved their work or given it up, and no thread is left."""
        self._timer.stop()
        self._forget()

    def keep_copy(self) -> None:
        workspace = self._workspace
        if self._task and not self._task.finished:
            self._timer.start()
        elif not workspace.unsaved:
            self._forget()
        elif self._claim():
            holds, project, began = workspace.contents_key(), workspace.project(), time.monotonic()
            notes, whole = json.dumps({"name": workspace.stem, "view": project.view}), holds != self._copied

            def work(job: Job) -> None:
                if whole:
                    save_project(self._own.project, project, job)
                with atomic_write(self._own.notes) as file:
                    file.write(notes.encode())

            def done(_: object) -> None:
                self._copied = holds
                self._timer.setInterval(max(DELAY_MS, round(1000 * REST * (time.monotonic() - began))))
                self._adopt(None)

            self._task = self._context.tasks.start(work, done=done, failed=self._failed)

    def _schedule(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _claim(self) -> bool:
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self._own.lock.isLocked() or self._own.lock.tryLock(0)

    def _adopt(self, copy: _Copy | None) -> None:
        if self._recovered:
            self._recovered.remove()
        self._recovered = copy

    def _forget(self) -> None:
        self._own.remove()
        self._adopt(None)
        self._copied = None

    def _failed(self, error: BaseException) -> None:
        self._context.say(f"No copy of your work could be kept, so save it yourself. {cause_or_raise(error)}")


def _age(path: Path) -> float:
    with suppress(OSError):  # another copy of the app may have just removed it
        return -os.path.getmtime(path)  # noqa: PTH204
    return 0
