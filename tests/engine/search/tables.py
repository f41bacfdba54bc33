"""Seeded tables of the kinds that trip up a search."""

import numpy as np


def _clusters(rng, rows, columns):
    return rng.normal(size=(5, columns))[rng.integers(5, size=rows)] * 4 + rng.normal(size=(rows, columns))


def _with_outliers(rng, rows, columns):
    values = _clusters(rng, rows, columns)
    values[rng.random(rows) < 0.05] *= 1e25
    return values


def _low_rank(rng, rows, columns):
    return _clusters(rng, rows, 4) @ rng.normal(size=(4, columns)) + 0.01 * rng.normal(size=(rows, columns))


KINDS = {
    "clusters": _clusters,
    "ties": lambda rng, rows, columns: rng.integers(3, size=(rows, columns)).astype(float),
    "rounded ties": lambda rng, rows, columns: rng.integers(4, size=(rows, columns)) * 0.1,
    "duplicates": lambda rng, rows, columns: _clusters(rng, 1 + rows // 20, columns)[
        rng.integers(1 + rows // 20, size=rows)
    ],
    "constant columns": lambda rng, rows, columns: _clusters(rng, rows, columns) * (rng.random(columns) < 0.5) + 7,
    "huge offsets": lambda rng, rows, columns: rng.integers(50, size=(rows, columns)) + 1.7e15,
    "far clusters": lambda rng, rows, columns: _clusters(rng, rows, columns) + rng.integers(2, size=(rows, 1)) * 1e9,
    "tiny": lambda rng, rows, columns: _clusters(rng, rows, columns) * 1e-30,
    "vast": lambda rng, rows, columns: _clusters(rng, rows, columns) * 1e30,
    "mixed magnitudes": lambda rng, rows, columns: (
        rng.normal(size=(rows, columns)) * 10.0 ** rng.integers(-30, 31, columns)
    ),
    "wild cells": lambda rng, rows, columns: (
        rng.normal(size=(rows, columns)) * 10.0 ** rng.integers(-30, 31, (rows, 1))
    ),
    "near ties": lambda rng, rows, columns: (
        rng.integers(2, size=(rows, columns)) + 1e-9 * rng.normal(size=(rows, columns))
    ),
    "flags": lambda rng, rows, columns: (rng.random((rows, columns)) < 0.08) * (1 + rng.random(columns)) - 0.3,
    "outliers": _with_outliers,
    "low rank": _low_rank,
}


def make_table(kind, seed, rows, columns, classes=2, queries=70):
    """Training rows, their labels and queries. The last class is rare, and labels follow the rows in part."""
    rng = np.random.default_rng(seed)
    values = KINDS[kind](rng, rows + queries, columns)
    train, asked = values[:rows], values[rows:].copy()
    asked[::9] = train[rng.integers(rows, size=len(asked[::9]))]
    by_place = np.argsort(np.argsort(train[:, 0])) / rows
    labels = (np.where(rng.random(rows) < 0.3, rng.random(rows), by_place) ** 2 * classes).astype(int)
    return train, labels, asked
