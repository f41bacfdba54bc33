import numpy as np
import pandas as pd
import pytest
from hypothesis import given

from surecut.preprocessing.encoding import Encoder
from surecut.preprocessing.normalisation import digit_factors
from tests.engine.classifiers.davi.oracles import squared_distances
from tests.engine.classifiers.davi.tables import examples, queries_of, seeds
from tests.shared_data import shared_file


def mean_normalised(rows):
    features = queries_of(rows)
    return Encoder.fit(features, "mean").transform(features)


def test_every_mean_becomes_the_geometric_mean_with_its_own_sign():
    assert mean_normalised([[1, -10, 300], [3, -22, 200]]).mean(axis=0) == pytest.approx([20, -20, 20])


def test_a_mean_near_zero_gives_way_to_the_deviation_and_zeros_have_no_say():
    assert mean_normalised([[8, -2, 0], [8, 2 + 1e-9, 0]]) == pytest.approx(np.array([[4, -4, 0], [4, 4, 0]]))
    assert not mean_normalised([[0, 0]]).any()


def test_the_published_mean_of_parkinsons():
    rows = pd.read_csv(shared_file("tables/parkinsons.csv.gz")).drop(columns=["name", "class"]).to_numpy()[:, :-1]
    assert np.abs(mean_normalised(rows).mean(axis=0)) == pytest.approx(0.1776, abs=5e-5)


@examples(20)
@given(seeds)
def test_digits_keep_the_shift_with_the_best_leave_one_out_accuracy(seed):
    rng = np.random.default_rng(seed)
    digits, plain = rng.integers(-2, 4, 3), rng.uniform(2, 8, (80, 3))
    rows, labels = plain * 10.0**digits, (plain[:, rng.integers(3)] > 5).astype(np.int32)

    def hits(factors):
        distances = squared_distances(rows * factors, rows * factors) + np.diag(np.full(80, np.inf))
        return np.sum(labels[distances.argmin(axis=1)] == labels)

    shifts = [10.0 ** np.minimum(most - digits, 0) for most in range(digits.min(), digits.max() + 1)]
    assert digit_factors(rows, labels) == pytest.approx(max(shifts, key=hits))
