from dataclasses import replace

import numpy as np
from scipy import sparse

from surecut.model.known_rows import FALSE_SHARE, KnownRows
from surecut.table.features import Features


def known(matrix):
    return KnownRows.restore(KnownRows.of(Features.of_numbers(matrix), np.ones(matrix.shape[0], bool)).state())


def claimed(sketch, matrix):
    return sketch.claims(sketch.hashes(Features.of_numbers(matrix)))


def test_every_training_row_is_known_and_few_others_pass_for_one():
    rng = np.random.default_rng(0)
    for rows in (rng.normal(size=(60_000, 3)), rng.permutation(60_000)[:, None] / 1.0):
        sketch = known(rows[:10_000])
        assert claimed(sketch, rows[:10_000][::-1]).all() and sketch.words.nbytes <= 20_008
        assert 0.4 * FALSE_SHARE < claimed(sketch, rows[10_000:]).mean() < FALSE_SHARE


def test_a_row_is_known_after_losing_its_last_digits():
    rows = np.random.default_rng(0).normal(size=(1000, 5))
    assert claimed(known(rows), np.vectorize(lambda value: float(f"{value:.15g}"))(rows)).all()


def test_sparse_rows_are_known():
    rows = sparse.random_array((400, 50), density=0.2, format="csr", rng=0)
    assert claimed(known(rows[:200]), rows[:200]).all() and claimed(known(rows[:200]), rows[200:]).sum() < 5


def test_rows_that_repeat_by_nature_are_not_copies_and_oversampled_ones_are():
    rng = np.random.default_rng(0)
    flags = rng.integers(0, 2, (500, 3)).astype(float)
    assert not claimed(known(flags), flags).any() and abs(known(flags).repeat_chance - 1 / 8) < 0.01
    rows = rng.normal(size=(500, 4))
    assert claimed(known(np.vstack([rows, *[rows[:5]] * 40])), rows).all()


def test_an_unlabelled_row_is_not_known():
    features = Features.of_numbers(np.random.default_rng(0).normal(size=(40, 2)))
    sketch = KnownRows.of(features, np.arange(40) < 20)
    assert list(sketch.claims(sketch.hashes(replace(features, rows=np.array([0, 39]))))) == [True, False]
