"""The SVM, sparse k-NN and Davi's classifiers on tables of every shape: time, peak memory, and the wait after Cancel.

python -m tests.benchmarks.methods_wide [--huge] [algorithm ...]

"Longest wait" is the longest time that a thread went without looking for Cancel. --huge runs five million rows.
"""

import sys
import threading
import time
import tracemalloc

import numpy as np
from scipy.sparse import csr_array

from surecut.classifiers.base import Training
from surecut.classifiers.catalog import find_algorithm
from surecut.classifiers.davi import entry as davi
from surecut.runtime.jobs import Job
from surecut.table.features import Features
from tests.benchmarks.common import best_seconds, print_header, print_row

ALGORITHMS = (*(entry.name for entry in davi.ENTRIES), "svm", "sparse-knn")
# Training rows, columns, queries.
SHAPES = (100, 2, 100), (100, 1600, 100), (3000, 1600, 500), (30_000, 2, 1_000_000), (30_000, 20, 100_000)
HUGE_SHAPES = (500_000, 20, 75_000), (5_000_000, 2, 750_000), (5_000_000, 20, 750_000)
MOST_SVM_ROWS, MOST_SPARSE_PAIRS = 10_000, 3_000_000_000


class WatchedJob(Job):
    def __init__(self):
        super().__init__()
        self._thread, self._last, self.longest_wait = threading.get_ident(), time.perf_counter(), 0.0

    def check(self):
        if threading.get_ident() == self._thread:
            now = time.perf_counter()
            self._last, self.longest_wait = now, max(self.longest_wait, now - self._last)


def made_up(count, columns, sparse):
    """Three noisy classes that five hidden causes decide; as sparse rows, only the largest tenth of the values."""
    random = np.random.default_rng(0)
    causes = random.normal(size=(count, 5))
    rows = causes @ random.normal(size=(5, columns))
    for column in rows.T:
        column += 3 + random.normal(size=count) / 10
    labels = np.digitize(rows[:, 0] + np.sin(rows[:, 1]) + random.normal(size=count) / 4, [2.5, 3.5])
    return csr_array(rows * (rows > np.quantile(rows[:1000], 0.9))) if sparse else rows, labels.astype(np.int32)


def measure(name, count, columns, asked):
    sparse = name == "sparse-knn"
    count = min(count, MOST_SVM_ROWS) if name == "svm" else count
    asked = min(asked, MOST_SPARSE_PAIRS // count) if sparse else asked
    rows, labels = made_up(count + asked, columns, sparse)
    everything = Training(Features.of_numbers(rows), labels, tuple("abc"))
    training, queries = everything.take(np.arange(count)), everything.features.take(slice(count, None))
    classifier, job, seconds = find_algorithm("knn" if sparse else name).create(), WatchedJob(), []
    tracemalloc.start()
    for step in lambda: classifier.fit(training, job), lambda: classifier.predict(queries, job):
        began = time.perf_counter()
        step()
        seconds.append(time.perf_counter() - began)
    job.check()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    seconds += [best_seconds(lambda: classifier.predict(queries.take(slice(1)), Job()), 2), job.longest_wait]
    return f"{count:,} x {columns:,}", f"{asked:,}", *(f"{s * 1000:,.1f}" for s in seconds), f"{peak / 1e6:,.0f}"


def main(arguments):
    times = "Fit, ms", "Predict, ms", "One query, ms", "Longest wait, ms"
    print_header("Algorithm", "Rows x columns", "Queries", *times, "Peak MB")
    for name in [word for word in arguments if word != "--huge"] or ALGORITHMS:
        measure(name, 2000, 2, 100_000)  # loads the kernels
        for shape in HUGE_SHAPES if "--huge" in arguments else SHAPES:
            print_row(name, *measure(name, *shape))


if __name__ == "__main__":
    main(sys.argv[1:])
