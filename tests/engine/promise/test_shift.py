"""Files from the same source are seldom held, however long they are and however their rows hang together."""

import numpy as np
import pytest

from surecut.classifiers.base import Training
from surecut.promise.answers import Answers
from surecut.promise.shift.baseline import Baseline, Observed
from surecut.table.features import Features

WIDTH = 6


def draw(rng, rows, family=1, day_rows=0):
    """Rows of a family are nearly equal, and each day moves every column. The answer is the first column's sign."""
    families = np.repeat(np.arange(rows), rng.geometric(1 / family, rows))[:rows]
    values = rng.standard_t(5, (rows, WIDTH))[families] + rng.normal(0, 0.1, (rows, WIDTH))
    days = np.arange(rows) // day_rows if day_rows else None
    if day_rows:
        values += rng.normal(0, 0.5, (rows, WIDTH))[days]
    return Observed(values, (values[:, 0] > 0).astype(np.int32), np.abs(values[:, 0])), families, days


def baseline(rng, rows, checked_share=0.25, **structure):
    observed, families, days = draw(rng, rows, **structure)
    training = Training(Features.of_numbers(observed.values), observed.labels, ("a", "b"), families)
    answers = Answers(
        ("a", "b"),
        np.arange(rows),
        observed.labels,
        observed.labels,
        {"size": observed.confidence},
        groups=families,
        times=None if days is None else days.astype(float),
    )
    checked = answers.take(np.arange(rows) >= (1 - checked_share) * rows)
    found = Baseline.of(training, [checked], "size", np.arange(WIDTH), np.ones(WIDTH, bool))
    return Baseline.restore(found.state(), WIDTH, 2)


def compared(base, observed):
    return base.compare(observed, np.ones(len(observed.labels), bool), base.rows_a_family)


@pytest.mark.parametrize(
    ("rows", "structure", "sizes"),
    [
        (160, {}, (10, 100, 3000)),
        (2000, {"checked_share": 1}, (10, 100, 3000)),
        (2000, {"family": 10}, (10, 100, 3000)),
        (8000, {"day_rows": 200, "checked_share": 0.5}, (10, 200)),
    ],
)
def test_few_files_of_the_same_source_are_held(rows, structure, sizes):
    rng, shape = np.random.default_rng(0), {name: structure[name] for name in structure.keys() - {"checked_share"}}
    bases = [baseline(rng, rows, **structure) for _ in range(25)]
    held = [bool(compared(base, draw(rng, size, **shape)[0])) for base in bases for size in sizes for _ in range(4)]
    assert np.mean(held) <= 0.01


@pytest.mark.parametrize("structure", [{}, {"family": 5}, {"day_rows": 200}])
def test_a_column_in_another_unit_is_named(structure):
    rng = np.random.default_rng(0)
    base, new = baseline(rng, 8000, 0.5, **structure), draw(rng, 400, **structure)[0]
    new.values[:, 3] = 32 + 1.8 * new.values[:, 3]
    assert compared(base, new).features == (3,)


def test_a_clear_gap_that_is_too_small_to_matter_holds_nothing():
    rng = np.random.default_rng(0)
    base, new = baseline(rng, 40_000), draw(rng, 10_000)[0]
    new.values[:, 3] += 0.25
    assert not compared(base, new)


def test_confidences_may_vary_as_much_as_those_of_the_splits_models():
    rng = np.random.default_rng(0)
    (old, _, _), new, splits = draw(rng, 3000), draw(rng, 3000)[0], np.arange(3000, dtype=np.int32) % 10
    training, none = Training(Features.of_numbers(old.values), old.labels, ("a", "b")), np.empty(0, np.int64)
    for sway, expected in ((np.ones(10), True), (np.geomspace(0.5, 2, 10), False)):
        confidences = {"size": old.confidence * sway[splits]}
        answers = Answers(("a", "b"), np.arange(3000), old.labels, old.labels, confidences, splits)
        base = Baseline.of(training, [answers], "size", none, none > 0)
        assert compared(base, Observed(new.values[:, :0], new.labels, new.confidence / 2)).less_sure == expected


def test_lower_confidences_are_a_shift_and_higher_ones_are_not():
    rng = np.random.default_rng(0)
    base, new = baseline(rng, 2000), draw(rng, 500)[0]
    assert compared(base, new._replace(confidence=new.confidence / 3)).less_sure
    assert not compared(base, new._replace(confidence=new.confidence * 3))
