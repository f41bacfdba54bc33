"""The strip along the bottom: what is going on, how far it has got, and Cancel."""

import time
from pathlib import Path

from PySide6.QtWidgets import QProgressBar, QWidget

from surecut_app.tasks import Task, Tasks
from surecut_app.views.widgets.basic import ShortLabel, button, having, open_outside, row

STEPS = 1000


def _time_left(task: Task) -> str:
    seconds, elapsed = task.seconds_left, time.monotonic() - task.began
    if task.job.finishing_early:
        return "stopping early"
    if seconds is None and elapsed > 2 and task.fraction and 0.05 < task.fraction < 1:
        seconds = elapsed * (1 - task.fraction) / task.fraction
    if seconds is None:
        return ""
    return f"about {max(1, round(seconds))} s left" if seconds < 90 else f"about {round(seconds / 60):,} min left"


class Status(QWidget):
    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks = tasks
        self._message = self._remark = ""
        self._file: Path | None = None
        self.open = button("Open it", "Open the file in its usual program.", self._open, "link")
        self.text = ShortLabel("muted")
        self.bar = having(QProgressBar(), textVisible=False, accessibleName="Progress")
        self.bar.setFixedWidth(150)
        self.cancel = button("Cancel", "Stop. Whatever has finished is kept.", tasks.cancel_shown, "link")
        self.setLayout(row(self.bar, self.cancel, self.open, self.text, spacing=8, grow=self.text))
        self.setContentsMargins(10, 0, 8, 0)
        self.setMinimumHeight(self.cancel.sizeHint().height())
        tasks.changed.connect(self._refresh)
        self._refresh()

    def say(self, message: str, file: Path | None = None) -> None:
        """Shown whenever nothing is running, with an offer to open the file."""
        self._message, self._file = message, file
        self._refresh()

    def remark(self, remark: str) -> None:
        """Shown beside anything else."""
        self._remark = remark
        self._refresh()

    def _open(self) -> None:
        if self._file:
            open_outside(self._file)

    def _refresh(self) -> None:
        shown = self._tasks.shown()
        self.bar.setVisible(bool(shown))
        self.cancel.setVisible(bool(shown))
        self.open.setVisible(bool(self._file and not shown))
        words = (shown[-1].status, _time_left(shown[-1])) if shown else (self._message,)
        self.text.setText(" · ".join(dict.fromkeys(filter(None, (*words, self._remark)))))
        if shown:
            fraction = shown[-1].fraction
            self.bar.setMaximum(0 if fraction is None else STEPS)
            self.bar.setValue(round(STEPS * (fraction or 0)))
