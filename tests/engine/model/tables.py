"""Small tables and models that the tests of this folder share."""

import csv
from dataclasses import fields, is_dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse

from surecut.api.model import Model
from surecut.evaluation.run import run_to_end
from surecut.evaluation.spec import RunSpec
from surecut.promise.goal import Goal
from surecut.runtime.jobs import Job
from surecut.table.reading import read_table, table_from_frame


def accounts(rows=400, seed=0, overlap=1.0):
    """Two classes that differ in `PAY_0` and `b`, with a category, blanks, an ID, and a column to ignore."""
    rng = np.random.default_rng(seed)
    late = rng.random(rows) < 0.4
    numbers = (3 * late[:, None] + rng.normal(scale=overlap, size=(rows, 2))).round(3)
    frame = pd.DataFrame({"id": [f"{seed}-{row:05}" for row in range(rows)], "PAY_0": numbers[:, 0]})
    frame["b"] = np.where(rng.random(rows) < 0.03, np.nan, numbers[:, 1])
    frame["region"] = rng.choice(["north", "south"], rows)
    frame["code"] = rng.choice([1, 2], rows)
    frame["secret"] = rng.choice(["hunter2", "swordfish"], rows)
    return frame.assign(label=np.where(late, "late", "pays"))


CHOICES = {"roles": {"secret": "ignored"}, "types": {"code": "category"}}


def accounts_table(path=None, **shape):
    if path is None:
        return table_from_frame(accounts(**shape)).with_choices(CHOICES)
    accounts(**shape).to_csv(path, index=False)
    return read_table(path).with_choices(CHOICES)


def word_counts(rows=120, seed=0):
    """A sparse matrix and its labels."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 2, rows)
    return sparse.csr_array(rng.poisson(0.2 + 2 * (np.arange(30) % 6 == labels[:, None])).astype(float)), labels


def word_table(path):
    from sklearn.datasets import dump_svmlight_file

    dump_svmlight_file(*word_counts(), str(path), zero_based=False)
    return read_table(path)


def finish(table, algorithm="knn", test_table=None, target=0.9, per_class=False, **spec):
    spec = {"repeats": 2, "goal": Goal(target, per_class)} | spec
    return run_to_end(table, RunSpec(algorithm, **spec), Job(), test_table)


@cache
def trained(algorithm="knn"):
    """The accounts table, a run on it, and that run's model."""
    table = accounts_table()
    result = finish(table, algorithm)
    return table, result, Model.from_run(table, result)


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def assert_same_result(one, other):
    """In everything but the time taken and the fitted classifiers."""

    def plain(value):
        if is_dataclass(value):
            return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
        return {key: plain(item) for key, item in value.items()} if isinstance(value, dict) else value

    blank = {"seconds": 0, "final": None, "split_classifiers": {}}
    np.testing.assert_equal(plain(replace(one, **blank)), plain(replace(other, **blank)))
