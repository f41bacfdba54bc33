"""The likeliest classes of the rows on the screen, found on a worker as they come into view."""

import numpy as np
from PySide6.QtCore import QObject, QTimer, Signal

from surecut_app.errors import cause_or_raise
from surecut_app.state.row_list import likeliest_texts
from surecut_app.state.runs import Outcome
from surecut_app.tasks import Task, Tasks

PENDING = "…"
MOST_AT_ONCE = 512  # the latest that were asked for; earlier ones have been scrolled past


class LikeliestOnDemand(QObject):
    found = Signal()

    def __init__(self, tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks = tasks
        self._outcome: Outcome | None = None
        self._known: dict[int, str] = {}
        self._wanted: list[int] = []
        self._task: Task | None = None

    def follow(self, outcome: Outcome | None) -> None:
        before, self._outcome = self._outcome, outcome
        if before and outcome and (before.run, before.class_names) == (outcome.run, outcome.class_names):
            return
        if self._task:
            self._task.abandon()
        self._known, self._wanted, self._task = {}, [], None

    def texts(self, rows: np.ndarray) -> list[str]:
        if missing := [row for row in rows.tolist() if row not in self._known]:
            self._wanted = [*self._wanted, *missing][-MOST_AT_ONCE:]
            QTimer.singleShot(0, self, self._start)
        return [self._known.get(row, PENDING) for row in rows.tolist()]

    def _start(self) -> None:
        outcome, rows = self._outcome, sorted({row for row in self._wanted if row not in self._known})
        if self._task or not (outcome and rows):
            return

        def done(texts: list[str]) -> None:
            self._known.update(zip(rows, texts, strict=True))
            self._task = None
            self.found.emit()
            self._start()

        def failed(error: BaseException) -> None:
            done([cause_or_raise(error)] * len(rows))

        self._task = self._tasks.start(
            lambda job: likeliest_texts(outcome, job, np.array(rows)), done=done, failed=failed
        )
