import numpy as np
import pytest
from scipy import sparse

from surecut.classifiers.base import Training
from surecut.promise.odd.screen import Oddity, Screen
from surecut.runtime.jobs import Job
from surecut.table.features import Features


def features(matrix, levels=None):
    plain = Features.of_numbers(matrix if sparse.issparse(matrix) else np.array(matrix, float))
    return plain if levels is None else Features(plain.matrix, plain.names, np.array(levels), plain.rows)


def fitted(matrix, levels=None):
    rows = features(matrix, levels)
    screen = Screen.fit(Training(rows, np.zeros(len(rows), np.int32), ("a", "b")), None, Job())
    return Screen.restore(screen.state(), rows.levels, rows.is_sparse)


def test_blank_and_far_off_rows_are_flagged_and_ordinary_ones_are_not():
    screen = fitted(np.random.default_rng(0).normal(size=(300, 3)))
    nan = np.nan
    rows = [[0, 1, -1], [nan] * 3, [9999] * 3, [0, 0, -1e308], [0, nan, 0], [nan, nan, 0]]
    found = screen.examine(features(rows), Job())
    odd = Oddity
    assert list(found.kinds) == [
        odd.NONE,
        odd.EMPTY,
        odd.OUT_OF_RANGE,
        odd.OUT_OF_RANGE,
        odd.NEVER_BLANK,
        odd.MOSTLY_BLANK,
    ]
    assert list(found.columns[2:4]) == [0, 2]


def test_an_odd_combination_of_ordinary_values_is_far():
    rng = np.random.default_rng(0)
    screen = fitted(rng.normal(size=(400, 2)) + 100 * rng.integers(0, 2, (400, 1)))
    found = screen.examine(features([[0, 100], [50, 50], [101, 99], [-3, 4]]), Job())
    assert list(found.kinds) == [Oddity.FAR, Oddity.FAR, Oddity.NONE, Oddity.NONE]


def test_a_category_that_no_training_row_has_is_unseen():
    screen = fitted([[1.0, 0], [2.0, 2], [1.5, np.nan]], [0, 3])
    found = screen.examine(features([[1, 0], [1, 1], [1, 2], [1, Features.UNSEEN], [1, np.nan]], [0, 3]), Job())
    assert list(found.flagged) == [False, True, False, True, False]
    assert list(found.columns[found.flagged]) == [1, 1]


def test_a_table_of_categories_alone():
    assert list(fitted([[0], [1]], [3]).examine(features([[1], [2]], [3]), Job()).flagged) == [False, True]


@pytest.mark.parametrize("columns", [1, 2, 5, 40])
@pytest.mark.parametrize("magnitude", [1e-30, 1, 1e300])
def test_few_rows_of_the_same_source_are_flagged(columns, magnitude):
    rng = np.random.default_rng(columns)
    rows = rng.standard_t(3, size=(12_000, columns)) * magnitude
    rows[:, 1:][rng.random((len(rows), columns - 1)) < 0.05] = np.nan
    flagged = fitted(rows[:6000]).examine(features(rows), Job()).flagged
    assert flagged[:6000].mean() < 0.003 and flagged[6000:].mean() < 0.006


def test_a_few_slips_in_training_do_not_widen_the_range():
    rows = np.random.default_rng(0).normal(100, 10, (300, 2))
    rows[:3, 0], rows[3, 1] = [99_999_999, 99_999_999, 5000], -1e9
    found = fitted(rows).examine(features([[1000, 100], [100, -500], [130, 90]]), Job())
    assert list(found.columns) == [0, 1, -1] and not found.flagged[2]


def test_a_long_tail_and_a_common_extreme_are_within_the_range():
    rng = np.random.default_rng(0)
    rows = np.column_stack([rng.exponential(size=3000), np.where(np.arange(3000) < 20, 99_999, rng.random(3000))])
    assert not fitted(rows).examine(features(rows), Job()).flagged.any()


def test_a_constant_column_is_put_back_to_its_value():
    screen, new = fitted([[1.0, 7], [2, 7], [3, 7]]), features([[2, 8], [2, np.nan]])
    assert not screen.examine(new, Job()).flagged.any() and screen.tamed(new).values().tolist() == [[2, 7], [2, 7]]


def test_sparse_rows():
    screen = fitted(sparse.csr_array([[1.0, 0, 0], [1, 2, 0]]))
    found = screen.examine(features(sparse.csr_array([[1.0, 1, 1], [0, 0, 0], [0, 0, 1], [9999, 0, 0]])), Job())
    assert list(found.kinds) == [Oddity.NONE, Oddity.EMPTY, Oddity.FAR, Oddity.FAR]
