"""The app's only thread code: work goes to a thread, and what it yields comes back on the GUI thread."""

import gc
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from surecut.runtime.errors import Cancelled
from surecut.runtime.jobs import Job

REFRESH_MS = 100  # progress and snapshots reach the window no faster than this; only the newest is shown
LONGEST_PAUSE_SECONDS = 0.5  # settled curves move little, and drawing them takes the cores from the work
QUIET_SECONDS = 1.0
WAITING_SECONDS = 0.05  # between checks for Cancel

Callback = Callable[[Any], object]


class Task:
    """One piece of work. One with a title shows in the status bar and can be cancelled there."""

    def __init__(self, title: str, done: Callback | None, failed: Callback | None, each: Callback | None) -> None:
        self.title = title
        self.status = title
        self.seconds_left: float | None = None  # if the work knows better than its fraction tells
        self.began = time.monotonic()
        self.fraction: float | None = None
        self.job = Job(self._note_progress)
        self.finished = False
        self._done, self._failed, self._each = done, failed, each
        self._abandoned = False
        self._value: Any = None
        self._shown: Any = None
        self._first_shown = self._due = 0.0
        self._error: BaseException | None = None
        self._returned = threading.Event()

    @property
    def active(self) -> bool:
        return not self.finished and not self.job.cancelled

    def cancel(self) -> None:
        """Stop the work. What it still returns, such as a partial result, is delivered."""
        self.job.cancel()

    def abandon(self) -> None:
        """Stop the work, and hear no more of it."""
        self._abandoned = True
        self.job.cancel()

    def _note_progress(self, status: str, fraction: float | None) -> None:
        self.status = status
        self.fraction = max(fraction or 0, self.fraction or 0) if self._each else fraction  # a stream only advances

    def _perform(self, work: Callable[[Job], Any], after: Sequence["Task"]) -> None:
        try:
            for earlier in after:
                while not earlier._returned.wait(WAITING_SECONDS):
                    self.job.report("Waiting for earlier work to end")
                self.status = self.title
            if self._each:
                for self._value in work(self.job):  # noqa: B020
                    pass
            else:
                self._value = work(self.job)
        except BaseException as error:
            self._error = error
        self._returned.set()

    def _show_newest(self) -> None:
        newest, now = self._value, time.monotonic()
        if self._each and newest is not self._shown and now >= self._due and not self.job.cancelled:
            self._first_shown = self._first_shown or now
            self._shown, self._due = newest, now + min((now - self._first_shown) / 2.5, LONGEST_PAUSE_SECONDS)
            self._each(newest)

    def _deliver(self) -> None:
        value, error, done, failed = self._value, self._error, self._done, self._failed
        self._value = self._shown = self._error = self._done = self._failed = self._each = None
        if self._abandoned or isinstance(error, Cancelled):
            return
        if error and failed:
            failed(error)
        elif error:
            raise error
        elif done:
            done(value)


class Tasks(QObject):
    changed = Signal()  # a task began, moved on or ended
    ended = Signal(Task)  # after its callbacks, however it ended
    _returned = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._threads: dict[Task, threading.Thread] = {}
        self._timer = QTimer(self, interval=REFRESH_MS)
        self._timer.timeout.connect(self._show_progress)
        self._returned.connect(self._collect, Qt.ConnectionType.QueuedConnection)

    def start(
        self,
        work: Callable[[Job], Any],
        *,
        done: Callback | None = None,
        failed: Callback | None = None,
        each: Callback | None = None,
        title: str = "",
        after: Sequence[Task] = (),
    ) -> Task:
        """With `each`, the work returns an iterator and `done` gets its last item. It waits for those in `after`.

        Without `failed`, an error is raised on the GUI thread, where the window's handler shows it.
        """
        task = Task(title, done, failed, each)

        def perform() -> None:
            task._perform(work, after)
            self._returned.emit()

        thread = self._threads[task] = threading.Thread(target=perform, name="surecut-task")
        thread.start()
        if not self._timer.isActive():
            self._timer.start()
        self.changed.emit()
        QTimer.singleShot(0, self, self.changed.emit)  # again, once the caller has stored the task
        return task

    @property
    def idle(self) -> bool:
        return not self._threads

    def shown(self) -> list[Task]:
        return [task for task in self._threads if task.title and task.active]

    def stopping(self) -> list[Task]:
        """Cancelled or abandoned, but still computing."""
        return [task for task in self._threads if task.title and task.job.cancelled]

    def cancel_shown(self) -> None:
        for task in self.shown():
            task.cancel()
        self.changed.emit()

    def shut_down(self) -> None:
        self._timer.stop()
        threads, self._threads = self._threads, {}
        for task in threads:
            task.abandon()
        for thread in threads.values():
            thread.join()

    def _show_progress(self) -> None:
        for task in list(self._threads):
            task._show_newest()
        self.changed.emit()

    def _collect(self) -> None:
        """One task for each signal, as a callback may open a dialog and so come back here."""
        task = next((task for task in self._threads if task._returned.is_set()), None)
        if task is None:
            return
        self._threads.pop(task).join()
        task.finished = True
        if self.idle:
            self._timer.stop()
        self.changed.emit()
        try:
            task._deliver()
        finally:
            self.ended.emit(task)
            self.changed.emit()


class GarbageCollector(QObject):
    """Collects cycles on the GUI thread alone, as a Qt object destroyed on a worker can crash the app."""

    def __init__(self, tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks = tasks
        self._last_work: float | None = None  # since the last full pass
        tasks.changed.connect(self._note_work)
        gc.disable()
        self._timer = QTimer(self, interval=250)
        self._timer.timeout.connect(self._collect)
        self._timer.start()

    def exempt_all_so_far(self) -> None:
        """The libraries' objects never die, and walking them would take longer than several frames."""
        if not gc.get_freeze_count():
            gc.freeze()

    def stop(self) -> None:
        self._timer.stop()
        gc.enable()

    def _note_work(self) -> None:
        if self._tasks.shown():
            self._last_work = time.monotonic()

    def _collect(self) -> None:
        # A full pass can take longer than a frame, so it waits until nothing is moving on the screen.
        if self._last_work and self._tasks.idle and time.monotonic() - self._last_work > QUIET_SECONDS:
            self._last_work = None
            gc.collect()
        elif gc.get_count()[0] > gc.get_threshold()[0]:
            gc.collect(int(gc.get_count()[1] > gc.get_threshold()[1]))
