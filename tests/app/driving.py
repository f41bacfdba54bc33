"""Tables and gestures that the window's tests and benchmarks share."""

import csv
import threading

import numpy as np
import psutil
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

ENDLESS = 100_000  # repeats that no test waits out
LEFT = Qt.MouseButton.LeftButton


def write_table(path, rows=600, columns=4, classes=("no", "yes"), gap=1.1, unlabelled=0, seed=0):
    """Overlapping blobs, with an ID column."""
    random = np.random.default_rng(seed)
    labels = random.integers(len(classes), size=rows)
    values = random.normal(size=(rows, columns)) + gap * labels[:, None]
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["id", *(f"x{n}" for n in range(columns)), "class"])
        for row in range(rows):
            writer.writerow([f"A{row:05}", *values[row].round(4), classes[labels[row]] if row >= unlabelled else ""])
    return path


def read_rows(path):
    with path.open(newline="", encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def set_repeats(user, repeats):
    user.bench.sidebar.algorithm.numbers.fields["repeats"].setEditText(str(repeats))


def run(user, algorithm="knn", repeats=3):
    set_repeats(user, repeats)
    user.run(algorithm)
    return user.workspace.current


def start_endless_run(user, algorithm="knn"):
    set_repeats(user, ENDLESS)
    user.run(algorithm, wait=False)
    user.wait(lambda: user.workspace.live and user.workspace.curve)


def show_tab(user, name):
    page = getattr(user.bench.tabs, name)
    user.bench.tabs.setCurrentWidget(page)
    user.wait()
    return page


def cells(view):
    """A table's text, one dict a row."""
    model = view.cells
    return [{name: model.cell(r, c).text for c, name in enumerate(model.header)} for r in range(model.row_count)]


def click_cell(view, row, column):
    QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(view.model().index(row, column)).center())


def point_on(board, plot, x, y):
    return board.mapFromScene(board.plots[plot].vb.mapViewToScene(QPointF(x, y)))


def drag_threshold(board, to, plot=1):
    start, end = (point_on(board, plot, x, 0.5) for x in (board.plots[plot].line.value(), to))
    for action, point in (
        (QTest.mouseMove, start),
        (None, start),
        (QTest.mouseMove, (start + end) / 2),
        (QTest.mouseMove, end),
    ):
        QTest.qWait(15)  # pyqtgraph drops moves that come faster than a hand's
        action(board.viewport(), point) if action else QTest.mousePress(board.viewport(), LEFT, pos=point)
    QTest.mouseRelease(board.viewport(), LEFT, pos=end)


def leftovers():
    """Threads and processes that outlive their work. The kernels' pool lives as long as the process."""
    for thread in threading.enumerate():
        if thread.name.startswith("surecut-fit"):  # a cancelled library call ends by itself
            thread.join(10)
    names = [thread.name for thread in threading.enumerate()]
    threads = [name for name in names if name.startswith("surecut") and not name.startswith("surecut-pool")]
    return threads + [child.pid for child in psutil.Process().children() if "--surecut-worker" in child.cmdline()]
