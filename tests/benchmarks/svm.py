"""SVM prediction beside LIBSVM and scikit-learn-intelex, and what the SVP1 bounds save over the plain scan.

python -m tests.benchmarks.svm [table ...]

Most of its five minutes go on training. Surecut predicts with LIBSVM's own machine; intelex trains its own.
"""

import logging
import sys
from functools import partial

import numpy as np
from sklearn.svm import SVC
from sklearnex.svm import SVC as IntelSVC

from surecut import SVMClassifier
from tests.benchmarks.common import best_seconds, geometric_mean, print_header, print_row, split_table

TABLES = ("credit_default", "letter", "adult", "shuttle")
MANY_QUERIES = 200_000

logging.getLogger("sklearnex").setLevel(logging.ERROR)


def trained(name):
    rows, labels, queries, _ = split_table(name)
    labels = np.unique(labels, return_inverse=True)[1]
    return SVC(cache_size=1000).fit(rows, labels), rows, labels, queries


def milliseconds(seconds):
    return f"{seconds * 1000:,.1f}"


def compare_with_peers(name, svc, intel, queries):
    ours, expected = SVMClassifier.from_sklearn(svc), []
    libsvm = best_seconds(lambda: expected.append(svc.predict(queries)))
    assert (ours.predict(queries) == expected[0]).all()
    intelex, surecut = (best_seconds(partial(classifier.predict, queries)) for classifier in (intel, ours))
    ratios = libsvm / surecut, intelex / surecut
    sizes = f"{len(queries):,} x {len(svc.support_):,}"
    print_row(name, sizes, *map(milliseconds, (libsvm, intelex, surecut)), *(f"{ratio:.1f}x" for ratio in ratios))
    return ratios


def compare_methods(name, svc, queries):
    ours, times, labels = SVMClassifier.from_sklearn(svc), [], []
    for method in "scan", "svp1", "auto":
        labels.append(ours.set_params(method=method).predict(queries))
        times.append(milliseconds(best_seconds(partial(ours.predict, queries), budget=1)))
    assert (labels[0] == labels).all()
    work = ours.set_params(method="svp1").count_work(queries)
    print_row(name, f"{len(queries):,}", f"{work.distances / work.naive:.0%}", *times)


def many_like(rows):
    """Training rows drawn again, each moved a little so that none is a duplicate."""
    random = np.random.default_rng(0)
    drawn = rows[random.integers(len(rows), size=MANY_QUERIES)]
    return drawn + 0.01 * random.normal(size=drawn.shape)


def main(names):
    fits, ratios = {name: trained(name) for name in names}, []
    times = "LIBSVM, ms", "intelex, ms", "Surecut, ms"
    print_header("Table", "Queries x support vectors", *times, "Against LIBSVM", "Against intelex")
    for name, (svc, rows, labels, queries) in fits.items():
        ratios.append(compare_with_peers(name, svc, IntelSVC().fit(rows, labels), queries))
    print_row("Geometric mean", *[""] * 4, *(f"{geometric_mean(column):.1f}x" for column in np.transpose(ratios)))
    print()
    if names is TABLES:
        fits["skin"] = trained("skin")
    print_header("Table", "Queries", "SVP1's distances, of the scan's", "scan, ms", "svp1, ms", "auto, ms")
    for name, (svc, rows, _, queries) in fits.items():
        compare_methods(name, svc, queries)
        compare_methods(name, svc, many_like(rows))


if __name__ == "__main__":
    main(sys.argv[1:] or TABLES)
