import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from surecut.classifiers.base import REJECTED
from surecut.classifiers.catalog import find_algorithm
from surecut.classifiers.davi.ranking import FORESEEN_SCALINGS, RankingForecast, rank_columns
from surecut.preprocessing.encoding import Encoder
from surecut.preprocessing.scaling import column_ends
from surecut.runtime.jobs import Job
from surecut.search.sort import line as sorted_line
from surecut.search.sort import order as sorting
from tests.engine.classifiers.davi.oracles import SortOracle, assert_agrees, entropy
from tests.engine.classifiers.davi.tables import (
    SCALINGS,
    assert_same,
    examples,
    fitted,
    numbers,
    queries_of,
    random_split,
    random_table,
    seeds,
)


@examples(40)
@given(seeds)
def test_the_sort_is_lexicographic_from_any_earlier_order(seed):
    rng = np.random.default_rng(seed)
    values = np.append(rng.normal(size=rng.integers(1, 300)) * 1e3, [0.0, -0.0, 1e150, -1e150, 5e-324, 1.0, 1 + 2e-16])
    rows = rng.choice(values[-rng.integers(2, len(values)) :], (rng.integers(1, 3000), 5))
    rows[:, rng.integers(5)] = 3
    orders = sorting.RecentOrders(rows)
    for kept in (0, 1, 3, 0, 2, 5):
        ranking = np.append(np.arange(kept), kept + rng.permutation(5 - kept))
        order = orders.under(ranking, Job())
        expected = rows[np.lexsort(rows.T[ranking[::-1]])][:, ranking]
        assert sorted(order.rows) == list(range(len(rows)))
        np.testing.assert_array_equal(rows[order.rows][:, ranking], expected)
        np.testing.assert_array_equal(order.tied[1:], np.cumprod(expected[1:] == expected[:-1], axis=1).sum(axis=1))


def test_a_sort_that_pauses_for_cancel_ends_the_same(monkeypatch):
    monkeypatch.setattr(sorting, "VALUES_BETWEEN_CHECKS", 10)
    rows = np.random.default_rng(0).integers(0, 9, (500, 3)).astype(float)
    order = sorting.sort_rows(rows, np.arange(3), Job())
    assert rows[order.rows].tolist() == sorted(rows.tolist())


def test_a_line_that_pauses_for_cancel_ends_the_same(monkeypatch):
    table = random_table(3)
    whole = fitted("sort-modal", table).predict(table.features, Job())
    monkeypatch.setattr(sorted_line, "ROWS_BETWEEN_CHECKS", 3)
    assert_same(fitted("sort-modal", table).predict(table.features, Job()), whole)


@examples(40)
@given(seeds, st.sampled_from(["none", "standard", "robust", "mean"]), st.integers(1, 12), st.booleans())
def test_both_methods_equal_the_oracle(seed, scaling, width, untidy):
    table = random_table(seed, untidy=untidy)
    train, test = (table.take(part) for part in random_split(len(table), seed))
    if scaling == "mean":  # the oracle multiplies before it subtracts, which would blur equal ranges at a huge offset
        table.features.matrix[table.features.matrix > 1e9] -= 1.7e9
    encoder = Encoder.fit(train.features, scaling)
    oracle = SortOracle(encoder.transform(train.features), train.labels)
    queries = encoder.transform(test.features)
    supervised = fitted("sort-supervised", train, scaling=scaling)
    assert_agrees(supervised, test.features, train.labels, map(oracle.supervised, queries))
    modal = fitted("sort-modal", train, scaling=scaling, window=width)
    assert_agrees(modal, test.features, train.labels, [oracle.modal(query, width) for query in queries])


@examples(10)
@given(seeds)
def test_the_window_is_chosen_where_mean_entropy_changes_fastest(seed):
    table = random_table(seed, most_rows=60)
    rows = table.features.values()
    oracle = SortOracle(rows, table.labels)
    means = [np.mean([entropy(table.labels[oracle.window(row, w)]) for row in rows]) for w in range(1, 26)]
    expected = 2 + np.abs(np.diff(means)).round(9).argmax()
    assert fitted("sort-modal", table, scaling="none").state()["width"] == expected


@examples(40)
@given(seeds, st.sampled_from(["sort-supervised", "sort-modal"]), st.sampled_from(SCALINGS), st.booleans())
def test_shared_sorts_give_what_fitting_each_split_gives(seed, name, scaling, untidy):
    table = random_table(seed, untidy=untidy)
    table = table.take(np.arange(1, len(table))[::-1])
    splits = [random_split(len(table), seed + i) for i in range(5)]
    splits.append((splits[0][0][:2], splits[0][1]))
    shared = find_algorithm(name).create({"scaling": scaling}).predict_splits(table, iter(splits), Job())
    for (train, test), answer in zip(splits, shared, strict=True):
        alone = fitted(name, table.take(train), scaling=scaling)
        assert_same(answer, alone.predict(table.features.take(test), Job()))


@examples(150)
@given(seeds, st.sampled_from(FORESEEN_SCALINGS), st.sampled_from(["plain", "twins", "outlier", "offset", "centred"]))
def test_a_forecast_ranking_is_the_encoders_or_none(seed, scaling, trouble):
    rng = np.random.default_rng(seed)
    rows = np.column_stack([rng.lognormal(size=(60, 4)) * 10.0 ** rng.integers(-9, 9, 4), np.full(60, 7.0)])
    train, test = random_split(60, seed)
    if trouble == "twins":
        rows[:, 1] = rows[:, 3] * 3 + rng.choice([0, 1e-15, 1e-10]) * rng.normal(size=60)
    elif trouble == "outlier":
        rows[test[0], rng.integers(5)] = 10.0 ** rng.integers(3, 120)
    elif trouble == "offset":
        rows[:, :3] = 1e15 + rng.integers(9, size=(60, 3))
    elif trouble == "centred":
        rows[:, 2] += 1e-3 * rows[train, 2].std() - rows[train, 2].mean()
    forecast = RankingForecast(rows, scaling, Job()).ranking(np.isin(np.arange(60), train))
    features = queries_of(rows[train])
    if forecast is not None or trouble == "plain":
        expected = rank_columns(Encoder.fit(features, scaling), features, column_ends(features))
        np.testing.assert_array_equal(forecast, expected)


@pytest.mark.parametrize("width", [1, 40, 700])
def test_windows_among_many_classes(width):
    rng = np.random.default_rng(0)
    rows, labels = rng.integers(0, 25, (640, 2)).astype(float), np.minimum(rng.geometric(0.1, 600), 39)
    oracle, train = SortOracle(rows[:600], labels), numbers(rows[:600], labels, tuple(map(str, range(40))))
    modal = fitted("sort-modal", train, scaling="none", window=width)
    assert_agrees(modal, queries_of(rows[600:]), labels, [oracle.modal(query, width) for query in rows[600:]])


def test_splits_that_rank_the_columns_alike_share_one_sort(monkeypatch):
    sorts, sort_rows = [], sorting.sort_rows
    monkeypatch.setattr(sorting, "sort_rows", lambda *given: sorts.append(1) or sort_rows(*given))
    rng = np.random.default_rng(0)
    table = numbers(rng.random((200, 3)) * [1, 100, 10], rng.integers(0, 2, 200))
    classifier = find_algorithm("sort-supervised").create({"scaling": "none"})
    assert len(list(classifier.predict_splits(table, (random_split(200, i) for i in range(30)), Job()))) == 30
    assert len(sorts) == 1


@pytest.mark.parametrize(
    ("query", "label", "size"), [(-5, 0, 2), (1.5, 0, 2), (2, 0, 2), (2.5, REJECTED, 0), (4, REJECTED, 0), (9, 1, 1)]
)
def test_ends_borders_and_mixed_blocks(query, label, size):
    classifier = fitted("sort-supervised", numbers([1, 2, 3, 4, 4, 5], [0, 0, 1, 1, 0, 1]))
    answer = classifier.predict(queries_of([query]), Job())
    assert (answer.labels[0], answer.confidences["size"][0]) == (label, size)


def test_sorted_neighbours_are_not_nearest_neighbours():
    classifier = fitted(
        "sort-modal", numbers([[0, 0], [0, 100], [1, 0], [500, 0]], [0, 1, 0, 0]), window=1, scaling="none"
    )
    (evidence,) = classifier.explain(queries_of([[0.5, 0]]), Job())
    assert 1 in evidence.rows
    assert 0 not in evidence.rows
