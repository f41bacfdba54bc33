"""The k-NN settings as the window and the command line use them."""

import numpy as np
import pandas as pd
import pytest

from surecut.classifiers.base import Training
from surecut.classifiers.catalog import find_algorithm
from surecut.evaluation.compare_methods import compare_methods
from surecut.evaluation.spec import RunSpec
from surecut.runtime.jobs import Job
from surecut.table.features import Features
from surecut.table.reading import read_table
from tests.engine.search.oracle import scan_votes
from tests.engine.search.tables import make_table

TRAIN, LABELS, QUERIES = make_table("ties", 0, 3000, 7, queries=400)
features = Features.of_numbers


def predict(**settings):
    classifier = find_algorithm("knn").create({"scaling": "none", **settings})
    classifier.fit(Training(features(TRAIN), LABELS.astype(np.int32), ("a", "b")), Job())
    return classifier.predict(features(QUERIES), Job())


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("k", [9, 40])
def test_every_method_gives_the_same_labels(weights, k):
    winners, shares = scan_votes(TRAIN, LABELS, 2, QUERIES, k, weights == "distance")
    for method in ("auto", "scan", "kns1", "kns2", "kns3"):
        answers = predict(k=k, weights=weights, method=method)
        np.testing.assert_array_equal(answers.labels, winners)
        if weights == "uniform" and method != "kns3":
            np.testing.assert_allclose(answers.confidences["vote"], shares.max(axis=1))


@pytest.mark.parametrize("q", ["majority", 5, 33])
@pytest.mark.parametrize("positive", ["a", "b"])
def test_the_ladder_understates_the_vote_by_less_than_a_quota(q, positive):
    settings = {"k": 40, "weights": "uniform", "q": q, "positive": positive}
    exact, ladder = predict(method="kns1", **settings), predict(method="kns3", **settings)
    np.testing.assert_array_equal(ladder.labels, exact.labels)
    lost = exact.confidences["vote"] - ladder.confidences["vote"]
    assert len(np.unique(ladder.confidences["vote"])) > 3
    assert -0.5 / 4.5 <= lost.min() <= lost.max() < 0.5 * 4 / 4.5


def test_distance_votes_rank_even_the_unanimous_rows():
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(2000, 2))
    classifier = find_algorithm("knn").create()
    classifier.fit(Training(features(rows), (rows[:, 0] > 0).astype(np.int32), ("a", "b")), Job())
    at_the_line, far_from_it = (
        classifier.predict(features(np.column_stack([np.full(50, x), np.linspace(-1, 1, 50)])), Job()).confidences[
            "vote"
        ]
        for x in (0.0, 1.0)
    )
    assert len(np.unique(far_from_it)) == 50
    assert np.median(at_the_line) < 0.8 < 0.9 < far_from_it.min() < far_from_it.max() < 1


def test_compare_methods_agrees_and_counts_the_saving(tmp_path):
    train, labels, _ = make_table("clusters", 0, 6000, 4, classes=6)
    pd.DataFrame(train).add_prefix("x").assign(label=np.array(list("uvwxyz"))[labels]).to_csv(
        tmp_path / "t.csv", index=False
    )
    found = compare_methods(read_table(tmp_path / "t.csv"), RunSpec("knn"), Job())
    distances = {line[0]: line[1] for line in found.rows}
    assert found.title == "'y' against the rest, k = 9: 900 rows asked of 5,100"
    assert [line[-1] for line in found.rows[1:]] == ["yes"] * 4
    assert distances["Naive"] == distances["Scan"] == 900 * 5100 > 5 * distances["KNS1"] > 5 * distances["KNS3"]
