"""Exact k-NN beside its peers. `python -m tests.benchmarks.knn [tables] [large] [shapes]`"""

import sys
import tracemalloc

import numpy as np

from surecut import KNNClassifier
from tests.benchmarks.common import best_seconds, geometric_mean, print_header, print_row, split_fashion, split_table
from tests.benchmarks.peers import fastest_peer

TABLES = [
    "credit_default",
    "letter",
    "spambase",
    "shuttle",
    "skin",
    "adult",
    "bank_marketing",
    "dry_bean",
    "htru2",
    "mammography",
]
# Rows, columns, queries and k.
SHAPES = [
    (100, 4, 15, 9),
    (100, 1600, 15, 9),
    (30_000, 20, 1, 9),
    (30_000, 2, 4500, 9),
    (30_000, 20, 4500, 1),
    (30_000, 20, 4500, 501),
    (30_000, 200, 4500, 9),
    (30_000, 1600, 1000, 9),
    (30_000, 8, 1_000_000, 9),
    (5_000_000, 2, 100_000, 9),
    (5_000_000, 20, 2000, 9),
]


def coded(train, labels, test, _):
    return train, np.unique(labels, return_inverse=True)[1], test


def ours(train, labels, test, k, **settings):
    return best_seconds(lambda: KNNClassifier(k, **settings).fit(train, labels).predict(test), budget=1.0)


def warm_up():
    train, labels, test = coded(*split_table("mammography"))
    for method in ("auto", "scan", "kns1", "kns3"):
        for count in (1, None):
            KNNClassifier(method=method).fit(train, labels).predict(test[:count])


def tables():
    """The mean is over the tables of 4,000 rows or more at k = 9 and 101; hiva and k = 1 are listed beside them."""
    weights = "Distance weights: KNS1", "Distance weights: auto"
    print_header("Table", "k", "Surecut ms", "Fastest peer", "Its ms", "Ratio", "Auto over best", *weights)
    counted, everything = [], []
    for name in (*TABLES, "hiva"):
        data = coded(*split_table(name))
        for k in (1, 9, 101):
            peer, theirs = fastest_peer(*data, k)
            mine, weighted = ours(*data, k), ours(*data, k, weights="distance")
            methods = ("kns1", "scan") + ("kns2", "kns3") * int(data[1].max() == 1)
            fixed = {method: ours(*data, k, method=method) for method in methods}
            costs = (
                mine / min(fixed.values()),
                ours(*data, k, method="kns1", weights="distance") / fixed["kns1"],
                weighted / mine,
            )
            everything.append(theirs / mine)
            counted += [theirs / mine] * (k > 1 and name in TABLES)
            cells = f"{1000 * mine:.1f}", peer, f"{1000 * theirs:.1f}", f"{theirs / mine:.1f}x"
            print_row(name, k, *cells, *(f"{cost:.2f}" for cost in costs))
    print(f"\nGeometric mean {geometric_mean(counted):.1f}x; of every line, {geometric_mean(everything):.1f}x.\n")


def large():
    print_header("Table", "Rows", "Queries", "Surecut s", "Fastest peer", "Its s", "Ratio")
    for name, split in (("Fashion-MNIST", split_fashion), ("kddcup99", lambda: split_table("kddcup99_10pct", 10_000))):
        train, _, test = data = coded(*split())
        peer, theirs = fastest_peer(*data, 9)
        mine = ours(*data, 9)
        print_row(
            name, f"{len(train):,}", f"{len(test):,}", f"{mine:.2f}", peer, f"{theirs:.2f}", f"{theirs / mine:.1f}x"
        )


def blobs(rows, columns, queries):
    """Fifty clusters whose spread falls away along random directions, with some noise in every column."""
    random, hidden = np.random.default_rng(0), min(columns, 40)
    cluster = random.integers(50, size=rows + queries)
    values = (random.normal(size=(50, hidden))[cluster] + random.normal(size=(len(cluster), hidden))) / np.arange(
        1, hidden + 1
    )
    values = values @ random.normal(size=(hidden, columns))
    values += random.normal(scale=0.1, size=values.shape)
    return values[:rows], cluster[:rows] % 3, values[rows:]


def shapes():
    print_header("Rows", "Columns", "Queries", "k", "Surecut ms", "Peak MB", "Fastest peer", "Its ms", "Ratio")
    for rows, columns, queries, k in SHAPES:
        train, labels, test = data = blobs(rows, columns, queries)
        tracemalloc.start()
        KNNClassifier(k).fit(train, labels).predict(test)
        peak = tracemalloc.get_traced_memory()[1] / 1e6
        tracemalloc.stop()
        mine, (peer, theirs) = ours(*data, k), fastest_peer(*data, k)
        cells = f"{1000 * mine:,.2f}", f"{peak:,.1f}", peer, f"{1000 * theirs:,.2f}", f"{theirs / mine:.2f}x"
        print_row(f"{rows:,}", f"{columns:,}", f"{queries:,}", k, *cells)


if __name__ == "__main__":
    warm_up()
    for part in sys.argv[1:] or ("tables", "large", "shapes"):
        globals()[part]()
