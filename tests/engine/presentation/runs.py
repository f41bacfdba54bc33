"""Small tables and their runs, made once."""

import csv
from functools import cache

import numpy as np

from surecut.evaluation.run import run_to_end
from surecut.evaluation.spec import RunSpec
from surecut.io.options import ReadOptions
from surecut.presentation.shown import ShownRun
from surecut.promise.goal import Goal
from surecut.runtime.jobs import Job
from surecut.table.reading import read_table

AWKWARD_LABELS = ("<a&b>", "=1+1")
AWKWARD_COLUMNS = ("<script>alert(1)</script>", "<r>x</r>", "long_" * 50, *(f"measurement {i}" for i in range(37)))


@cache
def awkward_table(folder, rows=600):
    """Forty columns of two overlapping classes, with IDs and names that a page or a spreadsheet could misread."""
    random = np.random.default_rng(0)
    classes = random.integers(0, 2, rows)
    values = (random.normal(size=(rows, len(AWKWARD_COLUMNS))) + 0.45 * classes[:, None]).round(3)
    path = folder / f"a&b {rows}.csv"
    with path.open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["id", *AWKWARD_COLUMNS, "class"])
        writer.writerows([f"{i:05}", *values[i], AWKWARD_LABELS[classes[i]]] for i in range(rows))
    return read_table(path, ReadOptions(), Job())


@cache
def run_of(table, algorithm="knn", target=None, per_class=False, **spec):
    return run_to_end(table, RunSpec(algorithm, repeats=3, goal=Goal(target, per_class), **spec))


def shown(result, threshold=None, confidence=None, names=()):
    """As `evaluate` would show it."""
    confidence = result.confidence(confidence)
    promise = result.promise(confidence=confidence) if result.spec.goal else None
    if threshold is not None:
        promise = result.hand_set(threshold, confidence)
    return ShownRun(result, promise, confidence, dict(names))
