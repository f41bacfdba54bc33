"""What the window's benchmarks share. They draw on $DISPLAY if there is one, and otherwise off screen."""

import os
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from PySide6.QtCore import Qt, QTimer

from surecut_app.crash import ErrorHandler
from surecut_app.launch import application
from surecut_app.scripted import User


def run_parts(parts):
    """Those named on the command line, or all. Each gets a folder of its own."""
    if not os.environ.get("DISPLAY"):
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    os.environ.setdefault("QT_LOGGING_RULES", "default.warning=false")
    for name in sys.argv[1:] or parts:
        with TemporaryDirectory() as folder:
            os.environ["SURECUT_HOME"] = f"{folder}/home"
            parts[name](Path(folder))
        print()


@contextmanager
def window_on(path):
    application()
    user = User()
    user.window.resize(1366, 720)
    sys.excepthook = ErrorHandler(user.dialogs)
    try:
        yield user.start(path)
    finally:
        sys.excepthook = sys.__excepthook__
        user.quit()
    assert not [problem for problem in user.dialogs.problems if "Traceback" in problem], user.dialogs.problems


class Stopwatch:
    """The time that a block takes, and the longest that the event loop went without a turn in it."""

    def __enter__(self):
        self.stall = 0.0
        self._began = self._last = time.perf_counter()
        self._timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer, timeout=self._tick)
        self._timer.start()
        return self

    def _tick(self):
        now = time.perf_counter()
        self.stall, self._last = max(self.stall, now - self._last), now

    def __exit__(self, *_):
        self._tick()
        self._timer.stop()
        self.seconds = self._last - self._began


def milliseconds(seconds):
    return f"{1000 * seconds:,.0f} ms"


def write_large_table(path, rows, columns):
    """Three classes on a noisy four-dimensional surface, as CSV or Parquet."""
    random = np.random.default_rng(0)
    mixing, writer = random.normal(size=(4, columns)), None
    for _ in range(0, rows, 250_000):
        hidden = random.normal(size=(250_000, 4))
        values = (hidden @ mixing + 0.05 * random.normal(size=(len(hidden), columns))).round(4)
        score = hidden[:, 0] + hidden[:, 1] * hidden[:, 2] + 0.3 * random.normal(size=len(hidden))
        part = {f"x{n}": values[:, n] for n in range(columns)}
        part = pa.table(part | {"class": np.array(["low", "mid", "high"])[np.digitize(score, [-0.5, 0.8])]})
        kind = pyarrow.csv.CSVWriter if path.suffix == ".csv" else pyarrow.parquet.ParquetWriter
        writer = writer or kind(path, part.schema)
        writer.write(part)
    writer.close()
    return path
