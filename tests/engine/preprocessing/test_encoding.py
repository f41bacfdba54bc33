from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats
from sklearn.preprocessing import RobustScaler, StandardScaler

from surecut.preprocessing import encoding, scaling
from surecut.preprocessing.encoding import Encoder
from surecut.runtime.errors import SurecutError
from surecut.runtime.state import Damaged
from surecut.table.features import Features

SCALINGS = ["none", "standard", "robust", "rank"]


def mixed(seed=0, rows=300):
    random = np.random.default_rng(seed)
    matrix = np.column_stack(
        [
            random.normal(5, 3, rows),
            random.integers(0, 4, rows),
            random.lognormal(0, 3, rows),
            1.7e9 + random.integers(0, 9, rows),
            np.full(rows, 0.1),
        ]
    )
    matrix[random.random(matrix.shape) < 0.05] = np.nan
    return Features(matrix, tuple("abcde"), np.array([0, 4, 0, 0, 0]), np.arange(rows))


def encoded(features, how):
    return Encoder.fit(features, how).transform(features)


def test_standard_and_robust_scaling_match_scikit_learn():
    matrix = np.random.default_rng(0).lognormal(0, 2, (501, 7))
    matrix[::9, 2] = np.nan
    features = Features.of_numbers(matrix)
    standard = np.nan_to_num(StandardScaler().fit_transform(matrix))
    np.testing.assert_allclose(encoded(features, "standard"), standard, atol=1e-12)
    robust = np.nan_to_num(RobustScaler(unit_variance=True).fit_transform(matrix))
    np.testing.assert_allclose(encoded(features, "robust"), robust, rtol=1e-4, atol=1e-12)


@pytest.mark.parametrize(("rows", "tolerance"), [(200, 1e-12), (5000, 0.015)])
def test_rank_scaling_gives_mid_ranks(rows, tolerance):
    random = np.random.default_rng(1)
    matrix = np.column_stack([random.lognormal(0, 3, rows), random.integers(0, 5, rows)])
    expected = ((stats.rankdata(matrix, axis=0) - 0.5) / rows - 0.5) * np.sqrt(12)
    np.testing.assert_allclose(encoded(Features.of_numbers(matrix), "rank"), expected, atol=tolerance)


@pytest.mark.parametrize("how", SCALINGS)
@given(seed=st.integers(0, 1000))
def test_row_order_changes_no_bit(how, seed):
    features = mixed(seed)
    shuffled = features.take(np.random.default_rng(seed).permutation(len(features)))
    np.testing.assert_array_equal(Encoder.fit(shuffled, how).transform(features), encoded(features, how))


def test_chunks_change_no_bit(monkeypatch):
    whole = encoded(mixed(), "standard")
    monkeypatch.setattr(scaling, "CHUNK_CELLS", 35)
    np.testing.assert_array_equal(encoded(mixed(), "standard"), whole)


@pytest.mark.parametrize("how", SCALINGS)
def test_other_rows_of_the_matrix_teach_nothing(how):
    features = mixed().take(slice(200))
    changed = replace(features, matrix=features.matrix.copy())
    changed.matrix[200:] = 3
    np.testing.assert_array_equal(encoded(changed, how), encoded(features, how))


@pytest.mark.parametrize("size", [1e-200, 1e-30, 1e30, 1e300])
def test_standard_scaling_ignores_the_unit(size):
    matrix = np.random.default_rng(2).normal(size=(50, 3))
    plain, resized = (encoded(Features.of_numbers(matrix * unit), "standard") for unit in (1, size))
    np.testing.assert_allclose(resized, plain, atol=1e-12)


@pytest.mark.parametrize("how", SCALINGS)
def test_extreme_and_empty_columns_stay_finite(how):
    matrix = np.array([[1.7e308, np.nan, 5e-324, 1.7e308], [-1.7e308, np.nan, 0, 1.7e308], [0, np.nan, 0, 1.7e308]])
    encoder = Encoder.fit(Features.of_numbers(matrix), how)
    asked = Features.of_numbers(np.vstack([matrix, np.full(4, -1.7e308)]))
    assert np.isfinite(encoder.transform(asked) ** 2).all()


def test_categories_mark_seen_values_and_blanks():
    matrix = np.array([[0.0], [2], [np.nan], [1], [Features.UNSEEN]])
    features = Features(matrix, ("region",), np.array([3]), np.arange(5))
    rows = Encoder.fit(features.take(slice(3)), "standard").transform(features)
    assert rows.tolist() == [[1, 0, 0], [0, 1, 0], [0, 0, 1], [0, 0, 0], [0, 0, 0]]


def test_a_category_with_thousands_of_values_keeps_the_commonest(monkeypatch):
    codes = np.append(np.arange(5000.0), [4321] * 50)
    features = Features(codes[:, np.newaxis], ("town",), np.array([5000]), np.arange(len(codes)))
    encoder = Encoder.fit(features, "standard")
    assert len(encoder.codes) == encoding.MOST_LEVELS
    assert 4321 in encoder.codes
    monkeypatch.setattr(encoding, "MOST_CATEGORY_CELLS", 10 * len(codes))
    assert len(Encoder.fit(features, "standard").codes) == 10


def test_sparse_rows_stay_sparse_at_the_distances_of_dense_ones():
    matrix = sparse.random_array((60, 30), density=0.1, format="csr", rng=0)
    matrix.data -= 0.3
    matrix.data[3] = np.nan
    rows = encoded(Features.of_numbers(matrix), "standard")
    dense = encoded(Features.of_numbers(matrix.toarray()), "standard")
    assert rows.nnz == matrix.nnz
    np.testing.assert_allclose(np.diff(rows.toarray(), axis=0), np.diff(dense, axis=0), atol=1e-12)
    with pytest.raises(SurecutError, match="Sparse data cannot take rank"):
        encoded(Features.of_numbers(matrix), "rank")


@pytest.mark.parametrize("how", SCALINGS)
def test_state_round_trip(how):
    features = mixed()
    restored = Encoder.restore(Encoder.fit(features, how).state(), features.levels)
    np.testing.assert_array_equal(restored.transform(features), encoded(features, how))


@pytest.mark.parametrize("name", ["sources", "codes", "fills", "centres", "factors", "knots", "ranks"])
def test_a_damaged_state_is_refused(name):
    features = mixed()
    state = Encoder.fit(features, "rank").state()
    array = state[name]
    for damaged in (None, array[1:], array + (np.nan if array.dtype == float else 99)):
        with pytest.raises(Damaged):
            Encoder.restore(state | {name: damaged}, features.levels)
