import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surecut.classifiers.base import REJECTED
from surecut.classifiers.davi import radius_choice
from surecut.preprocessing.encoding import Encoder
from surecut.runtime.jobs import Job
from tests.engine.classifiers.davi import oracles
from tests.engine.classifiers.davi.oracles import assert_agrees
from tests.engine.classifiers.davi.tables import (
    SCALINGS,
    examples,
    fitted,
    numbers,
    queries_of,
    random_split,
    random_table,
    seeds,
)


def assert_all_three_agree(train, test, scaling, radius):
    encoder = Encoder.fit(train.features, scaling, train.labels)
    rows, labels, queries = encoder.transform(train.features), train.labels, encoder.transform(test)
    supervised = fitted("delta-supervised", train, scaling=scaling)
    assert_agrees(supervised, test, labels, oracles.delta_supervised(rows, labels, queries))
    modal = fitted("delta-modal", train, scaling=scaling, radius=radius)
    radius = modal.state()["radius"]
    assert_agrees(modal, test, labels, oracles.ball_votes(rows, labels, queries, radius))
    label_based = fitted("label-based", train, scaling=scaling, radius=radius)
    assert_agrees(label_based, test, labels, oracles.label_based(rows, labels, queries, radius))


@examples(40)
@given(seeds, st.sampled_from(SCALINGS + ("none",) * 3), st.sampled_from(["auto", 0, 1, 2, 5]), st.booleans())
def test_the_tree_gives_what_the_full_matrix_gives(seed, scaling, radius, untidy):
    table = random_table(seed, most_rows=700, untidy=untidy)
    train, test = random_split(len(table), seed)
    assert_all_three_agree(table.take(train), table.features.take(test[:70]), scaling, radius)


@pytest.mark.parametrize(("unit", "offset"), [(2.0**-100, 0), (2.0**100, 0), (1, 1e15), (0.1, 0), (1 / 3, 1e6)])
def test_rows_on_the_edge_of_a_ball_at_any_magnitude(unit, offset):
    rng = np.random.default_rng(0)
    grid = rng.integers(0, 25, (1600, 2))
    rows = grid * unit + offset
    rows[0], rows[-1] = 1e25 * unit, -1e25 * unit
    train = numbers(rows[:1500], grid[:1500].sum(axis=1) > 35)
    assert_all_three_agree(train, queries_of(rows[1500:]), "none", 5 * unit)


def test_many_columns_where_the_tree_has_only_lower_bounds():
    rng = np.random.default_rng(0)
    causes = rng.normal(size=(760, 3))
    rows = causes @ rng.normal(size=(3, 200)) + rng.normal(size=(760, 200)) / 10
    assert_all_three_agree(numbers(rows[:700], causes[:700, 0] > 0), queries_of(rows[700:]), "none", "auto")


@pytest.mark.parametrize(
    ("query", "label"), [(-3.99, 0), (-4, REJECTED), (1.9, 0), (2, REJECTED), (4, 1), (9, REJECTED)]
)
def test_a_query_must_be_strictly_within_the_delta(query, label):
    classifier = fitted("delta-supervised", numbers([0, 4, 9, 9], [0, 1, 0, 1]), scaling="none")
    assert classifier.predict(queries_of([query]), Job()).labels[0] == label


def test_deltas_are_measured_only_when_needed_and_only_once():
    rng = np.random.default_rng(0)
    classifier = fitted("delta-supervised", numbers(rng.random((5000, 2)), rng.integers(0, 2, 5000)))
    first, again = (classifier.predict(queries_of([[0.5, 0.5]]), Job()).work for _ in range(2))
    assert again.distances < first.distances < 5000
    assert (first.naive, again.naive) == (10_000, 5000)


@examples(40)
@given(seeds)
def test_the_radius_is_where_clusters_grow_fastest_whatever_the_labels(seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(rng.integers(3, 200), rng.choice([1, 3, 12, 40])))
    step = 1.5 * rows.std(axis=0).mean() / 25
    while (growth := oracles.growth_by_step(rows, step)).argmax() == 24 or not growth.any():
        step *= 2
    radius = fitted("delta-modal", numbers(rows, rng.integers(0, 3, len(rows))), scaling="none").state()["radius"]
    assert radius == pytest.approx(step * (1 + growth.argmax()))


@pytest.mark.parametrize("columns", [1, 2, 3, 8])
def test_skipping_far_steps_never_changes_the_radius(columns, monkeypatch):
    rows = np.random.default_rng(0).lognormal(size=(3000, columns))
    monkeypatch.setattr(radius_choice, "CROWD", 0)
    staged = fitted("delta-modal", numbers(rows, rows[:, 0] > 1)).describe()
    monkeypatch.setattr(radius_choice, "STAGES", (radius_choice.STEPS,))
    assert fitted("delta-modal", numbers(rows, rows[:, 0] > 1)).describe() == staged


def test_the_grid_narrows_where_its_first_step_holds_hundreds_of_rows():
    rows = np.random.default_rng(0).random(20_000)
    classifier = fitted("delta-modal", numbers(rows, rows > 0.5))
    assert 2 < classifier.predict(queries_of(rows[:100]), Job()).confidences["size"].mean() < 100


def test_label_based_lists_its_sub_classes():
    rows, labels = [0, 0.1, 0.2, 0.3, 10, 10.1, 10.2, 20], [0, 0, 0, 0, 1, 0, 1, 1]
    classifier = fitted("label-based", numbers(rows, labels), scaling="none", radius=1)
    (finding,) = classifier.findings()
    assert [(row[1], row[3]) for row in finding.rows] == [(4, "a: 4"), (3, "b: 2; a: 1"), (1, "b: 1")]
    predicted = classifier.predict(queries_of([0.5, 10.5, 20.5, 5]), Job()).labels
    assert predicted.tolist() == [*("ab".index(row[2]) for row in finding.rows), REJECTED]
