"""The k-NN engine against itself. `python -m tests.benchmarks.knn_engine [skewed] [threads] [peak]`"""

import os
import sys
from functools import partial

import numpy as np

from surecut import KNNClassifier
from surecut.classifiers.catalog import find_algorithm
from surecut.classifiers.knn.voting import NeighbourVoting
from surecut.kernels.arrays import frozen
from surecut.kernels.jit import kernel
from surecut.kernels.simd.lanes import HAS_AVX512, LANES, LEAF, load, load_leaf, multiply_add, store
from surecut.kernels.tree.walk import scan_leaf
from surecut.runtime.jobs import Job
from surecut.search.tree.build import build_tree
from tests.benchmarks.common import best_seconds, geometric_mean, print_header, print_row, split_table

SKEWED = {"letter": "A", "mammography": None, "htru2": None, "shuttle": "Fpv.Open", "kddcup99_10pct": "satan."}


def skewed():
    """Query time alone: each method's tree is built before it is timed."""
    print_header("Table, positive share", "k", "KNS1 ms", "KNS2", "KNS3", "Naive distances over those of KNS1, 2, 3")
    speeds = {"kns2": [], "kns3": []}
    for name, positive in SKEWED.items():
        train, labels, test, _ = split_table(name, 10_000)
        names, sizes = np.unique(labels, return_counts=True)
        labels = labels == (positive or names[sizes.argmin()])
        for k in (9, 101):
            seconds, votes = {}, {}
            for method in ("kns1", *speeds):
                settings = find_algorithm("knn").settings({"k": k, "method": method, "weights": "uniform"})
                ask = partial(NeighbourVoting(train, labels, 2, settings, 1, Job()).labels, test, Job())
                votes[method], seconds[method] = ask(), best_seconds(ask, repeats=12)
                assert np.array_equal(votes[method].winners, votes["kns1"].winners)
            for method, ratios in speeds.items():
                ratios.append(seconds["kns1"] / seconds[method])
            savings = ", ".join(f"{len(train) * len(test) / found.distances:,.0f}" for found in votes.values())
            gains = (f"{ratios[-1]:.1f}x" for ratios in speeds.values())
            print_row(f"{name}, {labels.mean():.1%}", k, f"{1000 * seconds['kns1']:.1f}", *gains, savings)
    print_row("Geometric mean", "", "", *(f"{geometric_mean(ratios):.1f}x" for ratios in speeds.values()), "")


def threads():
    print_header("Table", "k", "One thread, ms", "Two", "Ratio")
    gains = []
    for name in ("credit_default", "letter", "shuttle", "skin", "adult", "bank_marketing"):
        train, labels, test, _ = split_table(name)
        labels = np.unique(labels, return_inverse=True)[1]
        for k in (9, 101):
            seconds = []
            for count in "12":
                os.environ["SURECUT_THREADS"] = count
                job = lambda k=k, data=(train, labels), test=test: KNNClassifier(k).fit(*data).predict(test)  # noqa: E731
                seconds.append(best_seconds(job, repeats=8))
            gains.append(seconds[0] / seconds[1])
            print_row(name, k, *(f"{1000 * each:.1f}" for each in seconds), f"{gains[-1]:.2f}")
    print_row("Geometric mean", "", "", "", f"{geometric_mean(gains):.2f}")
    del os.environ["SURECUT_THREADS"]


@kernel
def multiply_and_add(values, rounds):
    """Twelve registers of independent sums, and nothing else."""
    a, b, c, x = load_leaf(values, 0), load_leaf(values, LEAF), load_leaf(values, 2 * LEAF), values[0]
    d, e = load(values, LEAF), load(values, LEAF + LANES)
    for _ in range(rounds):
        a = multiply_add(x, x, a)
        if HAS_AVX512:
            b, c = multiply_add(x, x, b), multiply_add(x, x, c)
        else:
            d, e = multiply_add(x, x, d), multiply_add(x, x, e)
    store(values, 0, a + b + c if HAS_AVX512 else a)
    store(values, LEAF, d + e)


@kernel
def scan_leaves(points, block, rounds):
    for leaf in range(rounds):
        scan_leaf(points, leaf % len(points), block, -1)


def peak():
    """On one core. Each multiply-add of the scan comes with a subtraction and a load."""
    rounds, each = 5_000_000, 3 * LEAF if HAS_AVX512 else LEAF + 2 * LANES
    most = rounds * each / best_seconds(partial(multiply_and_add, np.ones(3 * LEAF, np.float32), rounds))
    print_header("Columns", "Leaf scan, G multiply-adds a second", f"Share of the peak of {most / 1e9:.0f} G")
    for columns in (8, 23, 64, 256):
        rows, every = (
            frozen(np.random.default_rng(0).random((50 * LEAF, columns))),
            np.arange(50 * LEAF, dtype=np.int32),
        )
        tree = build_tree(rows, every, np.ones_like(every), Job())
        block, rounds = tree.new_block(), 400_000 // tree.frame.axes
        block.points[:], block.limits[:] = 0.3, 1e30
        rate = (
            rounds
            * LEAF
            * LEAF
            * tree.frame.axes
            / best_seconds(partial(scan_leaves, tree.arrays.points, block, rounds))
        )
        print_row(columns, f"{rate / 1e9:.0f}", f"{rate / most:.0%}")


if __name__ == "__main__":
    for part in sys.argv[1:] or ("skewed", "threads", "peak"):
        globals()[part]()
