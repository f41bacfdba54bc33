"""The window's speed. `python -m tests.benchmarks.window [launch] [runs] [splits] [drag] [explain]`"""

import json
import os
import statistics
import subprocess
import sys
import time

import numpy as np
from PySide6.QtWidgets import QApplication

import surecut
from surecut.classifiers.catalog import ALGORITHMS
from tests.app.driving import ENDLESS, run, set_repeats, show_tab
from tests.benchmarks.common import print_header, print_row, split_table, table_path
from tests.benchmarks.window_tools import Stopwatch, milliseconds, run_parts, window_on, write_large_table

CREDIT = table_path("credit_default")


def launch(folder):
    assert CREDIT.exists(), f"{CREDIT} is missing"
    print_header("Launch on credit", "Window", "Table", "First curve", "Said it compiles", "Kernel files written")
    for algorithm in ("auto", "knn"):
        cache = folder / algorithm
        for state in ("empty cache", "later launch"):
            before, began = len(list(cache.rglob("*.nbc"))), time.time()
            environment = os.environ | {
                "SURECUT_CACHE": str(cache),
                "SURECUT_HOME": str(folder / f"{algorithm}{state}"),
            }
            command = [sys.executable, "-m", "tests.benchmarks.window_launch", CREDIT, algorithm]
            moments = json.loads(subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout)
            times = (f"{moments[name] - began:.2f} s" for name in ("window", "table", "curve"))
            compiled = len(list(cache.rglob("*.nbc"))) - before
            print_row(f"{algorithm}, {state}", *times, "yes" if moments["told"] else "no", compiled)


def runs(_):
    """Each algorithm runs for three seconds, or to its first curve if that takes longer, and is then cancelled."""
    print_header("Run on credit", "First curve", "Longest stall", "Cancel shows", "Its thread ends")
    with window_on(CREDIT) as user:
        set_repeats(user, ENDLESS)
        for algorithm in ALGORITHMS:
            user.pick_algorithm(algorithm)
            with Stopwatch() as running:
                end = time.perf_counter() + 3
                with Stopwatch() as first:
                    user.run(wait=False)
                    user.wait(lambda: user.workspace.live.snapshot and user.bench.curves.board.picture.traces)
                user.wait(lambda end=end: time.perf_counter() > end)
                with Stopwatch() as ending:
                    with Stopwatch() as showing:
                        user.bench.sidebar.cancel.click()
                        QApplication.processEvents()
                    user.wait(lambda: user.window.status.text.text() == "Cancelled.")
            print_row(algorithm, *map(milliseconds, (first.seconds, running.stall, showing.seconds, ending.seconds)))
            user.choose("remove_run")


def _bare_calls(rows, labels, repeats):
    """Only `fit` and `predict` are timed, on rows that are already scaled and split."""
    seconds, random, cut = 0, np.random.default_rng(0), round(0.85 * len(rows))
    for _ in range(repeats):
        learned, tested = np.split(random.permutation(len(rows)), [cut])
        train, train_labels, test = rows[learned], labels[learned], rows[tested]
        began = time.perf_counter()
        surecut.KNNClassifier(k=9, weights="distance").fit(train, train_labels).predict(test)
        seconds += time.perf_counter() - began
    return seconds


def splits(_):
    """Without a target, so that each split is 25,500 over 4,500. The window's time includes its final model."""
    train, train_labels, test, test_labels = split_table("credit_default")
    rows, labels = np.vstack([train, test]), np.append(train_labels, test_labels).astype(int)
    print_header("Splits of credit", "In the window", "Bare fit and predict", "Ratio", "Longest stall")
    with window_on(CREDIT) as user:
        user.bench.sidebar.goal.wanted.setChecked(False)
        _bare_calls(rows, labels, 2)
        for algorithm, repeats in (("knn", 100), ("sort-supervised", 300), ("sort-modal", 300)):
            run(user, algorithm, 2)
            user.choose("remove_run")
            with Stopwatch() as watch:
                run(user, algorithm, repeats)
            user.choose("remove_run")
            bare = _bare_calls(rows, labels, repeats) if algorithm == "knn" else None
            beside = (f"{bare:.2f} s", f"{watch.seconds / bare:.2f}") if bare else ("", "")
            print_row(f"{repeats} of {algorithm}", f"{watch.seconds:.2f} s", *beside, milliseconds(watch.stall))


def _frames(step, values):
    """From the change to the end of the repaint."""
    times = []
    for value in values:
        began = time.perf_counter()
        step(value)
        QApplication.processEvents()
        QApplication.processEvents()  # the plots ask for their repaint one turn later
        times.append(time.perf_counter() - began)
    return milliseconds(statistics.median(times)), milliseconds(float(np.quantile(times, 0.95)))


def drag(folder):
    print_header("A million predictions", "Median frame", "95th percentile")
    with window_on(write_large_table(folder / "million.parquet", 1_000_000, 4)) as user:
        panel, board = user.bench.sidebar.algorithm, user.bench.curves.board
        user.bench.sidebar.goal.wanted.setChecked(False)
        panel.protocol.setCurrentIndex(panel.protocol.findData("kfold"))
        panel.numbers.fields["folds"].setValue(2)
        assert len(run(user, "knn", 1).result.tested) == 1_000_000
        user.controller.autosave.keep_copy()
        places = np.linspace(0.4, 0.95, 100)
        for tab, wanted in (("runs", ""), ("by_class", ""), ("rows", "all"), ("rows", "review")):
            page = show_tab(user, tab)
            if wanted:
                page.filter.setCurrentIndex(page.filter.findData(wanted))
            title = f"Drag, with {tab.replace('_', ' ')} in front" + f" ({wanted})" * bool(wanted)
            print_row(title, *_frames(lambda x: board.dragged.emit("confidence", x), places))
        bar = page.view.verticalScrollBar()
        print_row("Scroll the row list", *_frames(bar.setValue, range(0, bar.maximum(), bar.maximum() // 100)))
        with Stopwatch() as watch:
            page.view.sortByColumn(3, page.view.horizontalHeader().sortIndicatorOrder())
            user.wait()
        print(
            f"\nSorting the list takes {milliseconds(watch.seconds)}; the longest stall is {milliseconds(watch.stall)}."
        )


def explain(folder):
    with window_on(CREDIT) as user:
        print_header("Explain 30 rows of credit", "First", "Median", "Slowest of the rest", "Longest stall")
        for algorithm in ("knn", "sort-supervised", "delta-modal", "auto"):
            run(user, algorithm, "automatic")
            user.controller.autosave.keep_copy()
            view, watches = show_tab(user, "rows").view, []
            for row in range(30):
                with Stopwatch() as watch:
                    view.selectRow(row)
                    user.wait(lambda: user.bench.why.explanation)
                watches.append(watch)
            first, *rest = (watch.seconds for watch in watches)
            figures = first, statistics.median(rest), max(rest), max(watch.stall for watch in watches)
            print_row(algorithm, *map(milliseconds, figures))
        print()
        print_header("Export of the Auto run", "Time", "Longest stall")
        for command, name in (("html", "a.html"), ("pdf", "a.pdf"), ("xlsx", "a.xlsx"), ("plots", "a.png")):
            with Stopwatch() as watch:
                user.choose(command, folder / name)
            print_row(name[2:], milliseconds(watch.seconds), milliseconds(watch.stall))


if __name__ == "__main__":
    run_parts({part.__name__: part for part in (launch, runs, splits, drag, explain)})
