"""Sparse k-NN beside scikit-learn: fit and predict, in time and in peak memory.

python -m tests.benchmarks.sparse
"""

import tracemalloc
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from sklearn.datasets import load_svmlight_file
from sklearn.neighbors import KNeighborsClassifier

from surecut import KNNClassifier
from surecut.runtime.threads import thread_count
from tests.benchmarks.common import best_seconds, print_header, print_row
from tests.shared_data import SHARED


def words(name):
    return load_svmlight_file(SHARED / "tables" / f"{name}.svm.gz")


def million_columns(count=50_000, entries=100):
    """Made-up word counts, whose columns follow Zipf's law."""
    random = np.random.default_rng(0)
    columns = (1e6 ** random.random(count * entries)).astype(np.int32) - 1
    starts = np.arange(count + 1, dtype=np.int32) * entries
    rows = csr_array((np.ones(len(columns)), columns, starts), shape=(count, 1_000_000))
    rows.sum_duplicates()
    return rows, random.integers(2, size=count)


def split(rows, labels, most_queries=3000):
    train, test = np.split(np.random.default_rng(0).permutation(len(labels)), [int(0.85 * len(labels))])
    return rows[train], labels[train], rows[test[:most_queries]]


def fit_and_predict(classifier, rows, labels, queries):
    return classifier.fit(rows, labels).predict(queries)


def peak_megabytes(job):
    """Both libraries take their large blocks from NumPy, which reports them to tracemalloc."""
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:,.0f}"


def main():
    news = split(*words("news20"))
    cases = [
        ("news20", news, 9, "euclidean"),
        ("news20", news, 101, "euclidean"),
        ("news20", news, 9, "cosine"),
        ("sms_spam", split(*words("sms_spam")), 9, "euclidean"),
        ("A million columns", split(*million_columns(), 1000), 9, "euclidean"),
    ]
    times, memory = ("scikit-learn, ms", "Surecut, ms", "Speed-up"), ("scikit-learn, MB", "Surecut, MB")
    print_header("Table", "Queries x rows", "k", "Distance", *times, *memory)
    for name, data, k, metric in cases:
        peer = KNeighborsClassifier(k, metric=metric, n_jobs=thread_count())
        jobs = [partial(fit_and_predict, classifier, *data) for classifier in (peer, KNNClassifier(k, metric=metric))]
        jobs[1]()
        theirs, ours = map(best_seconds, jobs)
        figures = f"{theirs * 1000:,.0f}", f"{ours * 1000:,.0f}", f"{theirs / ours:.1f}x", *map(peak_megabytes, jobs)
        print_row(name, f"{data[2].shape[0]:,} x {len(data[1]):,}", k, metric, *figures)


if __name__ == "__main__":
    main()
