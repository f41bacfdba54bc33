from types import SimpleNamespace

import numpy as np
import pytest

from surecut.classifiers.base import Predictions, Training
from surecut.promise.odd.association import balanced_sample
from surecut.promise.odd.reliance import HeldOut, measure_reliance
from surecut.runtime.jobs import Job
from surecut.table.schema import Schema
from surecut.table.types.number import NumberField


def measured(rows, width, margin):
    """Of a classifier that is the very rule behind the labels, and how many answers it was asked for."""
    schema, asked = Schema(tuple(NumberField(f"c{place}") for place in range(width))), []
    values = np.random.default_rng(0).normal(size=(rows, width))
    data = Training(schema.features(values), (margin(values) > 0).astype(np.int32), ("no", "yes"))

    def predict(features, _):
        asked.append(len(features))
        margins = margin(features.values())
        return Predictions((margins > 0).astype(np.int32), {"margin": np.abs(margins)})

    sides = map(data.take, np.split(np.arange(rows), 2))
    return measure_reliance(iter([HeldOut(SimpleNamespace(predict=predict), *sides)]), schema, Job()), sum(asked)


@pytest.mark.parametrize("width", [8, 60, 600])
def test_the_telling_columns_are_found_at_a_bounded_cost(width):
    reliance, answers = measured(2000, width, lambda values: 2 * values[:, -1] - values[:, 3])
    telling = [(driver.column, driver.favours) for driver in reliance.drivers if driver.importance]
    assert telling == [(f"c{width - 1}", 1), ("c3", 0)] and answers < 7000
    assert (
        reliance.used[[3, -1]].all() and not reliance.idle[[3, -1]].any() and reliance.idle.sum() >= min(width, 180) - 4
    )


def test_the_only_column_that_matters_has_all_the_importance():
    assert measured(2000, 3, lambda values: values[:, 1])[0].drivers[0].importance == pytest.approx(1, abs=0.1)


def test_a_short_table_proves_no_column_idle():
    assert not measured(400, 4, lambda values: values[:, 0])[0].idle.any()


def test_a_balanced_sample_takes_all_of_a_rare_class():
    labels = np.repeat([0, 2, 3], [1000, 10, 500])
    assert list(np.bincount(labels[balanced_sample(labels, 210, np.random.default_rng(0))])) == [100, 0, 10, 100]
