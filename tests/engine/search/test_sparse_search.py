import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array, random_array

from surecut.runtime.errors import Cancelled, SurecutError
from surecut.runtime.jobs import Job
from surecut.search import duplicates
from surecut.search.index import NeighbourIndex
from surecut.search.sparse import index as sparse
from surecut.search.sparse.index import SparseSearch


def oracle_squared(rows, queries):
    squared = np.zeros((len(queries), len(rows)))
    for column in range(rows.shape[1]):
        squared += (queries[:, column, None] - rows[:, column]) ** 2
    return squared


@st.composite
def problems(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    count, columns = draw(st.sampled_from([1, 3, 64, 65, 300])), draw(st.sampled_from([1, 4, 40, 400]))
    shape = count + 40, columns
    filled = random.random(shape) < draw(st.sampled_from([0, 0.02, 0.5, 1 / (1 + np.arange(columns))]))
    kind = draw(st.sampled_from(["binary", "counts", "real", "unit length", "wild", "offset", "far queries"]))
    rows = filled * {"binary": 1.0, "counts": random.geometric(0.5, shape) * 1.0}.get(kind, random.normal(size=shape))
    if kind == "unit length":
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)
    elif kind == "wild":
        rows *= 10.0 ** random.integers(-30, 30, size=(len(rows), 1))
    elif kind == "offset":
        rows[:, 0] = 1.7e9 + random.integers(9, size=len(rows))
    elif kind == "far queries":
        rows[count:] *= 10.0 ** random.integers(0, 40, size=(40, 1))
    rows[::7] = rows[0]
    rows *= draw(st.sampled_from([1, 1, 1e-30, 1e30, 1e-161, 1e100]))
    return rows[:count], rows[count:], min(count, draw(st.sampled_from([1, 2, 9, 101])))


def assert_exact(rows, queries, k):
    batches = list(SparseSearch(rows).batches(queries, k))
    places = [(found, query - first) for first, found in batches for query in range(first, first + len(found.sizes))]
    for (found, place), squared in zip(places, oracle_squared(rows.toarray(), queries.toarray()), strict=True):
        part = slice(found.starts[place], found.starts[place] + found.sizes[place])
        listed = found.rows[part]
        assert len(set(listed)) == len(listed)
        assert set(listed) >= set(np.flatnonzero(squared <= np.sort(squared)[k - 1]))
        np.testing.assert_array_equal(found.squared[part], squared[listed])
    return [found for _, found in batches]


@settings(max_examples=200)
@given(problems())
def test_candidates_hold_every_row_within_the_kth_distance(problem):
    rows, queries, k = problem
    assert_exact(csr_array(rows), csr_array(queries), k)


@given(problems(), st.booleans())
def test_sparse_votes_equal_dense_votes(problem, weighted):
    rows, queries, k = problem
    labels = np.arange(len(rows)) % 3
    dense = NeighbourIndex(rows, labels, 3).votes(queries, k, weighted)
    ours = NeighbourIndex(csr_array(rows), labels, 3).votes(csr_array(queries), k, weighted)
    np.testing.assert_array_equal(ours.winners, dense.winners)
    np.testing.assert_allclose(ours.shares, dense.shares, rtol=1e-12)


@pytest.mark.parametrize("colliding", [False, True])
def test_equal_rows_and_equal_queries_are_searched_once(colliding, monkeypatch):
    if colliding:
        monkeypatch.setattr(duplicates, "take_fingerprints", lambda rows, start, stop, out: out[start:stop].fill(0))
    random = np.random.default_rng(0)
    rows, labels = (random.random((3000, 4)) < 0.2) * random.choice([1.0, 2], 4), random.integers(2, size=2000)
    dense, index = NeighbourIndex(rows[:2000], labels, 2), NeighbourIndex(csr_array(rows[:2000]), labels, 2)
    ours = index.votes(csr_array(rows[2000:]), 50)
    np.testing.assert_allclose(ours.shares, dense.votes(rows[2000:], 50).shares, rtol=1e-12)
    np.testing.assert_array_equal(index.neighbours(csr_array(rows), 9)[1], dense.neighbours(rows, 9)[1])
    assert colliding or ours.distances <= 16 * 32


def test_values_that_are_not_finite_are_refused():
    good, bad = csr_array([[1.0, 0]]), csr_array([[np.nan, 0]])
    for rows, queries in (good, bad), (bad, good):
        with pytest.raises(SurecutError, match="NaN"):
            NeighbourIndex(rows).neighbours(queries, 1)


def test_small_steps_and_groups_change_nothing(monkeypatch):
    monkeypatch.setattr(sparse, "STEP_ENTRIES", 100)
    monkeypatch.setattr(sparse, "GROUP_SCORES", 64)
    rows = random_array((400, 50), density=0.06, format="csr", rng=1)
    assert_exact(rows[:300], rows[300:], 5)


def test_queries_that_tie_with_every_row_are_listed_a_few_at_a_time(monkeypatch):
    monkeypatch.setattr(sparse, "MOST_CANDIDATES", 10_000)
    monkeypatch.setattr(sparse, "GROUP_SCORES", 64)
    monkeypatch.setenv("SURECUT_THREADS", "2")
    rows = csr_array(np.eye(400))
    sizes = [len(found.rows) for found in assert_exact(rows[:200], rows[200:], 1)]
    assert sum(sizes) == 200 * 200
    assert max(sizes) < 13_000


def test_unsorted_repeated_and_stored_zero_entries_are_read_without_changing_them():
    rows = csr_array(([1.0, 2, 3, 0, 4], [2, 0, 2, 1, 1], [0, 3, 4, 5]), shape=(3, 3))
    assert_exact(rows, rows, 3)
    assert rows.indices.tolist() == [2, 0, 2, 1, 1]


def test_the_filter_leaves_few_rows_even_beside_a_time_stamp():
    rows = random_array((2100, 300), density=0.03, rng=2).toarray()
    rows[:, 7] = 1.7e9 + np.arange(2100) % 3
    (found,) = assert_exact(csr_array(rows[:2000]), csr_array(rows[2000:]), 5)
    assert found.sizes.mean() < 6
    assert found.sizes.sum() < found.distances < 100 * 2000 / 3


def test_a_million_columns_are_never_made_dense():
    rows = random_array((3000, 1_000_000), density=3e-5, format="csr", rng=3)
    NeighbourIndex(rows[:2]).neighbours(rows[:2], 1)
    tracemalloc.start()
    nearest, distances = NeighbourIndex(rows).neighbours(rows[:500], 3)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert nearest[:, 0].tolist() == list(range(500))
    assert not distances[:, 0].any()
    assert peak < 80e6


def test_cancel_stops_building_and_searching():
    rows, job = random_array((50, 9), density=0.3, format="csr", rng=4), Job()
    search = SparseSearch(rows, job)
    job.cancel()
    for work in (lambda: SparseSearch(rows, job), lambda: next(search.batches(rows, 1, job))):
        with pytest.raises(Cancelled):
            work()
