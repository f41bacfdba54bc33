"""Every search method against the plain scan."""

import numpy as np
import pytest

from surecut.search.index import NeighbourIndex
from tests.engine.search.oracle import scan_votes, squared_distances
from tests.engine.search.tables import KINDS, make_table

METHODS = ("auto", "scan", "kns1", "kns2")
SHAPES = [(1, 3, 1), (7, 1, 20), (90, 2, 90), (200, 5, 4), (700, 3, 9), (900, 19, 40), (500, 41, 1)]  # rows, columns, k


def check_votes(train, labels, queries, k, classes, methods=METHODS):
    for weighted in (False, True):
        winners, shares = scan_votes(train, labels, classes, queries, k, weighted)
        for method in methods:
            index = NeighbourIndex(train, labels, classes, method)
            votes = index.votes(queries, k, weighted)
            np.testing.assert_allclose(votes.shares, shares, rtol=0, atol=1e-11 if weighted else 1e-15, err_msg=method)
            margins = np.sort(shares, axis=1)[:, -1] - np.sort(shares, axis=1)[:, -2]
            clear = (margins > 1e-11) | (margins == 0) | (not weighted)
            np.testing.assert_array_equal(votes.winners[clear], winners[clear], err_msg=method)
            quick = index.votes(
                queries, k, weighted, quotas=[(min(k, len(train)) + 1) // 2, min(k, len(train)) // 2 + 1]
            )
            np.testing.assert_array_equal(quick.winners, votes.winners, err_msg=method)


@pytest.mark.parametrize("kind", KINDS)
def test_votes_are_those_of_the_plain_scan(kind):
    for seed, (rows, columns, k) in enumerate(SHAPES):
        classes = 2 + seed % 3 // 2 * 3
        check_votes(*make_table(kind, seed, rows, columns, classes), k, classes)


@pytest.mark.parametrize("kind", ["low rank", "flags", "ties"])
def test_wide_rows(kind):
    check_votes(*make_table(kind, 0, 700, 200, queries=30), 5, 2)


def test_the_wide_tables_take_the_wide_paths():
    from surecut.search.tree.frame import choose_frame

    picks = np.arange(700, dtype=np.int32)
    assert choose_frame(make_table("low rank", 0, 700, 200, queries=30)[0], picks, bounded=True).partial
    assert choose_frame(make_table("flags", 0, 700, 200, queries=30)[0], picks, bounded=False).mostly_zero


@pytest.mark.parametrize("kind", KINDS)
def test_kns3_never_rounds_across_a_quota(kind):
    for seed, (rows, columns, k) in enumerate(SHAPES[2:]):
        train, labels, queries = make_table(kind, seed, rows, columns)
        labels = labels if seed % 2 else 1 - labels
        winners, shares = scan_votes(train, labels, 2, queries, k)
        index = NeighbourIndex(train, labels, 2, "kns3")
        majority = [(k + 1) // 2, k // 2 + 1]
        np.testing.assert_array_equal(index.votes(queries, k, quotas=majority).winners, winners)
        for quotas in ([1], [k], majority, sorted({1, 1 + k // 3, k})):
            found = index.votes(queries, k, quotas=quotas).shares[:, 1]
            for q in quotas:
                np.testing.assert_array_equal(found * k >= q - 1e-10, shares[:, 1] * k >= q - 1e-10)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("method", ["auto", "scan", "kns1"])
def test_neighbours_are_the_nearest(kind, method):
    train, labels, queries = make_table(kind, 3, 400, 6, queries=12)
    rows, distances = NeighbourIndex(train, labels, 2, method).neighbours(queries, 11)
    for query, nearest, found in zip(queries, rows, distances, strict=True):
        expected = np.sqrt(squared_distances(train, query))
        np.testing.assert_array_equal(found, np.sort(expected)[:11])
        np.testing.assert_array_equal(found, expected[nearest])
        assert len(set(nearest)) == 11


@pytest.mark.parametrize("method", METHODS)
def test_more_ties_than_a_buffer_holds(method):
    corners = (np.arange(2**11)[:, None] >> np.arange(11) & 1).astype(float)
    queries = np.full((3, 11), 0.5)
    check_votes(corners, (np.arange(2**11) % 3 == 0).astype(int), queries, 3, 2, [method])
    assert len(NeighbourIndex(corners, method=method).voters(queries, 3)[2].rows) == 2**11
