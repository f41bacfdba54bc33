"""The window under strain. `python -m tests.benchmarks.window_stress [large] [storm] [memory]`"""

import gc
import os
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

os.environ.setdefault("NUMBA_THREADING_LAYER", "workqueue")

import psutil

from tests.app.driving import run
from tests.app.storm import storm as take_actions
from tests.benchmarks.common import print_header, print_row, table_path
from tests.benchmarks.window_tools import Stopwatch, milliseconds, run_parts, window_on, write_large_table

ROWS, COLUMNS = 5_000_000, 20


def _megabytes():
    return psutil.Process().memory_info().rss / 1e6


def storm(folder):
    with window_on(None) as user, Stopwatch() as watch:
        taken = take_actions(user, folder, actions=1000, seed=int(os.environ.get("SEED", "1")))
    print_header("Random actions", "Runs asked for", "Refusals", "Faults, stale results or leaks", "Time")
    print_row(f"{taken.total():,}", taken["run"], len(user.dialogs.problems), "none", f"{watch.seconds:.0f} s")


def memory(_):
    marks = (20, 100, 200)
    print_header("Memory, k-NN on credit", *(f"After {mark} runs" for mark in marks))
    for keep in (False, True):
        with window_on(table_path("credit_default")) as user:
            sizes = []
            for number in range(1, marks[-1] + 1):
                user.bench.sidebar.algorithm.numbers.fields["seed"].setValue(number)
                run(user, "knn", 1)
                if not keep:
                    user.choose("remove_run")
                if number in marks:
                    gc.collect()
                    sizes.append(f"{_megabytes():,.0f} MB")
            print_row("Every run kept" if keep else "Each run removed", *sizes)


def _peak_during(step):
    peak, ended = _megabytes(), threading.Event()

    def watch():
        nonlocal peak
        while not ended.is_set():
            peak = max(peak, _megabytes())
            time.sleep(0.02)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        step()
    finally:
        ended.set()
        watcher.join()
    return peak


def large(folder):
    """The whole process counts: Python, Qt and the libraries too. ALGORITHM and FORMAT choose others."""
    path, array = folder / f"large.{os.environ.get('FORMAT', 'csv')}", ROWS * COLUMNS * 8 / 1e6
    with ProcessPoolExecutor(1, get_context("spawn")) as apart:
        apart.submit(write_large_table, path, ROWS, COLUMNS).result()
    algorithm = os.environ.get("ALGORITHM", "auto")
    print_header(f"{ROWS:,} rows by {COLUMNS}", "Time", "Peak memory", "Times the float64 array", "Longest stall")
    with window_on(None) as user:
        for title, step in (
            (f"Open {path.suffix}", lambda: user.drop(path)),
            (f"Run {algorithm}", lambda: user.run(algorithm)),
            ("Score the file", lambda: user.choose("score", path, folder / "scored.parquet")),
        ):
            with Stopwatch() as watch:
                peak = _peak_during(step)
            assert not user.dialogs.problems, user.dialogs.problems
            print_row(
                title, f"{watch.seconds:.1f} s", f"{peak:,.0f} MB", f"{peak / array:.2f}", milliseconds(watch.stall)
            )


if __name__ == "__main__":
    run_parts({part.__name__: part for part in (large, storm, memory)})
