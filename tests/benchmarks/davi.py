"""The speed of Davi's classifiers beside NumPy and the tree libraries.

python -m tests.benchmarks.davi [split] [repeats] [delta] [growth]
"""

import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from surecut.classifiers.base import Training
from surecut.classifiers.catalog import find_algorithm
from surecut.evaluation.run import run_to_end
from surecut.evaluation.spec import RunSpec
from surecut.runtime.jobs import Job
from surecut.runtime.threads import thread_count
from surecut.table.features import Features
from surecut.table.reading import read_table
from tests.benchmarks import davi_baselines as baselines
from tests.benchmarks.common import best_seconds, print_header, print_row, split_table, table_path

SORTS = ("sort-supervised", "sort-modal")
REPEATS = 300


def credit():
    table = read_table(table_path("credit_default"))
    return table, table.features().values(), table.labels()[0]


def one_split(rows, labels, seed=0):
    order = np.random.default_rng(seed).permutation(len(rows))
    train, test = np.split(order, [int(0.85 * len(rows))])
    return rows[train], labels[train], rows[test], labels[test]


def fit_and_predict(name, rows, labels, queries, **settings):
    classifier = find_algorithm(name).create(settings)
    classifier.fit(Training(Features.of_numbers(rows), labels, tuple(map(str, range(labels.max() + 1)))), Job())
    return classifier, classifier.predict(Features.of_numbers(queries), Job())


def sort_baseline(name, split):
    """The modal baseline is given the window, which Surecut has to choose."""
    if name == "sort-supervised":
        return baselines.sort_supervised
    return partial(baselines.sort_modal, width=fit_and_predict(name, *split)[0].state()["width"])


def print_times(*names, ours, theirs):
    print_row(*names, f"{theirs * 1000:,.1f}", f"{ours * 1000:,.1f}", f"{theirs / ours:.1f}x")


def time_one_split():
    split = one_split(*credit()[1:])[:3]
    print_header("One split of credit", "NumPy, ms", "Surecut, ms", "Speed-up")
    for name in SORTS:
        ours, theirs = partial(fit_and_predict, name, *split), partial(sort_baseline(name, split), *split)
        assert (ours()[1].labels == theirs()[0]).all()
        print_times(name, ours=best_seconds(ours), theirs=best_seconds(theirs))


def time_repeats():
    table, rows, labels = credit()

    def numpy_run(baseline):
        def tally(seed):
            *split, truth = one_split(rows, labels, seed)
            predicted, sizes = baseline(*split)
            return np.bincount((2 * sizes.astype(int) + (predicted == truth))[predicted >= 0], minlength=2 * len(rows))

        with ThreadPoolExecutor(thread_count()) as pool:
            return sum(pool.map(tally, range(REPEATS))).reshape(-1, 2)[::-1].cumsum(axis=0)

    print_header(f"{REPEATS} splits of credit, with curves", "NumPy, ms", "Surecut, ms", "Speed-up")
    for name in SORTS:
        theirs = best_seconds(partial(numpy_run, sort_baseline(name, one_split(rows, labels)[:3])))
        print_times(name, ours=best_seconds(partial(run_to_end, table, RunSpec(name, repeats=REPEATS))), theirs=theirs)


def time_delta(tables=("credit_default", "letter", "shuttle", "spambase")):
    print_header("One split", "Table", "Fastest baseline", "Same labels", "Baseline, ms", "Surecut, ms", "Speed-up")
    for table in tables:
        rows, labels, queries, _ = split_table(table)
        split = rows, np.unique(labels, return_inverse=True)[1].astype(np.int32), queries
        modal, answer = fit_and_predict("delta-modal", *split, scaling="none")
        ball = modal.state()["radius"], int(answer.confidences["size"].max())
        rivals = {
            "delta-supervised": {
                k: partial(baselines.delta_supervised, f, *split) for k, f in baselines.NEAREST.items()
            },
            "delta-modal": {k: partial(baselines.delta_modal, f, *split, *ball) for k, f in baselines.BALLS.items()},
        }
        for name, peers in rivals.items():
            seconds = {peer: best_seconds(job, budget=0.6) for peer, job in peers.items()}
            fastest, ours = min(seconds, key=seconds.get), partial(fit_and_predict, name, *split, scaling="none")
            same = f"{np.mean(ours()[1].labels == peers[fastest]()):.1%}"
            print_times(name, table, fastest, same, ours=best_seconds(ours), theirs=seconds[fastest])


def time_growth():
    table, rows, labels = credit()
    rng = np.random.default_rng(0)
    # Ten copies would merge into blocks, so each amount of money moves by up to a tenth.
    more = np.tile(rows, (10, 1))
    more = np.where(np.abs(more) > 100, np.round(more * rng.uniform(0.9, 1.1, more.shape)), more)
    splits = one_split(rows, labels)[:3], one_split(more, np.tile(labels, 10))[:3]
    print_header("Method", "30,000 rows, ms", "300,000 rows, ms", "Ratio", "Peak MB, 100 splits", "1,000 splits")
    times = {name: [best_seconds(partial(fit_and_predict, name, *split)) for split in splits] for name in SORTS}
    for name, (small, large) in times.items():
        peaks = []
        for repeats in (100, 1000):
            tracemalloc.start()
            run_to_end(table, RunSpec(name, repeats=repeats))
            peaks.append(f"{tracemalloc.get_traced_memory()[1] / 1e6:.0f}")
            tracemalloc.stop()
        print_row(name, f"{small * 1000:.1f}", f"{large * 1000:.1f}", f"{large / small:.1f}x", *peaks)


CASES = {"split": time_one_split, "repeats": time_repeats, "delta": time_delta, "growth": time_growth}

if __name__ == "__main__":
    for case in sys.argv[1:] or CASES:
        CASES[case]()
        print()
