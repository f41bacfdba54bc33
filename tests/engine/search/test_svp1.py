import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array
from sklearn.svm import SVC

from surecut.kernels.jit import kernel
from surecut.kernels.rows import as_rows
from surecut.kernels.simd.lanes import load_leaf, store
from surecut.kernels.svm.lanes import CUTOFF, POWER_ROUNDINGS, power_of_two
from surecut.runtime.errors import Cancelled
from surecut.runtime.jobs import Job
from surecut.search.svm import svp1
from surecut.search.svm.machine import Machine
from surecut.search.svm.scan import Scanner
from surecut.search.svm.svp1 import METHODS, Predictor
from tests.engine.classifiers.svm.machines import blobs, oracle_labels, oracle_pairs, random_machine


@st.composite
def problems(draw):
    random = np.random.default_rng(draw(st.integers(0, 2**32)))
    columns, count = draw(st.sampled_from([1, 2, 3, 17, 64, 150])), draw(st.sampled_from([0, 1, 5, 64, 200]))
    rows = random.normal(size=(count + draw(st.sampled_from([1, 65, 700])), columns))
    shape = draw(st.sampled_from(["plain", "integers", "mostly zero", "heavy tails", "outliers", "clumps"]))
    if shape == "integers":
        rows = rows.round()
    elif shape == "mostly zero":
        rows *= random.random(rows.shape) < 0.2
    elif shape == "heavy tails":
        rows = rows**5
    elif shape == "outliers":
        rows[::9] *= 10.0 ** random.integers(0, 60, size=(len(rows[::9]), 1))
    elif shape == "clumps":
        rows = rows[random.integers(min(4, len(rows)), size=len(rows))] + 0.01 * rows
    unit = draw(st.sampled_from([1, 1e-30, 1e30]))
    rows = (rows + draw(st.sampled_from([0, 0, 30, 1.7e9]))) * unit
    gamma = draw(st.sampled_from([1e-4, 0.3, 3, 300])) / columns / unit**2
    machine = random_machine(random, rows[:count], draw(st.sampled_from([2, 3, 6])), gamma, draw(st.booleans()))
    return machine, np.vstack([rows[count:], rows[: count // 4]])


@kernel
def powers(exponents, out):
    for first in range(0, len(exponents), 64):
        store(out, first, power_of_two(load_leaf(exponents, first)))


def test_the_polynomial_is_as_exact_as_the_error_bound_assumes():
    exponents = np.append(np.linspace(-1, 0.25, 1 << 21), np.linspace(-CUTOFF, 0, 1 << 16)).astype(np.float32)
    out = np.empty_like(exponents)
    powers(exponents, out)
    assert np.abs(out / np.exp2(exponents.astype(float)) - 1).max() < POWER_ROUNDINGS * 2.0**-24
    powers(np.resize(np.float32([-CUTOFF - 1e-3, -200, -1e12, -np.inf]), 64), out)
    assert not out[:64].any()


@given(problems())
def test_every_method_gives_the_oracles_labels(problem):
    machine, queries = problem
    predictor, expected = Predictor(machine), oracle_labels(machine, queries)
    for method in METHODS:
        np.testing.assert_array_equal(predictor.predict(queries, Job(), method=method).labels, expected)
    np.testing.assert_array_equal(predictor.predict(csr_array(queries), Job()).labels, expected)


@given(problems())
def test_float32_margins_stay_within_their_error_bounds(problem):
    machine, queries = problem[0], problem[1][:64]
    rows = as_rows(csr_array(queries) if machine.is_sparse else queries)
    margins, errors = Scanner(machine).pair_margins(rows, np.arange(len(queries)))
    assert (np.abs(margins - oracle_pairs(machine, queries)) <= errors).all()


@given(problems())
def test_margins_agree_with_the_label_and_ignore_the_batch_and_the_method(problem):
    machine, queries = problem
    predictor = Predictor(machine)
    whole = predictor.predict(queries, Job(), True, "scan")
    np.testing.assert_array_equal(whole.margins > 0, np.eye(len(machine.counts))[whole.labels])
    np.testing.assert_array_equal(predictor.predict(queries, Job(), True, "svp1").margins, whole.margins)
    np.testing.assert_array_equal(predictor.predict(queries[::-3], Job(), True).margins, whole.margins[::-3])
    np.testing.assert_array_equal(predictor.predict(queries[-1:], Job(), True).margins, whole.margins[-1:])


@pytest.mark.parametrize("method", ["scan", "svp1"])
def test_rows_a_hair_either_side_of_the_boundary_get_svcs_labels(method):
    rows, labels = blobs(400, 4, 2, spread=2)
    svc = SVC(C=100).fit(rows, labels)
    sides = svc.predict(rows)
    low, high = rows[sides == 0][:100], rows[sides == 1][:100]
    for _ in range(32):
        middle = (low + high) / 2
        above = svc.predict(middle)[:, None] == 1
        low, high = np.where(above, low, middle), np.where(above, middle, high)
    predictions = Predictor(Machine.from_sklearn(svc)).predict(np.vstack([low, high]), Job(), method=method)
    np.testing.assert_array_equal(predictions.labels, np.repeat([0, 1], 100))


@pytest.fixture(scope="module")
def plane():
    rows, labels = blobs(21_500, 2, 3, seed=3)
    return SVC().fit(rows[:1500], labels[:1500]), rows[1500:]


def test_bounds_settle_most_rows_in_a_plane(plane):
    svc, queries = plane
    predictor = Predictor(Machine.from_sklearn(svc))
    scanned, bounded = (predictor.predict(queries, Job(), method=method) for method in ("scan", "svp1"))
    np.testing.assert_array_equal(bounded.labels, svc.predict(queries))
    assert scanned.distances >= len(queries) * len(svc.support_) > 3 * bounded.distances


def test_the_interval_rule_settles_nodes_by_itself(monkeypatch):
    rows, labels = blobs(20_060, 2, 2, seed=3, spread=0.5)
    svc = SVC().fit(rows[:60], labels[:60])
    monkeypatch.setattr(Predictor, "_safe_gaps", lambda _, clearances: 0 * clearances)
    predictions = Predictor(Machine.from_sklearn(svc)).predict(rows, Job(), method="svp1")
    np.testing.assert_array_equal(predictions.labels, svc.predict(rows))
    assert predictions.distances < len(rows) * len(svc.support_) / 2


def test_a_sharp_kernel_skips_far_support_vectors_even_for_margins(plane):
    queries = plane[1]
    predictor = Predictor(random_machine(np.random.default_rng(0), queries[:500].copy(), 2, gamma=30.0))
    scanned, bounded = (predictor.predict(queries, Job(), True, method) for method in ("scan", "svp1"))
    np.testing.assert_array_equal(bounded.margins, scanned.margins)
    assert bounded.distances < scanned.distances / 2


def test_auto_builds_a_tree_only_where_it_saves_work(monkeypatch):
    trees, build_tree = [], svp1.build_tree
    monkeypatch.setattr(svp1, "build_tree", lambda *given: trees.append(1) or build_tree(*given))
    random = np.random.default_rng(0)
    noise = random.normal(size=(20_000, 20))
    repeated = Predictor(random_machine(random, noise[:1500], 2, 0.05)).predict(np.vstack([noise, noise]), Job())
    assert not trees
    assert repeated.distances < 1.1 * 20_000 * 1500
    rows, labels = blobs(100_000, 2, 2, seed=3, spread=3)
    predictor = Predictor(Machine.from_sklearn(SVC(C=0.01).fit(rows[:3000], labels[:3000])))
    predictor.predict(rows[:100], Job())
    assert not trees
    assert predictor.predict(rows, Job()).distances < len(rows) * predictor.machine.counts.sum() / 3


def test_slabs_and_threads_change_nothing(plane, monkeypatch):
    predictor, queries = Predictor(Machine.from_sklearn(plane[0])), plane[1][:3000]
    whole = predictor.predict(queries, Job(), True)
    monkeypatch.setattr(svp1, "SLAB_ROWS", 777)
    monkeypatch.setenv("SURECUT_THREADS", "3")
    np.testing.assert_array_equal(predictor.predict(queries, Job(), True, "svp1").margins, whole.margins)
    assert not len(predictor.predict(queries[:0], Job(), True).labels)


def test_cancel_stops_a_prediction(plane):
    job = Job()
    job.cancel()
    with pytest.raises(Cancelled):
        Predictor(Machine.from_sklearn(plane[0])).predict(plane[1], job)
